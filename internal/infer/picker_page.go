package infer

import (
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
)

// MaxShownElements is how much of a page Inert writes.
const MaxShownElements = 30_000

// Inert returns the page's body as markup that can do nothing, and whether that is all of it. It is written anew, and not filtered:
// each element has a tag from a short list and its number in data-n, and nothing of the page's own but text, which passes through mask.
func (p *Picker) Inert(mask func(string) string) (markup string, whole bool) {
	w := inertWriter{doc: p.doc, mask: mask, left: MaxShownElements}
	w.children(p.doc.nodes[0])
	return w.String(), w.left >= 0
}

type inertWriter struct {
	strings.Builder
	doc  *document
	mask func(string) string
	left int
}

func (w *inertWriter) children(n *node) {
	for child := range n.ChildNodes() {
		if child.Type == html.TextNode && w.left >= 0 {
			w.text(child.Data)
		} else if child.Type == html.ElementNode {
			w.element(w.doc.byHTML[child])
		}
	}
}

func (w *inertWriter) text(text string) { w.WriteString(html.EscapeString(w.mask(text))) }

func (w *inertWriter) element(n *node) {
	tag, class := inertTag(n)
	if tag == "" {
		return
	} else if w.left--; w.left < 0 {
		return
	}
	if dom.Hidden(n.Node) {
		class += " unseen"
	}
	fmt.Fprintf(w, `<%s data-n="%d"`, tag, n.start)
	if class != "" {
		fmt.Fprintf(w, ` class="%s"`, class)
	}
	for _, name := range []string{"colspan", "rowspan"} {
		if span, _ := strconv.Atoi(n.attr(name)); span > 1 {
			fmt.Fprintf(w, ` %s="%d"`, name, span)
		}
	}
	if w.WriteByte('>'); tag == "br" {
		return
	}
	if n.DataAtom == atom.Img {
		w.text(n.attr("alt"))
	}
	w.children(n)
	w.WriteString("</" + tag + ">")
}

// inertTag returns what stands for an element, or no tag for one that shows no text.
func inertTag(n *node) (tag, class string) {
	if n.Namespace != "" {
		return "", ""
	}
	switch n.DataAtom {
	case atom.Head, atom.Script, atom.Style, atom.Noscript, atom.Iframe, atom.Frameset, atom.Noframes, atom.Noembed, atom.Object, atom.Embed, atom.Video, atom.Audio,
		atom.Select, atom.Datalist, atom.Textarea, atom.Input, atom.Link, atom.Meta, atom.Base, atom.Title, atom.Source, atom.Colgroup, atom.Col, atom.Hr, atom.Wbr:
		return "", ""
	case atom.Template:
		if dom.IsInert(n.Node) {
			return "", ""
		}
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Ul, atom.Ol, atom.Li, atom.Dl, atom.Dt, atom.Dd, atom.Pre, atom.Br,
		atom.Table, atom.Caption, atom.Thead, atom.Tbody, atom.Tfoot, atom.Tr, atom.Th, atom.Td:
		return n.DataAtom.String(), ""
	case atom.Img:
		return "span", "picture"
	case atom.A:
		return "span", "link"
	case atom.B, atom.Strong:
		return "span", "strong"
	case atom.S, atom.Del, atom.Strike:
		return "span", "struck"
	case atom.Span, atom.Time, atom.Em, atom.I, atom.U, atom.Small, atom.Sub, atom.Sup, atom.Ins, atom.Font, atom.Label, atom.Code, atom.Abbr,
		atom.Cite, atom.Mark, atom.Data, atom.Bdi, atom.Button, atom.Picture, atom.Ruby, atom.Rt, atom.Q:
		return "span", ""
	case atom.Nav, atom.Footer, atom.Aside:
		return "div", "beside"
	}
	return "div", ""
}
