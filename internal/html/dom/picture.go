package dom

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/value"
)

// Picture returns the real address of an img element, as it is written, or "". Where the element has only
// a stand-in, that is the address in the noscript element after it, or in a source of its picture element.
func Picture(img *html.Node) string {
	if address := value.Picture(img.Attr); address != "" {
		return address
	}
	next := img.NextSibling
	if next != nil && next.Type == html.TextNode && strings.TrimSpace(next.Data) == "" {
		next = next.NextSibling
	}
	if next != nil && next.DataAtom == atom.Noscript && next.FirstChild != nil {
		return value.PictureIn(next.FirstChild.Data)
	}
	for n := img.PrevSibling; n != nil && n.DataAtom != atom.Img && img.Parent.DataAtom == atom.Picture; n = n.PrevSibling {
		if address := value.Picture(n.Attr); n.DataAtom == atom.Source && address != "" {
			return address
		}
	}
	return ""
}
