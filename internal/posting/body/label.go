package body

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
	"sujip/internal/posting/outline"
)

// rowLabel returns the first of two inline elements that are all of a row, where a style sheet sets them apart
// as label and value, and whether it is a known heading. Editors also cut a sentence in two, which stays whole.
func rowLabel(row *html.Node) (label *html.Node, known bool) {
	var pair []*html.Node
	for kid := range row.ChildNodes() {
		if kid.Type == html.CommentNode || kid.Type == html.TextNode && strings.TrimSpace(kid.Data) == "" {
			continue
		}
		if kid.Type != html.ElementNode || len(pair) == 2 {
			return nil, false
		}
		pair = append(pair, kid)
	}
	if len(pair) < 2 || !isBlock(row) || isBlock(pair[0]) || pair[0].Data == pair[1].Data && dom.Attr(pair[0], "class") == dom.Attr(pair[1], "class") {
		return nil, false
	}
	name, value := strings.TrimSpace(rawText(pair[0])), strings.TrimSpace(rawText(pair[1]))
	if length(name) < 2 || length(name) > 30 || length(value) > 80 {
		return nil, false
	}
	first, _ := utf8.DecodeRuneInString(value)
	word, _, _ := strings.Cut(value, " ")
	goesOn := unicode.IsLower(first) || unicode.IsPunct(first) || slices.Contains(strings.Fields("은 는 이 가 을 를 의 에 와 과 도"), word)
	if known = outline.IsHeading(outline.Line{Text: name}); known && !goesOn || unicode.IsUpper(first) {
		return pair[0], known
	}
	return nil, false
}

// labelsChoice reports whether a label is that of a checkbox or a radio button.
// A search page's filters are hundreds of them, in a posting's own words.
func labelsChoice(label *html.Node) bool {
	near := []*html.Node{label.FirstChild, label.LastChild, label.PrevSibling, label.NextSibling}
	for i, n := range near {
		if n != nil && n.Type == html.TextNode && strings.TrimSpace(n.Data) == "" {
			n = [...]*html.Node{n.NextSibling, n.PrevSibling, n.PrevSibling, n.NextSibling}[i]
		}
		if n != nil && n.DataAtom == atom.Input && hasAny(dom.Attr(n, "type"), "checkbox", "radio") {
			return true
		}
	}
	return false
}
