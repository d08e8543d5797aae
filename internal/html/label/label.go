// Package label finds the values that stand beside labels: in the next cell of a table, in the dd of a dt, or after a colon.
package label

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
	"sujip/internal/html/tree"
	"sujip/internal/value"
)

// longest is the most bytes that a label has.
const longest = 200

// Kind is how a label and its value are written.
type Kind uint8

// The kinds, from the surest to the least sure.
const (
	Heading Kind = iota // a th and its td, or a dt and its dd
	Cell                // two td elements
	Colon               // "Label: value"
	Box                 // the two unlike parts of one element
)

// Place is where on the page a label is.
type Place uint8

// The places, from the best to the worst.
const (
	Content Place = iota
	Hidden
	Boilerplate // a menu, a sidebar or a footer
)

// Pair is a label and its value.
type Pair struct {
	Label string // without its colon or bullet
	Kind  Kind
	Place Place
	key   string
	// The value is an element, or a part of a line, or nothing.
	element  *html.Node
	line     *line
	from, to int
}

// Value returns an element that holds just the value, or nil if the label has none. It may be a copy, outside the page's tree.
func (p Pair) Value() *html.Node {
	if p.line != nil {
		return p.line.copyOf(p.from, p.to)
	}
	return p.element
}

// Pairs is the labels of a page or an item.
type Pairs []Pair

// Read finds the labels in root.
func Read(root *html.Node) Pairs {
	r := &reader{root: root}
	r.visit(root, Content)
	r.endLine(Content)
	return r.pairs
}

// Find returns the pairs that have the whole label, the surest first. It keeps to the best place that has any,
// so that an empty "Phone" in the content does not take the site's own from the footer.
func (pairs Pairs) Find(label string) Pairs {
	wanted := Key(label)
	var found Pairs
	for _, p := range pairs {
		switch {
		case p.key != wanted:
		case len(found) == 0 || p.Place == found[0].Place:
			found = append(found, p)
		case p.Place < found[0].Place:
			found = append(found[:0], p)
		}
	}
	slices.SortStableFunc(found, func(a, b Pair) int { return int(a.Kind) - int(b.Kind) })
	return found
}

// Key is the same for labels that differ only in case, spaces, a colon or a bullet.
func Key(label string) string {
	return strings.Join(strings.Fields(strings.ToLower(bare(label))), "")
}

func bare(label string) string {
	return strings.TrimFunc(value.Compose(value.Collapse(label)), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(":：*•·ㆍ■□▪●○◆◇▶▷►※-–[]【】\u200e\u200f", r)
	})
}

type reader struct {
	root  *html.Node
	pairs Pairs
	line  *line // the one that is being read
}

func (r *reader) add(label string, p Pair) {
	if p.Label, p.key = bare(label), Key(label); p.key != "" {
		r.pairs = append(r.pairs, p)
	}
}

func (r *reader) visit(n *html.Node, place Place) {
	switch n.DataAtom {
	case atom.Tr:
		r.readRow(n, place)
	case atom.Dt:
		r.readTerm(n, place)
	default:
		r.readBox(n, place)
	}
	for child := range n.ChildNodes() {
		switch {
		case child.Type == html.TextNode:
			r.addText(child)
		case !isRead(child):
		case isInline(child):
			if !dom.Hidden(child) {
				r.visit(child, place)
			}
		default:
			inner := max(place, placeOf(child))
			r.endLine(place)
			r.visit(child, inner)
			r.endLine(inner)
		}
	}
}

func placeOf(n *html.Node) Place {
	switch region := dom.RegionOf(n); {
	case region&dom.Certain != 0 && region&dom.Boilerplate != 0:
		return Boilerplate
	case dom.Hidden(n):
		return Hidden
	default:
		return Content
	}
}

func isRead(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Head, atom.Script, atom.Style, atom.Noscript, atom.Svg, atom.Select, atom.Textarea, atom.Iframe, atom.Rt, atom.Rp:
		return false
	default:
		return n.Type == html.ElementNode && !dom.IsInert(n)
	}
}

func isInline(n *html.Node) bool {
	switch n.DataAtom {
	case atom.A, atom.Abbr, atom.B, atom.Bdi, atom.Big, atom.Cite, atom.Code, atom.Data, atom.Del, atom.Em, atom.Font, atom.I, atom.Img,
		atom.Ins, atom.Kbd, atom.Label, atom.Mark, atom.Meta, atom.Nobr, atom.Q, atom.Ruby, atom.S, atom.Small, atom.Span, atom.Strike,
		atom.Strong, atom.Sub, atom.Sup, atom.Time, atom.Tt, atom.U, atom.Var, atom.Wbr:
		return true
	default:
		return false
	}
}

// shortText returns an element's text, unless it is too much for a label. It gives up early, since the element may hold the whole page.
func shortText(n *html.Node) (text string, short bool) {
	const mostNodes = 60
	nodes, size := 0, 0
	for inner := n.FirstChild; inner != nil; inner = tree.Following(inner, n) {
		if inner.Type == html.TextNode {
			size += len(strings.TrimSpace(inner.Data))
		}
		if nodes++; nodes > mostNodes || size > 2*longest {
			return "", false
		}
	}
	text = dom.Text(n)
	return text, len(text) <= longest
}
