package extract

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html"

	"sujip/internal/config"
	"sujip/internal/html/dom"
	"sujip/internal/html/tree"
	"sujip/internal/model"
)

// xmlDocument is a page of `format: xml`.
type xmlDocument struct {
	root     *html.Node
	items    []*html.Node
	deferred map[*html.Node]string // the source of the items that are parsed only when they are read
	entities *entities
}

// errNested means that items lie inside each other, so that none can be left for later.
var errNested = errors.New("an item holds another")

var plainPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[\pL\pN_:/ >-]|\./)*?(?:^|[:/ >])([\pL_][\pL\pN_-]*)$`)
})

// deferrable returns the name of the items' element, if nothing that a source selects needs one item to find another.
func deferrable(source *config.Source) string {
	looksAside := func(field config.Field) bool {
		return slices.ContainsFunc(field.Forms, func(f config.Form) bool {
			return strings.Contains(f.Select, "::") || strings.ContainsAny(f.Select, "+~") || strings.Contains(f.Select, "-child") ||
				strings.Contains(f.Select, "-of-type") || strings.Contains(f.Select, "..") && !strings.Contains(f.Select, "../@")
		})
	}
	if source.Format != config.XML || source.Pages != nil || len(source.Children) > 0 || strings.Contains(source.Items, "::") || slices.ContainsFunc(source.Fields, looksAside) {
		return ""
	}
	if match := plainPath().FindStringSubmatch(source.Items); match != nil {
		return match[1]
	}
	return ""
}

// ParseXML returns the tree of an XML page.
func ParseXML(page *model.Page, encoding string) (*html.Node, error) {
	doc, err := parseDocument(page, encoding, "")
	if err != nil {
		return nil, err
	}
	return doc.root, nil
}

func parseDocument(page *model.Page, encoding, deferring string) (*xmlDocument, error) {
	text, err := dataText(page, encoding)
	if err != nil {
		return nil, err
	}
	if name := strings.ToLower(rootName(text)); name == "html" {
		return nil, model.Faultf(model.Unreadable, "the body is an HTML page, not XML: check the URL and `format`")
	}
	b := &treeBuilder{xmlParser: xmlParser{text: text}, deferring: deferring, deferred: map[*html.Node]string{}}
	root, err := b.build()
	if errors.Is(err, errNested) {
		return parseDocument(page, encoding, "")
	}
	return &xmlDocument{root: root, deferred: b.deferred, entities: b.entities}, err
}

// dataText decodes XML or CSV, in which a meta tag is part of some value and says nothing of the charset.
func dataText(page *model.Page, encoding string) (string, error) {
	plain := *page
	if declaration, _, _ := strings.Cut(string(page.Body[:min(len(page.Body), 200)]), "?>"); !strings.Contains(declaration, "<?xml") || !strings.Contains(declaration, "encoding") {
		plain.ContentType += "; charset=utf-8"
	}
	return dom.Source(&plain, encoding)
}

func (s *openPage) openXML(items *path, deferring string) (err error) {
	if s.xml, err = parseDocument(s.page, s.encoding, deferring); err != nil {
		return err
	}
	if items != nil {
		s.xml.items = slices.Collect(s.search.Matches(items.html, s.xml.root))
	}
	if base := dom.Attr(s.xml.root.FirstChild, "xml:base"); base != "" {
		s.context.Base = dom.Rebase(s.context.Base, base)
	}
	s.context.Lang, s.titles = dom.Attr(s.xml.root.FirstChild, "xml:lang"), []string{}
	for n := s.xml.root; n != nil && len(s.titles) < languageSample; n = tree.Following(n, s.xml.root) {
		if n.Type == html.TextNode && strings.TrimSpace(n.Data) != "" {
			s.titles = append(s.titles, n.Data)
		}
	}
	return nil
}

func (s *openPage) xmlScopes(yield func(scope) bool) {
	for _, n := range s.xml.items {
		item, err := s.xml.item(n)
		if err != nil {
			s.failure = err
		}
		if s.err() != nil || !yield(scope{node: item}) {
			return
		}
	}
}

// item returns an item with its content. A deferred one is a copy that knows its parent, and is let go once it is read.
func (d *xmlDocument) item(n *html.Node) (*html.Node, error) {
	source, deferred := d.deferred[n]
	if !deferred {
		return n, nil
	}
	document, err := (&treeBuilder{xmlParser: xmlParser{text: source}, entities: d.entities}).build()
	if err != nil {
		return nil, err
	}
	document.FirstChild.Parent = n.Parent
	return document.FirstChild, nil
}

// xmlInputs returns every match that is not blank, or the first. One without a prefix comes before one with, so
// that title is not media:title.
func (s *openPage) xmlInputs(item *html.Node, f *form) []input {
	if f.path.html == nil { // the path is one for a JSON Feed
		return nil
	}
	var inputs []input
	size := 0
	for n := range s.search.Matches(f.path.html, item) {
		in := input{text: s.xmlText(n, f)}
		switch size += len(in.text); {
		case in.text == "":
		case size > s.bytesLeft:
			s.spend(size)
		case !f.All && n.Namespace == "":
			return []input{in}
		case f.All && len(inputs) <= maxItems || inputs == nil:
			inputs = append(inputs, in)
		}
	}
	return inputs
}

func (s *openPage) xmlText(n *html.Node, f *form) string {
	if attr := f.path.html.Attr(); attr != "" && n.Type == html.ElementNode {
		return attrText(dom.Attr(n, attr), f.Type)
	}
	var out strings.Builder
	nested := false
	for inner := n; inner != nil && s.search.Spend(1+len(inner.Data)/16); inner = tree.Following(inner, n) {
		if inner.Type == html.TextNode {
			out.WriteString(inner.Data)
		} else if inner != n {
			nested = true
			// Elements side by side are separate values, but one inside text may be part of a word.
			if before := inner.PrevSibling; before != nil && before.Type == html.ElementNode {
				out.WriteByte(' ')
			}
		}
	}
	switch {
	case f.Type == model.HTML && nested:
		return markup(n)
	case f.Type == model.URL && strings.TrimSpace(out.String()) == "":
		return clean(dom.Attr(n, "href"))
	case f.StripTags:
		return clean(out.String())
	}
	return attrText(clean(out.String()), f.Type)
}

// xmlValue returns the text that a selector of `pages` finds.
func (s *openPage) xmlValue(p *path, as model.Type) string {
	if inputs := s.xmlInputs(s.xml.root, &form{path: p, Form: config.Form{Type: as}}); len(inputs) > 0 {
		return inputs[0].text
	}
	return ""
}

// feedScope returns the place of a feed's item, for fields that select in it.
func (s *openPage) feedScope(entry *feedItem) scope {
	if entry.element == nil {
		return scope{json: entry.json}
	}
	e := entry.element
	b := &treeBuilder{xmlParser: xmlParser{text: "<" + e.name + e.attrs + ">" + e.inner + "</" + e.name + ">"}, lenient: true}
	document, err := b.build()
	if s.search.Spend(len(e.inner) / 4); err != nil {
		s.failure = err
		return scope{}
	}
	return scope{node: document.FirstChild}
}
