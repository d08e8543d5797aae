// Package schemaorg reads what a page says of itself in schema.org's words: as JSON-LD, as microdata, or in OpenGraph's tags.
package schemaorg

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
	"sujip/internal/value"
)

// Page is the data of a page, or of one element of it. It is not safe for concurrent use.
type Page struct {
	things    []*Thing // in the order written, those inside others too
	byID      map[string]*Thing
	meta      map[string][]string // by lower-case property
	titles    []string            // the title element and the main headings
	address   *url.URL
	canonical string
	inText    int                 // how many properties that are text lie round the element being read
	mains     map[string][]*Thing // by type, once asked for
}

// Thing is one JSON-LD object or microdata item.
type Thing struct {
	types      []string
	properties map[string][]Value // by lower-case name
	parent     *Thing
	via        string     // the parent's property that holds it
	element    *html.Node // of a microdata item
	headed     bool       // it holds a main heading
	aside      bool       // it lies in a menu, a sidebar or a footer
}

// Value is one value of a property. One of Text, Shown and Thing is set.
type Value struct {
	Text   string     // written for machines
	Number bool       // Text is a JSON number
	Shown  *html.Node // an element whose text is the value, written for people
	Thing  *Thing
}

// String returns the value's text, which a thing does not have.
func (v Value) String() string {
	if v.Shown != nil {
		return dom.Text(v.Shown)
	}
	return v.Text
}

// Read gathers the data in root, which is on the page at that address.
func Read(root *html.Node, address *url.URL) *Page {
	p := &Page{byID: map[string]*Thing{}, meta: map[string][]string{}, mains: map[string][]*Thing{}, address: cmp.Or(address, &url.URL{})}
	p.visit(root, nil, false)
	p.resolveReferences()
	return p
}

func (p *Page) visit(n *html.Node, owner *Thing, aside bool) {
	switch n.DataAtom {
	case atom.Script:
		if n.FirstChild != nil && strings.Contains(strings.ToLower(dom.Attr(n, "type")), "ld+json") {
			p.readScript(n.FirstChild.Data)
		}
	case atom.Meta:
		name := strings.ToLower(cmp.Or(dom.Attr(n, "property"), dom.Attr(n, "name")))
		if content := value.Collapse(dom.Attr(n, "content")); name != "" && content != "" {
			p.meta[name] = append(p.meta[name], content)
		}
	case atom.Link:
		if dom.Attr(n, "rel") == "canonical" {
			p.canonical = dom.Attr(n, "href")
		}
	case atom.Title, atom.H1:
		const mostTitles = 8
		if n.Namespace == "" && len(p.titles) < mostTitles {
			p.titles = append(p.titles, dom.Text(n))
		}
		if n.DataAtom == atom.H1 && owner != nil {
			owner.headed = true
		}
	}
	inText := p.inText
	defer func() { p.inText = inText }()
	owner = p.readMicrodata(n, owner, aside)
	for child := range n.ChildNodes() {
		if child.Type == html.ElementNode && !dom.IsInert(child) {
			p.visit(child, owner, aside || child.DataAtom == atom.Aside || child.DataAtom == atom.Nav || child.DataAtom == atom.Footer)
		}
	}
}

func (p *Page) newThing(parent *Thing, via string) *Thing {
	t := &Thing{properties: map[string][]Value{}, parent: parent, via: via}
	p.things = append(p.things, t)
	return t
}

// readMicrodata notes an element's properties, and returns the item that owns what is inside it.
func (p *Page) readMicrodata(n *html.Node, owner *Thing, aside bool) *Thing {
	names := strings.Fields(strings.ToLower(dom.Attr(n, "itemprop")))
	// Each name has all the text inside its element, so a page must not repeat or nest them without end.
	const mostNames, mostNested = 4, 8
	if names = names[:min(len(names), mostNames)]; owner == nil || p.inText > mostNested {
		names = nil
	}
	var item *Thing
	if slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "itemscope" || a.Key == "itemtype" }) {
		item = p.newThing(nil, "")
		item.element, item.aside = n, aside
		for name := range strings.FieldsSeq(dom.Attr(n, "itemtype")) {
			item.types = append(item.types, localName(name))
		}
		if len(names) > 0 {
			item.parent, item.via = owner, localName(names[0])
		}
	}
	for _, name := range names {
		v := Value{Thing: item}
		if item == nil {
			v = microdataValue(n, name)
		}
		if v.Shown != nil {
			p.inText++
		}
		if v != (Value{}) {
			owner.add(localName(name), v)
		}
	}
	return cmp.Or(item, owner)
}

// microdataValue follows HTML's rules, but for two habits of real pages: `content` is on any element, and a name is on a link.
func microdataValue(n *html.Node, property string) Value {
	stated := dom.Attr(n, "content")
	switch n.DataAtom {
	case atom.A, atom.Area, atom.Link:
		if property != "name" && property != "headline" && property != "brand" && property != "author" {
			stated = cmp.Or(stated, dom.Attr(n, "href"))
		}
	case atom.Img, atom.Source, atom.Video, atom.Audio, atom.Iframe, atom.Embed:
		stated = cmp.Or(stated, dom.Attr(n, "data-src"), dom.Attr(n, "src"))
	case atom.Time:
		stated = cmp.Or(stated, dom.Attr(n, "datetime"))
	case atom.Data, atom.Meter, atom.Input:
		stated = cmp.Or(stated, dom.Attr(n, "value"))
	}
	if stated = strings.TrimSpace(stated); stated != "" || n.FirstChild == nil {
		return Value{Text: stated}
	}
	return Value{Shown: n}
}

func (t *Thing) add(name string, v Value) { t.properties[name] = append(t.properties[name], v) }

// Text returns the first of the properties that has text. Their names are in lower case.
func (t *Thing) Text(names ...string) string {
	for _, name := range names {
		if values := t.properties[name]; len(values) > 0 {
			if text := values[0].String(); text != "" {
				return text
			}
		}
	}
	return ""
}

// Name returns what the thing is called.
func (t *Thing) Name() string { return t.Text("name", "headline", "title") }

// localName takes the vocabulary off https://schema.org/Product and schema:Product.
func localName(name string) string {
	name = strings.TrimRight(name, "/ ")
	return name[strings.LastIndexAny(name, "/:#")+1:]
}
