package dom

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Figures returns the text of n for reading as a number or a date. Raised digits are written as ⁹⁹, so
// that they do not join the number before them, and footnote marks are left out.
// The current text also leaves out what Superseded marks. It is the whole text if nothing is so marked.
func Figures(n *html.Node) (whole, current string) {
	w := textWriter{lineBreak: ' ', figures: true}
	if whole = w.write(n); !w.superseded {
		return whole, whole
	}
	return whole, (&textWriter{lineBreak: ' ', figures: true, onlyCurrent: true}).write(n)
}

// figure writes an element that bears on the number round it, and reports whether n was one.
func (w *textWriter) figure(n *html.Node) bool {
	if n.Type != html.ElementNode {
		return false
	}
	if v := visibilityOf(n); v != visible {
		// What stands for an icon may be the sign or the currency, as 하락 does for a falling arrow.
		if v == spoken && isShortLeaf(n) && !strings.ContainsAny(n.FirstChild.Data, "0123456789") {
			w.separate(' ')
			w.text(n.FirstChild.Data, false)
			w.separate(' ')
			return true
		}
		return w.leavesOut(n, v)
	}
	if Superseded(n) {
		w.superseded = true
		if w.separate(' '); !w.onlyCurrent {
			w.node(n, false)
			w.separate(' ')
		}
		return true
	}
	return w.out.Len() > 0 && w.raised(n)
}

func isShortLeaf(n *html.Node) bool {
	return n.FirstChild != nil && n.FirstChild == n.LastChild && n.FirstChild.Type == html.TextNode && len(n.FirstChild.Data) < 200
}

// raised writes a footnote's mark, a power or cents.
func (w *textWriter) raised(n *html.Node) bool {
	before, _ := utf8.DecodeLastRuneInString(w.out.String())
	if n.DataAtom != atom.Sup && !isCents(n, before) {
		return n.DataAtom == atom.A && unicode.IsDigit(before) && w.gap == 0 && isFootnote(n) && len(Text(n)) <= len("[123]")
	}
	text := Text(n)
	digits := len(text) - len(strings.TrimLeft(text, "0123456789"))
	switch {
	case isFootnote(n), strings.IndexAny(text, "[(*†‡") == 0, digits > 0 && strings.IndexAny(text[digits:], "),") == 0:
		return true
	case digits == 0, digits == 2 && strings.ContainsRune(".,€", before):
		return false
	case unicode.IsDigit(before):
		w.gap = 0
	}
	raised := []rune("⁰¹²³⁴⁵⁶⁷⁸⁹")
	for _, digit := range text[:digits] {
		w.word(string(raised[digit-'0']))
	}
	w.text(text[digits:], false)
	return true
}

// isCents reports whether n is the two digits that a style sheet sets apart from the number before them.
func isCents(n *html.Node, before rune) bool {
	if !unicode.IsDigit(before) || !isShortLeaf(n) {
		return false
	}
	text := strings.TrimSpace(n.FirstChild.Data)
	return len(text) == 2 && strings.Trim(text, "0123456789") == "" &&
		(n.DataAtom == atom.Small || named(n, "cent", "cents", "fraction", "decimal", "decimals", "sup", "super", "pence"))
}

func isFootnote(n *html.Node) bool {
	link := n
	for link.DataAtom != atom.A && link.FirstChild != nil {
		link = link.FirstChild
	}
	return link.DataAtom == atom.A && (link != n || strings.Contains(Attr(n, "href"), "#")) ||
		n.Parent.DataAtom == atom.A && n.Parent.FirstChild == n ||
		named(n, "reference", "ref", "footnote", "fn", "note", "cite", "citation")
}

// Superseded reports whether an element is struck out, or is named as a former price or a saving.
func Superseded(n *html.Node) bool {
	if isStruck(n) {
		return true
	}
	if !namedFormer(n) {
		return false
	}
	// A wrapper such as "price-compare" holds the price to pay beside the struck one.
	const mostNodes = 40
	count := 0
	for inner := range n.Descendants() {
		if count++; count > mostNodes || isStruck(inner) && holdsDigitsBeside(n, inner) {
			return false
		}
	}
	return true
}

func holdsDigitsBeside(outer, inner *html.Node) bool {
	return strings.ContainsAny(strings.Replace(Text(outer), Text(inner), "", 1), "0123456789")
}

func isStruck(n *html.Node) bool {
	if n.DataAtom == atom.Del || n.DataAtom == atom.S || n.DataAtom == atom.Strike {
		return true
	}
	for key, value := range Attributes(n) {
		// A class such as hover:line-through holds only at times.
		if (key == "style" || key == "class" && !strings.Contains(value, ":line-through")) && strings.Contains(value, "line-through") {
			return true
		}
	}
	return false
}

func namedFormer(n *html.Node) bool {
	var buffer WordBuffer
	for name := range Names(n) {
		price, earlier := false, false
		for word := range Words(name) {
			switch string(word.Lower(&buffer)) {
			case "strike", "striked", "strikethrough", "strikeout", "struck", "crossed", "linethrough", "rrp", "msrp", "uvp",
				"oldprice", "wasprice", "listprice", "saving", "savings":
				return true
			case "old", "was", "original", "origin", "orig", "regular", "compare", "before", "previous", "consumer", "save":
				if earlier = true; word.First && word.Last {
					return true
				}
			case "list", "retail", "org", "prev", "comp":
				// "list-price" is a former price, and "product-list-price" the price in a list.
				earlier = earlier || word.First && strings.Count(name, "-")+strings.Count(name, "_") <= 1
			case "price", "prc", "cost", "amount", "value", "at":
				price = true
			}
		}
		if price && earlier {
			return true
		}
	}
	return false
}

// named reports whether one of the words is in n's id or classes.
func named(n *html.Node, words ...string) bool {
	for name := range Names(n) {
		for word := range Words(name) {
			for _, wanted := range words {
				if strings.EqualFold(word.Text, wanted) {
					return true
				}
			}
		}
	}
	return false
}
