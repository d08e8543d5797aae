package dom

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Text returns the text of n on one line, as a person sees it. Words stay apart where a screen shows them apart.
// Scripts, ruby readings and hidden elements inside n are left out, but not folded prose. Whether n itself is hidden does not matter.
func Text(n *html.Node) string { return (&textWriter{lineBreak: ' '}).write(n) }

// Lines is Text, but blocks, <br> and list items keep their breaks. It gives no empty lines.
func Lines(n *html.Node) string { return (&textWriter{lineBreak: '\n'}).write(n) }

type textWriter struct {
	out       strings.Builder
	lineBreak byte
	gap       byte // written before the next word, so that none leads or trails

	figures, onlyCurrent bool // see Figures
	withSpoken           bool // text for screen readers counts

	skippedSpoken, superseded bool // what was met
}

// write falls back on the text for screen readers where there is no other: it says what an icon shows.
func (w *textWriter) write(n *html.Node) string {
	w.out.Grow(directText(n))
	w.node(n, false)
	if w.skippedSpoken && (w.out.Len() == 0 || w.figures && !w.superseded && !strings.ContainsAny(w.out.String(), "0123456789")) {
		w.out.Reset()
		w.withSpoken = true
		w.node(n, false)
	}
	return w.out.String()
}

// directText returns the size of the text in n and its children, which is seldom far from that of all its words.
func directText(n *html.Node) (size int) {
	const most = 2048
	for child := n.FirstChild; child != nil && size < most; child = child.NextSibling {
		if child.Type == html.TextNode {
			size += len(child.Data)
		} else if inner := child.FirstChild; inner != nil && inner.Type == html.TextNode {
			size += len(inner.Data)
		}
	}
	return min(size, most)
}

// leavesOut reports whether an element of that visibility is no part of the text.
func (w *textWriter) leavesOut(n *html.Node, v visibility) bool {
	if v == spoken {
		w.skippedSpoken = true
		return !w.withSpoken
	}
	return v == hidden && (w.figures || !Folded(n))
}

func (w *textWriter) node(n *html.Node, pre bool) {
	if n.Type == html.TextNode {
		w.text(n.Data, pre)
		return
	}
	gap := w.gapAround(n.DataAtom)
	w.separate(gap)
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		switch {
		case child.Type == html.TextNode:
			w.text(child.Data, pre || n.DataAtom == atom.Pre)
		case neverShown(child):
		case w.figures && w.figure(child), !w.figures && w.leavesOut(child, visibilityOf(child)):
		default:
			w.node(child, pre || n.DataAtom == atom.Pre)
		}
	}
	w.separate(gap)
}

func (w *textWriter) separate(gap byte) {
	if gap != 0 && w.gap != '\n' {
		w.gap = gap
	}
}

func (w *textWriter) text(text string, pre bool) {
	start := 0
	for i := 0; i < len(text); {
		c := text[i]
		// A lone space inside a run of words is already as it should be.
		if graphic(c) || c == ' ' && i > start && i+1 < len(text) && graphic(text[i+1]) {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		space := unicode.IsSpace(r)
		if space || unicode.IsControl(r) || r == '\u200b' || r == '\ufeff' || r == utf8.RuneError && size == 1 {
			w.word(text[start:i])
			start = i + size
			if pre && r == '\n' {
				w.separate(w.lineBreak)
			} else if space {
				w.separate(' ')
			}
		}
		i += size
	}
	w.word(text[start:])
}

func graphic(c byte) bool { return c > ' ' && c < 0x7f }

func (w *textWriter) word(word string) {
	if word == "" {
		return
	}
	if w.gap != 0 && w.out.Len() > 0 {
		w.out.WriteByte(w.gap)
	}
	w.gap = 0
	w.out.WriteString(word)
}

func (w *textWriter) gapAround(tag atom.Atom) byte {
	switch tag {
	case atom.Td, atom.Th, atom.Button, atom.Select, atom.Textarea:
		return ' '
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Br, atom.Caption, atom.Center, atom.Dd,
		atom.Details, atom.Dialog, atom.Dir, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure,
		atom.Footer, atom.Form, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Header, atom.Hgroup, atom.Hr,
		atom.Legend, atom.Li, atom.Main, atom.Menu, atom.Nav, atom.Ol, atom.Option, atom.P, atom.Pre, atom.Section,
		atom.Summary, atom.Table, atom.Tr, atom.Ul:
		return w.lineBreak
	default:
		return 0
	}
}
