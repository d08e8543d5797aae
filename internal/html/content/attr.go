package content

import (
	"iter"

	"golang.org/x/net/html"
)

// The parser copies an unclosed element's attributes into every later block, and a parent's are read
// for each of its headings. Reading only their start keeps the time linear in the size of the page.
const (
	mostAttributes   = 64
	longestAttribute = 512 // bytes
)

// attributes yields the start of each of an element's first attributes.
func attributes(n *html.Node) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		for _, a := range n.Attr[:min(len(n.Attr), mostAttributes)] {
			if !yield(a.Key, a.Val[:min(len(a.Val), longestAttribute)]) {
				return
			}
		}
	}
}

// attr returns the start of an attribute that describes an element. It is not for values that are passed on.
func attr(n *html.Node, name string) string {
	for key, value := range attributes(n) {
		if key == name {
			return value
		}
	}
	return ""
}
