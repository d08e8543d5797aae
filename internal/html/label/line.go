package label

import (
	"sort"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
)

// line is the text between two breaks, and the nodes that it comes from.
type line struct {
	text   strings.Builder
	pieces []piece
}

type piece struct {
	*html.Node
	start int // in the line's text
}

func (r *reader) addText(n *html.Node) {
	if r.line == nil {
		if strings.TrimSpace(n.Data) == "" {
			return
		}
		r.line = &line{}
	}
	r.line.pieces = append(r.line.pieces, piece{n, r.line.text.Len()})
	r.line.text.WriteString(n.Data)
}

// endLine reads each "Label: value" of the line. A value runs to the next label.
func (r *reader) endLine(place Place) {
	l := r.line
	if r.line = nil; l == nil {
		return
	}
	text := l.text.String()
	var label string
	var holder *html.Node // the element round the label
	from := 0
	finish := func(to int) {
		to = from + len(strings.TrimRight(text[from:to], " \t\r\n\u00a0/"+separators))
		if to < len(text) && text[to] == '/' && to > from { // it ends a link
			to++
		}
		r.add(label, Pair{Kind: Colon, Place: place, line: l, from: from, to: to})
	}
	for colon, after := findColon(text, 0), 0; colon >= 0; colon = findColon(text, after) {
		_, size := utf8.DecodeRuneInString(text[colon:])
		start, element := l.labelStart(after, colon, holder)
		if after = colon + size; start >= 0 {
			finish(start)
			label, holder, from = text[start:colon], element, after
		}
	}
	finish(len(text))
}

// separators part one "Label: value" from the next.
const separators = "|│·•;,"

// findColon passes over the colons of times, ratios and links.
func findColon(text string, from int) int {
	isDigit := func(at int) bool { return at >= 0 && at < len(text) && text[at] >= '0' && text[at] <= '9' }
	for i, r := range text[from:] {
		if at := from + i; r == '：' || r == ':' && !strings.HasPrefix(text[at:], "://") && (!isDigit(at-1) || !isDigit(at+1)) {
			return at
		}
	}
	return -1
}

// labelStart returns where the label before a colon starts, or -1 if the colon is part of a value, as in "Title: Dune: Part Two".
// The label lies after the colon before it, and previous is the element round the line's last label, if there was one.
func (l *line) labelStart(after, colon int, previous *html.Node) (start int, holder *html.Node) {
	text := l.text.String()
	end := after + len(strings.TrimRight(text[after:colon], " \t\r\n\u00a0\u200e\u200f"))
	if end == after {
		return -1, nil
	}
	at := l.pieceAt(end - 1)
	own := l.pieces[at]
	holder, start = own.Parent, -1
	switch {
	case previous == nil && (!isInline(holder) || !l.followsElement(at)):
		start = after
	case own.start < after || !isInline(holder):
	case previous == nil, colon >= own.start+len(own.Data), endsInColon(strings.TrimSpace(own.Data)),
		holder != previous && holder.DataAtom == previous.DataAtom && dom.Attr(holder, "class") == dom.Attr(previous, "class"):
		start = own.start
	}
	marks := separators
	if previous == nil { // a first label may have a comma, as "Weight, kg" has
		marks = strings.TrimSuffix(marks, ",")
	}
	if cut := max(strings.LastIndexAny(text[after:end], marks), strings.LastIndex(text[after:end], " / ")); cut >= 0 && after+cut >= start {
		start = end - len(strings.TrimLeft(text[after+cut:end], " /"+marks))
	}
	if start < 0 || len(strings.TrimSpace(text[start:end])) > longest {
		return -1, nil
	}
	return start, holder
}

// followsElement reports whether the text before a piece is in an element of its own, and so is not the start of the same phrase.
func (l *line) followsElement(at int) bool {
	own := l.pieces[at].Parent
	for at--; at >= 0; at-- {
		if before := l.pieces[at]; strings.TrimSpace(before.Data) != "" {
			return before.Parent != own && before.Parent.Parent == own.Parent
		}
	}
	return false
}

func (l *line) pieceAt(offset int) int {
	return sort.Search(len(l.pieces), func(i int) bool { return l.pieces[i].start > offset }) - 1
}

// copyOf returns a part of the line with the inline elements round its text, which may strike a price out or make a link.
func (l *line) copyOf(from, to int) *html.Node {
	if from >= to {
		return nil
	}
	root := &html.Node{Type: html.ElementNode, Data: "span", DataAtom: atom.Span}
	copies := map[*html.Node]*html.Node{}
	var copied func(n *html.Node) *html.Node
	copied = func(n *html.Node) *html.Node {
		if n == nil || !isInline(n) {
			return root
		}
		if copies[n] == nil {
			copies[n] = &html.Node{Type: n.Type, Data: n.Data, DataAtom: n.DataAtom, Attr: n.Attr}
			copied(n.Parent).AppendChild(copies[n])
		}
		return copies[n]
	}
	for _, p := range l.pieces[l.pieceAt(from) : l.pieceAt(to-1)+1] {
		copied(p.Parent).AppendChild(&html.Node{Type: html.TextNode, Data: p.Data[max(0, from-p.start):min(len(p.Data), to-p.start)]})
	}
	return root
}
