package extract

import (
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"

	"sujip/internal/value"
)

// envelope returns the document without its items, as JSON. An API says the same things in either, so what tells
// an empty list from an error in JSON serves XML too.
func (d *xmlDocument) envelope() gjson.Result {
	var first *html.Node
	if len(d.items) > 0 {
		first = d.items[0]
	}
	var write func(out []byte, n *html.Node, depth int) []byte
	write = func(out []byte, n *html.Node, depth int) []byte {
		start, text, seen := len(out), "", map[string]bool{}
		member := func(name string) bool {
			isNew := !seen[name] && len(seen) < outlineSize
			if isNew {
				seen[name], out = true, append(gjson.AppendJSONString(append(out, ','), name), ':')
			}
			return isNew
		}
		for child := range n.ChildNodes() {
			switch {
			case child.Type == html.TextNode && len(text) < 1000:
				text += child.Data
			case child.Type != html.ElementNode || !member(child.Data):
			case depth >= envelopeDepth || first != nil && child.Data == first.Data && n.Data == first.Parent.Data:
				out = append(out, "[]"...)
			default:
				out = write(out, child, depth+1)
			}
		}
		text = value.Collapse(text)
		for _, attr := range n.Attr {
			if text == "" && statusKey(attr.Key) != "" && member(attr.Key) {
				out = gjson.AppendJSONString(out, attr.Val)
			}
		}
		switch {
		case len(out) > start:
			out[start] = '{'
			return append(out, '}')
		case text == "true" || text == "false" || text != "" && len(text) < 10 && strings.Trim(text, "0123456789") == "" && text[0] != '0':
			return append(out, text...)
		}
		return gjson.AppendJSONString(out, text)
	}
	return gjson.ParseBytes(write(nil, d.root, 0))
}
