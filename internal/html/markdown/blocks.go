package markdown

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
)

// block sets what body writes apart from the text round it.
func (c *converter) block(body func()) {
	c.endParagraph()
	body()
	c.endParagraph()
}

func (c *converter) endParagraph() {
	if c.oneLine {
		c.spans = append(c.spans, span{kind: lineBreak})
		return
	}
	if text := writeSpans(c.spans, inParagraph); text != "" {
		c.out.write(text)
	}
	c.spans = c.spans[:0]
}

// line returns all of an element on one line.
func (c *converter) line(n *html.Node, in place) string {
	c.oneLine = true
	c.children(n)
	text := writeSpans(c.spans, in)
	c.oneLine, c.spans = false, c.spans[:0]
	return text
}

func (c *converter) rule() {
	if c.endParagraph(); !c.oneLine && len(c.out.text) > 0 {
		c.out.write("***") // dashes would be taken for the marker of a list that holds it
	}
}

func (c *converter) heading(n *html.Node) {
	if c.oneLine {
		c.block(func() { c.children(n) })
		return
	}
	c.endParagraph()
	if text := c.line(n, inHeading); text != "" {
		c.out.write(strings.Repeat("#", int(n.Data[1]-'0')) + " " + text)
	}
}

// term writes the name of what follows. It is bold, unless the page has styled it.
func (c *converter) term(n *html.Node) {
	if outer := c.style; n.FirstChild == n.LastChild && n.FirstChild != nil && n.FirstChild.Type == html.TextNode {
		c.style.mark = strong
		defer func() { c.style = outer }()
	}
	c.children(n)
}

func (c *converter) quote(n *html.Node) {
	c.endParagraph()
	c.out.within("> ", "> ", func() {
		c.children(n)
		c.endParagraph()
	})
}

// division writes an element that means nothing by its tag.
func (c *converter) division(n *html.Node) {
	switch {
	case isCodeByLines(n):
		c.codeBlock(n)
	case c.labelTabs(n):
	case isNote(n) && !isNote(n.Parent):
		c.quote(n)
	default:
		c.block(func() { c.children(n) })
	}
}

func isNote(n *html.Node) bool {
	if n == nil || n.DataAtom == atom.Section {
		return false
	}
	if dom.Attr(n, "role") == "note" {
		return true
	}
	for name := range classes(n) {
		switch name {
		case "note", "tip", "hint", "important", "caution", "warning", "danger", "admonition", "admonitionblock", "callout", "alert":
			return true
		}
	}
	return false
}

func (c *converter) list(n *html.Node) {
	if c.labelTabs(n) {
		return
	}
	number, err := strconv.Atoi(dom.Attr(n, "start"))
	if err != nil || number < 0 || number > 99_999_999 { // CommonMark allows nine digits
		number = 1
	}
	l := c.startList(n.DataAtom == atom.Ol, number)
	var item []*html.Node
	for child := range n.ChildNodes() {
		// What stands between items, often a nested list, belongs to the item before it.
		if child.DataAtom == atom.Li && len(item) > 0 {
			l.item(item)
			item = item[:0]
		}
		item = append(item, child)
	}
	l.item(item)
	l.end()
}

// definitions writes a dl as a list, in which each item is its terms and then what is said of them.
func (c *converter) definitions(n *html.Node) {
	l := c.startList(false, 1)
	var item []*html.Node
	whole := false
	for child := range n.ChildNodes() {
		if whole && (child.DataAtom == atom.Dt || child.DataAtom == atom.Div) {
			l.item(item)
			item, whole = item[:0], false
		}
		item = append(item, child)
		// Terms in a row share one definition, but links in a row are a table of contents.
		whole = whole || child.DataAtom == atom.Dd || child.DataAtom == atom.Div || isOneLink(child)
	}
	l.item(item)
	l.end()
}

func isOneLink(n *html.Node) bool {
	for n != nil && n.FirstChild == n.LastChild && n.DataAtom != atom.A {
		n = n.FirstChild
	}
	return n != nil && n.DataAtom == atom.A
}

// listWriter writes the items of one list.
type listWriter struct {
	*converter
	ordered bool
	number  int
	marker  string // a bullet, or what follows a number
	written bool
	close   bool // the next item needs no blank line before it
}

func (c *converter) startList(ordered bool, number int) *listWriter {
	before := c.out.blocks
	c.endParagraph()
	l := &listWriter{converter: c, ordered: ordered, number: number, marker: "-"}
	if ordered {
		l.marker = "."
		if c.out.last == (ending{c.out.blocks, len(c.out.levels), l.marker}) {
			l.marker = ")" // or it would go on counting from the list before it
		}
	}
	// A nested list may follow its item's words at once, unless its number would be read as more of those words.
	depth := len(c.out.levels)
	l.close = c.out.blocks > before && depth > 0 && c.out.levels[depth-1].marker != "> " && number == 1
	return l
}

func (l *listWriter) item(nodes []*html.Node) {
	marker := l.marker + " "
	if l.ordered {
		marker = strconv.Itoa(l.number) + marker
	}
	before, wasTight := l.out.blocks, l.out.tight
	l.out.tight = wasTight || l.close
	l.out.within(marker, strings.Repeat(" ", len(marker)), func() {
		for _, n := range nodes {
			switch shown := l.shown(n); {
			case shown == nil || l.tooLarge():
			case shown.DataAtom == atom.Li: // its words stay open, so that a nested list can follow them at once
				l.children(shown)
			default:
				l.node(shown)
			}
		}
		l.endParagraph()
	})
	if l.out.blocks == before {
		l.out.tight = wasTight
		return
	}
	l.number++
	l.written, l.close = true, l.out.blocks == before+1 || l.out.last.blocks == l.out.blocks
}

func (l *listWriter) end() {
	if l.written {
		l.out.last = ending{l.out.blocks, len(l.out.levels), l.marker}
	}
}
