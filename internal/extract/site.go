package extract

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/config"
	"sujip/internal/html/content"
	"sujip/internal/html/dom"
	"sujip/internal/html/tree"
	"sujip/internal/model"
	"sujip/internal/value"
)

// maxPageLinks bounds the different links of one page. It is the most that a sitemap may list.
const maxPageLinks = 50_000

// SitePage is one page of a whole site. Its strings share the page's memory.
type SitePage struct {
	// Links are absolute. Unwanted holds those that the page asks robots not to follow.
	Links, Unwanted []string
	Canonical       string
	// Robots holds the content of the page's meta tags for robots.
	Robots       []string
	Interstitial model.Interstitial

	reader  *Reader
	opened  *openPage
	content content.Page
}

// SitePage reads a page for `format: site`, with the Reader of the source's OfPages. The agent is the name by which a meta tag may address sujip.
func (r *Reader) SitePage(page *model.Page, agent string) (*SitePage, error) {
	opened, err := r.open(page, &r.list, nil)
	if err != nil {
		return nil, err
	}
	p := &SitePage{reader: r, opened: opened}
	if p.content, err = content.ReadPage(opened.doc, opened.context); err != nil {
		return nil, model.Faultf(model.TooLarge, "%v", err)
	}
	// A page with real text is no shell and no login page, whatever else it has.
	const longText = 1000
	if len(p.content.Markdown) < longText || opened.doc.IsChallenge() {
		p.Interstitial = opened.doc.Interstitial()
	}
	p.findLinks(agent)
	if len(p.Links)+len(p.Unwanted) > maxPageLinks {
		return nil, model.Faultf(model.TooLarge, "the page has more than %d links", maxPageLinks)
	}
	return p, nil
}

// Release gives the page's tree to later ones, after which Item must not be called.
func (p *SitePage) Release() { p.opened.doc.Release() }

func (p *SitePage) findLinks(agent string) {
	root, met := p.opened.doc.Root, map[string]bool{}
	add := func(to *[]string, link string) {
		// A manual's index links to thousands of places on a few pages.
		if link, _, _ = strings.Cut(link, "#"); link == "" || met[link] {
			return
		}
		met[link] = to == &p.Links
		if address := p.opened.webURL(link); address != "" {
			*to = append(*to, address)
		}
	}
	for n := root; n != nil && len(p.Links)+len(p.Unwanted) <= maxPageLinks; n = tree.Following(n, root) {
		switch n.DataAtom {
		case atom.A, atom.Area:
			switch {
			case logsOut(n) || slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "download" || a.Key == "data-method" }):
			case hasRel(n, "nofollow"):
				add(&p.Unwanted, dom.Attr(n, "href"))
			default:
				add(&p.Links, dom.Attr(n, "href"))
			}
		case atom.Frame, atom.Iframe:
			add(&p.Links, dom.Attr(n, "src"))
		case atom.Link:
			if hasRel(n, "canonical") && p.Canonical == "" {
				p.Canonical = p.opened.webURL(dom.Attr(n, "href"))
			} else if hasRel(n, "next") {
				add(&p.Links, dom.Attr(n, "href"))
			}
		case atom.Meta:
			if name := strings.TrimSpace(dom.Attr(n, "name")); strings.EqualFold(name, "robots") || name != "" && strings.EqualFold(name, agent) {
				p.Robots = append(p.Robots, dom.Attr(n, "content"))
			}
		}
	}
}

func hasRel(n *html.Node, kind string) bool {
	for word := range strings.FieldsSeq(dom.Attr(n, "rel")) {
		if strings.EqualFold(word, kind) {
			return true
		}
	}
	return false
}

// logsOut goes by a link's words, for a site whose addresses do not say what they do.
func logsOut(link *html.Node) bool {
	for n := link; n != nil; n = tree.Following(n, link) {
		if text := strings.TrimSpace(n.Data); n.Type == html.TextNode && text != "" {
			return slices.ContainsFunc([]string{"log out", "logout", "log off", "sign out", "로그아웃"}, func(words string) bool {
				return strings.EqualFold(text, words)
			})
		}
	}
	return false
}

// Item returns the page's values, as those of the page at that address and depth.
func (p *SitePage) Item(address string, depth int, set map[string]string) (item model.Item, err error) {
	s := p.opened
	given := model.Item{
		"url":      model.Of(address),
		"title":    textValue(strings.Clone(clean(p.content.Title))),
		"markdown": textValue(strings.Clone(clean(p.content.Markdown))),
		"depth":    model.Of(strconv.Itoa(depth)),
	}
	if p.content.Published != "" {
		given["published"] = value.Read(model.DateTime, p.content.Published, s.context)
	}
	err = s.readSettled(func() error {
		at := s.whole()
		at.position = 1
		item = p.reader.fill(at, maps.Clone(given), set)
		return nil
	})
	return item, err
}

// SitemapLinks returns the pages that a sitemap lists, or the sitemaps of an index.
func (r *Reader) SitemapLinks(page *model.Page) (pages, sitemaps []string, err error) {
	opened, err := r.open(page, &layout{format: config.Sitemap}, nil)
	if err != nil {
		return nil, nil, err
	}
	if sitemaps, err = opened.openSitemap(); err != nil {
		return nil, nil, err
	}
	for at := range opened.urls {
		if link := at.builtIn.url; link.IsSet() {
			pages = append(pages, link.Text)
		}
	}
	return pages, sitemaps, nil
}
