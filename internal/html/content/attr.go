package content

import (
	"golang.org/x/net/html"

	"sujip/internal/html/dom"
)

// attr returns the start of an attribute that describes an element. It is not for values that are passed on.
func attr(n *html.Node, name string) string {
	for key, value := range dom.Attributes(n) {
		if key == name {
			return value
		}
	}
	return ""
}
