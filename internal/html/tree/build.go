package tree

import (
	"strings"

	"golang.org/x/net/html"
	a "golang.org/x/net/html/atom"
)

// builder follows the tree construction of the HTML standard (section 13.2.6), as x/net/html reads it.
type builder struct {
	scanner
	tag    a.Atom // of the token
	traits traits

	doc, head, form *html.Node
	phase           phase
	quirks          bool
	templates       int
	stack           []open
	active          []*html.Node // the formatting elements not yet closed; nil hides those before it

	blocks     *Blocks
	spareNodes []html.Node
	spareAttrs []html.Attribute
	elements   int
	work       int // what is left for the steps that a crafted page could make quadratic
	unsure     bool
}

// build returns nil for a page that needs the full parser.
func build(text string, blocks *Blocks) *html.Node {
	if strings.IndexByte(text, 0) >= 0 {
		return nil
	}
	if strings.IndexByte(text, '\r') >= 0 {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	b := &builder{scanner: scanner{text: text}, blocks: blocks, quirks: true, work: 4*len(text) + 4096}
	b.doc = b.node(html.DocumentNode, "")
	b.stack = append(make([]open, 0, 32), open{node: b.doc, traits: special | scopeLimit | tableLimit})
	for !b.unsure && b.next() {
		b.token()
	}
	if b.unsure || b.at < len(text) || b.templates > 0 {
		return nil
	}
	b.advance(inBody)
	return b.doc
}

func (b *builder) giveUp() { b.unsure = true }

func (b *builder) spend(work int) {
	if b.work -= work; b.work < 0 {
		b.giveUp()
	}
}

func (b *builder) token() {
	switch b.kind {
	case comment:
		b.addComment(b.data)
		return
	case declaration:
		b.declare()
		return
	case textToken:
		b.data = unescape(b.data, false)
	default:
		b.tag = a.Lookup([]byte(b.data))
		b.traits = traitsOf(b.tag)
	}
	switch {
	case b.top().place == inSVG:
		b.svgToken()
	case b.phase != inBody && b.templates == 0 && b.outsideBody():
	case b.top().place >= inTable && b.tableToken():
	case b.kind == textToken:
		b.bodyText()
	case b.kind == startTag:
		b.bodyStart()
	default:
		b.bodyEnd()
	}
}

// node takes a node from the current block.
func (b *builder) node(kind html.NodeType, data string) *html.Node {
	if len(b.spareNodes) == 0 {
		b.spareNodes = nodePool.take(min(8+len(b.text)/64, blockSize), &b.blocks.nodes)
	}
	n := &b.spareNodes[0]
	b.spareNodes = b.spareNodes[1:]
	n.Type, n.Data = kind, data
	return n
}

func (b *builder) element(tag a.Atom, name string, attrs []html.Attribute) *html.Node {
	if b.elements++; b.elements > MaxElements {
		b.giveUp()
	}
	n := b.node(html.ElementNode, name)
	n.DataAtom, n.Attr = tag, attrs
	return n
}

// attributes returns those of the token. Of two with one name, the first counts.
func (b *builder) attributes() []html.Attribute {
	count := len(b.attrs)
	if b.spend(count * count / 8); count == 0 || b.unsure {
		return nil
	}
	if len(b.spareAttrs) < count {
		b.spareAttrs = attrPool.take(max(count, min(len(b.text)/128, blockSize)), &b.blocks.attrs)
	}
	attrs := b.spareAttrs[:0]
	for _, written := range b.attrs {
		if !has(attrs, written.name) {
			attrs = attrs[:len(attrs)+1]
			last := &attrs[len(attrs)-1]
			last.Key, last.Val = written.name, unescape(written.value, true)
		}
	}
	b.spareAttrs = b.spareAttrs[len(attrs):]
	return attrs[:len(attrs):len(attrs)]
}

func has(attrs []html.Attribute, name string) bool {
	for i := range attrs {
		if attrs[i].Key == name {
			return true
		}
	}
	return false
}

// insert adds the token's element, and leaves it open if it can have children.
func (b *builder) insert() *html.Node { return b.insertInto(b.top().node) }

func (b *builder) insertInto(parent *html.Node) *html.Node {
	n := b.element(b.tag, b.data, b.attributes())
	parent.AppendChild(n)
	b.push(n, b.traits)
	if b.traits&raw != 0 {
		b.addRaw()
	}
	if b.traits&(raw|void) != 0 {
		b.pop()
	}
	return n
}

// imply opens an element whose tag the page left out.
func (b *builder) imply(tag a.Atom) {
	n := b.element(tag, tag.String(), nil)
	b.top().node.AppendChild(n)
	b.push(n, traitsOf(tag))
}

func (b *builder) addRaw() {
	text := b.raw()
	if b.tag == a.Title || b.tag == a.Textarea {
		text = unescape(text, false)
	}
	if b.tag == a.Textarea {
		text = withoutFirstBreak(text)
	}
	b.addText(text)
	b.next() // the end tag
}

func withoutFirstBreak(text string) string {
	return strings.TrimPrefix(strings.TrimPrefix(text, "\r"), "\n")
}

func (b *builder) addText(text string) {
	if text == "" {
		return
	}
	parent := b.top().node
	if last := parent.LastChild; last != nil && last.Type == html.TextNode {
		b.spend(len(last.Data))
		last.Data += text
		return
	}
	parent.AppendChild(b.node(html.TextNode, text))
}

func (b *builder) addComment(text string) {
	parent := b.top().node
	switch b.phase {
	case afterBody:
		parent = b.stack[1].node
	case afterHTML:
		parent = b.doc
	}
	parent.AppendChild(b.node(html.CommentNode, unescape(text, false)))
}
