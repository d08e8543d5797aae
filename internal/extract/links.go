package extract

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/config"
	"sujip/internal/html/dom"
	"sujip/internal/html/selector"
	"sujip/internal/model"
	"sujip/internal/value"
)

// Frame returns the absolute URL of the iframe that detail.frame names, or "".
func (r *Reader) Frame(page *model.Page) (string, error) {
	if r.frame == nil {
		return "", nil
	}
	s, err := r.open(page, &layout{format: config.HTML}, nil)
	if err != nil {
		return "", err
	}
	link := s.firstLink(r.frame, func(n *html.Node) string {
		frame := selfOrInside(n, atom.Iframe, atom.Frame)
		if frame == nil {
			frame = n
		}
		return cmp.Or(s.webURL(dom.Attr(frame, "src")), dom.Attr(frame, "data-src"))
	})
	return link, s.err()
}

func (s *openPage) nextURL(next *path) string {
	if next == nil {
		return ""
	}
	if s.xml != nil {
		return s.webURL(s.xmlValue(next, model.URL))
	}
	if found := s.json.Get(next.json); found.Exists() {
		return s.webURL(jsonScalar(found))
	}
	return s.firstLink(next.html, href)
}

func (s *openPage) cursorText(cursor *path) string {
	if cursor == nil {
		return ""
	}
	if s.xml != nil {
		return s.xmlValue(cursor, model.Text)
	}
	if found := s.json.Get(cursor.json); found.Exists() {
		return jsonScalar(found)
	}
	if cursor.html == nil || s.tree() == nil {
		return ""
	}
	f := &form{path: cursor, Form: config.Form{Type: model.Text}}
	if inputs := s.htmlInputs(s.doc.Root, f); len(inputs) > 0 {
		return inputs[0].text
	}
	return ""
}

// jsonScalar returns a link or a cursor. APIs say that there is none by null, false or "".
func jsonScalar(found gjson.Result) string {
	if found.Type == gjson.False || (found.IsArray() || found.IsObject()) && isEmpty(found) {
		return ""
	}
	return jsonInput(found).text
}

// tree returns the page's tree, or nil for JSON. The paging selectors of a feed see it as if it were HTML.
func (s *openPage) tree() *dom.Document {
	if s.doc == nil && !s.json.Exists() {
		s.doc, _ = dom.Parse(s.page, s.encoding)
	}
	return s.doc
}

// firstLink returns the first web address that the selector gives, by its attribute or else by link.
func (s *openPage) firstLink(sel *selector.Selector, link func(*html.Node) string) string {
	if sel == nil || s.tree() == nil {
		return ""
	}
	for n := range s.search.Matches(sel, s.doc.Root) {
		text := n.Data
		if sel.Attr() != "" {
			text = dom.Attr(n, sel.Attr())
		} else if n.Type != html.TextNode {
			text = link(n)
		}
		if address := s.webURL(text); address != "" {
			return address
		}
	}
	return ""
}

// href returns the link that n is, holds or lies in.
func href(n *html.Node) string {
	if own := dom.Attr(n, "href"); own != "" {
		return own
	}
	if link := selfOrInside(n, atom.A, atom.Link); link != nil {
		return dom.Attr(link, "href")
	}
	for outer := range n.Ancestors() {
		if outer.DataAtom == atom.A {
			return dom.Attr(outer, "href")
		}
	}
	return ""
}

func selfOrInside(n *html.Node, one, other atom.Atom) *html.Node {
	if n.DataAtom == one || n.DataAtom == other {
		return n
	}
	for inner := range n.Descendants() {
		if inner.DataAtom == one || inner.DataAtom == other {
			return inner
		}
	}
	return nil
}

// webURL makes a link absolute. One that leads to no other page, such as "#" on a disabled button, gives "".
func (s *openPage) webURL(link string) string {
	if link = clean(link); strings.HasPrefix(link, "#") {
		return ""
	}
	if v := value.Read(model.URL, link, s.context); v.IsSet() && isWebURL(v.Text) {
		return v.Text
	}
	return ""
}

func isWebURL(text string) bool {
	scheme, _, found := strings.Cut(text, "://")
	return found && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}
