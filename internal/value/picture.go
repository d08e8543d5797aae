package value

import (
	"strings"

	"golang.org/x/net/html"
)

// Picture returns the real address of an img element with these attributes, or "" if they have none. A page that
// loads its pictures late has a stand-in in src, and the address in an attribute that its script reads.
func Picture(attrs []html.Attribute) string {
	for _, name := range [...]string{"data-src", "data-lazy-src", "data-original", "data-original-src", "data-lazy", "data-lazyload", "data-echo",
		"ec-data-src", "lazy-src", "data-srcset", "data-lazy-srcset", "src", "srcset"} {
		for _, attr := range attrs {
			if attr.Key != name {
				continue
			}
			address := strings.TrimSpace(attr.Val)
			if best, ok := largestCandidate(address); ok {
				address = best
			}
			// The same names also hold switches, such as data-lazy="true", and templates that a script has yet to fill.
			if address != "" && !strings.HasPrefix(address, "data:") && (name == "src" || strings.ContainsAny(address, "./?") && !strings.ContainsAny(address, "{<")) {
				return address
			}
		}
	}
	return ""
}

// PictureIn returns the address of the first picture in markup, such as the copy that a noscript element holds
// of the lazy picture before it.
func PictureIn(markup string) string {
	for tokens := html.NewTokenizer(strings.NewReader(markup)); tokens.Next() != html.ErrorToken; {
		if tag := tokens.Token(); tag.Data == "img" && tag.Type != html.TextToken {
			return Picture(tag.Attr)
		}
	}
	return ""
}

// withPicture returns the attributes of an img element with src set to an address.
func withPicture(attrs []html.Attribute, address string) []html.Attribute {
	for i := range attrs {
		if attrs[i].Key == "src" {
			attrs[i].Val = address
			return attrs
		}
	}
	return append(attrs, html.Attribute{Key: "src", Val: address})
}
