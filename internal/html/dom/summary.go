package dom

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// maxInterstitialText is the most text, in bytes and outside menus and footers, that an interstitial has.
	maxInterstitialText = 2000
	// maxSearchedCode is how much of a page's script and names is searched for signs.
	maxSearchedCode = 16 << 10
)

// summary is what a short page is made of. Its strings are in lower case.
type summary struct {
	title, heading string
	text           string // outside the page's boilerplate
	noscript       string
	names          string // ids and classes, outside the boilerplate
	code           string // names, addresses of scripts, frames and forms, and the start of each script
	firstScript    string

	outsideForms int // bytes of text
	links        int
	contentLinks int // outside the boilerplate and forms
	inputs       int

	scripted, password, article, pictures bool
	list                                  bool // the place of a list, though it may have no rows
	mount                                 bool // the empty element that an app draws into
}

type summariser struct {
	summary
	words                    textWriter
	nameBuf, codeBuf, notice strings.Builder
}

type ancestry struct{ boilerplate, form bool }

// summarise gives up, and returns false, as soon as the page has too much text to be an interstitial.
func summarise(root *html.Node) (*summary, bool) {
	s := &summariser{words: textWriter{lineBreak: ' '}}
	if !s.visit(root, ancestry{}) {
		return nil, false
	}
	s.text = strings.ToLower(s.words.out.String())
	s.noscript = strings.ToLower(s.notice.String())
	s.names = strings.ToLower(s.nameBuf.String())
	s.code = s.names + strings.ToLower(s.codeBuf.String())
	return &s.summary, true
}

func (s *summariser) visit(n *html.Node, in ancestry) bool {
	if n.Type == html.TextNode && !in.boilerplate {
		before := s.words.out.Len()
		s.words.text(n.Data, false)
		if !in.form {
			s.outsideForms += s.words.out.Len() - before
		}
		return s.words.out.Len() <= maxInterstitialText
	}
	if n.Type == html.ElementNode {
		// A wrapper may be named after the menu that it also holds.
		in.boilerplate = in.boilerplate && n.DataAtom != atom.Main || isBoilerplate(n)
		in.form = in.form || n.DataAtom == atom.Form
		s.element(n, in)
		if neverShown(n) {
			return true
		}
		s.words.separate(s.words.gapAround(n.DataAtom))
	}
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		if !s.visit(child, in) {
			return false
		}
	}
	return true
}

func (s *summariser) element(n *html.Node, in ancestry) {
	switch n.DataAtom {
	case atom.Title:
		if s.title == "" && n.Namespace == "" {
			s.title = strings.ToLower(Text(n))
		}
	case atom.Script:
		s.scripted = s.scripted || !strings.Contains(Attr(n, "type"), "json")
		note(&s.codeBuf, Attr(n, "src"))
		note(&s.codeBuf, opening(n))
		if s.firstScript == "" {
			s.firstScript = strings.ToLower(opening(n))
		}
	case atom.Noscript:
		note(&s.notice, opening(n))
	case atom.Iframe:
		note(&s.codeBuf, Attr(n, "src"))
	case atom.Form:
		note(&s.codeBuf, Attr(n, "action"))
	case atom.A:
		s.links++
	}
	if in.boilerplate {
		note(&s.codeBuf, Attr(n, "id"))
	} else {
		s.content(n, in)
	}
}

func (s *summariser) content(n *html.Node, in ancestry) {
	note(&s.nameBuf, Attr(n, "id"))
	note(&s.nameBuf, Attr(n, "class"))
	switch n.DataAtom {
	case atom.A:
		if !in.form {
			s.contentLinks++
		}
	case atom.H1:
		if s.heading == "" && n.FirstChild != nil {
			s.heading = strings.ToLower(Text(n)) + " "
		}
	case atom.Input:
		switch strings.ToLower(Attr(n, "type")) {
		case "password":
			s.password = true
		case "", "text", "email", "tel":
			s.inputs++
		}
	case atom.Ul, atom.Ol, atom.Tbody:
		s.list = s.list || !in.form && childless(n)
	case atom.Article:
		s.article = true
	case atom.Img:
		s.pictures = s.pictures || Attr(n, "width") != "1" && !named(n, "logo", "spinner", "loading", "loader")
	default:
		if childless(n) {
			s.list = s.list || named(n, "list", "items", "results")
		}
		s.mount = s.mount || isMount(n)
	}
}

func note(to *strings.Builder, text string) {
	if text != "" && to.Len() < maxSearchedCode {
		to.WriteString(text[:min(len(text), maxSearchedCode)])
		to.WriteByte('\n')
	}
}

// opening returns the start of a script's or a noscript's source.
func opening(n *html.Node) string {
	if n.FirstChild == nil {
		return ""
	}
	return n.FirstChild.Data[:min(len(n.FirstChild.Data), 512)]
}

func childless(n *html.Node) bool {
	for child := range n.ChildNodes() {
		if child.Type == html.ElementNode {
			return false
		}
	}
	return true
}

func isMount(n *html.Node) bool {
	switch Attr(n, "id") {
	case "root", "app", "__next", "__nuxt", "___gatsby", "react-root", "app-root", "q-app", "svelte":
		return true
	default:
		return n.Data == "app-root"
	}
}

// isBoilerplate reports whether n is hidden, or one of the parts that a site repeats on every page.
func isBoilerplate(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Header, atom.Nav, atom.Footer, atom.Aside, atom.Dialog, atom.Div, atom.Ul, atom.Section, atom.Td, atom.Form:
		// A login box may be all that stands in place of the content.
		return Hidden(n) || RegionOf(n)&(Boilerplate|Header) != 0 && (tagRegion(n.DataAtom) != 0 || !named(n, "login", "signin", "signup"))
	default:
		return false
	}
}
