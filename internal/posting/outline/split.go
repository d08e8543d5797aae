package outline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Part is one of several postings in a body. Its first line is its title.
type Part []Line

// NewPart puts a title above lines.
func NewPart(title string, lines ...[]Line) Part {
	return append(Part{{Text: undecorate(title), Rank: 1}}, slices.Concat(lines...)...)
}

// Title returns the part's title.
func (p Part) Title() string { return p[0].Text }

// WithCompany returns the part with a line that names its employer, unless its text already gives that.
// A part is sent back as text alone, without the page that it came from.
func (p Part) WithCompany(company string) Part {
	if company == "" || Read(p).Company == company {
		return p
	}
	label := "Company: "
	if Korean(p) {
		label = "기업명: "
	}
	return slices.Insert(slices.Clone(p), 1, Line{Text: label + company})
}

// Split returns the postings of a body that holds several, and otherwise nil.
func Split(lines []Line) []Part {
	if names := positions(lines); len(names) > 1 {
		return splitByPosition(lines, names)
	}
	return splitByTitle(lines)
}

// HasPositions reports whether a table in the lines names several jobs.
func HasPositions(lines []Line) bool { return len(positions(lines)) > 1 }

// positions returns the names of the jobs that tables list, in their order.
func positions(lines []Line) []string {
	var names []string
	seen := map[string]bool{}
	for i, line := range lines {
		if line.Position == "" || i > 0 && lines[i-1].Position == line.Position {
			continue
		}
		if key := Fold(line.Position); !seen[key] {
			seen[key], names = true, append(names, line.Position)
		}
	}
	return names
}

// splitByPosition gives each job its own rows, and all that the notice says outside of any job's.
func splitByPosition(lines []Line, names []string) []Part {
	shared := Chars(slices.DeleteFunc(slices.Clone(lines), func(line Line) bool { return line.Position != "" }))
	parts, index := make([]Part, len(names)), map[string]int{}
	for i, name := range names {
		parts[i], index[Fold(name)] = NewPart(name), i
	}
	for i, line := range lines {
		if i > 0 && lines[i-1].Position != line.Position {
			line.Break, line.Gap = true, true
		}
		if line.Position != "" {
			at := index[Fold(line.Position)]
			if !line.Break || line.Text != line.Position {
				parts[at] = append(parts[at], line)
			}
		} else if shared*len(names) <= maxShared {
			for at := range parts {
				parts[at] = append(parts[at], line)
			}
		}
	}
	return parts
}

// splitByTitle ends a posting where the headings of a job start again under a new title.
func splitByTitle(lines []Line) []Part {
	all := sections(lines)
	groups := coreGroups(all, lines)
	if len(groups) < 2 {
		return nil
	}
	var starts []int
	lastGroup, distance := groups[0], 0 // from the second job's title to its first heading
	for i := 1; i < len(groups); i++ {
		before, first := groups[i-1], groups[i][0]
		// Under other wording, only the name of a role shows that a new job has begun.
		sameWords := Fold(first.line.Text) == Fold(before[0].line.Text)
		at, score := findTitle(lines, before[len(before)-1].at+2, first.at, nil)
		// A board repeats the requirements in a summary of its own, which has no duties.
		summary := !hasKind(groups[i], Responsibilities) && (first.at-at > nearTitle || shape(first.line) != shape(before[0].line) || !sameWords)
		// It also sets its own headings round the employer's text, which has others in another style.
		summary = summary || before[0].line.Rank != Plain && first.line.Rank == Plain && hasHangul(first.line.Text)
		if !summary && (score >= roleScore || sameWords && score > 0) {
			starts, lastGroup, distance = append(starts, at), groups[i], cmp.Or(distance, first.at-at)
		}
	}
	if len(starts) == 0 {
		return nil
	}
	first, score := findTitle(lines, 0, groups[0][0].at, &lines[starts[0]])
	if score == 0 {
		first = 0
	}
	// A notice's own title is more like a title than its first job's is, but the jobs' titles are dressed and placed alike.
	if twin := groups[0][0].at - distance; distance <= nearTitle && twin >= 0 && couldBeTitle(lines[twin]) &&
		shape(lines[twin]) == shape(lines[starts[0]]) && Korean(lines) {
		first = twin
	}
	starts = slices.Insert(starts, 0, first)

	// One notice for several jobs opens, and often closes, with what holds for all of them.
	opening, closing := lines[:first], len(lines)
	if first > 0 {
		closing = closingStart(all, first, starts[len(starts)-1], lastGroup[0].at, closing)
	}
	if (Chars(opening)+Chars(lines[closing:]))*len(starts) > maxShared {
		opening, closing = nil, len(lines)
	}
	var parts []Part
	for i, start := range starts {
		stop := closing
		if i+1 < len(starts) {
			stop = starts[i+1]
		}
		own := lines[start+1 : stop]
		title := lines[start].Text
		if h := readHeading(lines[start]); h.kind == Title && h.value != "" {
			title = h.value
		} else if h.kind == Title && len(own) > 0 {
			title, own = own[0].Text, own[1:]
		} else if h.kind != "" { // the text starts with no title
			own = lines[start:stop]
			title = PastedTitle(own, "")
		}
		part := NewPart(title, opening, own, lines[closing:])
		if len(opening) > 0 && len(own) > 0 {
			part[1+len(opening)].Break = true
		}
		parts = append(parts, part)
	}
	return parts
}

const (
	// maxShared bounds the characters copied into the parts, which would otherwise grow as the square of a body.
	maxShared = 1_000_000
	// nearTitle is how many lines above its first heading a job's title may stand, when little else shows that it is one.
	nearTitle = 3
)

// coreGroups gathers the core sections into runs that each describe a whole job.
func coreGroups(all []*section, lines []Line) [][]*section {
	var groups [][]*section
	for _, s := range all {
		if !s.kind.Core() || len(s.lines) == 0 || s.isCommon() {
			continue
		}
		last := len(groups) - 1
		if last < 0 || startsAgain(groups[last], s) || isTitledDuties(groups[last][0], lines) && isTitledDuties(s, lines) {
			groups, last = append(groups, nil), last+1
		}
		groups[last] = append(groups[last], s)
	}
	return slices.DeleteFunc(groups, func(group []*section) bool { return !mixed(group) && !isTitledDuties(group[0], lines) })
}

// isCommon reports whether the heading says that its section holds for every job.
func (s *section) isCommon() bool { return s.value == "" && strings.Contains(s.line.Text, "공통") }

// isTitledDuties reports whether Korean duties stand right under a title. Such a job may leave its requirements to a common section.
func isTitledDuties(s *section, lines []Line) bool {
	if s.kind != Responsibilities || !hasHangul(s.line.Text) || s.at == 0 {
		return false
	}
	above := lines[s.at-1]
	return couldBeTitle(above) && !hasItemBullet(above.Text) && readHeading(above).style != "" && asks(above.Text) == ""
}

func hasKind(group []*section, kind Kind) bool {
	return slices.ContainsFunc(group, func(s *section) bool { return s.kind == kind })
}

func startsAgain(group []*section, s *section) bool {
	return s.kind != Preferred && s.kind != group[len(group)-1].kind && mixed(group) && hasKind(group, s.kind)
}

func mixed(group []*section) bool {
	return slices.ContainsFunc(group, func(s *section) bool { return s.kind != group[0].kind })
}

const roleScore = 4

// findTitle returns the line in [from, to) that is most like a job's title, and how like one it is.
// A later title, if given, shows how this body writes them.
func findTitle(lines []Line, from, to int, later *Line) (at, best int) {
	for i := from; i < to; i++ {
		line, score := lines[i], 0
		switch {
		case KindOf(line) == Title && (!IsHeading(line) || i+1 < to && couldBeTitle(lines[i+1])):
			score = 3 * roleScore
		case !couldBeTitle(line), isItem(line) && !line.Gap && line.Rank == Plain && i > 0 && isItem(lines[i-1]) && shape(line) == shape(lines[i-1]):
			continue
		default:
			if HasRole(line.Text) {
				score += roleScore
			}
			if line.Rank != Plain || styleOf(line, line.Text, false) != "" {
				score += 2
			}
			if i == 0 || line.Gap || isItem(lines[i-1]) {
				score++
			}
			if later != nil && shape(line) == shape(*later) {
				score += 2
			}
			if i > 0 && IsHeading(lines[i-1]) && !line.Gap && line.Rank == Plain {
				score = 0
			}
		}
		// Of two plain lines the first opens the posting. In an unbulleted list, the last is the nearer guess.
		if score > best || score == best && score > 0 && !line.Gap && line.Rank == Plain && i == to-1 && later == nil && !lines[at].Gap {
			at, best = i, score
		}
	}
	return at, best
}

func couldBeTitle(line Line) bool {
	return !line.Item && length(line.Text) <= 80 && !isSentence(line.Text) && !strings.HasSuffix(line.Text, ":") &&
		Fold(line.Text) != "" && KindOf(line) == ""
}

// shape is how a line is dressed: its rank and the mark that it starts with.
func shape(line Line) string {
	mark := []rune(line.Text)[0]
	switch {
	case mark >= '0' && mark <= '9':
		mark = '0'
	case Fold(string(mark)) != "":
		mark = 'a'
	}
	return string([]rune{'1' + rune(line.Rank), mark})
}

// closingStart returns where the sections start that hold for every job, such as the hiring process.
// The jobs start at first, the last of them at last, and its duties or requirements at lastCore.
func closingStart(all []*section, first, last, lastCore, end int) int {
	earlier := map[string]bool{}
	name := func(s *section) string {
		if s.kind == Other && s.value == "" {
			return Fold(s.line.Text)
		}
		return string(s.kind)
	}
	for _, s := range all {
		if s.at > first && s.at < last {
			earlier[name(s)] = true
		}
	}
	for _, s := range all {
		closes := s.kind == Process || s.kind == Benefits || s.kind == Deadline || s.kind == Requirements || s.kind == Other && s.value == ""
		if s.at > lastCore && (s.isCommon() || closes && !earlier[name(s)]) {
			return s.at
		}
	}
	return end
}

const (
	englishMarker = "(posting %d of %d)"
	koreanMarker  = "(공고 %d / 전체 %d)"
)

// Marked returns the part with a last line that says which of how many it is.
// The line lets a part that is under the minimum length be known again when it is sent back as text.
func (p Part) Marked(n, total int) Part {
	format := englishMarker
	if Korean(p) {
		format = koreanMarker
	}
	return append(slices.Clip(p), Line{Text: fmt.Sprintf(format, n, total), Gap: true})
}

// IsMarked reports whether the lines end as Marked leaves them.
func IsMarked(lines []Line) bool { return len(lines) > 1 && isMarker(lines[len(lines)-1].Text) }

func isMarker(text string) bool {
	if !strings.HasPrefix(text, "(") {
		return false
	}
	var n, total int
	return slices.ContainsFunc([]string{englishMarker, koreanMarker}, func(format string) bool {
		_, err := fmt.Sscanf(text, format, &n, &total)
		return err == nil
	})
}
