package markdown

import (
	"cmp"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
	"sujip/internal/model"
	"sujip/internal/value"
)

// inline gathers an element that stands within a line. What it holds takes on its style, blocks included.
func (c *converter) inline(n *html.Node) {
	outer := c.style
	if !outer.code && c.runsIntoNumber(n) {
		c.spans = append(c.spans, span{text: " ", style: outer})
	}
	switch n.DataAtom {
	case atom.Img:
		c.image(n)
		return
	case atom.Math:
		if source := texOf(n); source != "" {
			c.spans = append(c.spans, span{text: source, style: style{link: outer.link, code: true}})
			c.read += len(source)
			return
		}
	case atom.A:
		href := strings.TrimSpace(dom.Attr(n, "href"))
		toItself := strings.HasPrefix(href, "#")
		if isPermalink(n, href) {
			return
		}
		if href != "" && (!toItself || n.Parent == nil || !dom.IsHeading(n.Parent)) {
			c.style.link = c.address(href)
		}
	case atom.Code, atom.Kbd, atom.Samp, atom.Tt:
		c.style.code = true
	case atom.Strong, atom.B:
		c.style.mark = cmp.Or(outer.mark, strong)
	case atom.Em, atom.I, atom.Var, atom.Cite, atom.Dfn:
		c.style.mark = cmp.Or(outer.mark, emphasis)
	case atom.Del, atom.S, atom.Strike:
		c.style.mark = struck
	case atom.Sup: // or 2 to the 31st would read as 231
		if first := n.FirstChild; first != nil && first.Type == html.TextNode && strings.IndexAny(first.Data, "0123456789-+−nx") == 0 {
			c.spans = append(c.spans, span{text: "^", style: outer})
		}
	}
	// Icons and the drawn twin of a formula are for the eye alone.
	if n.DataAtom != atom.Span && n.DataAtom != atom.I || dom.Attr(n, "aria-hidden") != "true" || !isDecoration(n) {
		c.children(n)
	}
	if outer.code { // Markdown has no styles inside code
		for i := len(c.spans) - 1; i >= 0 && c.spans[i].code && c.spans[i].mark != outer.mark; i-- {
			c.spans[i].mark = outer.mark
		}
	}
	c.style = outer
}

// runsIntoNumber reports whether an element starts with a digit straight after another has ended with one. Style sheets
// keep such numbers apart, and "$145" beside "19% off" must not read as 14519. Shorter texts may be the parts of one number.
func (c *converter) runsIntoNumber(n *html.Node) bool {
	const longestPart = 3
	if len(c.spans) == 0 || n.PrevSibling == nil || n.PrevSibling.Type != html.ElementNode {
		return false
	}
	first := n.FirstChild
	for first != nil && first.Type == html.ElementNode {
		first = first.FirstChild
	}
	before := c.spans[len(c.spans)-1].text
	return first != nil && min(len(before), len(first.Data)) > longestPart &&
		unicode.IsDigit(rune(before[len(before)-1])) && unicode.IsDigit(rune(first.Data[0]))
}

// isDecoration tells an icon, or a formula's twin, from text that is only read out in another way, such as a price.
func isDecoration(n *html.Node) bool {
	if before := n.PrevSibling; before != nil && (before.DataAtom == atom.Math || before.FirstChild != nil && before.FirstChild.DataAtom == atom.Math) {
		return true
	}
	return hasWord(n, func(word string) bool { return word == "icon" || word == "icons" || word == "symbols" })
}

// isPermalink reports whether a link is only a sign, such as ¶, that gives the address of a place on its own page.
func isPermalink(a *html.Node, href string) bool {
	first := a.FirstChild
	if !strings.Contains(href, "#") || first == nil || first != a.LastChild {
		return false
	}
	if first.FirstChild != nil && first.FirstChild == first.LastChild && first.DataAtom == atom.Span {
		first = first.FirstChild
	}
	return first.Type == html.TextNode && strings.TrimFunc(first.Data, func(r rune) bool {
		return strings.ContainsRune("¶#§🔗⚓↩\ufe0e\ufe0f", r) || unicode.IsSpace(r) || isInvisible(r) || unicode.Is(unicode.Co, r)
	}) == "" && strings.TrimSpace(first.Data) != ""
}

func texOf(math *html.Node) string {
	if source := dom.Attr(math, "alttext"); source != "" {
		return source
	}
	for semantics := range math.ChildNodes() {
		for n := range semantics.ChildNodes() {
			if n.DataAtom == atom.Annotation && n.FirstChild != nil {
				return n.FirstChild.Data
			}
		}
	}
	return ""
}

func (c *converter) image(n *html.Node) {
	alt := dom.Attr(n, "alt")
	c.read += len(alt)
	if w, h := dom.Attr(n, "width"), dom.Attr(n, "height"); (w == "0" || w == "1") && (h == "0" || h == "1") {
		return // a spacer, or a counter of visits
	}
	if address := c.address(dom.Picture(n)); address != "" {
		c.spans = append(c.spans, span{kind: picture, text: "![" + escape(value.Collapse(alt), true) + "](" + address + ")", style: style{link: c.style.link}})
	}
}

var addressEscapes = strings.NewReplacer("(", "%28", ")", "%29", `\`, "%5C", "|", "%7C", "`", "%60", " ", "%20", "<", "%3C", ">", "%3E")

// address returns a link as it may stand in brackets, or "" for one that leads nowhere or runs a script.
func (c *converter) address(link string) string {
	v := value.Read(model.URL, link, value.Context{Base: c.Base})
	c.read += len(link)
	c.added += len(v.Text)
	if !v.IsSet() {
		return ""
	}
	return escapeEntities(addressEscapes.Replace(value.DropParams(v.Text, nil)))
}
