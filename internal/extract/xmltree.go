package extract

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"

	"sujip/internal/model"
)

// eagerElements is how many elements a document may have before its items are left unparsed until they are read.
const eagerElements = 100_000

// treeBuilder parses XML into the tree that selectors search, as selector.ParseXML describes it. It forgives what
// changes no value, such as a bare & or <, but a tag that is left open would move values from one item to another.
type treeBuilder struct {
	xmlParser // only its text, its place and its ways to skip
	open      []openNode
	elements  int
	textStart int
	// lenient is for the item of a feed, where a tag that is left open is kept as text.
	lenient  bool
	entities *entities
	// deferring is the name of the elements whose content is only checked. Deferred keeps their source.
	deferring string
	deferred  map[*html.Node]string
}

type openNode struct {
	node  *html.Node // nil inside a deferred element
	name  string
	tag   string
	start int // of its start tag
	// deferred says that what it holds gets no nodes.
	deferred bool
}

func (b *treeBuilder) fault(format string, args ...any) error {
	args = append([]any{1 + strings.Count(b.text[:b.at], "\n")}, args...)
	return model.Faultf(model.Unreadable, "the XML is malformed in line %d, where "+format+": tell the site", args...)
}

// build returns the document's node.
func (b *treeBuilder) build() (*html.Node, error) {
	document := &html.Node{Type: html.DocumentNode}
	b.open = append(b.open[:0], openNode{node: document})
	for more := true; more; {
		skip := strings.IndexByte(b.text[b.at:], '<')
		if skip < 0 {
			break
		}
		b.at += skip
		var err error
		switch rest := b.text[b.at:]; {
		case strings.HasPrefix(rest, "<![CDATA["):
			more = b.section("]]>", len("<![CDATA["))
		case strings.HasPrefix(rest, "<!--"):
			more = b.section("-->", 0)
		case strings.HasPrefix(rest, "<?") && (!b.lenient || strings.Contains(rest[:min(len(rest), 200)], "?>")):
			more = b.section("?>", 0)
		case strings.HasPrefix(rest, "<!") && len(b.open) == 1:
			start := b.at
			b.skipDeclaration()
			b.entities = b.entities.declare(b.text[start:b.at], len(b.text))
		case strings.HasPrefix(rest, "</"):
			err = b.endTag()
		default:
			err = b.startTag()
		}
		if err = cmp.Or(err, b.entities.fault()); err != nil {
			return nil, err
		}
	}
	switch {
	case len(b.open) > 1 && !b.lenient:
		return nil, model.Faultf(model.Unreadable, "the XML stops before </%.40s>: the reply was cut, so try again or tell the site", b.open[1].name)
	case strings.TrimSpace(b.text) == "":
		return nil, model.Faultf(model.Unreadable, "the body is empty where XML was expected: check the URL, `method` and `headers`")
	case document.FirstChild == nil:
		return nil, model.Faultf(model.Unreadable, "the body is not XML, but %q: check the URL and `format`", model.Excerpt(clean(b.text[:min(len(b.text), 400)])))
	}
	return document, nil
}

// section passes over a comment or the like. With the length of an opener, what follows that is text as it stands.
func (b *treeBuilder) section(closer string, opener int) bool {
	start := b.at
	b.flush()
	if !b.skipPast(closer) {
		return false
	}
	if b.textStart = b.at; opener > 0 {
		b.addText(b.text[start+opener : b.at-len(closer)])
	}
	return true
}

// flush adds the text that has gone by since the last piece of markup.
func (b *treeBuilder) flush() {
	if len(b.open) > 1 && b.textStart < b.at && !b.open[len(b.open)-1].deferred {
		b.addText(b.entities.expand(b.text[b.textStart:b.at]))
	}
}

func (b *treeBuilder) addText(text string) {
	if top := b.open[len(b.open)-1]; !top.deferred && len(b.open) > 1 {
		b.elements++
		top.node.AppendChild(&html.Node{Type: html.TextNode, Data: text})
	}
}

// xmlName returns the name at the start of text. Unlike a feed's, it may start with any letter, as in <거래금액>.
func xmlName(text string) string {
	if text != "" && text[0] >= 0x80 {
		return text[:nameLength("_"+text[:min(len(text), 256)])-1]
	}
	return text[:nameLength(text)]
}

func (b *treeBuilder) startTag() error {
	rest := b.text[b.at+1:]
	name, end := xmlName(rest), -1
	if name != "" {
		end = tagEnd(rest)
	}
	if end < len(name) {
		b.at++
		return nil
	}
	b.flush()
	parent := b.open[len(b.open)-1]
	own := openNode{name: name, tag: b.text[b.at : b.at+end+2], start: b.at, deferred: parent.deferred}
	attrs, empty := strings.CutSuffix(rest[len(name):end], "/")
	prefix, local := splitName(name)
	switch {
	case len(b.open) > maxDepth:
		return model.Faultf(model.Unreadable, "the XML is nested more than %d deep: check that the URL gives the data that you expect", maxDepth)
	case b.elements > 2*maxElements:
		return model.Faultf(model.TooLarge, "the XML has more than %d elements and texts: read it in smaller parts, or give `items` as the plain name of an element, which is read a part at a time", 2*maxElements)
	case len(b.open) == 1 && parent.node.FirstChild != nil && !b.lenient:
		return b.fault("<%.40s> follows the end of the document", name)
	case parent.deferred && local == b.deferring:
		return errNested
	case !parent.deferred:
		own.node = &html.Node{Type: html.ElementNode, Namespace: prefix, Data: local}
		if own.deferred = local == b.deferring && b.elements > eagerElements; !own.deferred {
			for key, text := range (&element{attrs: attrs}).attributes() {
				own.node.Attr = append(own.node.Attr, html.Attribute{Key: key, Val: b.entities.expand(text)})
			}
		}
		parent.node.AppendChild(own.node)
		b.elements += 1 + len(own.node.Attr)/2
	}
	b.at += end + 2
	if b.textStart, b.open = b.at, append(b.open, own); empty {
		b.pop()
	}
	return nil
}

func splitName(name string) (prefix, local string) {
	at := strings.IndexByte(name, ':')
	return name[:max(0, at)], name[at+1:]
}

func (b *treeBuilder) endTag() error {
	rest := b.text[b.at+2:]
	name := xmlName(rest)
	after, closed := strings.CutPrefix(strings.TrimLeft(rest[len(name):], " \t\r\n"), ">")
	at := len(b.open) - 1
	for b.lenient && at > 0 && !strings.EqualFold(b.open[at].name, name) {
		at--
	}
	switch {
	case name == "" || !closed || at == 0:
		b.at++
		return nil
	case !strings.EqualFold(b.open[at].name, name):
		return b.fault("</%.40s> comes while <%.40s> is open", name, b.open[at].name)
	}
	b.flush()
	for _, left := range b.open[at+1:] {
		left.node.InsertBefore(&html.Node{Type: html.TextNode, Data: left.tag}, left.node.FirstChild)
	}
	b.at = len(b.text) - len(after)
	b.textStart, b.open = b.at, b.open[:at+1]
	b.pop()
	return nil
}

func (b *treeBuilder) pop() {
	last := b.open[len(b.open)-1]
	if b.open = b.open[:len(b.open)-1]; last.deferred && last.node != nil {
		b.deferred[last.node] = b.text[last.start:b.at]
		if before := last.node.PrevSibling; before != nil && before.Type == html.TextNode {
			b.elements--
			before.Parent.RemoveChild(before)
		}
	}
}
