package content

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
	"sujip/internal/model"
	"sujip/internal/value"
)

// Image returns the absolute URL of the page's main picture, or "".
func Image(doc *dom.Document) string { return image(doc, declarations(doc.Root)) }

func image(doc *dom.Document, d *declared) string {
	refs := d.metas("og:image", "og:image:secure_url", "og:image:url", "twitter:image", "twitter:image:src")
	for _, found := range d.linked("image") {
		refs = append(refs, linkedImage(found))
	}
	if address := firstAddress(doc, append(refs, d.metas("image_src")...)); address != "" {
		return address
	}
	s := newSelection(doc.Root, d)
	s.narrow()
	// The lead picture often stands between the headline and the text.
	start := s.container
	if s.headline > 0 {
		start = min(start, s.headline)
	}
	for i := start; i < s.boxes[s.container].end; i++ {
		switch b := &s.boxes[i]; {
		case s.holds(i, s.container):
		case b.size == 0 && b.is(clutter|comments), b.dropped && !b.is(credit|banner):
			i = b.end - 1
		case b.tag() == atom.Img && !isOrnament(b.node):
			if address := firstAddress(doc, sources(b.node)); address != "" {
				return address
			}
		}
	}
	return ""
}

// linkedImage reads a JSON-LD image: a URL, an ImageObject, or a list of either.
func linkedImage(r gjson.Result) string {
	if r.IsArray() {
		r = r.Get("0")
	}
	if r.IsObject() {
		if address := r.Get("url").Str; address != "" {
			return address
		}
		return r.Get("contentUrl").Str
	}
	return r.Str
}

// sources lists where a picture may be. With lazy loading, src is only a placeholder.
func sources(img *html.Node) []string {
	var refs []string
	for _, name := range [...]string{"data-srcset", "data-src", "data-lazy-src", "data-original", "srcset", "src"} {
		refs = append(refs, dom.Attr(img, name))
	}
	return refs
}

func firstAddress(doc *dom.Document, refs []string) string {
	for _, ref := range refs {
		if v := value.Read(model.URL, ref, value.Context{Base: doc.Base}); v.IsSet() && strings.HasPrefix(v.Text, "http") {
			return v.Text
		}
	}
	return ""
}

// isOrnament reports whether a picture is a tracker, an icon or the like.
func isOrnament(img *html.Node) bool {
	const smallest = 80 // pixels
	for _, side := range [...]string{"width", "height"} {
		if pixels, err := strconv.Atoi(strings.TrimSuffix(dom.Attr(img, side), "px")); err == nil && pixels < smallest {
			return true
		}
	}
	src := dom.Attr(img, "src")
	if strings.HasPrefix(src, "data:") || dom.Attr(img, "data-src") != "" {
		src = ""
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(attr(img, "class")+" "+src), func(r rune) bool { return r < 'a' || r > 'z' }) {
		switch word {
		case "logo", "icon", "icons", "ico", "btn", "avatar", "avatars", "blank", "gravatar", "emoji", "badge", "spacer", "pixel", "spinner", "svg":
			return true
		}
	}
	return false
}
