package match

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"sujip/internal/posting/outline"
)

var patterns = sync.OnceValue(func() (p struct{ sentence, joint, listJoint, duration, years, denial, noUse *regexp.Regexp }) {
	p.sentence = regexp.MustCompile(`[.;!]\s|,? (?:but|though|although) |(?:지만|으나|는데),? `)
	p.joint = regexp.MustCompile(`,\s+(?:and |or )?| (?:and|or|plus|then|before|after|now|with some) | / |[했였없있않하]고,? |며,? | (?:그리고|이후|최근) `)
	p.listJoint = regexp.MustCompile(`^[, /]*(?:and |or )?$`)
	p.duration = regexp.MustCompile(`(?i)(?:^|[^\d.])(\d{1,2}(?:\.\d)?|\b(?:an?|one|two|three|four|five|six|seven|eight|nine|ten)|(?:^| )(?:[한두세네반]|다섯|여섯))` +
		`(?:\s*[-~–]\s*\d+)?\+?[\s-]*(years?|yrs?|년|months?|개월|달|weeks?)(?:\s*(\d{1,2})\s*개월)?`)
	p.years = regexp.MustCompile(`\b((?:19|20)\d\d)(?:\.\d\d?|년)?\s*(?:[-~–]|to)\s*((?:19|20)\d\d)`)
	p.denial = regexp.MustCompile(`(?i)\b(?:never|no (?:[\w-]+ ){0,2}(?:experience|knowledge|exposure|background)|(?:without|zero|lacks?|lacking) (?:[\w-]+ ){0,2}experience|` +
		`not|cannot|\w+n['’]t|unfamiliar|new to|yet to|(?:want|plan|hope|like)s? to learn)\b(?: only)?|^no |` +
		`(?:경험|경력|적|지식|이해)[은는이가도]? ?(?:전혀 |아직 |거의 )?(?:없|전무|부족)|지[는도]? ?(?:않|못)|못 ?(?:했|해|합|함|써|씁|다)|(?:^| )안 ?(?:해|했|써|썼|다뤄|다뤘)|` +
		`모[릅름른]|몰라|미경험|무경험|배우고 싶|배울 (?:예정|계획)`)
	p.noUse = regexp.MustCompile(`(?i)\b(?:used?|tried|touched|worked|experience)\b|경험|적[은이도]? ?없|봤|보지|모[릅름]`)
	return p
})

// sentences divides a text into sentences, and each into clauses that name at most one length of time.
// A list of tools, such as "Java, Kotlin and Go", stays in one clause.
func sentences(text string) [][]string {
	var all [][]string
	for _, sentence := range splitAfter(text, patterns().sentence) {
		var clauses []string
		start := 0
		joints := patterns().joint.FindAllStringIndex(sentence, -1)
		for _, joint := range joints {
			before, after := strings.Fields(sentence[max(start, joint[0]-40):joint[0]]), strings.Fields(sentence[joint[1]:min(joint[1]+40, len(sentence))])
			inList := len(before) > 0 && len(after) > 0 && isSkill(before[len(before)-1]) && isSkill(after[0]) && patterns().listJoint.MatchString(sentence[joint[0]:joint[1]])
			if !inList {
				clauses, start = append(clauses, splitTimes(sentence[start:joint[1]])...), joint[1]
			}
		}
		all = append(all, append(clauses, splitTimes(sentence[start:])...))
	}
	return all
}

func splitAfter(text string, end *regexp.Regexp) []string {
	var parts []string
	start := 0
	for _, found := range end.FindAllStringIndex(text, -1) {
		parts, start = append(parts, text[start:found[1]]), found[1]
	}
	return append(parts, text[start:])
}

func isSkill(word string) bool { return len(outline.NamedSkills(word)) > 0 }

// splitTimes divides "Java 6년 Go 2개월" after each time, and "6 years Java 2 months Go" before each.
func splitTimes(clause string) []string {
	times := patterns().duration.FindAllStringIndex(clause, -1)
	if len(times) < 2 {
		return []string{clause}
	}
	var parts []string
	start, toolFirst := 0, isSkill(clause[:times[0][0]])
	for i := range len(times) - 1 {
		end := times[i+1][0]
		if toolFirst {
			end = times[i][1]
		}
		parts, start = append(parts, clause[start:end]), end
	}
	return append(parts, clause[start:])
}

// affirmed is sentences, without what the text denies.
func affirmed(text string) [][]string {
	all := sentences(text)
	for i, sentence := range all {
		var kept []string
		for _, clause := range sentence {
			denial := patterns().denial.FindString(clause)
			if denial == "" || strings.HasSuffix(denial, " only") {
				kept = append(kept, clause)
			} else if len(kept) > 0 && !isSkill(clause) && patterns().noUse.MatchString(clause) && longestTime(kept[len(kept)-1]) == 0 {
				kept = kept[:len(kept)-1] // "As for Kafka, I have never used it"
			}
		}
		all[i] = kept
	}
	return all
}

// longestTime returns, in months, the longest time that a text names, or 0. Less than a month counts as one.
func longestTime(text string) int {
	longest := 0
	for _, found := range patterns().duration.FindAllStringSubmatch(text, -1) {
		count, unit := number(strings.ToLower(strings.TrimSpace(found[1]))), strings.ToLower(found[2])
		switch {
		case unit == "년" || unit[0] == 'y':
			count *= 12
		case unit[0] == 'w':
			count /= 4
		}
		more, _ := strconv.Atoi(found[3])
		longest = max(longest, int(count)+more, 1)
	}
	for _, found := range patterns().years.FindAllStringSubmatch(text, -1) {
		longest = max(longest, int(number(found[2])-number(found[1]))*12, 1)
	}
	return longest
}

func number(word string) float64 {
	if count, err := strconv.ParseFloat(word, 64); err == nil {
		return count
	}
	if word == "반" {
		return 0.5
	}
	english, korean := strings.Fields("one two three four five six seven eight nine ten"), strings.Fields("한 두 세 네 다섯 여섯")
	return float64(1 + max(slices.Index(english, word), slices.Index(korean, word), 0))
}
