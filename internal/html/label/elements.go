package label

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
)

func endsInColon(text string) bool {
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：")
}

// readRow pairs a row's cells from the left, so that a value is never taken for the label of the cell after it.
func (r *reader) readRow(row *html.Node, place Place) {
	var cells []*html.Node
	for cell := range row.ChildNodes() {
		if cell.DataAtom != atom.Td && cell.DataAtom != atom.Th {
			continue
		}
		if text, _ := shortText(cell); text != ":" && text != "：" && !dom.Hidden(cell) {
			cells = append(cells, cell)
		}
	}
	// A cell that heads several rows, each with labels of its own, is no label.
	if len(cells) > 1 && len(cells)%2 == 1 && spansRows(cells[0]) {
		cells = cells[1:]
	}
	for i := 0; i+1 < len(cells); i++ {
		label, short := shortText(cells[i])
		if !short || label == "" || cells[i].DataAtom == atom.Td && row.Parent != nil && row.Parent.DataAtom == atom.Thead {
			continue
		}
		p := Pair{Kind: Cell, Place: place}
		if cells[i].DataAtom == atom.Th {
			p.Kind = Heading
		}
		next, _ := shortText(cells[i+1])
		switch {
		case cells[i+1].DataAtom == atom.Th:
			continue // it heads a column, or has no value
		case !endsInColon(next):
			i++
			p.element = cells[i]
		}
		r.add(label, p)
	}
}

func spansRows(cell *html.Node) bool {
	span := strings.TrimSpace(dom.Attr(cell, "rowspan"))
	return span != "" && span != "1"
}

// readTerm gives a dt each dd that follows it, up to the next dt.
func (r *reader) readTerm(term *html.Node, place Place) {
	label, _ := shortText(term)
	before := len(r.pairs)
	for n := term.NextSibling; n != nil && n.DataAtom != atom.Dt && term != r.root; n = n.NextSibling {
		if n.DataAtom == atom.Dd {
			r.add(label, Pair{Kind: Heading, Place: place, element: n})
		}
	}
	if len(r.pairs) == before {
		r.add(label, Pair{Kind: Heading, Place: place})
	}
}

// readBox reads <div><h4>Weight</h4><p>7 kg</p></div>. Two parts that look alike may be two labels, as tabs are, unless a colon says otherwise.
func (r *reader) readBox(box *html.Node, place Place) {
	var parts []*html.Node
	for n := range box.ChildNodes() {
		if n.Type == html.TextNode && strings.TrimSpace(n.Data) != "" || isRead(n) && n.FirstChild != nil {
			if parts = append(parts, n); len(parts) > 2 {
				return
			}
		}
	}
	if len(parts) < 2 || parts[0].Type != html.ElementNode {
		return
	}
	first, second := parts[0], parts[1]
	if slices.Contains([]atom.Atom{atom.A, atom.Button, atom.Li, atom.Dt, atom.Dd, atom.Tr, atom.Thead, atom.Caption}, first.DataAtom) {
		return
	}
	label, _ := shortText(first)
	if label == "" {
		return
	}
	text, short := shortText(second)
	switch {
	case !short || findColon(text, 0) >= 0: // it has a label of its own
	case endsInColon(label) && isInline(first) && (second.Type == html.TextNode || isInline(second)) && !hasBreak(box): // the line has it
	case second.Type == html.TextNode && (box.DataAtom == atom.P && !endsInColon(label) || findColon(second.Data, 0) >= 0):
	case endsInColon(label) || !looksAlike(first, second):
		r.add(label, Pair{Kind: Box, Place: place, element: second})
	}
}

func hasBreak(box *html.Node) bool {
	for n := range box.ChildNodes() {
		if n.DataAtom == atom.Br {
			return true
		}
	}
	return false
}

func looksAlike(a, b *html.Node) bool {
	own, other := strings.Fields(dom.Attr(a, "class")), strings.Fields(dom.Attr(b, "class"))
	const mostClasses = 20
	shared := slices.ContainsFunc(own[:min(len(own), mostClasses)], func(class string) bool { return slices.Contains(other, class) })
	return a.DataAtom == b.DataAtom && (shared || len(own) == 0 || len(other) == 0)
}
