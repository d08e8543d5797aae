package dom

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// wallText is the most text, in bytes and outside menus and footers, that a wall has.
	wallText = 2000
	// wallCode is how much of a page's script and names is searched for signs.
	wallCode = 16 << 10
)

// survey is what a short page is made of. Its strings are in lower case.
type survey struct {
	title, heading string
	text           string // outside the page's furniture
	noscript       string
	names          string // ids and classes, outside the furniture
	code           string // names, addresses of scripts, frames and forms, and the start of each script
	firstScript    string

	outsideForms int // bytes of text
	links        int
	contentLinks int // outside the furniture and forms
	inputs       int

	scripted, password, article, pictures bool
	list                                  bool // the place of a list, though it may have no rows
	mount                                 bool // the empty element that an app draws into
}

type surveyor struct {
	survey
	words                    textWriter
	nameBuf, codeBuf, notice strings.Builder
}

type region struct{ furniture, form bool }

// surveyPage gives up, and returns false, as soon as the page has too much text to be a wall.
func surveyPage(root *html.Node) (*survey, bool) {
	s := &surveyor{words: textWriter{lineBreak: ' '}}
	if !s.visit(root, region{}) {
		return nil, false
	}
	s.text = strings.ToLower(s.words.out.String())
	s.noscript = strings.ToLower(s.notice.String())
	s.names = strings.ToLower(s.nameBuf.String())
	s.code = s.names + strings.ToLower(s.codeBuf.String())
	return &s.survey, true
}

func (s *surveyor) visit(n *html.Node, in region) bool {
	if n.Type == html.TextNode && !in.furniture {
		before := s.words.out.Len()
		s.words.text(n.Data, false)
		if !in.form {
			s.outsideForms += s.words.out.Len() - before
		}
		return s.words.out.Len() <= wallText
	}
	if n.Type == html.ElementNode {
		// A wrapper may be named after the menu that it also holds.
		in.furniture = in.furniture && n.DataAtom != atom.Main || isFurniture(n)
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

func (s *surveyor) element(n *html.Node, in region) {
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
	if in.furniture {
		note(&s.codeBuf, Attr(n, "id"))
	} else {
		s.content(n, in)
	}
}

func (s *surveyor) content(n *html.Node, in region) {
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
	if text != "" && to.Len() < wallCode {
		to.WriteString(text[:min(len(text), wallCode)])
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

// isFurniture reports whether n is hidden, or one of the parts that a site repeats on every page.
func isFurniture(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Header, atom.Nav, atom.Footer, atom.Aside, atom.Dialog, atom.Div, atom.Ul, atom.Section, atom.Td, atom.Form:
		// A login box may be all that stands in place of the content.
		return Hidden(n) || RegionOf(n)&(Boilerplate|Header) != 0 && (tagRegion(n.DataAtom) != 0 || !named(n, "login", "signin", "signup"))
	default:
		return false
	}
}
