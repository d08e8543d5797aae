package content

import (
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
	"sujip/internal/html/tree"
)

// gap is what separates a run from the one before it.
type gap uint8

const (
	noGap gap = iota
	wordGap
	cellGap
	lineGap
	paragraphGap
)

// broken returns the gap after one more line break. Two in a row are how many editors write a paragraph.
func (g gap) broken() gap { return min(max(g+1, lineGap), paragraphGap) }

// setting is what an element hands down to its text.
type setting struct {
	box, block   int
	slots        int // how many streamed segments it lies in
	linked, code bool
	tabular      bool
}

type flattener struct {
	layout
	gap gap // owed to the next run
	// noscript is the longest source that the page has for readers without scripts.
	noscript string
	segments map[string]*html.Node // by id
	placed   map[*html.Node]bool
	hints    hintCache
}

func flatten(root *html.Node) *layout {
	f := flattened(root)
	// Some applications put the whole page in a noscript element, which the parser leaves as text.
	if f.left().prose < shortText && len(f.noscript) > shortText {
		if root, err := tree.Parse(f.noscript); err == nil {
			// A plea to switch scripts on is shorter than this.
			if plain := flattened(root); plain.left().size > max(2*shortText, f.left().size) {
				plain.scriptless = true
				return &plain.layout
			}
		}
	}
	return &f.layout
}

func flattened(root *html.Node) *flattener {
	f := &flattener{segments: map[string]*html.Node{}, placed: map[*html.Node]bool{}, hints: hintCache{}}
	// Counting first is cheaper than growing the slices.
	elements, texts := 1, 0
	for n := root.FirstChild; n != nil; n = tree.Following(n, root) {
		if n.Type != html.ElementNode {
			texts++
			continue
		}
		elements++
		if id := attr(n, "id"); strings.HasPrefix(id, segmentPrefix) {
			f.segments[id] = n
		}
	}
	f.boxes, f.runs = make([]box, 0, elements), make([]run, 0, texts)
	f.lines = make([]line, 0, texts/4)
	f.element(root, setting{})
	f.measure()
	return f
}

func (f *flattener) element(n *html.Node, in setting) {
	switch {
	case n.DataAtom == atom.Br:
		f.gap = f.gap.broken()
		return
	case n.DataAtom == atom.Noscript && n.FirstChild != nil && len(n.FirstChild.Data) > len(f.noscript):
		f.noscript = n.FirstChild.Data
		return
	case dom.IsInert(n):
		f.fillSlot(n, in)
		return
	case neverText(n.DataAtom), f.placed[n]:
		return
	}
	self, around, hints := len(f.boxes), gapAround(n.DataAtom), f.hints.of(n)
	if in.code {
		// A highlighter's class names ("comment", "meta") describe the code, not the page.
		around, hints = min(around, lineGap), hints&(hidden|control)
	}
	if n.DataAtom == atom.Table {
		in.tabular = hasHeaders(n)
	}
	if in.tabular {
		hints |= tabular
	}
	if id := attr(n, "id"); f.segments[id] == n {
		f.placed[n] = true
		hints &^= hidden
	}
	f.boxes = append(f.boxes, box{node: n, parent: in.box, from: len(f.runs), hint: hints, inline: around < cellGap})
	in.box = self
	if around >= cellGap {
		in.block = self
	}
	in.linked = in.linked || n.DataAtom == atom.A && attr(n, "href") != ""
	in.code = in.code || n.DataAtom == atom.Pre
	f.gap = max(f.gap, around)
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		switch child.Type {
		case html.TextNode:
			f.text(child.Data, in)
		case html.ElementNode:
			f.element(child, in)
		}
	}
	f.gap = max(f.gap, around)
	f.boxes[self].end, f.boxes[self].to = len(f.boxes), len(f.runs)
}

// React streams the slow parts of a page as hidden segments at its end, and a script
// moves the segment S:1 into the slot B:1 or P:1.
const segmentPrefix = "S:"

func (f *flattener) fillSlot(slotNode *html.Node, in setting) {
	// The parser bounds the depth of each segment, but not of a chain of them.
	const deepest = 32
	in.slots++
	if slot, number, _ := strings.Cut(attr(slotNode, "id"), ":"); in.slots <= deepest && (slot == "B" || slot == "P") {
		if segment := f.segments[segmentPrefix+number]; segment != nil && !f.placed[segment] {
			f.slots = append(f.slots, [2]*html.Node{slotNode, segment})
			f.element(segment, in)
		}
	}
}

// hasHeaders reports whether a table holds data, and is not just a way to lay out the page.
func hasHeaders(table *html.Node) bool {
	for section := range table.ChildNodes() {
		if section.DataAtom == atom.Thead {
			return true
		}
		if section.DataAtom == atom.Tbody {
			row := firstElement(section)
			return row != nil && firstElement(row) != nil && firstElement(row).DataAtom == atom.Th
		}
	}
	return false
}

func (f *flattener) text(text string, in setting) {
	size := sizeOf(text)
	if text == "" || size == 0 && f.gap != noGap && !in.code {
		return
	}
	next := run{text: text, box: in.box, block: in.block, size: size, gap: f.gap, linked: in.linked, code: in.code}
	if next.gap == noGap && !in.code && f.setApart(next) {
		next.gap = wordGap
	}
	f.runs, f.gap = append(f.runs, next), noGap
}

// setApart reports whether a run starts a new label although no space comes before it, as in
// <span>Sale</span><span>Sold out</span>, where the style sheet keeps the two apart.
// Editors also split words over elements, so the letters have to say so too.
func (f *flattener) setApart(next run) bool {
	if len(f.runs) == 0 || f.boxes[next.box].from != len(f.runs) {
		return false
	}
	last := f.runs[len(f.runs)-1]
	if closed := f.boxes[last.box].end > 0; !closed || last.size < 2 || next.size < 2 {
		return false
	}
	before, after := last.text[len(last.text)-1], next.text[0]
	return isLower(before) && (isUpper(after) || isDigit(after)) || isDigit(before) && isDigit(after) && min(last.size, next.size) > 3 ||
		f.boxes[last.box].tag() == atom.A && f.boxes[next.box].tag() == atom.A
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func sizeOf(text string) int {
	const firstEastAsian = 0x2e80
	size := 0
	for _, r := range text {
		switch {
		case r <= ' ', r > '~' && (unicode.IsSpace(r) || invisible(r)):
		case r < firstEastAsian:
			size++
		default:
			size += 3
		}
	}
	return size
}

func invisible(r rune) bool {
	return r == '\u200b' || r == '\ufeff' || r == '\u00ad' || unicode.IsControl(r) && r != '\t'
}

func neverText(tag atom.Atom) bool {
	switch tag {
	case atom.Head, atom.Title, atom.Script, atom.Style, atom.Noscript, atom.Svg, atom.Iframe, atom.Object,
		atom.Video, atom.Audio, atom.Canvas, atom.Select, atom.Datalist, atom.Textarea, atom.Input, atom.Meta, atom.Link,
		atom.Source, atom.Rt, atom.Rp, atom.Annotation, atom.Noembed, atom.Noframes:
		return true
	default:
		return false
	}
}

func gapAround(tag atom.Atom) gap {
	switch tag {
	case atom.Button:
		return wordGap
	case atom.Td, atom.Th:
		return cellGap
	case atom.Li, atom.Dt, atom.Dd, atom.Tr, atom.Div, atom.Summary, atom.Caption, atom.Figcaption, atom.Legend, atom.Center:
		return lineGap
	case atom.P, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Ul, atom.Ol, atom.Dl, atom.Table, atom.Pre,
		atom.Blockquote, atom.Hr, atom.Section, atom.Article, atom.Main, atom.Header, atom.Footer, atom.Aside, atom.Nav,
		atom.Figure, atom.Form, atom.Fieldset, atom.Details, atom.Address, atom.Body, atom.Menu, atom.Dialog, atom.Hgroup:
		return paragraphGap
	default:
		return noGap
	}
}
