package body

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
	"sujip/internal/posting/outline"
)

// A page with more on its screen than this is not read, which bounds the work on it.
const (
	maxLines     = 50_000
	maxTextBytes = 2 << 20
	// maxVisits counts nodes, which a merged cell repeats for each row that it spans.
	maxVisits = 3_000_000
)

// flat is a tree as the lines that a screen would show, with each element as a range of them.
type flat struct {
	lines  []outline.Line
	linked []int  // for each line, the bytes of it that are in links
	spans  []span // an element comes after those inside it
	frames []*html.Node
	// pictures holds, for each image that is no icon, the line that follows it.
	pictures []int
	size     int // bytes of text
	visits   int
	tables   int // how many are open

	text              strings.Builder
	whole             []*html.Node // inline elements that hold all of the line in hand
	style             style
	item, gap         bool
	broken, indented  bool
	inLink, notBolded int // of the line in hand
}

// span is the lines that lie wholly inside an element.
type span struct {
	node     *html.Node
	from, to int
}

// style is what the elements around a text say of it.
type style struct {
	rank            outline.Rank
	bold, link, pre bool
}

func flatten(root *html.Node) *flat {
	f := &flat{}
	f.walk(root)
	f.endLine()
	return f
}

func (f *flat) overflows() bool {
	return len(f.lines) > maxLines || f.size > maxTextBytes || f.visits > maxVisits
}

func (f *flat) walk(n *html.Node) {
	switch f.visits++; {
	case f.overflows():
	case n.Type == html.TextNode && f.style.pre:
		for line := range strings.Lines(n.Data) {
			if f.overflows() {
				return
			}
			if f.write(line); strings.HasSuffix(line, "\n") {
				f.lineBreak()
			}
		}
	case n.Type == html.TextNode:
		f.write(n.Data)
	case n.Type == html.DocumentNode:
		f.children(n)
	case n.Type != html.ElementNode:
	case n.DataAtom == atom.Br:
		f.lineBreak()
	case n.DataAtom == atom.Iframe || n.DataAtom == atom.Frame:
		f.frames = append(f.frames, n)
	case neverText(n):
	case n.DataAtom == atom.Img:
		f.picture(n)
	default:
		f.element(n)
	}
}

func (f *flat) children(n *html.Node) {
	label, known := rowLabel(n)
	for kid := range n.ChildNodes() {
		if f.walk(kid); kid != label {
			continue
		}
		if known {
			f.endLine()
		} else {
			f.write(" ")
		}
	}
}

func (f *flat) element(n *html.Node) {
	block := isBlock(n)
	if block {
		f.endLine()
	}
	outer, from := f.style, len(f.lines)
	if f.text.Len() > 0 {
		from++
	}
	switch n.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		f.style.rank = outline.Rank(n.Data[1] - '0')
	case atom.B, atom.Strong, atom.Dt, atom.Th, atom.Summary, atom.Legend:
		f.style.bold = true
	case atom.A:
		f.style.link = dom.Attr(n, "href") != ""
	case atom.Li:
		f.item = true
	case atom.Pre:
		f.style.pre = true
	}
	if css := dom.Attr(n, "style") + dom.Attr(n, "class"); css != "" {
		f.style.pre = f.style.pre || hasAny(css, "pre-line", "pre-wrap")
		f.style.bold = f.style.bold || hasAny(css, "weight:bold", "weight: bold", "weight:700", "weight: 700", "font-bold")
	}
	if label := wrappedLabel(n); label != "" {
		f.style.bold = true
		f.write(label)
	} else if n.DataAtom != atom.Table || !f.table(n) {
		f.children(n)
	}
	if block {
		f.endLine()
	}
	f.style = outer
	f.item = f.item && n.DataAtom != atom.Li
	if len(f.lines) > from {
		f.spans = append(f.spans, span{n, from, len(f.lines)})
	} else if len(f.lines) == from && f.text.Len() > 0 {
		f.whole = append(f.whole, n)
	}
}

// picture notes an image that may hold text of the posting. One that stands for a heading is written as that heading.
func (f *flat) picture(n *html.Node) {
	alt := outline.Line{Text: outline.Clean(dom.Attr(n, "alt")), Rank: outline.Bold}
	if kind := outline.KindOf(alt); outline.IsHeading(outline.Line{Text: alt.Text}) && (kind.Core() || kind == outline.Process || kind == outline.Benefits || kind == outline.Other) {
		f.endLine()
		f.add(alt)
		return
	}
	const icon = 200 // pixels
	width, err := strconv.Atoi(strings.TrimSuffix(dom.Attr(n, "width"), "px"))
	source := dom.Attr(n, "src")
	about := strings.ToLower(source[:min(len(source), 300)] + names(n) + alt.Text)
	if !f.style.link && (err != nil || width > icon) && !hasAny(about, "logo", "로고", "icon", "ico_", "btn", "bullet", ".svg", ".gif") {
		f.pictures = append(f.pictures, len(f.lines))
	}
}

// add writes a line that is not the page's own running text.
func (f *flat) add(line outline.Line) {
	f.lines, f.linked = append(f.lines, line), append(f.linked, 0)
	f.size, f.broken = f.size+len(line.Text), false
}

func (f *flat) write(text string) {
	size := len(strings.TrimSpace(text))
	if f.text.Len() == 0 {
		f.indented = f.indented || strings.HasPrefix(strings.TrimLeft(text, " \t\r\n"), "\u00a0")
	}
	if size == 0 && f.text.Len() == 0 {
		return
	}
	if size > 0 && !f.style.bold && f.notBolded == 0 && f.text.Len() > 0 && endsHeading(f.text.String(), text) {
		f.endLine()
	}
	f.size += size
	if f.text.WriteString(text); size > 0 {
		f.whole = nil
	}
	if f.style.link {
		f.inLink += size
	}
	if !f.style.bold && size > 1 {
		f.notBolded += size
	}
}

func (f *flat) lineBreak() {
	f.gap = f.gap || f.text.Len() == 0 && len(f.lines) > 0
	f.endLine()
}

func (f *flat) endLine() {
	indented := f.indented
	if f.indented = false; f.text.Len() == 0 {
		return
	}
	if text := outline.Clean(f.text.String()); text != "" {
		line := outline.Line{Text: text, Rank: f.style.rank, Item: f.item, Gap: f.gap, Break: f.broken, Indented: indented, Link: f.inLink >= len(text)}
		if line.Rank == outline.Plain && f.notBolded == 0 && len(text) > 1 && !f.item {
			line.Rank = outline.Bold
		}
		if utf8.RuneCountInString(text) > 160 || line.Rank == outline.Bold && strings.HasSuffix(text, ".") {
			line.Rank = outline.Plain // emphasis, and no heading
		}
		f.lines, f.linked = append(f.lines, line), append(f.linked, min(f.inLink, len(text)))
		f.item, f.gap, f.broken = false, false, false
		for _, n := range f.whole {
			f.spans = append(f.spans, span{n, len(f.lines) - 1, len(f.lines)})
		}
	}
	f.text.Reset()
	f.whole, f.inLink, f.notBolded = nil, 0, 0
}

func isBlock(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Caption, atom.Center, atom.Dd, atom.Details, atom.Dialog,
		atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure, atom.Footer, atom.Form, atom.H1, atom.H2, atom.H3, atom.H4,
		atom.H5, atom.H6, atom.Header, atom.Hr, atom.Legend, atom.Li, atom.Main, atom.Nav, atom.Ol, atom.P, atom.Pre, atom.Section,
		atom.Summary, atom.Table, atom.Td, atom.Th, atom.Tr, atom.Ul:
		return true
	}
	return strings.Contains(n.Data, "-") // a custom element
}

// neverText reports whether an element's content is code, a control or an icon.
func neverText(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Head, atom.Title, atom.Script, atom.Style, atom.Noscript, atom.Noframes, atom.Template, atom.Svg, atom.Select, atom.Textarea,
		atom.Object, atom.Video, atom.Audio, atom.Canvas:
		return true
	case atom.Li:
		// Boards list every benefit that they know, and grey out those that the employer does not offer.
		if classes := strings.Fields(dom.Attr(n, "class")); slices.Contains(classes, "disable") || slices.Contains(classes, "disabled") {
			return true
		}
	case atom.Label:
		if labelsChoice(n) {
			return true
		}
	case atom.Button:
		// An accordion's button is its section's heading.
		return !hasAttr(n, "aria-expanded") || !outline.IsHeading(outline.Line{Text: dom.Text(n)})
	}
	return n.Data == "mat-icon" || hasAny(dom.Attr(n, "class"), "material-icons", "material-symbols") || !isBlock(n) && isHidden(n)
}
