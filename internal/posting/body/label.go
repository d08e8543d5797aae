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
		// The value may be bare text, beside a label that has a class.
		bareValue := kid.Type == html.TextNode && len(pair) == 1 && dom.Attr(pair[0], "class") != ""
		if kid.Type != html.ElementNode && !bareValue || len(pair) == 2 {
			return nil, false
		}
		pair = append(pair, kid)
	}
	if len(pair) < 2 || !isBlock(row) || isBlock(pair[0]) || pair[0].Data == pair[1].Data && dom.Attr(pair[0], "class") == dom.Attr(pair[1], "class") {
		return nil, false
	}
	name, value := strings.TrimSpace(rawText(pair[0])), strings.TrimSpace(rawText(pair[1]))
	if pair[1].Type == html.TextNode {
		if value = strings.TrimSpace(pair[1].Data); !outline.Korean([]outline.Line{{Text: name}}) {
			return nil, false
		}
	}
	if length(name) < 2 || length(name) > 30 || length(value) > 80 {
		return nil, false
	}
	first, _ := utf8.DecodeRuneInString(value)
	if known = outline.IsHeading(outline.Line{Text: name}); known && !goesOn(name, value) || !known && unicode.IsUpper(first) {
		return pair[0], known
	}
	return nil, false
}

// goesOn reports whether the text after a heading's words makes them part of a sentence, or of a longer heading.
func goesOn(heading, text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	word, _, _ := strings.Cut(text, " ")
	_, bulleted := outline.Unbullet(text)
	if outline.Korean([]outline.Line{{Text: heading}}) && (unicode.IsLower(first) || strings.ContainsRune("[【(\"“", first)) {
		return outline.IsHeading(outline.Line{Text: heading + " " + text}) || first == '(' && length(heading) <= 2
	}
	return unicode.IsLower(first) || unicode.IsPunct(first) && !bulleted || slices.Contains(strings.Fields("은 는 이 가 을 를 의 에 와 과 도 및 에서 으로 로 입니다."), word) ||
		outline.Fold(text) != "" && outline.IsHeading(outline.Line{Text: heading + text})
}

// endsHeading reports whether a bold run is a Korean heading, which the plain text after it stands under.
func endsHeading(bold, text string) bool {
	if len(bold) > 4*maxLabel {
		return false
	}
	// A short word, such as 급여, is more often emphasis at the start of an item.
	line := outline.Line{Text: outline.Clean(bold)}
	return length(outline.Fold(bold)) > 2 && outline.Korean([]outline.Line{line}) && outline.IsHeading(line) &&
		!strings.HasSuffix(line.Text, ":") && !goesOn(line.Text, strings.TrimSpace(text))
}

// wrappedLabel returns the text of a cell that is one heading, however many lines a narrow column has made of it.
func wrappedLabel(n *html.Node) string {
	if n.DataAtom != atom.Td && n.DataAtom != atom.Th {
		return ""
	}
	if text, _ := shortText(n, maxLabel); strings.Contains(text, " ") && !hasLink(n) && outline.IsHeading(outline.Line{Text: text}) {
		return text
	}
	return ""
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
