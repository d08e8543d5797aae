package selector

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// In the tree of an XML document, an element's Data is its local name and its Namespace is its prefix.
// An attribute's Key is its whole name. All keep their case.

// ParseXML compiles a selector for such a tree. Names keep their case, and may have a prefix, as in dc:title.
// A path such as body/items/item is XPath even without a leading "./".
func ParseXML(text string) (*Selector, error) { return parse(text, true) }

// cutXMLName takes the element's name from the start of a compound selector.
func cutXMLName(text string) (prefix, name, rest string) {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		c := text[i]
		escaped := c == '\\' && i+1 < len(text)
		if escaped {
			i++
			c = text[i]
		}
		switch {
		case prefix == "" && out.Len() > 0 && (c == '|' || c == ':' && (escaped || !startsPseudo(text[i+1:]))):
			prefix = out.String()
			out.Reset()
		case !escaped && c < 0x80 && !isPlainName(string(c)):
			return prefix, out.String(), text[i:]
		default:
			out.WriteByte(c)
		}
	}
	return prefix, out.String(), ""
}

// startsPseudo tells the colon of a pseudo-class from that of a prefix.
func startsPseudo(text string) bool {
	end := indexOutside(text, ":.#[(")
	name := text[:end]
	return name == "" || strings.HasPrefix(text[end:], "(") || strings.HasSuffix(name, "-child") || strings.HasSuffix(name, "-of-type") ||
		name == "empty" || name == "root" || name == "scope"
}

// withLowerAttributes returns n as cascadia needs it, which takes the names of attributes to be in lower case.
func withLowerAttributes(n *html.Node) *html.Node {
	if !slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key != strings.ToLower(a.Key) }) {
		return n
	}
	twin := *n
	twin.Attr = slices.Clone(n.Attr)
	for i := range twin.Attr {
		twin.Attr[i].Key = strings.ToLower(twin.Attr[i].Key)
	}
	return &twin
}
