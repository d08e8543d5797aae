package dom

import (
	"iter"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Region is a set of the parts of a page that an element may be.
type Region uint8

// The regions.
const (
	Navigation Region = 1 << iota // menus, breadcrumbs, pagers, and the site's dialogs and notices
	Footer
	Sidebar // beside the content: other stories, adverts, sharing, filters
	Header  // the head of the page, or of an article
	Main
	// Certain is added where a tag, a role or a whole name says Navigation, Footer or Sidebar.
	// A mere part of a name is weaker: the wrapper of the content may be called "sidebar-layout".
	Certain

	// Boilerplate is what a site repeats round its content.
	Boilerplate = Navigation | Footer | Sidebar
)

// RegionOf returns what an element's own tag, role, id and classes say that it is.
// It looks neither at the element's ancestors nor at its size: callers weigh those.
func RegionOf(n *html.Node) Region {
	if n.DataAtom == atom.Body || n.DataAtom == atom.Html {
		return 0
	}
	region := tagRegion(n.DataAtom)
	for key, value := range Attributes(n) {
		if key == "role" {
			region |= roleRegion(value)
		}
	}
	for name := range Names(n) {
		region |= NameRegion(name)
	}
	return region
}

// Names yields the id and the classes that may say what an element is.
func Names(n *html.Node) iter.Seq[string] {
	return func(yield func(string) bool) {
		for key, value := range Attributes(n) {
			if key == "id" && !isTopic(n, value) && !yield(value) {
				return
			}
			if key != "class" {
				continue
			}
			for name, rest := nextClass(value); name != "" || rest != ""; name, rest = nextClass(rest) {
				// Names with a colon or a bracket are styles, such as md:block.
				if name != "" && strings.IndexByte(name, ':') < 0 && strings.IndexByte(name, '[') < 0 && !yield(name) {
					return
				}
			}
		}
	}
}

// isTopic reports whether an id was made from a heading's words, as "related-work" is in a manual.
func isTopic(n *html.Node, id string) bool {
	return IsHeading(n) || n.DataAtom == atom.Section && len(n.Attr) == 1 && id != "comments" || strings.Count(id, "-") > 2
}

// IsHeading reports whether n is one of h1 to h6.
func IsHeading(n *html.Node) bool {
	switch n.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return true
	default:
		return false
	}
}

func tagRegion(tag atom.Atom) Region {
	switch tag {
	case atom.Nav, atom.Dialog:
		return Navigation | Certain
	case atom.Footer:
		return Footer | Certain
	case atom.Aside:
		return Sidebar | Certain
	case atom.Header:
		return Header
	case atom.Main:
		return Main
	default:
		return 0
	}
}

func roleRegion(role string) Region {
	switch role {
	case "navigation", "dialog", "alertdialog", "menu", "menubar", "search", "banner", "toolbar", "tooltip":
		return Navigation | Certain
	case "contentinfo":
		return Footer | Certain
	case "complementary":
		return Sidebar | Certain
	case "main":
		return Main
	default:
		return 0
	}
}

// NameRegion returns what one name says: a class, an id, a test id or a custom element's tag.
func NameRegion(name string) Region {
	var region Region
	for word := range Words(name) {
		if word.Last && strings.EqualFold(word.Text, "results") { // "filter-results" is what the filter leaves
			return 0
		}
		if region |= wordRegion(word); word.First && word.Last && region&Boilerplate != 0 {
			region |= Certain
		}
	}
	return region
}

func wordRegion(word Word) Region {
	var buffer WordBuffer
	switch string(word.Lower(&buffer)) {
	case "nav", "navbar", "navigation", "menu", "menus", "megamenu", "submenu", "gnb", "lnb", "snb", "breadcrumb", "breadcrumbs",
		"cookie", "cookies", "consent", "gdpr", "modal", "popup", "popover", "drawer", "masthead", "topbar", "toolbar", "skip",
		"pagination", "pager", "paging", "login", "signin", "tooltip", "dropdown", "minicart", "toast", "tagcloud":
		return Navigation
	case "footer", "copyright":
		return Footer
	case "sidebar", "sidebars", "aside", "rail", "related", "relatedposts", "similar", "recommend", "recommended", "recommendations",
		"popular", "trending", "blogroll", "ad", "ads", "advert", "advertisement", "advertising", "sponsored", "promo", "outbrain",
		"taboola", "upsell", "upsells", "newsletter", "subscribe", "signup", "share", "sharing", "sharedaddy", "social", "sns",
		"toc", "filter", "filters", "facet", "facets", "signature", "feedback", "nocontent", "noprint":
		return Sidebar
	case "header":
		return Header
	default:
		return 0
	}
}
