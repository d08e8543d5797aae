package outline

import (
	"cmp"
	"slices"
	"strings"
)

const maxFact = 200 // characters

// Facts are a posting's single values, in its own words. An empty one is not known.
type Facts struct {
	Title, Company, Location, Employment, Salary, Deadline string
}

// Or fills in what f lacks.
func (f Facts) Or(other Facts) Facts {
	return Facts{
		Title:      cmp.Or(f.Title, other.Title),
		Company:    cmp.Or(f.Company, other.Company),
		Location:   cmp.Or(f.Location, other.Location),
		Employment: cmp.Or(f.Employment, other.Employment),
		Salary:     cmp.Or(f.Salary, other.Salary),
		Deadline:   cmp.Or(f.Deadline, other.Deadline),
	}
}

// Set records the first value of a kind for which Fact holds.
func (f *Facts) Set(kind Kind, value string) {
	field := map[Kind]*string{
		Title: &f.Title, Company: &f.Company, Location: &f.Location,
		Employment: &f.Employment, Salary: &f.Salary, Deadline: &f.Deadline,
	}[kind]
	if *field == "" && length(value) <= maxFact {
		*field = value
	}
}

// Fields is a structured posting.
type Fields struct {
	Facts
	Intro string
	Lists map[Kind][]string
	seen  map[[2]string]bool // kind and item
}

// Add appends to a list what it does not yet have. Steps and skills that share a line are taken apart.
func (f *Fields) Add(kind Kind, items ...string) {
	if f.Lists == nil {
		f.Lists, f.seen = map[Kind][]string{}, map[[2]string]bool{}
	}
	for _, item := range items {
		parts := []string{item}
		switch kind {
		case Process:
			parts = splitOutsideBrackets(strings.NewReplacer("->", ">", "=>", ">").Replace(item), ">→⇒▶►➡➔➜＞〉")
		case Skills:
			if _, value := cutLabel(item); value != "" {
				item = value
			}
			parts = splitOutsideBrackets(strings.ReplaceAll(item, " / ", ","), ",;|·•、")
		}
		for _, part := range parts {
			if key := [2]string{string(kind), strings.ReplaceAll(strings.ReplaceAll(part, " ", ""), ":", "")}; !f.seen[key] && !isPlaceholder(part) {
				f.seen[key] = true
				f.Lists[kind] = append(f.Lists[kind], part)
			}
		}
	}
}

// sort adds items that stand under a heading, or to another list where their own words show that they belong there.
func (f *Fields) sort(under Kind, items ...string) {
	for _, item := range items {
		kind := asks(item)
		if kind == "" || under != Responsibilities && under != Requirements {
			kind = under
		}
		// "경력 3년 이상, 자격증 소지자 우대" is partly required.
		if kind == Preferred && under == Requirements && isPartlyPreferred(item) {
			f.Add(Requirements, item)
		}
		f.Add(kind, item)
	}
}

// isPlaceholder reports whether an item is what a template puts in an empty section.
func isPlaceholder(item string) bool {
	return slices.Contains([]string{"na", "none", "없음", "해당없음", "해당사항없음", "상세내용을입력하세요", "내용을입력하세요"}, Fold(item))
}

func splitOutsideBrackets(text, separators string) []string {
	var parts []string
	depth, start := 0, 0
	for i, r := range text {
		switch {
		case r == '(':
			depth++
		case r == ')':
			depth = max(depth-1, 0)
		case depth == 0 && strings.ContainsRune(separators, r):
			parts = append(parts, text[start:i])
			start = i + len(string(r))
		}
	}
	parts = append(parts, text[start:])
	for i := range parts {
		parts[i] = strings.Trim(parts[i], " \ufe0f")
	}
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" })
}

// Read structures one posting by its headings. The title is the labelled one, if there is one.
func Read(lines []Line) Fields {
	var f Fields
	var roleItems []string
	for _, s := range sections(lines) {
		switch {
		case len(s.lines) == 0, s.kind == Other, s.kind == Elsewhere:
		case s.kind == Criterion:
			text, _ := Unbullet(s.lines[0].Text)
			f.sort(Requirements, text)
		case s.kind.Fact():
			value, _ := Unbullet(s.lines[0].Text)
			f.Set(s.kind, value)
		case s.kind == Intro:
			f.Intro = cmp.Or(f.Intro, Join(s.lines))
		case s.kind == Overview:
			listed := s.line.Rank != Label && (slices.ContainsFunc(s.lines, isItem) || s.line.Position != "")
			for _, item := range s.items() {
				if asks(item) != "" {
					f.sort(Requirements, item)
				} else if listed {
					roleItems = append(roleItems, item)
				}
			}
		case s.kind == Skills && isProse(s.items()):
			if !strings.Contains(Fold(lines[s.at].Text), "stack") && !Korean(lines[s.at:s.at+1]) {
				f.Add(Requirements, s.items()...)
			}
		default:
			f.sort(s.kind, s.items()...)
		}
	}
	if names := positions(lines); len(names) == 1 {
		f.Title = names[0]
	}
	if len(f.Lists[Responsibilities]) == 0 {
		f.Add(Responsibilities, roleItems...)
	}
	if name, intro := aboutCompany(lines); name != "" {
		f.Company, f.Intro = cmp.Or(f.Company, name), cmp.Or(f.Intro, intro)
	}
	return f
}

// isProse reports whether the items under "Skills" are sentences and not names.
func isProse(items []string) bool {
	words, names := 0, 0
	for _, item := range items {
		words += len(strings.Fields(item))
		names += 1 + strings.Count(item, ",") + strings.Count(item, "/") + strings.Count(item, "·")
	}
	return words > names*3
}

// aboutCompany finds a heading that names the employer, as in "About Larkfield", and the prose under it.
func aboutCompany(lines []Line) (name, intro string) {
	for i, line := range lines {
		if length(line.Text) > 45 || isItem(line) {
			continue
		}
		text := strings.Trim(line.Text, "#*[]:? ")
		name, found := strings.CutPrefix(text, "About ")
		if !found {
			name, found = strings.CutSuffix(text, " 소개")
		}
		lower := strings.ToLower(name)
		if !found || lookUp(text).kind != "" || name == lower && !strings.ContainsFunc(name, isHangul) || HasRole(name) ||
			hasAny(" "+lower+" ", " the ", " our ", " this ", " your ", " team ", "팀 ", "조직 ", "본부 ", "제품 ", "사업 ", "프로젝트 ", "브랜드 ") {
			continue
		}
		end := i + 1
		for end < len(lines) && readHeading(lines[end]) == (heading{}) {
			end++
		}
		if end > i+1 {
			return name, Join(lines[i+1 : end])
		}
	}
	return "", ""
}

func hasAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
