package outline

import (
	_ "embed"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Kind is what stands under a heading. The zero Kind is that of a line that is no known heading.
type Kind string

// The kinds, named as in headings.txt.
const (
	Responsibilities Kind = "responsibilities"
	Requirements     Kind = "requirements"
	Preferred        Kind = "preferred"
	Process          Kind = "process"
	Benefits         Kind = "benefits"
	Skills           Kind = "skills"
	Intro            Kind = "intro"
	Overview         Kind = "overview"
	Title            Kind = "title"
	Company          Kind = "company"
	Location         Kind = "location"
	Employment       Kind = "employment"
	Salary           Kind = "salary"
	Deadline         Kind = "deadline"
	Criterion        Kind = "criterion" // one requirement's label, such as 학력
	Other            Kind = "other"
	Elsewhere        Kind = "elsewhere" // other jobs, or the application form: the posting has ended
)

// Core reports whether the kind describes one job, as opposed to the employer or all of its jobs.
func (k Kind) Core() bool { return k == Responsibilities || k == Requirements || k == Preferred }

// Fact reports whether the kind labels one short value.
func (k Kind) Fact() bool {
	return k == Title || k == Company || k == Location || k == Employment || k == Salary || k == Deadline
}

//go:embed headings.txt
var headingsFile string

const maxHeading = 70 // characters

type phrase struct {
	text     string // folded
	kind     Kind
	everyday bool
}

type vocabulary struct {
	whole map[string]phrase
	ends  []phrase
	parts []phrase // in the file's order, so "preferred qualifications" is preferred
}

var headings = sync.OnceValue(func() vocabulary {
	v := vocabulary{whole: map[string]phrase{}}
	var kind Kind
	for line := range strings.Lines(headingsFile) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		} else if line[0] == '[' {
			kind = Kind(strings.Trim(line, "[]"))
			continue
		}
		for entry := range strings.SplitSeq(line, ", ") {
			for _, text := range expand(entry) {
				p := phrase{Fold(text), kind, entry[0] == '?'}
				if entry[0] == '>' {
					v.ends = append(v.ends, p)
					continue
				}
				v.whole[p.text] = p
				if entry[0] == '*' {
					v.parts = append(v.parts, p)
				}
			}
		}
	}
	return v
})

// expand returns every reading of a pattern with {a|b} in it.
func expand(pattern string) []string {
	before, rest, found := strings.Cut(pattern, "{")
	if !found {
		return []string{pattern}
	}
	choices, after, _ := strings.Cut(rest, "}")
	var all []string
	for choice := range strings.SplitSeq(choices, "|") {
		all = append(all, expand(before+choice+after)...)
	}
	return all
}

// heading is what a line's wording and form say of it.
type heading struct {
	kind  Kind
	value string // what follows on the same line, as in "근무지: 서울"
	// style tells headings of one level from those of another. It is empty unless the line is set apart.
	style string
	// everyday is set for a word that is also common outside headings.
	everyday bool
}

// KindOf returns the kind of a line that is a known heading or starts with a known label.
func KindOf(line Line) Kind { return readHeading(line).kind }

// Value returns a line's own words, without its bullet and without a label such as "Location:".
func Value(line Line) string {
	if h := readHeading(line); h.value != "" {
		return h.value
	}
	text, _ := Unbullet(line.Text)
	return text
}

// IsHeading reports whether the line is a known heading and nothing more.
func IsHeading(line Line) bool {
	h := readHeading(line)
	return h.kind != "" && h.value == ""
}

func readHeading(line Line) heading {
	text, bulleted := Unbullet(line.Text)
	style := styleOf(line, text, bulleted)
	listed := (bulleted || line.Item) && style == ""
	if label, value := cutLabel(text); value != "" {
		if p := lookUp(label); p.kind.Fact() || p.kind != "" && (!listed || !p.everyday || hasHangul(label)) {
			return heading{kind: p.kind, value: value, everyday: p.everyday}
		}
		if !strings.HasPrefix(text, "[") && (line.Rank == Plain || line.Rank == Bold && hasHangul(text)) {
			return heading{}
		}
	}
	if length(text) <= maxHeading {
		labelled := hasHangul(text) && (strings.HasSuffix(text, ":") || bulleted && !hasItemBullet(line.Text) && length(Fold(text)) > 2)
		p := lookUp(text)
		if p.kind != "" && (!listed || !p.everyday || labelled || (p.kind.Fact() || p.kind == Criterion) && !hasItemBullet(line.Text)) {
			return heading{kind: p.kind, style: style, everyday: p.everyday}
		}
	}
	if h := runInHeading(line, text); h.kind != "" || length(text) > maxHeading {
		return h
	}
	if isMarker(line.Text) {
		return heading{kind: Other}
	}
	// "Benefits Manager" is a title, whatever words it holds.
	if style == "" && !isInvitation(line, text) || line.Rank == 1 || !strings.HasSuffix(text, ":") && endsInRole(text) {
		return heading{style: style}
	}
	return heading{kind: kindByPart(text), style: style}
}

// kindByPart reads a line that is set apart as a heading, and is no known phrase as a whole.
func kindByPart(text string) Kind {
	folded := Fold(text)
	// Korean boards also print whole items in bold, such as "복지 제도 기획 경험자".
	if hasHangul(text) && (asks(text) != "" || length(folded) > 30 || Recruits(text) && !strings.HasSuffix(folded, "요")) {
		return ""
	}
	for _, p := range headings().parts {
		if strings.Contains(folded, p.text) {
			return p.kind
		}
	}
	for _, p := range headings().ends {
		if strings.HasSuffix(folded, p.text) && length(folded) <= 8 {
			return p.kind
		}
	}
	return ""
}

// isInvitation reports whether a plain line is a heading in the spoken style, such as "이런 분을 찾고 있어요".
func isInvitation(line Line, text string) bool {
	return !line.Item && !hasItemBullet(line.Text) && length(text) <= 35 && (strings.HasPrefix(text, "이런 ") || strings.HasPrefix(text, "합류"))
}

// runInHeading reads a Korean heading that shares its line with its text, and has no colon: "■ 자격요건 경력 3년 이상".
// The same words can start a phrase, so a symbol before them, or a bullet or a number after them, must set them apart.
func runInHeading(line Line, text string) heading {
	if !startsInHangul(text) {
		return heading{}
	}
	first, _ := utf8.DecodeRuneInString(line.Text)
	marked := strings.ContainsRune("■□▣◆◇◈▶▷►◎●★☆", first)
	for i, r := range text {
		if !isHangul(r) && r != ' ' || i > 40 {
			break
		}
		end := i + utf8.RuneLen(r)
		p, rest := headings().whole[Fold(text[:end])], text[end:]
		if r == ' ' || p.kind == "" || p.everyday || startsInHangul(rest) {
			continue
		}
		rest = strings.TrimSpace(rest)
		value, bulleted := Unbullet(rest)
		dated := p.kind.Fact() && strings.IndexAny(rest, "0123456789~") == 0
		if Fold(value) != "" && lookUp(value).kind == "" && (bulleted || dated || marked && !strings.HasPrefix(rest, "및") && unicode.IsSpace(rune(text[end]))) {
			return heading{kind: p.kind, value: value}
		}
	}
	return heading{}
}

// lookUp finds a heading that is one known phrase, or several: "자격요건 (Requirements)", "Perks & Benefits".
func lookUp(text string) phrase {
	whole := headings().whole
	text = width.Fold.String(strings.ToLower(text))
	if number, rest, found := strings.Cut(text, "."); found && hasHangul(rest) && strings.Trim(number, "ivxabcdef") == "" {
		text = rest
	}
	if p, ok := whole[strings.TrimLeft(Fold(strings.ReplaceAll(text, "&", "and")), "0123456789ⅰⅱⅲⅳⅴ")]; ok {
		return p
	}
	for _, joint := range []string{" and ", "및", "&", "/", "|", "(", "·", "ㆍ", ",", " - "} {
		before, after, found := strings.Cut(text, joint)
		if !found {
			continue
		}
		first, second := whole[Fold(before)], whole[Fold(after)]
		switch {
		case first.kind == "":
		case first.kind == Title && hasHangul(before) && joint != "(" && second.kind != Title && (second.kind != "" || strings.Contains(after, "자격")):
			return phrase{kind: Overview} // "모집분야 및 자격요건" stands over a whole table
		case joint == "(" && second.kind == Preferred, first.kind.Fact() && second.kind == Benefits, first.kind == Skills && second.kind.Core():
			return second
		case second.kind != "", joint == "(" && !first.everyday && strings.HasSuffix(after, ")"):
			first.everyday = false
			return first
		}
	}
	// A heading in both languages, with only a space between: "주요업무 Responsibilities".
	if i := strings.LastIndexFunc(text, isHangul); i >= 0 {
		if first := whole[Fold(text[:i+3])]; first.kind != "" && whole[Fold(text[i+3:])].kind != "" {
			return first
		}
	}
	return phrase{}
}

// cutLabel splits "Location: Seoul", "[근무지] 서울" and "(우대) 운전면허".
func cutLabel(text string) (label, value string) {
	ends := ":：]】"
	if first, _ := utf8.DecodeRuneInString(text); strings.ContainsRune("(<〈《", first) && hasHangul(text) {
		ends += ")>〉》"
	} else if startsInHangul(text) {
		ends += "|│ㅣ｜"
	}
	i := strings.IndexAny(text, ends)
	if i <= 0 || length(text[:i]) > 40 {
		return "", ""
	}
	_, size := utf8.DecodeRuneInString(text[i:])
	value = strings.TrimLeft(text[i+size:], " :*")
	if Fold(value) == "" {
		return "", ""
	}
	return text[:i], value
}

func styleOf(line Line, text string, bulleted bool) string {
	first, _ := utf8.DecodeRuneInString(line.Text)
	switch {
	case line.Rank == Bold && hasItemBullet(line.Text):
		return ""
	case line.Rank != Plain:
		return string('1' + rune(line.Rank))
	case length(text) > maxHeading || line.Item:
		return ""
	case first == '#' && strings.Contains(text, "# "):
		return text[:strings.Index(text, "# ")+1]
	case strings.ContainsRune("[【<〈《「『", first) && strings.ContainsAny(lastRune(text), "]】>〉》」』"),
		strings.HasPrefix(text, "**") && strings.HasSuffix(strings.TrimSuffix(text, ":"), "**"):
		return string(first)
	case bulleted && line.Gap && unicode.Is(unicode.So, first) && length(text) <= 30:
		if first >= 0x1f000 {
			return "emoji"
		}
		return string(first)
	case bulleted:
		return ""
	case strings.HasSuffix(text, ":"), strings.HasSuffix(text, "："), line.Gap && strings.HasSuffix(text, "?"):
		return ":"
	}
	return ""
}

func lastRune(text string) string {
	_, size := utf8.DecodeLastRuneInString(text)
	return text[len(text)-size:]
}
