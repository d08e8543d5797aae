package body

import (
	"slices"
	"strings"
	"unicode/utf8"

	"sujip/internal/posting/outline"
)

// screen is a flattened page, with what is known of each line.
type screen struct {
	*flat
	names       []string // of each span
	kinds       []outline.Kind
	boilerplate []bool
}

// domBody reads the posting from what the page shows.
func (p *page) domBody(known outline.Facts, minChars int) *Body {
	f := flatten(p.doc.Root)
	if f.overflows() {
		return &Body{Method: DOM, TooLarge: true}
	}
	s := newScreen(f)
	from, to, named := s.container()
	to = s.end(from, to)
	lines := s.kept(from, to)

	top := p.employerHeading(s, lines, to)
	title, at := p.title(s, from, to, top)
	// Facts often stand in a card between the title and the description.
	above := s.kept(min(at, from), from)
	labelled := outline.Read(slices.Concat(above, lines)).Facts
	facts := known.Or(outline.Facts{Title: title}).Or(labelled).Or(outline.Facts{Title: top.name})
	if facts.Title == "" {
		facts.Title = outline.PastedTitle(lines, "")
	}
	if facts.Location == "" {
		facts.Set(outline.Location, s.locationByMarkup(at, to))
	}
	if known.Company == "" {
		facts.Company = p.company(s, facts, top, at, from, to)
	}
	if known.Title == "" {
		facts.Title = outline.WithPosition(facts.Title, facts.Company, labelled.Title)
	}
	b := &Body{Method: DOM, Lines: titled(facts.Title, lines), Chars: outline.Chars(lines), Facts: facts, Scripted: p.scripted, Frames: p.frames(s.frames)}
	if at < from {
		b.Chars = outline.Chars(b.Lines)
	}
	b.Pictured = slices.ContainsFunc(s.pictures, func(i int) bool {
		return i >= min(at, from) && i <= to && (i == len(s.lines) || i > 0 && !s.boilerplate[i-1] || !s.boilerplate[i])
	})
	if named {
		b.Hints += 2
	}
	if p.canApply {
		b.Hints++
	}
	shown := outline.Chars(s.kept(0, len(s.lines)))
	b.OtherPage = shown >= minChars && b.Evidence().Core < 2 &&
		(s.mostlyLinks(from, to) && b.Chars >= minChars || b.Chars < minChars && (outline.NamesOtherPage(facts.Title) || !outline.HasRole(facts.Title) && b.Hints == 0))
	return b
}

func newScreen(f *flat) *screen {
	s := &screen{flat: f, names: make([]string, len(f.spans)), kinds: make([]outline.Kind, len(f.lines)), boilerplate: make([]bool, len(f.lines))}
	for i, line := range f.lines {
		if f.linked[i] == 0 {
			s.kinds[i] = outline.KindOf(line)
		}
	}
	prose := s.sums(func(i int) int { return max(s.weight(i), 0) })
	cores := s.sums(func(i int) int {
		if s.kinds[i].Core() {
			return 1
		}
		return 0
	})
	all, repeats := len(f.lines), s.repeats()
	for i, span := range f.spans {
		s.names[i] = names(span.node)
		// Some sites put a whole posting in a form or a dialog, or send it hidden for a script to show.
		own := prose[span.to] - prose[span.from]
		ownCores := cores[span.to] - cores[span.from]
		holdsPosting := ownCores*2 > cores[all] && own > 200 || own*10 > prose[all]*6 && cores[all] == 0 && own > 600
		// A hidden part with headings of a job is a folded tab, unless it is the same text again for another screen size.
		folded := ownCores > 0 && own > 200 && (repeats[span.to]-repeats[span.from])*2 < span.to-span.from
		// The wrapper of a heading may be named for what is attached to it, such as a tooltip.
		rank := f.lines[span.from].Rank
		heading := span.to-span.from <= 2 && rank > 1 && rank < outline.Bold && s.kinds[span.from] != ""
		if !holdsPosting && (!heading && isBoilerplate(span.node, s.names[i]) || !folded && isHidden(span.node)) {
			for j := span.from; j < span.to; j++ {
				s.boilerplate[j] = true
			}
		}
	}
	return s
}

// repeats returns running totals of the lines whose text the page has more than once.
func (s *screen) repeats() []int {
	counts := map[string]int{}
	for _, line := range s.lines {
		counts[line.Text]++
	}
	return s.sums(func(i int) int { return min(counts[s.lines[i].Text]-1, 1) })
}

// locationByMarkup returns a line just under the title whose element is named as a location.
func (s *screen) locationByMarkup(at, to int) string {
	const near = 4 // lines
	for i, span := range s.spans {
		if span.to-span.from == 1 && span.from > at && span.from <= at+near && span.from < to && !s.boilerplate[span.from] &&
			s.kinds[span.from] == "" && strings.Contains(s.names[i], " location ") {
			return strings.TrimRight(s.lines[span.from].Text, " /|·")
		}
	}
	return ""
}

// sums returns running totals, so that any span's total is one subtraction.
func (s *screen) sums(value func(line int) int) []int {
	totals := make([]int, len(s.lines)+1)
	for i := range s.lines {
		totals[i+1] = totals[i] + value(i)
	}
	return totals
}

// weight is how much a line is like part of a posting: prose, list items and its headings are, links and scraps are not.
func (s *screen) weight(i int) int {
	line, kind := s.lines[i], s.kinds[i]
	size := len(line.Text) - s.linked[i] // in bytes, as a Korean syllable says about as much as three letters
	_, bulleted := outline.Unbullet(line.Text)
	switch {
	case s.boilerplate[i]:
		return 0
	case kind.Core():
		return 150 + size
	case kind == outline.Elsewhere:
		return -100
	case kind != "":
		return 30 + size
	case s.linked[i] > size:
		return -20 - s.linked[i]/2
	case line.Item || bulleted || size >= 60 || line.Position != "":
		return size
	case i > 0 && s.kinds[i-1] != "":
		return size
	}
	return -2
}

// container returns the lines of the element that holds most posting and least else,
// and whether the page names it, or an element in it, as a job's description.
func (s *screen) container() (from, to int, named bool) {
	weights := s.sums(s.weight)
	weigh := func(span span) int { return weights[span.to] - weights[span.from] }
	best := span{to: len(s.lines)}
	for _, span := range slices.Backward(s.spans) {
		if weigh(span) >= weigh(best) {
			best = span
		}
	}
	if weigh(best) <= 0 { // no part is like a posting, and an empty one is no better than the whole
		return 0, len(s.lines), false
	}
	// A description that has all the headings and most of the weight leaves out only what surrounds a posting.
	inner := best
	for i, span := range s.spans {
		if !namesDescription(s.names[i]) || weigh(span)*10 < weigh(best)*6 {
			continue
		}
		named = true
		if span.from >= best.from && span.to <= best.to && !s.hasSections(best.from, span.from) && !s.hasSections(span.to, best.to) && weigh(span)*10 >= weigh(best)*8 {
			inner = span
			break
		}
	}
	return inner.from, inner.to, named
}

func (s *screen) hasSections(from, to int) bool {
	for i := from; i < to; i++ {
		if kind := s.kinds[i]; !s.boilerplate[i] && (kind.Core() || kind == outline.Benefits || kind == outline.Process || kind == outline.Intro || kind == outline.Skills) {
			return true
		}
	}
	return false
}

// end cuts the container at a heading such as "Similar jobs", if most of its text comes before that.
func (s *screen) end(from, to int) int {
	weights := s.sums(func(i int) int { return max(s.weight(i), 0) })
	end := to
	for i := to - 1; i >= from && !s.kinds[i].Core(); i-- {
		if s.kinds[i] == outline.Elsewhere && !s.boilerplate[i] && (weights[i]-weights[from])*2 > weights[to]-weights[i] {
			end = i
		}
	}
	return end
}

// kept returns a range's lines without boilerplate, and without the bare links at either end.
func (s *screen) kept(from, to int) []outline.Line {
	bare := func(i int) bool {
		return s.boilerplate[i] || s.linked[i] == len(s.lines[i].Text) && s.lines[i].Rank == outline.Plain
	}
	if !s.mostlyLinks(from, to) {
		for from < to && bare(from) {
			from++
		}
		for from < to && bare(to-1) && !s.lines[to-1].Item {
			to--
		}
	}
	var lines []outline.Line
	for i := from; i < to; i++ {
		if !s.boilerplate[i] {
			lines = append(lines, s.lines[i])
		}
	}
	return lines
}

func (s *screen) mostlyLinks(from, to int) bool {
	linked, all := 0, 0
	for i := from; i < to; i++ {
		if !s.boilerplate[i] {
			linked, all = linked+s.linked[i], all+len(s.lines[i].Text)
		}
	}
	return linked*10 > all*4
}

func length(text string) int { return utf8.RuneCountInString(text) }
