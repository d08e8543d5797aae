package body

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
	"sujip/internal/posting/outline"
)

const maxHeadText = 1000 // bytes of a title or a site's name

// page is what one walk of a document finds.
type page struct {
	doc         *dom.Document
	titles      []string // from meta tags, then the title element
	siteName    string
	h1          []string
	logos       []string // alt texts
	nextScript  string
	pushScripts []string
	ldScripts   []string
	scripts     []string     // the code of all that are inline
	scopes      []*html.Node // microdata postings
	canApply    bool
	scripted    bool
}

func newPage(doc *dom.Document) *page {
	p := &page{doc: doc}
	title := ""
	for n := range doc.Root.Descendants() {
		if n.Type != html.ElementNode || n.Namespace != "" {
			continue
		}
		switch n.DataAtom {
		case atom.Title:
			if text := outline.Clean(rawText(n)); len(text) <= maxHeadText {
				title = cmp.Or(title, text)
			}
		case atom.Meta:
			p.readMeta(n)
		case atom.Script:
			p.readScript(n)
		case atom.H1:
			if len(p.h1) < 8 {
				if text := dom.Text(n); text != "" && !slices.Contains(p.h1, text) {
					p.h1 = append(p.h1, text)
				}
			}
		case atom.Img:
			if alt := outline.Clean(dom.Attr(n, "alt")); hasAny(strings.ToLower(alt), "logo", "로고") {
				p.logos = append(p.logos, alt)
			}
		case atom.A, atom.Button:
			if !p.canApply {
				label := strings.ToLower(dom.Attr(n, "class") + " " + dom.Attr(n, "id") + " " + rawText(n))
				p.canApply = hasAny(label, "apply", "지원하기", "입사지원", "즉시지원", "bewerben", "postul", "inscri", "candida")
			}
		}
		if strings.HasSuffix(strings.TrimRight(dom.Attr(n, "itemtype"), "/ "), "/JobPosting") && len(p.scopes) < maxJobs {
			p.scopes = append(p.scopes, n)
		}
	}
	if title != "" {
		p.titles = append(p.titles, title)
	}
	return p
}

func (p *page) readMeta(n *html.Node) {
	content := outline.Clean(dom.Attr(n, "content"))
	if content == "" || len(content) > maxHeadText {
		return
	}
	switch cmp.Or(dom.Attr(n, "property"), dom.Attr(n, "name"), dom.Attr(n, "itemprop")) {
	case "og:title", "twitter:title":
		if len(p.titles) < 4 {
			p.titles = append(p.titles, content)
		}
	case "og:site_name":
		p.siteName = content
	}
}

func (p *page) readScript(n *html.Node) {
	code := rawText(n)
	p.scripts = append(p.scripts, code)
	switch {
	case dom.Attr(n, "id") == "__NEXT_DATA__":
		p.nextScript = code
	case strings.Contains(strings.ToLower(dom.Attr(n, "type")), "ld+json"):
		p.ldScripts = append(p.ldScripts, code)
	case strings.Contains(code, pushCall):
		p.pushScripts = append(p.pushScripts, code)
	}
	p.scripted = p.scripted || !strings.Contains(dom.Attr(n, "type"), "json")
}

func (p *page) headTitle() string {
	if len(p.titles) == 0 {
		return ""
	}
	return p.titles[0]
}

func rawText(n *html.Node) string {
	if n.FirstChild == nil || n.FirstChild.Type != html.TextNode {
		return ""
	}
	return n.FirstChild.Data
}

func hasAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
