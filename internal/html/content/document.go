package content

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
	"sujip/internal/html/markdown"
)

// document selects the content of a page that is read for its structure, such as one of a manual.
// It drops only what is plainly the site's frame, since a manual's sections may be called "login" or "filter".
type document struct {
	*selection
	// These are by box.
	hadText, holdsCode, holdsPicture, holdsHeading []bool
}

func newDocument(s *selection) *document {
	n := len(s.boxes)
	p := &document{s, make([]bool, n), make([]bool, n), make([]bool, n), make([]bool, n)}
	for i := n - 1; i >= 0; i-- {
		b := &s.boxes[i]
		p.hadText[i] = b.size > 0
		inherit := func(holds []bool, is bool) {
			holds[i] = holds[i] || is
			holds[b.parent] = holds[b.parent] || holds[i]
		}
		inherit(p.holdsCode, b.tag() == atom.Pre)
		inherit(p.holdsPicture, b.tag() == atom.Img)
		inherit(p.holdsHeading, dom.IsHeading(b.node))
	}
	return p
}

func (p *document) dropFrame() {
	pagers, all := p.pagers(), p.left()
	inMain := make([]bool, len(p.boxes))
	for i := 1; i < len(p.boxes); i++ {
		b := &p.boxes[i]
		inMain[i] = inMain[b.parent] || b.is(primary) || b.anchored && b.tag() == atom.Article
	}
	p.dropIf(func(i int, b *box) bool {
		switch {
		case b.anchored, p.runs[b.from].code && b.inline:
			return false
		case b.is(hidden):
			return !markdown.IsFolded(b.node) && !over(b.weight(), 50, all.weight())
		case b.inline && dom.IsHeading(p.boxes[p.runs[b.from].block].node):
			return false
		case b.is(comments) && p.kind != general && p.kind != thread:
			return !b.inline && !over(b.weight(), 85, all.weight())
		case p.holdsCode[i], b.is(tabular), b.inline && (inMain[i] && !b.is(certain) || p.inSentence(b)):
			return false
		default:
			return pagers[i] || p.isFrame(i, inMain[i], all)
		}
	})
}

// isFrame weighs what a box is called against what it holds.
func (p *document) isFrame(i int, inMain bool, all tally) bool {
	b := &p.boxes[i]
	links := over(b.linked, 50, b.size)
	switch {
	case b.is(banner) && !inMain && links && b.links >= 3:
		return true
	case !b.is(navigation | aside):
		return false
	case b.prose > longText && over(b.weight(), 50, all.weight()): // a wrapper, or a menu that was never closed
		return false
	case links && p.isContents(i):
		return !p.leadsElsewhere(i) || !inMain && !p.followsHeadline(i)
	case isTopic(b.node):
		return false
	case inMain && b.tag() == atom.Aside, inMain && b.is(aside) && p.holdsHeading[i] && b.prose > shortText: // a note
		return links
	default:
		return links || b.is(certain) && !inMain || b.prose < shortText
	}
}

// isTopic reports whether only an id calls an element a part of the frame, where it is the name of an entry or a section.
func isTopic(n *html.Node) bool {
	if n.DataAtom == atom.Dt || n.DataAtom == atom.Dl || n.DataAtom == atom.Details || n.DataAtom == atom.Tr || n.DataAtom == atom.Td {
		return true
	}
	id := attr(n, "id")
	if id == "" {
		return false
	}
	bare := &html.Node{Type: n.Type, DataAtom: n.DataAtom, Attr: []html.Attribute{{Key: "class", Val: attr(n, "class")}, {Key: "role", Val: attr(n, "role")}}}
	if dom.RegionOf(bare)&dom.Boilerplate != 0 {
		return false
	}
	for first, level := n.FirstChild, 0; first != nil && level < 12; level++ {
		switch {
		case dom.IsHeading(first):
			return true
		case first.Type == html.ElementNode && first.FirstChild != nil:
			first = first.FirstChild
		case strings.TrimSpace(first.Data) == "" || first.Type == html.ElementNode:
			first = first.NextSibling
		default:
			return false
		}
	}
	return n.DataAtom == atom.P || n.DataAtom == atom.Li || n.DataAtom == atom.A
}

// isContents reports whether a box is named as a table of contents.
func (p *document) isContents(i int) bool {
	for name := range dom.Names(p.boxes[i].node) {
		for word := range dom.Words(name) {
			if strings.EqualFold(word.Text, "toc") || strings.EqualFold(word.Text, "contents") {
				return true
			}
		}
	}
	return false
}

// leadsElsewhere reports whether most of a box's links go to other pages. The headings already say what this one holds.
func (p *document) leadsElsewhere(i int) bool {
	balance := 0
	for j := i; j < p.boxes[i].end; j++ {
		if href := attr(p.boxes[j].node, "href"); strings.HasPrefix(href, "#") {
			balance--
		} else if href != "" {
			balance++
		}
	}
	return balance > 0
}

// followsHeadline reports whether a box is a part of the section that the headline opens.
func (p *document) followsHeadline(i int) bool {
	return p.headline > 0 && p.headline < i && p.boxes[i].parent > 0 && p.boxes[p.boxes[i].parent].tag() != atom.Body && p.holds(p.boxes[i].parent, p.headline)
}

// pagers marks the short boxes round links to the previous and the next page.
func (p *document) pagers() []bool {
	marked := make([]bool, len(p.boxes))
	for i := range p.boxes {
		if p.boxes[i].tag() != atom.A || !isPagerLink(p.boxes[i].node) {
			continue
		}
		pager := 0
		for j := i; j > 0 && p.boxes[j].size < shortText+sentence && !p.boxes[j].anchored && !p.holdsHeading[j] && !p.holdsCode[j]; j = p.boxes[j].parent {
			if b := &p.boxes[j]; b.tag() != atom.Body && b.tag() != atom.Html && (j == i || !b.inline) {
				pager = j
			}
		}
		marked[pager] = pager > 0
	}
	return marked
}

func isPagerLink(a *html.Node) bool {
	rel, key := attr(a, "rel"), strings.ToLower(attr(a, "accesskey"))
	return rel == "next" || rel == "prev" || rel == "previous" || rel == "up" || key == "n" || key == "p" || key == "u"
}

// enterDocument keeps the main element, or else the innermost box that has the headline and nearly all that is left.
func (p *document) enterDocument() {
	p.enterMain()
	if p.container > 0 && p.kind == general {
		return
	}
	all, share := p.left().weight(), 95
	if p.kind != general {
		share = 80
	}
	for i := p.container; i < len(p.boxes); i++ {
		b := &p.boxes[i]
		titled := p.headline == 0 || p.boxes[p.headline].size == 0 || p.holds(i, p.headline)
		if p.holds(p.container, i) && titled && over(b.weight(), share, all) && isWrapper(b.tag()) && p.holdsAllStructure(i) {
			p.container = i
		}
	}
}

// holdsAllStructure reports whether a box has every heading and block of code that is left in the container.
func (p *document) holdsAllStructure(i int) bool {
	for j := p.container + 1; j < p.boxes[p.container].end; j++ {
		switch b := &p.boxes[j]; {
		case j == i || b.size == 0:
			j = b.end - 1
		case b.tag() == atom.Pre || p.kind == general && dom.IsHeading(b.node) && (j > i || p.headline == 0):
			return false
		}
	}
	return true
}

func isWrapper(tag atom.Atom) bool {
	switch tag {
	case atom.Body, atom.Div, atom.Main, atom.Article, atom.Section, atom.Td, atom.Form, atom.Center:
		return true
	default:
		return false
	}
}
