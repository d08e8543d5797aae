package infer

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
)

const (
	quotedPattern = `'[^']*'|"[^"]*"`
	// locationPattern finds the address in a handler such as location.href='/view?no=1'.
	locationPattern = `(?:location[.a-z]*|window\.open)\s*[=(]\s*['"]([^'"]+)['"]\s*(?:[;,)]|$)`
)

type handlerPatterns struct{ call, argument, location, unrelated *regexp.Regexp }

var handlers = sync.OnceValue(func() *handlerPatterns {
	return &handlerPatterns{
		call:     regexp.MustCompile(`([A-Za-z_$][\w$]*)\s*\(([^()'"]*(?:` + quotedPattern + `|\d)(?:` + quotedPattern + `|[^()'"])*)\)`),
		argument: regexp.MustCompile(quotedPattern + `|[^,\s][^,]*`),
		location: regexp.MustCompile(locationPattern),
		// ASP.NET's __doPostBack is given a control's place on the page, which says nothing of the item.
		unrelated: regexp.MustCompile(`(?i)^(void|if|alert|confirm|ga|gtag|fbq|push|\$|jQuery|getElementById|querySelector|__doPostBack)$|track|analytics`),
	}
})

// call is a call of a page's function with literal arguments, such as fn_view('123').
type call struct {
	name string
	args []string // without their quotes
}

// callIn returns the call that a handler is there for, or the zero call.
func callIn(handler string) call {
	const longest = 2000
	for _, parts := range handlers().call.FindAllStringSubmatch(handler[:min(len(handler), longest)], -1) {
		if handlers().unrelated.MatchString(parts[1]) {
			continue
		}
		c := call{name: parts[1]}
		for _, arg := range handlers().argument.FindAllString(parts[2], -1) {
			c.args = append(c.args, strings.Trim(arg, `'" `))
		}
		return c
	}
	return call{}
}

// handler is the attribute that tells a script what an element opens.
type handler struct {
	attribute string
	// kind is what like handlers share: the function's name, "location", or the name of a data attribute.
	kind string
}

func handlerOf(element *html.Node) handler {
	var found handler
	for _, a := range element.Attr {
		switch {
		case a.Key == "onclick", a.Key == "href" && strings.HasPrefix(strings.ToLower(strings.TrimSpace(a.Val)), "javascript:"):
			if handlers().location.MatchString(a.Val) {
				return handler{a.Key, "location"}
			} else if c := callIn(a.Val); c.name != "" && found.attribute != "href" {
				found = handler{a.Key, c.name}
			}
		case found.kind != "" || a.Val == "" || !strings.HasPrefix(a.Key, "data-") || !isIdentifier(a.Key):
		case a.Key == "data-href",
			element.DataAtom == atom.A && hasDigit(a.Val) && isIDName(a.Key) && !leadsAway(dom.Attr(element, "href")):
			found = handler{a.Key, a.Key}
		}
	}
	return found
}

func isIDName(name string) bool {
	parts := words(name)
	return len(parts) > 0 && slices.Contains([]string{"id", "no", "num", "seq", "idx", "sn", "uid", "key"}, parts[len(parts)-1])
}

// scriptLinks returns the elements that act as links by means of a script, as the rows of many boards do.
// A handler that is the same everywhere opens nothing in particular. One beside a real address is
// only a tracker, unless that address is a placeholder that all its like have too.
func scriptLinks(root *html.Node) map[*html.Node]handler {
	found := map[*html.Node]handler{}
	var elements []*html.Node
	for n := range root.Descendants() {
		if h := handlerOf(n); h.kind != "" {
			found[n], elements = h, append(elements, n)
		}
	}
	for _, like := range splitBy(elements, func(n *html.Node) handler { return found[n] }) {
		texts := len(splitBy(like, func(n *html.Node) string { return dom.Attr(n, found[n].attribute) }))
		placeholder := texts > 2 && len(splitBy(like, func(n *html.Node) string { return dom.Attr(n, "href") })) == 1
		for _, n := range like {
			if texts < 2 || leadsAway(dom.Attr(n, "href")) && !placeholder {
				delete(found, n)
			}
		}
	}
	return found
}

// becomeScriptLink makes n a link, once its children are known. A box that holds real links is left as it is, but for
// a table's row, whose links are as a rule to its attachments and its writer.
func (n *node) becomeScriptLink(h handler) {
	const widest = 1000
	if n.width > widest || n.link != nil || n.links > 0 && n.DataAtom != atom.Tr && h.kind != "location" {
		return
	}
	n.handler, n.links = h, n.links+1
	for _, inner := range n.all() {
		if inner.link == nil {
			inner.link, inner.linkWidth = n, inner.width
		}
	}
}

func (n *node) scripted() bool { return n.handler.kind != "" }

// href returns what a link has in its markup to say where it leads.
func (n *node) href() string {
	if n.scripted() {
		return n.attr(n.handler.attribute)
	}
	return n.attr("href")
}
