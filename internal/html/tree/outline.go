package tree

import (
	"strings"

	"golang.org/x/net/html"
	a "golang.org/x/net/html/atom"
)

// phase is how far the page has come through html, head and body, whose tags it may all leave out.
type phase uint8

const (
	initial phase = iota
	beforeHTML
	beforeHead
	inHead
	afterHead
	inBody
	afterBody
	afterHTML
)

// advance implies the tags that lead to a phase.
func (b *builder) advance(to phase) {
	for ; b.phase < to; b.phase++ {
		switch b.phase {
		case beforeHTML:
			b.imply(a.Html)
		case beforeHead:
			b.imply(a.Head)
			b.head = b.top().node
		case inHead:
			b.pop()
		case afterHead:
			b.imply(a.Body)
		}
	}
}

// outsideBody takes a token before or after the body, and reports whether that was all there is to do with it.
func (b *builder) outsideBody() bool {
	if b.phase > inBody {
		blank := b.kind == textToken && skipSpace(b.data, 0) == len(b.data)
		if !blank && (b.kind != startTag || b.tag != a.Html) {
			b.phase = inBody
		}
		return false
	}
	switch b.kind {
	case startTag:
		return b.startBeforeBody()
	case endTag:
		if b.tag == a.Head {
			b.advance(afterHead)
		}
		if b.tag != a.Body && b.tag != a.Html && b.tag != a.Br {
			b.advance(beforeHTML)
			return true
		}
	default:
		blanks := skipSpace(b.data, 0)
		if b.phase >= inHead {
			b.addText(b.data[:blanks])
		}
		if b.data = b.data[blanks:]; b.data == "" {
			return true
		}
	}
	b.advance(inBody)
	return false
}

func (b *builder) startBeforeBody() bool {
	switch {
	case b.tag == a.Html:
		b.advance(beforeHead)
		b.merge(b.stack[1].node)
	case b.tag == a.Head:
		if b.phase < inHead {
			b.advance(inHead)
			b.merge(b.head)
		}
	case b.traits&metadata == 0 || b.tag == a.Noscript && b.phase == afterHead:
		b.advance(inBody)
		return false
	case b.phase < afterHead:
		b.advance(inHead)
		return false
	case b.tag == a.Template:
		b.giveUp()
	default:
		b.insertInto(b.head)
	}
	return true
}

// merge gives an element those attributes of the token that it lacks.
func (b *builder) merge(n *html.Node) {
	b.spend(len(n.Attr) * len(b.attrs))
	for _, attr := range b.attributes() {
		if !has(n.Attr, attr.Key) {
			n.Attr = append(n.Attr, attr)
		}
	}
}

// declare takes a doctype, CDATA in SVG, and whatever else HTML takes for a comment.
func (b *builder) declare() {
	const doctype, cdata = "!doctype", "![CDATA["
	switch {
	case len(b.data) >= len(doctype) && strings.EqualFold(b.data[:len(doctype)], doctype):
		switch b.phase {
		case initial:
			b.addDoctype()
		case afterBody:
			b.phase = inBody
		}
	case b.top().place == inSVG && strings.HasPrefix(b.data, cdata):
		text, rest, _ := strings.Cut(b.text[b.start+1+len(cdata):], "]]>")
		b.at = len(b.text) - len(rest)
		b.addText(unescape(text, false))
	case b.data[0] == '?':
		b.addComment(b.data)
	default:
		b.addComment(b.data[1:])
	}
}

func (b *builder) addDoctype() {
	b.phase = beforeHTML
	if strings.EqualFold(b.data, "!doctype html") {
		b.doc.AppendChild(b.node(html.DoctypeNode, "html"))
		b.quirks = false
		return
	}
	// The full parser knows the old doctypes. Under one that asks for quirks, a table does not end a paragraph.
	probe, err := html.Parse(strings.NewReader("<" + b.data + "><p><table>"))
	if err != nil {
		b.giveUp()
		return
	}
	doctype, body := probe.FirstChild, probe.LastChild.LastChild
	b.quirks = body.FirstChild == body.LastChild
	probe.RemoveChild(doctype)
	b.doc.AppendChild(doctype)
}
