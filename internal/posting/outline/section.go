package outline

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// section is a known heading and the lines that stand under it.
type section struct {
	heading
	at    int  // the heading's line
	line  Line // the heading
	lines []Line
	// nested is set once a subheading has come before any text: later ones of its style do not end the section.
	nested string
	// aside is the shape of the last item, if that was about something else, as "- 접수방법: 우편" is among duties.
	// The lines under it are left out too, until the list goes on.
	aside string
	// outer is the list of requirements that has this section as one of its items, and goes on after it.
	outer *section
}

// sections finds the known headings. Lines before the first, and under an unknown one, are in none.
func sections(lines []Line) []*section {
	var all []*section
	var open *section
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		h := readHeading(line)
		if h.kind == "" && h.style == "" {
			h = looseHeading(lines, i)
		}
		switch {
		case line.Break, open != nil && len(open.lines) == 0 && line.Link && !line.Item && h.kind == "": // a button, under an empty heading
			open = nil
		case open != nil && open.outer != nil && shape(line) == shape(open.line):
			open = open.outer
		}
		if h.kind == Criterion && h.value == "" && i+1 < len(lines) && isValueOf(line, lines[i+1]) {
			i++
			h.value, line.Text = lines[i].Text, Clean(line.Text+" "+strings.TrimPrefix(lines[i].Text, line.Text))
		}
		switch {
		case h.kind == Criterion && Fold(h.value) == "":
		case h.kind == Criterion && open != nil && (open.kind == Requirements || open.kind == Preferred):
			open.add(line)
		case h.kind == Criterion, h.kind == "" && open == nil && asks(line.Text) != "":
			all = append(all, &section{heading: heading{kind: Criterion}, at: i, line: line, lines: []Line{line}})
		case h.value != "":
			s := &section{heading: h, at: i, line: line, lines: []Line{{Text: h.value}}}
			all, open = append(all, s), open.afterLabel(s)
		case h.kind != "" && !open.holds(h, line):
			open = &section{heading: h, at: i, line: line}
			all = append(all, open)
		case open == nil:
		case open.endsAtMark(line):
			open = nil
		case h.kind == "" && h.style == "",
			open.kind.Fact() && len(open.lines) == 0, line.Item, open.line.Rank == Label && h.kind == "" && line.Rank == Bold,
			h.kind == "" && open.isEmphasis(line):
			open.add(line)
		case open.endsAt(h, line):
			open = nil
		case len(open.lines) == 0:
			open.nested = h.style
		}
	}
	return all
}

func (s *section) add(line Line) {
	if s.aside == "" || s.aside == shape(line) {
		s.lines, s.aside = append(s.lines, line), ""
	}
}

// isValueOf reports whether a line is the value beside a label, and not the first item under it.
func isValueOf(label, line Line) bool {
	_, bulleted := Unbullet(line.Text)
	h := readHeading(line)
	return !line.Break && line.Position == label.Position && !strings.HasPrefix(label.Text, "[") &&
		(!bulleted || Fold(line.Text) == "") && (h.kind == "" || line.Text == label.Text)
}

// afterLabel returns the section that is open after a line such as "근무지: 서울", which is a section of its own.
func (s *section) afterLabel(label *section) *section {
	inList := s != nil && !s.kind.Fact() && (isItem(label.line) || s.line.Rank == Label)
	korean := hasHangul(label.line.Text)
	switch {
	case s != nil && s.kind.Core() && label.kind == Other && label.everyday && korean:
		s.add(label.line)
	case inList && s.kind.Core() && korean && (label.kind == Other || label.kind.Fact() && (label.kind != Title || s.kind != Responsibilities)):
		s.aside = shape(label.line)
	case inList && (!label.kind.Core() || s.kind == Process):
		s.add(label.line)
	case s != nil && s.kind.Core() && s.value == "" && isTagged(label.line):
		// "(우대) 운전면허" speaks of its own line only.
	case label.kind.Fact(), label.kind == Skills:
		return nil
	default:
		if inList && s.kind == Requirements && s.value == "" && len(s.lines) > 0 && isItem(label.line) && korean &&
			shape(s.lines[len(s.lines)-1]) == shape(label.line) {
			label.outer = s
		}
		return label
	}
	return s
}

func isTagged(line Line) bool {
	text, bulleted := Unbullet(line.Text)
	return strings.HasPrefix(text, "(") || (bulleted || line.Item) && strings.HasPrefix(text, "[")
}

// endsAtMark reports whether a short line has the number or symbol of the section's Korean heading, which its items lack.
func (s *section) endsAtMark(line Line) bool {
	text, bulleted := Unbullet(line.Text)
	return bulleted && !hasItemBullet(line.Text) && hasHangul(s.line.Text) && length(text) <= 15 && len(s.lines) > 0 &&
		shape(line) == shape(s.line) && shape(s.lines[0]) != shape(line) && asks(text) == ""
}

// isEmphasis reports whether a bold line in a Korean list is one of its items. Boards print items and their groups in bold at will.
func (s *section) isEmphasis(line Line) bool {
	return line.Rank == Bold && s.kind.Core() && hasHangul(s.line.Text) && isPhrase(line.Text) && !strings.ContainsAny(lastRune(line.Text), "]】>:?")
}

// isPhrase reports whether text ends as the items of a Korean list do, in a noun.
func isPhrase(text string) bool {
	text = strings.TrimRight(text, ".!?~) ")
	return !strings.HasSuffix(text, "다") && (!strings.HasSuffix(text, "요") || strings.HasSuffix(text, "필요"))
}

// looseHeading reads a line of plain text that only its place sets apart: after a gap or a list, and above a list.
func looseHeading(lines []Line, i int) heading {
	line := lines[i]
	if i == 0 || i+1 == len(lines) || isItem(line) || !isItem(lines[i+1]) || !line.Gap && !isItem(lines[i-1]) {
		return heading{}
	}
	if length(line.Text) > 45 || line.Indented || strings.HasSuffix(line.Text, ".") {
		return heading{}
	}
	line.Rank = Bold
	return heading{kind: readHeading(line).kind}
}

func isItem(line Line) bool {
	_, bulleted := Unbullet(line.Text)
	return bulleted || line.Item
}

// holds reports whether a known heading is only a subheading here, as "Skills" is under "Preferred".
func (s *section) holds(h heading, line Line) bool {
	if s == nil || line.Rank == Label {
		return false
	}
	below := s.line.Rank > Plain && line.Rank > s.line.Rank
	return s.kind.Core() && h.kind == Skills && (below || len(s.lines) == 0) ||
		s.kind == Benefits && below && !h.kind.Core() && h.kind != Process && !h.kind.Fact()
}

// endsAt reports whether an unknown heading ends the section, and is not a subheading within it.
func (s *section) endsAt(h heading, line Line) bool {
	switch {
	case s.line.Rank == Label, h.style == s.nested:
		return false
	case s.line.Rank > Plain && line.Rank > Plain && line.Rank != s.line.Rank:
		return line.Rank < s.line.Rank
	case len(s.lines) == 0:
		return h.style == s.style && line.Rank != Bold && h.style != ":"
	}
	return h.style == s.style || s.style == "" && (line.Gap || line.Rank > Plain) || s.line.Rank == Plain && line.Rank > Plain
}

// maxWrapped is the bytes past which an item takes no more lines. Joining them without end takes quadratic time.
const maxWrapped = 2000

// items returns the section as a list. Where it has bullets, the prose before and after them is no item.
func (s *section) items() []string {
	var items []string
	hasBullets := s.value == "" && slices.ContainsFunc(s.lines, isItem)
	started, korean := false, hasHangul(s.line.Text) && s.kind.Core()
	for i, line := range s.lines {
		text, _ := Unbullet(line.Text)
		nextIsItem := i+1 < len(s.lines) && isItem(s.lines[i+1])
		switch {
		case !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }):
		case isItem(line):
			items, started = append(items, text), true
		case started && !line.Gap && continues(line, korean) && len(items[len(items)-1]) < maxWrapped && hasBullets:
			items[len(items)-1] += " " + text
		case korean && isPhrase(text) && !strings.HasSuffix(text, ":"):
			items = append(items, text)
		case !hasBullets:
			// A gap after lines that stood close together ends the list.
			if line.Gap && i > 1 && !s.lines[i-1].Gap && s.line.Rank != Label {
				return items
			}
			items = append(items, text)
		case s.line.Rank == Label:
			if !nextIsItem || isSentence(text) {
				items = append(items, text)
			}
		case !started, korean && (!line.Gap || nextIsItem):
		case nextIsItem && !isSentence(text):
			if line.Gap && s.style == "" && isItem(s.lines[0]) {
				return items // an unknown heading, as plain as the section's own
			}
		case line.Gap || !nextIsItem:
			return items
		}
	}
	return items
}

// continues reports whether the line is the rest of an item that was wrapped.
func continues(line Line, korean bool) bool {
	first, _ := utf8.DecodeRuneInString(line.Text)
	return line.Indented || unicode.IsLower(first) && !korean || first == '('
}
