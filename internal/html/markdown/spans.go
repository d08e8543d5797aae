package markdown

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// span is a piece of a paragraph in one style.
type span struct {
	kind kind
	text string
	style
}

type kind uint8

const (
	words     kind = iota
	picture        // its text is Markdown already
	lineBreak      // it has no text
)

// style has one mark at most, since CommonMark's rules for marks that touch or nest give surprises.
type style struct {
	link string
	mark string
	code bool
}

const (
	strong   = "**"
	emphasis = "*"
	struck   = "~~"
)

// place is what holds a line of text, which decides how a line break is written.
type place uint8

const (
	inParagraph place = iota
	inHeading
	inCell
)

// writeSpans returns the Markdown of a paragraph, a heading or a cell.
func writeSpans(spans []span, in place) string {
	spans = tidy(spans, in)
	w := spanWriter{in: in, lineStart: true}
	size := 0
	for _, s := range spans {
		size += len(s.text) + len(s.link) + len("[]()")
		w.tildes += strings.Count(s.text, "~")
		if s.mark == struck {
			w.tildes += 2
		}
	}
	for w.out = make([]byte, 0, size); len(spans) > 0; {
		n := leading(spans, func(s span) string { return s.link })
		if link := spans[0].link; link == "" {
			w.marked(spans[:n], ' ')
		} else {
			w.link(spans[:n], link)
		}
		spans = spans[n:]
	}
	text := string(w.out)
	switch in {
	case inCell:
		return strings.ReplaceAll(text, "|", `\|`)
	case inHeading:
		if rest := strings.TrimRight(text, "#"); rest != text && (rest == "" || strings.HasSuffix(rest, " ")) {
			return rest + `\` + text[len(rest):] // it would be taken for the heading's closing marks
		}
	}
	return text
}

// leading counts the first spans that agree in some way.
func leading(spans []span, way func(span) string) int {
	n := 1
	for n < len(spans) && way(spans[n]) == way(spans[0]) {
		n++
	}
	return n
}

// tidy collapses white space as a browser does, and joins spans of one style. A space or a break
// has only the style that both its neighbours have, because a mark may not stand beside one.
func tidy(spans []span, in place) []span {
	tidied := make([]span, 0, len(spans)+1)
	text := make([]byte, 0, 512) // of the span being built
	var current span
	space, breaks := false, 0
	add := func(s span) {
		if s.kind != words || current.kind != words || s.style != current.style {
			if current.text = string(text); current.text != "" || current.kind == lineBreak {
				tidied = append(tidied, current)
			}
			current, text = s, text[:0]
		}
		text = append(text, s.text...)
	}
	word := func(s span) {
		shared := shared(current.style, s.style)
		switch {
		case len(text) == 0:
		case breaks > 0 && in != inHeading:
			if add(span{kind: lineBreak}); breaks > 1 && in == inParagraph {
				text = append(text, '\n') // two in a row are how many editors write a paragraph
			}
		case space || breaks > 0:
			add(span{text: " ", style: shared})
		}
		space, breaks = false, 0
		add(s)
	}
	for _, s := range spans {
		switch s.kind {
		case lineBreak:
			breaks++
		case picture:
			word(s)
		default:
			for rest := s.text; rest != ""; {
				end := wordsEnd(rest)
				if end > 0 {
					word(span{text: rest[:end], style: s.style})
				}
				r, size := utf8.DecodeRuneInString(rest[end:])
				space, rest = space || size > 0 && unicode.IsSpace(r), rest[end+size:]
			}
		}
	}
	add(span{kind: lineBreak})
	return tidied
}

// wordsEnd returns the length of the words at the start of text that need no tidying.
func wordsEnd(text string) int {
	for i, r := range text {
		switch {
		case r > ' ' && r < 0x7f:
		case r == ' ' && i > 0 && i+1 < len(text) && text[i+1] > ' ' && text[i+1] < 0x7f:
		case unicode.IsSpace(r) || isInvisible(r):
			return i
		}
	}
	return len(text)
}

func isInvisible(r rune) bool {
	return r == '\u200b' || r == '\ufeff' || r == '\u00ad' || unicode.IsControl(r)
}

func shared(a, b style) (s style) {
	if a.link != b.link {
		return s
	}
	if s.link = a.link; a.mark == b.mark {
		s.mark, s.code = a.mark, a.code && b.code
	}
	return s
}

type spanWriter struct {
	out       []byte
	in        place
	lineStart bool
	tildes    int
}

func (w *spanWriter) link(spans []span, address string) {
	if n := len(w.out); n > 0 && w.out[n-1] == '!' {
		w.out = append(w.out[:n-1], `\!`...)
	}
	w.out, w.lineStart = append(w.out, '['), false
	w.marked(spans, ']')
	w.out = append(w.out, "]("+address+")"...)
}

// marked writes spans with their marks. The rune after is what follows the last one.
func (w *spanWriter) marked(spans []span, after rune) {
	closed := false // the span before ended with a mark
	for len(spans) > 0 {
		n := leading(spans, func(s span) string { return s.mark })
		mark, next := spans[0].mark, after
		if n < len(spans) {
			next = firstRune(spans[n])
		}
		before, _ := utf8.DecodeLastRune(w.out)
		if w.lineStart {
			before = ' '
		}
		// A mark between punctuation and a letter is no mark in CommonMark, and would show as stars.
		if closed || isPunctuation(firstRune(spans[0])) && isLetter(before) || isPunctuation(lastRune(spans[n-1])) && isLetter(next) {
			mark = ""
		}
		w.mark(mark)
		for _, s := range spans[:n] {
			w.span(s)
		}
		w.mark(mark)
		spans, closed = spans[n:], mark != ""
	}
}

func (w *spanWriter) mark(mark string) {
	if mark == struck {
		w.endAsEntity(`\~`, "&#126;")
	}
	w.out = append(w.out, mark...)
}

// endAsEntity respells an escaped sign at the end, which some renderers would count into the same signs that follow it.
func (w *spanWriter) endAsEntity(escaped, entity string) {
	if rest, found := bytes.CutSuffix(w.out, []byte(escaped)); found {
		w.out = append(rest, entity...)
	}
}

func (w *spanWriter) span(s span) {
	switch {
	case s.kind == lineBreak && w.in == inCell:
		w.out = append(w.out, "<br>"...)
	case s.kind == lineBreak && s.text != "":
		w.out = append(w.out, "\n\n"...)
	case s.kind == lineBreak:
		w.endAsEntity(`\\`, "&#92;")
		w.out = append(w.out, "\\\n"...)
	case s.kind == picture:
		w.out = append(w.out, s.text...)
	case s.code:
		w.code(s.text)
	default:
		text := escape(s.text, w.tildes > 1)
		if w.in == inParagraph {
			text = escapeStart(text, w.out, w.lineStart)
		}
		w.out = append(w.out, text...)
	}
	w.lineStart = s.kind == lineBreak
}

func (w *spanWriter) code(text string) {
	ticks := strings.Repeat("`", longestRun(text, '`')+1)
	if text[0] == '`' || text[len(text)-1] == '`' {
		text = " " + text + " "
	}
	if n := len(w.out); n > 0 && w.out[n-1] == '`' {
		w.out = append(w.out, ' ') // two spans of code that touch would be read as one
	}
	w.out = append(w.out, ticks+text+ticks...)
}

func firstRune(s span) rune {
	r, _ := utf8.DecodeRuneInString(s.text)
	return edge(s, r)
}

func lastRune(s span) rune {
	r, _ := utf8.DecodeLastRuneInString(s.text)
	return edge(s, r)
}

// edge returns what a span's first or last character is once it is written.
func edge(s span, r rune) rune {
	if s.code || s.kind == lineBreak {
		return '`'
	}
	return r
}

// Renderers differ on whether a symbol beyond ASCII is punctuation, so it counts as both.
func isPunctuation(r rune) bool { return unicode.IsPunct(r) || unicode.IsSymbol(r) }

func isLetter(r rune) bool {
	return !unicode.IsSpace(r) && !unicode.IsPunct(r) && (r > unicode.MaxASCII || !unicode.IsSymbol(r))
}
