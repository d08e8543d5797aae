package dom

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// visibility is what an element's own markup says about seeing it. Style sheets are not read.
type visibility uint8

const (
	visible visibility = iota
	spoken             // for screen readers only: it often stands for an icon that others see
	hidden
)

// Hidden reports whether an element's own attributes, style or well-known classes keep it off the screen.
// It does not look at the element's ancestors. See also Folded.
func Hidden(n *html.Node) bool { return visibilityOf(n) != visible }

// HiddenWithin reports whether n is hidden, or lies in a hidden element below top. A nil top is the whole page.
func HiddenWithin(n, top *html.Node) bool {
	for ; n != nil && n != top; n = n.Parent {
		if Hidden(n) {
			return true
		}
	}
	return false
}

func visibilityOf(n *html.Node) visibility {
	// Pages hide their whole body until a script has run.
	if len(n.Attr) == 0 || n.DataAtom == atom.Body || n.DataAtom == atom.Html {
		return visible
	}
	v := visible
	for key, value := range Attributes(n) {
		switch key {
		case "hidden":
			return hidden
		case "style":
			v = max(v, styleVisibility(value))
		case "class":
			v = max(v, classVisibility(value))
		}
	}
	return v
}

func styleVisibility(style string) visibility {
	removed, invisible := false, false
	for declaration := range strings.SplitSeq(style, ";") {
		property, setting, _ := strings.Cut(declaration, ":")
		setting, _, _ = strings.Cut(setting, "!")
		switch property, setting = strings.TrimSpace(property), strings.TrimSpace(setting); {
		case strings.EqualFold(property, "display"):
			removed = strings.EqualFold(setting, "none")
		case strings.EqualFold(property, "visibility"):
			invisible = strings.EqualFold(setting, "hidden") || strings.EqualFold(setting, "collapse")
		}
	}
	if removed || invisible {
		return hidden
	}
	return visible
}

func classVisibility(classes string) visibility {
	v := visible
	for rest := classes; rest != ""; {
		var class string
		switch class, rest = nextClass(rest); class {
		case "sr-only", "sr_only", "visually-hidden", "visuallyhidden", "screen-reader-text", "screen-reader-only", "screen_out",
			"show-for-sr", "a-offscreen", "offscreen", "blind", "sound_only":
			v = max(v, spoken)
		case "hidden", "hide", "d-none", "is-hidden", "displaynone", "display-none", "ng-hide":
			v = hidden
		}
	}
	if v != visible && shownOnWideScreens(classes) {
		return visible
	}
	return v
}

// nextClass cuts at any ASCII white space. Every element of a value passes here, and strings.Fields costs more.
func nextClass(classes string) (class, rest string) {
	for i := range len(classes) {
		if classes[i] <= ' ' {
			return classes[:i], classes[i+1:]
		}
	}
	return classes, ""
}

// shownOnWideScreens knows Tailwind's "hidden md:block" and Bootstrap's "d-none d-md-block".
func shownOnWideScreens(classes string) bool {
	for class := range strings.FieldsSeq(classes) {
		width, display, _ := strings.Cut(class, ":")
		if rest, ok := strings.CutPrefix(class, "d-"); ok {
			width, display, _ = strings.Cut(rest, "-")
		}
		display, _, _ = strings.Cut(display, "-")
		switch width {
		case "sm", "md", "lg", "xl", "tablet", "desktop":
			if display == "block" || display == "flex" || display == "grid" || display == "inline" || display == "table" || display == "not" {
				return true
			}
		}
	}
	return false
}

// Folded reports whether a hidden element is prose that a click brings out, such as a tab or the rest of a
// description, and not a label, a badge, a menu or a placeholder.
func Folded(n *html.Node) bool {
	if visibilityOf(n) != hidden || n.DataAtom == atom.A || n.DataAtom == atom.Button || RegionOf(n)&Navigation != 0 {
		return false
	}
	const shortestInPanel, shortest = 12, 50 // bytes, so a Korean or Japanese character counts as three
	var m proseMeter
	m.add(n)
	if m.placeholder || m.size < shortestInPanel {
		return false
	}
	return m.size >= shortest && (m.words >= 4 || m.wide) || IsPanel(n) && (m.words >= 2 || m.wide)
}

// IsPanel reports whether an element is marked as a tab or a section that opens.
func IsPanel(n *html.Node) bool {
	for key, value := range Attributes(n) {
		if key == "hidden" && value == "until-found" || key == "role" && (value == "tabpanel" || value == "region") {
			return true
		}
	}
	var buffer WordBuffer
	for name := range Names(n) {
		for word := range Words(name) {
			switch string(word.Lower(&buffer)) {
			case "accordion", "tab", "tabs", "faq", "collapse", "more", "readmore":
				return true
			}
		}
	}
	return false
}

// proseMeter measures the start of an element's text.
type proseMeter struct {
	size, words, nodes int
	wide               bool // it has a word too long for a script with spaces
	placeholder        bool
}

func (m *proseMeter) add(n *html.Node) {
	const enough, mostNodes = 200, 400
	for child := n.FirstChild; child != nil && m.size < enough && m.nodes < mostNodes; child = child.NextSibling {
		if m.nodes++; child.Type != html.TextNode {
			if !neverShown(child) && child.DataAtom != atom.Button && child.DataAtom != atom.Select {
				m.add(child)
			}
			continue
		}
		text := strings.TrimSpace(child.Data)
		text = text[:min(len(text), enough)]
		m.placeholder = m.placeholder || IsPlaceholder(text)
		for word := range strings.FieldsSeq(text) {
			m.size, m.words, m.wide = m.size+len(word)+1, m.words+1, m.wide || len(word) > 24 && word[0] >= 0xe0
		}
	}
}

// IsPlaceholder reports whether text is a template's own, which a script has yet to fill.
func IsPlaceholder(text string) bool {
	return strings.Contains(text, "{{") || strings.Contains(text, "${") || strings.Contains(text, "<%")
}

// neverShown reports whether an element's content is no part of the page's text, whatever its attributes.
func neverShown(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Noscript, atom.Iframe, atom.Noembed, atom.Noframes, atom.Title, atom.Rt, atom.Rp, atom.Rtc:
		return true
	default:
		return IsInert(n)
	}
}

// IsInert reports whether n is a <template>, other than one that declares a shadow root.
func IsInert(n *html.Node) bool {
	return n.DataAtom == atom.Template && Attr(n, "shadowrootmode") == "" && Attr(n, "shadowroot") == ""
}

// Shown returns n, or a copy of it without the hidden labels inside it, which would show once sanitising took their styles.
// Folded prose stays, and so do pictures, which sites hide until they have loaded.
func Shown(n *html.Node) *html.Node {
	for inner := range n.Descendants() {
		if isHiddenLabel(inner) {
			return copyShown(n)
		}
	}
	return n
}

func isHiddenLabel(n *html.Node) bool {
	if IsInert(n) {
		return true
	}
	if !Hidden(n) || Folded(n) {
		return false
	}
	const mostNodes = 50
	count := 0
	for inner := range n.Descendants() {
		if count++; count > mostNodes || inner.DataAtom == atom.Img {
			return false
		}
	}
	return count > 0
}

func copyShown(n *html.Node) *html.Node {
	twin := &html.Node{Type: n.Type, DataAtom: n.DataAtom, Data: n.Data, Namespace: n.Namespace, Attr: n.Attr}
	for child := range n.ChildNodes() {
		if !isHiddenLabel(child) {
			twin.AppendChild(copyShown(child))
		}
	}
	return twin
}
