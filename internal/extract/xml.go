package extract

import (
	"html"
	"strings"

	"sujip/internal/model"
)

// Feeds are seldom well-formed, and encoding/xml stops at a bare < or a control character even when
// it is not strict. This parser forgives all that leaves the items plain to see, but not a missing end.

// maxDepth is the same as the HTML parser allows.
const maxDepth = 512

// maxElements bounds the memory that a document of tiny elements takes.
const maxElements = 1_000_000

type element struct {
	name     string // lower case, with its prefix
	attrs    string // as written
	inner    string // as written
	children []*element
}

type openElement struct {
	*element
	start int // of its content
}

type xmlParser struct {
	text   string
	at     int
	stack  []openElement
	isOpen map[string]int
	count  int
}

// parseXML returns the root element. What is expected names the document in errors.
// Each child of the root is given to take once it has ended, and is not kept.
func parseXML(text, expected string, take func(root, child *element)) (*element, error) {
	top := &element{}
	p := &xmlParser{text: text, stack: []openElement{{element: top}}, isOpen: map[string]int{}}
	for p.step() {
		if len(p.stack) <= 2 && len(top.children) > 0 {
			root := top.children[0]
			for _, child := range root.children {
				take(root, child)
			}
			root.children = root.children[:0]
		}
		switch {
		case len(p.stack) > maxDepth:
			return nil, model.Faultf(model.Unreadable, "the XML is nested more than %d deep: check that the URL gives %s", maxDepth, expected)
		case p.count > maxElements:
			return nil, model.Faultf(model.TooLarge, "the XML has more than %d elements: read it in smaller parts", maxElements)
		case len(p.stack) == 1 && len(top.children) > 0:
			return top.children[0], nil
		}
	}
	if len(top.children) == 0 {
		return nil, model.Faultf(model.Unreadable, "the body is not XML: check that the URL gives %s", expected)
	}
	return nil, model.Faultf(model.Unreadable, "the XML stops before </%.40s>: the reply was cut, so try again or tell the site", top.children[0].name)
}

// step reads the next piece of markup, and reports whether there was one.
func (p *xmlParser) step() bool {
	skip := strings.IndexByte(p.text[p.at:], '<')
	if skip < 0 {
		return false
	}
	p.at += skip
	rest := p.text[p.at:]
	switch {
	case strings.HasPrefix(rest, "<![CDATA["):
		return p.skipPast("]]>")
	case strings.HasPrefix(rest, "<!--"):
		return p.skipPast("-->")
	case strings.HasPrefix(rest, "<!") && len(p.stack) == 1:
		p.skipDeclaration()
	case strings.HasPrefix(rest, "</"):
		p.endTag()
	default:
		p.startTag()
	}
	return true
}

func (p *xmlParser) skipPast(end string) bool {
	skip := strings.Index(p.text[p.at:], end)
	p.at += skip + len(end)
	return skip >= 0
}

// skipDeclaration passes over a DOCTYPE, or one declaration inside it. Entities are never expanded.
func (p *xmlParser) skipDeclaration() {
	var quote byte
	for p.at++; p.at < len(p.text); p.at++ {
		switch c := p.text[p.at]; {
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '>' || c == '[':
			return
		}
	}
}

func nameLength(text string) int {
	for i := range len(text) {
		c := text[i]
		letter := c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_'
		if !letter && (i == 0 || c != ':' && c != '-' && c != '.' && c < 0x80 && (c < '0' || c > '9')) {
			return i
		}
	}
	return len(text)
}

// tagEnd returns the index of the > that ends a tag, or -1. No tag holds a <, so a stray one in text swallows nothing.
func tagEnd(text string) int {
	var quote byte
	first := -1
	for i := range len(text) {
		switch c := text[i]; {
		case c == '<':
			return first
		case c == '>' && quote == 0:
			return i
		case c == '>' && first < 0:
			first = i
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		}
	}
	return first
}

func (p *xmlParser) startTag() {
	p.at++
	rest := p.text[p.at:]
	length := nameLength(rest)
	if length == 0 {
		return
	}
	end := tagEnd(rest)
	if end < 0 {
		return
	}
	p.at += end + 1
	p.count++
	attrs, empty := strings.CutSuffix(rest[length:end], "/")
	e := &element{name: strings.ToLower(rest[:length]), attrs: attrs}
	// An item that was never closed ends where the next begins.
	if (e.name == "item" || e.name == "entry") && p.stack[len(p.stack)-1].name == e.name {
		p.pop(p.at - end - 2)
	}
	parent := p.stack[len(p.stack)-1]
	parent.children = append(parent.children, e)
	if !empty && e.name != "br" && e.name != "img" && e.name != "hr" {
		p.stack = append(p.stack, openElement{e, p.at})
		p.isOpen[e.name]++
	}
}

// endTag closes its element and any left open inside it. One that closes nothing is passed over.
func (p *xmlParser) endTag() {
	start := p.at
	p.at += 2
	rest := p.text[p.at:]
	length := nameLength(rest)
	name := strings.ToLower(rest[:length])
	if p.isOpen[name] == 0 || !strings.HasPrefix(strings.TrimLeft(rest[length:], " \t\r\n"), ">") {
		return
	}
	for closed := ""; closed != name; {
		closed = p.pop(start)
	}
}

func (p *xmlParser) pop(end int) string {
	last := p.stack[len(p.stack)-1]
	p.stack = p.stack[:len(p.stack)-1]
	p.isOpen[last.name]--
	last.inner = p.text[last.start:end]
	return last.name
}

// unescape decodes whole entities only. HTML's looser rule would turn "?a=1&copy=2" into "?a=1©=2".
func unescape(text string) string {
	if !strings.Contains(text, "&") {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for {
		start := strings.IndexByte(text, '&')
		if start < 0 {
			out.WriteString(text)
			return out.String()
		}
		out.WriteString(text[:start])
		decoded, length := entity(text[start:])
		out.WriteString(decoded)
		text = text[start+length:]
	}
}

func entity(text string) (decoded string, length int) {
	length = strings.IndexByte(text[:min(len(text), 34)], ';') + 1
	switch name := text[:length]; name {
	case "&lt;":
		return "<", length
	case "&gt;":
		return ">", length
	case "&amp;":
		return "&", length
	case "&quot;":
		return `"`, length
	case "&semi;", "&#59;", "&#x3b;", "&#x3B;":
		return ";", length
	default:
		if decoded = html.UnescapeString(name); length > 0 && !strings.HasSuffix(decoded, ";") && !strings.Contains(name[1:], "&") {
			return decoded, length
		}
		return "&", 1
	}
}
