package content

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
)

// hint is what an element's tag, role and names say about its purpose.
type hint uint16

const (
	navigation hint = 1 << iota // menus, footers, dialogs
	aside                       // beside the content: sidebars, adverts, other stories
	control                     // buttons and labels
	hidden
	comments
	credit  // about the content: bylines, captions, tags
	banner  // the head of the page or of an article
	body    // an article's own text
	primary // the main element
	tabular // a table with a row of headers, or part of one
	certain // it is navigation or an aside by a tag, a role or a whole name, not by part of a name

	clutter = navigation | aside | control | hidden
)

// hintCache remembers the elements that have only a tag and classes, which a page repeats many times.
type hintCache map[hintKey]hint

type hintKey struct {
	tag     atom.Atom
	classes string
}

func (c hintCache) of(n *html.Node) hint {
	key := hintKey{tag: n.DataAtom}
	plain := n.DataAtom != atom.Header && n.DataAtom != atom.H1 && n.DataAtom != atom.Button // hintOf looks round these
	for name, value := range dom.Attributes(n) {
		switch name {
		case "class":
			key.classes = value
		case "id", "role", "itemprop", "hidden", "style":
			plain = false
		}
	}
	if !plain {
		return hintOf(n)
	}
	h, known := c[key]
	if !known {
		h = hintOf(n)
		c[key] = h
	}
	return h
}

func hintOf(n *html.Node) hint {
	if n.DataAtom == atom.Body || n.DataAtom == atom.Html {
		return 0
	}
	h := regionHint(dom.RegionOf(n)) | tagHint(n.DataAtom) | propertyHint(attr(n, "itemprop"))
	for name := range dom.Names(n) {
		h |= nameHint(name)
	}
	if dom.Hidden(n) && !dom.IsPanel(n) {
		h |= hidden
	}
	if h&(navigation|aside|comments) != 0 {
		h &^= body
	}
	switch {
	case n.DataAtom == atom.Td || n.DataAtom == atom.Th:
		h &^= credit | comments // a column of dates or authors is data
	case n.DataAtom == atom.Header && n.Parent.DataAtom == atom.Body, n.DataAtom == atom.H1 && isLogo(n):
		h |= navigation
	case n.DataAtom == atom.Button && dom.IsHeading(n.Parent):
		h &^= control // the question of a folded answer
	}
	return h
}

func regionHint(region dom.Region) hint {
	var h hint
	for _, pair := range [...]struct {
		region dom.Region
		hint   hint
	}{{dom.Navigation | dom.Footer, navigation}, {dom.Sidebar, aside}, {dom.Header, banner}, {dom.Main, primary}, {dom.Certain, certain}} {
		if region&pair.region != 0 {
			h |= pair.hint
		}
	}
	return h
}

func tagHint(tag atom.Atom) hint {
	switch tag {
	case atom.Button, atom.Label:
		return control
	case atom.Figcaption, atom.Time:
		return credit
	default:
		return 0
	}
}

func propertyHint(property string) hint {
	switch property {
	case "articleBody":
		return body
	case "author", "datePublished", "dateModified":
		return credit
	default:
		return 0
	}
}

// nameHint reads one class or id for what its region does not say.
func nameHint(name string) hint {
	var h hint
	var buffer dom.WordBuffer
	afterPiece, afterPicture := false, false
	for w := range dom.Words(name) {
		word := w.Lower(&buffer)
		switch {
		case afterPiece && w.Last && isBodyWord(word):
			h |= body
		case afterPicture && (string(word) == "desc" || string(word) == "description"):
			h |= credit
		default:
			h |= wordHint(word)
		}
		afterPiece, afterPicture = isPieceWord(word), isPictureWord(word)
	}
	return h
}

func isPieceWord(word []byte) bool {
	switch string(word) {
	case "article", "entry", "post", "story", "news", "view":
		return true
	default:
		return false
	}
}

func isPictureWord(word []byte) bool {
	return string(word) == "img" || string(word) == "image" || string(word) == "photo"
}

func isBodyWord(word []byte) bool {
	switch string(word) {
	case "body", "content", "contents", "cont", "con", "text", "txt", "view":
		return true
	default:
		return false
	}
}

func wordHint(word []byte) hint {
	switch string(word) {
	case "btn", "button":
		return control
	case "comment", "comments", "commentlist", "cmt", "disqus", "respond", "reply", "replies", "reviews":
		return comments
	case "byline", "author", "writer", "reporter", "bio", "caption", "credit", "credits", "tags", "meta", "date", "timestamp",
		"dateline", "gallery", "slideshow", "disclaimer", "cta":
		return credit
	default:
		return 0
	}
}
