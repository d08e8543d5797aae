package match

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"sujip/internal/posting/outline"
)

// filler is words that any requirement may hold, and that show nothing by being shared.
const filler = `a an and or the of in on at to for with as by from is are be been have has had you your we our i my it its that this
will can must should least more than plus able ability strong good great excellent solid proven deep hands experience experienced
knowledge understanding skill skills year years month months work working worked using use used including such like etc other related relevant
familiar familiarity proficient proficiency professional one two three four five six seven eight nine ten
경험 경력 이상 이하 능력 역량 이해 이해도 지식 보유 보유자 가능 가능자 관련 대한 있는 있으신 있습니다 또는 혹은 기반 활용 사용 이용 업무 우대 필수 분 및 등 년 년이상 년간 년차 개월 깊은 높은 능숙 준하는`

var fillerWords = sync.OnceValue(func() map[string]bool {
	all := map[string]bool{}
	for word := range strings.FieldsSeq(filler) {
		all[word] = true
	}
	return all
})

// claim is what a requirement asks for, or an experience shows.
type claim struct {
	skills  []string
	stems   map[string]bool
	months  int      // the longest time that it names
	clauses []*claim // of a whole text, those that name a time
}

// Pair finds, by the tools and words that they share, the experience that best meets each requirement.
func Pair(requirements, experiences []string) []int {
	shown, countsTime := make([]*claim, len(experiences)), false
	for i, experience := range experiences {
		shown[i] = readClaim(affirmed(experience))
		countsTime = countsTime || shown[i].months > 0
	}
	pairing := make([]int, len(requirements))
	for i, requirement := range requirements {
		asked, best := readClaim(sentences(requirement)), 0
		pairing[i] = None
		for j, have := range shown {
			// A profile that names no time at all is not held to one.
			if score := asked.overlap(have); score > best && (!countsTime || asked.lastsIn(have)) {
				pairing[i], best = j, score
			}
		}
	}
	return pairing
}

func readClaim(sentences [][]string) *claim {
	whole := readClause(strings.Join(slices.Concat(sentences...), " , "))
	for _, sentence := range sentences {
		var timed []*claim
		for _, text := range sentence {
			if clause := readClause(text); clause.months > 0 {
				timed = append(timed, clause)
			}
		}
		// "Wrote it in Go, and ran it for four years": a lone time with no tool beside it is that of its whole sentence.
		if len(timed) == 1 && len(timed[0].skills) == 0 {
			timed[0] = readClause(strings.Join(sentence, " , "))
		}
		whole.clauses = append(whole.clauses, timed...)
	}
	return whole
}

func readClause(text string) *claim {
	c := &claim{skills: outline.NamedSkills(text), stems: map[string]bool{}, months: longestTime(text)}
	for _, word := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if bare := outline.StripParticle(word); !fillerWords()[bare] && len([]rune(bare)) > 1 {
			c.stems[stem(bare)] = true
		}
	}
	return c
}

// stem is crude, and need only bring "mentoring" and "mentored" together.
func stem(word string) string {
	for _, end := range []string{"ments", "ment", "ing", "ers", "ed", "er", "es", "s", "e"} {
		if short, found := strings.CutSuffix(word, end); found && len(short) >= 3 {
			return short
		}
	}
	return word
}

// overlap scores an experience against a requirement, time aside. Zero is no match.
func (c *claim) overlap(have *claim) int {
	if len(c.stems)+len(c.skills) == 0 && c.months > 0 && have.months >= c.months {
		return 1 // it asks only for time: "경력 3년 이상"
	}
	skills, stems := c.shares(have)
	if skills == 0 && (len(c.skills) > 0 || stems < min(2, len(c.stems)) || stems*3 < len(c.stems)) {
		return 0
	}
	return 3*skills + stems
}

func (c *claim) shares(have *claim) (skills, stems int) {
	for _, skill := range c.skills {
		if slices.Contains(have.skills, skill) {
			skills++
		}
	}
	for word := range c.stems {
		if have.stems[word] {
			stems++
		}
	}
	return skills, stems
}

// lastsIn reports whether the experience has each time that the requirement asks for, beside the same tool or words.
func (c *claim) lastsIn(have *claim) bool {
	return !slices.ContainsFunc(c.clauses, func(asked *claim) bool {
		return !slices.ContainsFunc(have.clauses, func(shown *claim) bool {
			skills, stems := asked.shares(shown)
			return shown.months >= asked.months && (skills > 0 || len(asked.skills) == 0 && (stems > 0 || len(asked.stems) == 0))
		})
	})
}
