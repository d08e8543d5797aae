package content

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
	"sujip/internal/value"
)

// declared is what a page says about itself to machines.
type declared struct {
	title    string            // the title element
	meta     map[string]string // by lower-case property, name or itemprop; the first of each
	objects  []object          // JSON-LD
	types    map[string]bool   // of microdata items and of objects
	headings []*html.Node
}

// object is a JSON-LD object by its keys.
type object map[string]gjson.Result

func declarations(root *html.Node) *declared {
	d := &declared{meta: map[string]string{}, types: map[string]bool{}}
	d.element(root, false)
	return d
}

func (d *declared) element(n *html.Node, inHeading bool) {
	switch n.DataAtom {
	case atom.Title:
		if d.title == "" && n.FirstChild != nil {
			d.title = value.Collapse(n.FirstChild.Data)
		}
	case atom.Meta:
		for _, key := range [...]string{"property", "name", "itemprop"} {
			d.note(dom.Attr(n, key), dom.Attr(n, "content"))
		}
	case atom.Link:
		if dom.Attr(n, "rel") == "image_src" {
			d.note("image_src", dom.Attr(n, "href"))
		}
	case atom.Script:
		if n.FirstChild != nil && strings.Contains(strings.ToLower(dom.Attr(n, "type")), "ld+json") {
			// Wrappers such as CDATA and comments come before the first brace.
			script := strings.Replace(n.FirstChild.Data, "<![CDATA[", "", 1)
			if start := strings.IndexAny(script, "{["); start >= 0 {
				d.linkedData(gjson.Parse(script[start:]), 0)
			}
		}
	case atom.H1, atom.H2, atom.H3, atom.H4:
		if !inHeading {
			d.headings, inHeading = append(d.headings, n), true
		}
	}
	if itemType := attr(n, "itemtype"); itemType != "" {
		d.types[itemType] = true
	}
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		if child.Type == html.ElementNode && child.Namespace == "" {
			d.element(child, inHeading)
		}
	}
}

// linkedData notes the objects that stand for the page, but not the authors, offers and so on within them.
func (d *declared) linkedData(r gjson.Result, depth int) {
	// Each level scans its text again, so the depth is bounded.
	const deepest = 4
	switch {
	case depth > deepest:
	case r.IsArray():
		for _, element := range r.Array() {
			d.linkedData(element, depth+1)
		}
	case r.IsObject():
		o := r.Map()
		d.objects, d.types[o["@type"].String()] = append(d.objects, o), true
		d.linkedData(o["@graph"], depth+1)
		d.linkedData(o["mainEntity"], depth+1)
	}
}

func (d *declared) note(name, content string) {
	if name = strings.ToLower(strings.TrimSpace(name)); name != "" && d.meta[name] == "" {
		d.meta[name] = value.Collapse(content)
	}
}

// metas returns the contents of those of the named meta elements that the page has.
func (d *declared) metas(names ...string) []string {
	var found []string
	for _, name := range names {
		if content := d.meta[name]; content != "" {
			found = append(found, content)
		}
	}
	return found
}

// linked returns a JSON-LD property: first of the page's subject, then of the web page that carries it.
func (d *declared) linked(property string) []gjson.Result {
	var subject, carrier []gjson.Result
	for _, o := range d.objects {
		found, ok := o[property]
		switch itemType := o["@type"].String(); {
		case !ok:
		case containsAny(itemType, "Page", "Video"):
			carrier = append(carrier, found)
		case itemType != "" && !containsAny(itemType, "Site", "Organization", "Corporation", "Business", "Store", "Brand", "Person", "List", "Object", "Comment"):
			subject = append(subject, found)
		}
	}
	return append(subject, carrier...)
}

// linkedTexts is linked for a property whose values are text.
func (d *declared) linkedTexts(property string) []string {
	var texts []string
	for _, r := range d.linked(property) {
		if text := value.Collapse(html.UnescapeString(r.Str)); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (d *declared) kind() kind {
	types, openGraph := strings.Join(slices.Collect(maps.Keys(d.types)), " "), strings.ToLower(d.meta["og:type"])
	switch {
	case containsAny(types, "DiscussionForumPosting", "QAPage"):
		return thread
	case strings.Contains(openGraph, "product") && !strings.Contains(openGraph, "group"):
		return product
	case containsAny(types, "Article", "BlogPosting"):
		return article
	case strings.Contains(types, "Product"):
		return product
	case openGraph == "article":
		return article
	default:
		return general
	}
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
