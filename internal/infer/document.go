package infer

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
	"sujip/internal/html/schemaorg"
	"sujip/internal/html/selector"
	"sujip/internal/model"
	"sujip/internal/value"
)

// The selectors tried on one page may take so many steps in all.
const baseSteps, stepsPerNode = 20_000_000, 600

// document is a page, with what inference asks of each element worked out once.
type document struct {
	*dom.Document
	context    value.Context
	nodes      []*node // in document order; the first is the document itself
	byHTML     map[*html.Node]*node
	classInfos map[string]*classInfo
	risks      map[string]int // by class
	scripted   map[*html.Node]handler
	search     *selector.Search
	width      int
	stated     *schemaorg.Page // see data
}

// node is an element.
type node struct {
	*html.Node
	*classInfo
	doc        *document
	up         *node
	children   []*node
	link       *node   // the link that it is, or lies in
	handler    handler // of a link that a script follows
	start, end int     // its place in document.nodes, with all that it holds
	nth        int     // among its parent's elements, from 1
	twin       int     // how many earlier siblings have its tag and class

	// Text is measured by width: a CJK letter counts as two, and spaces as none.
	offset, width, ownWidth, linkWidth int

	links   int
	leftOut bool // of its parent's text
	central bool // it is or holds the page's main heading, its <main> or a pager
	region  role // the roles of region that it or an ancestor has

	// What follows is worked out when it is first asked for.
	cached        string
	captions      []string
	described     []css
	dated, priced answer
}

// answer remembers a yes or a no.
type answer struct{ known, yes bool }

func (a *answer) of(question func() bool) bool {
	if !a.known {
		*a = answer{true, question()}
	}
	return a.yes
}

func newDocument(parsed *dom.Document, context value.Context) *document {
	context.Base, context.Lang = parsed.Base, parsed.Language()
	doc := &document{Document: parsed, context: context, classInfos: map[string]*classInfo{}, risks: map[string]int{}}
	doc.scripted = scriptLinks(parsed.Root)
	doc.add(parsed.Root, nil, true)
	doc.byHTML = make(map[*html.Node]*node, len(doc.nodes))
	for _, n := range doc.nodes {
		doc.byHTML[n.Node] = n
		if n.up != nil {
			n.region = n.up.region | n.ownRegion()
		}
	}
	doc.search = selector.NewSearch(baseSteps + stepsPerNode*len(doc.nodes))
	return doc
}

func (doc *document) add(element *html.Node, up *node, shown bool) *node {
	n := &node{Node: element, classInfo: doc.classInfo(element), doc: doc, up: up, start: len(doc.nodes), offset: doc.width}
	doc.nodes = append(doc.nodes, n)
	switch element.DataAtom {
	case atom.Head, atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Iframe, atom.Svg, atom.Select, atom.Textarea:
		shown = false
	}
	if up != nil {
		n.link = up.link
	}
	h, scripted := doc.scripted[element]
	if shown && !scripted && element.DataAtom == atom.A && leadsAway(n.attr("href")) {
		n.link, n.links = n, 1
	}
	for child := range element.ChildNodes() {
		switch {
		case child.Type == html.TextNode && shown:
			w := width(child.Data)
			n.ownWidth, doc.width = n.ownWidth+w, doc.width+w
		case child.Type == html.ElementNode:
			kid := doc.add(child, n, shown)
			n.children = append(n.children, kid)
			// A hidden label is no part of the text round it, though it may be selected itself.
			if kid.leftOut = kid.width <= longestTitle && (dom.Hidden(child) && !dom.Folded(child) || child.DataAtom == atom.Rt || child.DataAtom == atom.Rp); kid.leftOut {
				doc.width, n.linkWidth = kid.offset, n.linkWidth-kid.linkWidth
			}
			n.central = n.central || kid.central
			kid.nth, n.links, n.linkWidth = len(n.children), n.links+kid.links, n.linkWidth+kid.linkWidth
		}
	}
	n.end, n.width = len(doc.nodes), doc.width-n.offset
	if shown && scripted {
		n.becomeScriptLink(h)
	}
	n.central = n.central || element.DataAtom == atom.Main || n.roles&pagerRole != 0 && n.links > 0 ||
		element.DataAtom == atom.H1 && n.links == 0 && n.link == nil && n.width > 0
	if n.link != nil {
		n.linkWidth = n.width
	}
	if len(n.children) > 1 {
		seen := map[[2]string]int{}
		for _, kid := range n.children {
			kind := [2]string{kid.Data, kid.label}
			kid.twin = seen[kind]
			seen[kind]++
		}
	}
	return n
}

// leadsAway reports whether a link's target is another page.
func leadsAway(href string) bool {
	href = strings.TrimSpace(href)
	if href == "" || href[0] == '#' {
		return strings.HasPrefix(href, "#/") || strings.HasPrefix(href, "#!/")
	}
	scheme, _, found := strings.Cut(href, ":")
	return !found || strings.ContainsAny(scheme, "/?#") || strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https")
}

func width(text string) int {
	w := 0
	for _, r := range text {
		switch {
		case r <= ' ' || r == '\u00a0' || r == '\u3000' || r == '\u200b' || r == '\ufeff' || r == utf8.RuneError:
		case r >= 0x2e80:
			w += 2
		default:
			w++
		}
	}
	return w
}

func (n *node) attr(name string) string { return dom.Attr(n.Node, name) }

func (n *node) text() string {
	if n.cached == "" && n.width > 0 {
		n.cached = value.Compose(dom.Text(n.Node))
	}
	return n.cached
}

// all returns n and the elements inside it, in document order.
func (n *node) all() []*node { return n.doc.nodes[n.start:n.end] }

// leading is all for an item, whose fields come early even if a whole article follows them.
func (n *node) leading() []*node {
	const most = 400
	return n.doc.nodes[n.start:min(n.end, n.start+most)]
}

func (n *node) holds(other *node) bool { return n.start <= other.start && other.start < n.end }

// levelWith reports whether two elements lie in ancestors of the same tags, all the way up.
func (n *node) levelWith(other *node) bool {
	for n != other && n != nil && other != nil && n.Data == other.Data {
		n, other = n.up, other.up
	}
	return n == other
}

func (n *node) isHeading() bool {
	return len(n.Data) == 2 && n.Data[0] == 'h' && n.Data[1] >= '1' && n.Data[1] <= '6'
}

// innermost returns the innermost element that has all of n's text.
func (n *node) innermost() *node {
	for _, kid := range n.children {
		if kid.width == n.width && n.width > 0 && !kid.leftOut {
			return kid.innermost()
		}
	}
	return n
}

// wrappers returns n and the ancestors that add no text to it, as far as top.
func (n *node) wrappers(top *node) []*node {
	chain := []*node{n}
	for at := n; at != top && at.up != nil && !at.leftOut && at.up.width == n.width; at = at.up {
		chain = append(chain, at.up)
	}
	return chain
}

// url returns where a link leads, or "" if only a script knows.
func (n *node) url() string {
	if n.scripted() {
		return ""
	}
	return n.doc.resolve(n.attr("href"))
}

func (doc *document) resolve(address string) string {
	return canonical(value.Read(model.URL, address, doc.context))
}

// sample returns at most so many of the values, in a few short runs from the first to the last.
// Single values at even steps could all fall on one of two kinds that take turns.
func sample[T any](values []T, most int) []T {
	if len(values) <= most {
		return values
	}
	const run = 4
	var picked []T
	for i, runs := 0, most/run; i < runs; i++ {
		start := i * (len(values) - run) / (runs - 1)
		picked = append(picked, values[start:start+run]...)
	}
	return picked
}
