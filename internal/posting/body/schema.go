package body

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
)

// jsonLD returns the page's JSON-LD, with the scripts that its Next.js data would add in a browser.
func (p *page) jsonLD(next []*node) []*node {
	scripts := p.ldScripts
	var search func(n *node)
	search = func(n *node) {
		if (n.key == "__html" || n.key == "children") && len(scripts) < maxJobs {
			if code := n.str(); strings.Contains(code[:min(len(code), 200)], `"@`) && strings.Contains(code, `"JobPosting"`) {
				scripts = append(scripts, code)
			}
		}
		for _, kid := range n.kids {
			search(kid)
		}
	}
	if len(scripts) == 0 {
		for _, root := range next {
			search(root)
		}
	}
	var roots []*node
	var json builder
	for _, script := range scripts {
		// A template that escapes everything leaves no real quote.
		if !strings.Contains(script, `"`) {
			script = html.UnescapeString(script)
		}
		roots = append(roots, json.all(script)...)
	}
	linkIDs(roots)
	return roots
}

// linkIDs makes {"@id": X} stand for the object of that id, as a @graph uses it for the employer.
func linkIDs(roots []*node) {
	byID := map[string]*node{}
	var stubs []*node
	var visit func(n *node)
	visit = func(n *node) {
		if id := n.get("@id").str(); id != "" && len(n.kids) <= 2 && n.get("name") == nil {
			stubs = append(stubs, n)
		} else if id != "" {
			byID[id] = n
		}
		for _, kid := range n.kids {
			visit(kid)
		}
	}
	for _, root := range roots {
		visit(root)
	}
	for _, stub := range stubs {
		stub.ref = byID[stub.get("@id").str()]
	}
}

// microdata returns the page's microdata postings in the shape that JSON-LD would give them.
func (p *page) microdata() []*node {
	var roots []*node
	budget := maxWork
	for _, scope := range p.scopes {
		root := &node{kind: object, kids: []*node{{kind: text, key: "@type", text: "JobPosting"}}}
		addProperties(root, scope, &budget)
		roots = append(roots, root)
	}
	return roots
}

func addProperties(owner *node, parent *html.Node, budget *int) {
	for n := range parent.ChildNodes() {
		if *budget--; *budget < 0 {
			return
		}
		scoped := hasAttr(n, "itemscope")
		for name := range strings.FieldsSeq(dom.Attr(n, "itemprop")) {
			property := &node{kind: object, key: name}
			if scoped {
				addProperties(property, n, budget)
			}
			if len(property.kids) == 0 && *budget > 0 {
				property.kind, property.text = text, propertyText(n)
				*budget -= len(property.text)
			}
			owner.kids = append(owner.kids, property)
		}
		if !scoped {
			addProperties(owner, n, budget)
		}
	}
}

// propertyText returns a property's value, as HTML where it is the element's content.
func propertyText(n *html.Node) string {
	if value := cmp.Or(dom.Attr(n, "content"), dom.Attr(n, "datetime")); value != "" {
		return value
	}
	if dom.Attr(n, "itemprop") == "url" || n.DataAtom == atom.Link {
		return dom.Attr(n, "href")
	}
	var markup strings.Builder
	markup.WriteString("<div>")
	for kid := range n.ChildNodes() {
		if err := html.Render(&markup, kid); err != nil {
			return dom.Text(n)
		}
	}
	return markup.String() + "</div>"
}

func hasAttr(n *html.Node, name string) bool {
	for _, attr := range n.Attr {
		if attr.Key == name {
			return true
		}
	}
	return false
}
