package markdown

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
)

func (c *converter) codeBlock(n *html.Node) {
	code := codeOf(n)
	c.read += len(code)
	switch {
	case code == "":
	case c.oneLine:
		c.block(func() { c.spans = append(c.spans, span{text: code, style: style{code: true}}) })
	default:
		c.endParagraph()
		fence := strings.Repeat("`", max(3, longestRun(code, '`')+1))
		c.out.write(fence + languageOf(n) + "\n" + code + "\n" + fence)
	}
}

func longestRun(text string, c byte) int {
	longest, run := 0, 0
	for i := range len(text) {
		if run++; text[i] != c {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}

// codeOf returns a block's code as it is shown, without line numbers and buttons, and without blank lines at its ends.
func codeOf(n *html.Node) string {
	r := codeReader{byElements: n.DataAtom == atom.Div}
	r.read(n)
	code := strings.Map(func(r rune) rune {
		switch {
		case r == '\u00a0':
			return ' '
		case r != '\n' && r != '\t' && unicode.IsControl(r): // a character of no width may be what the code is about, and stays
			return -1
		}
		return r
	}, string(r.code))
	code = strings.TrimRight(code, " \t\n")
	blank := len(code) - len(strings.TrimLeft(code, " \t\n"))
	return code[strings.LastIndexByte(code[:blank], '\n')+1:]
}

type codeReader struct {
	code []byte
	// byElements says that the block is no pre, so that a line break in its source is none on the screen.
	byElements bool
	ended      bool // an element has ended the line, and a line break straight after it says the same
}

func (r *codeReader) read(n *html.Node) {
	betweenLines := r.byElements && isCodeByLines(n)
	for child := range n.ChildNodes() {
		switch {
		case child.Type == html.TextNode:
			r.text(child.Data, betweenLines)
		case child.Type != html.ElementNode:
		case child.DataAtom == atom.Br:
			r.code, r.ended = append(r.code, '\n'), false
		case child.DataAtom == atom.Button, child.DataAtom == atom.Script, child.DataAtom == atom.Style, child.DataAtom == atom.Svg,
			dom.IsInert(child), dom.Hidden(child), isLineNumber(child):
		case isLine(child):
			r.line(child)
		case child.DataAtom == atom.Code && n.DataAtom == atom.Pre && child.PrevSibling != nil && child.PrevSibling.DataAtom == atom.Code:
			r.code = append(r.code, '\n')
			r.read(child)
		default:
			r.read(child)
		}
	}
}

func (r *codeReader) text(text string, betweenLines bool) {
	switch {
	case betweenLines:
		return
	case r.byElements:
		text = strings.ReplaceAll(text, "\n", "")
	case r.ended:
		text = strings.TrimPrefix(text, "\n")
	}
	r.code, r.ended = append(r.code, text...), false
}

func (r *codeReader) line(n *html.Node) {
	if len(r.code) > 0 && !bytes.HasSuffix(r.code, []byte("\n")) {
		r.code = append(r.code, '\n')
	}
	from := len(r.code)
	r.ended = false
	if r.read(n); len(r.code) == from || !bytes.HasSuffix(r.code, []byte("\n")) {
		r.code, r.ended = append(r.code, '\n'), true
	}
}

// isLine reports whether an element inside code is shown on a line of its own.
func isLine(n *html.Node) bool {
	if n.DataAtom == atom.Div || n.DataAtom == atom.P || n.DataAtom == atom.Tr || n.DataAtom == atom.Li {
		return true
	}
	return hasClass(n, "line", "code-line")
}

func hasClass(n *html.Node, names ...string) bool {
	for name := range classes(n) {
		if slices.Contains(names, name) {
			return true
		}
	}
	return false
}

// isCodeByLines reports whether a div is a listing made of an element a line, as some highlighters write it.
func isCodeByLines(n *html.Node) bool {
	if n.DataAtom != atom.Div || n.FirstChild == nil {
		return false
	}
	first := n.FirstChild
	if first.Type != html.ElementNode && first.NextSibling != nil {
		first = first.NextSibling
	}
	if first.DataAtom != atom.Div || !hasClass(first, "line") {
		return false
	}
	// Poems and timetables have lines too, so something must speak of code.
	for outer, level := n, 0; outer != nil && level < 2; outer, level = outer.Parent, level+1 {
		if hasWord(outer, func(word string) bool {
			return word == "code" || word == "fragment" || word == "highlight" || word == "listing" || word == "source"
		}) {
			return true
		}
	}
	return false
}

// isLineNumber reports whether an element is named as line numbers, and holds nothing else.
func isLineNumber(n *html.Node) bool {
	named := false
	for name := range classes(n) {
		name = strings.ToLower(name)
		named = named || name == "ln" || name == "lnt" || strings.Contains(name, "gutter") || strings.Contains(name, "lineno") ||
			strings.Contains(name, "num") && (strings.Contains(name, "line") || strings.Contains(name, "ln-"))
	}
	return named && strings.Trim(dom.Text(n), "0123456789 .:|") == ""
}

// countsUp reports whether an element's text is numbers that rise by one.
func countsUp(n *html.Node) bool {
	last := -1
	for word := range strings.FieldsSeq(dom.Text(n)) {
		number, err := strconv.Atoi(word)
		if err != nil || last >= 0 && number != last+1 {
			return false
		}
		last = number
	}
	return last >= 0
}

// languageOf looks at a block's code element, at the block, and at the boxes round it.
func languageOf(block *html.Node) string {
	n := block
	for child := range block.ChildNodes() {
		if child.DataAtom == atom.Code {
			n = child
			break
		}
	}
	// Line numbers in a table put its row, its body and itself in between.
	for level := 0; n != nil && level < 9 && n.DataAtom != atom.Body && n.DataAtom != atom.Section; n, level = n.Parent, level+1 {
		own := n == block || n.Parent == block
		if language := statedLanguage(n, own); language != "" {
			return plainLanguage(language)
		}
	}
	return ""
}

// statedLanguage reads the ways that highlighters name a language. A bare name counts only on the block itself.
func statedLanguage(n *html.Node, own bool) string {
	if language := dom.Attr(n, "data-language"); language != "" {
		return language
	}
	if language := dom.Attr(n, "data-lang"); language != "" && own {
		return language
	}
	names := slices.Collect(classes(n))
	for i, name := range names {
		for _, prefix := range [...]string{"language-", "highlight-source-", "highlight-", "lang-", "src-", "brush:"} {
			language, found := strings.CutPrefix(name, prefix)
			if found && language == "" && i+1 < len(names) {
				language = names[i+1]
			}
			// Boxes further out have names such as lang-ko and highlight-box.
			if found && (own || prefix == "language-" && len(language) > 2 || isLanguage(language)) {
				return language
			}
		}
	}
	if i := slices.IndexFunc(names, isLanguage); i >= 0 && own {
		return names[i]
	}
	return ""
}

func isLanguage(name string) bool {
	const names = " bash c c++ cpp clojure cmake console csharp css dart diff docker dockerfile elixir erlang go graphql groovy haskell html " +
		"http ini java javascript jinja js json jsx julia kotlin lua make makefile markdown matlab nginx objc perl php powershell protobuf py " +
		"pycon python python3 r rb rst ruby rust scala sh shell shell-session sql swift toml ts tsx typescript xml yaml yml zsh "
	return name != "" && strings.Contains(names, " "+strings.ToLower(name)+" ")
}

// plainLanguage returns a name that is safe after a fence, or "" for one that names no language.
func plainLanguage(name string) string {
	name = strings.ToLower(strings.TrimSuffix(name, ";"))
	switch {
	case name == "none", name == "default", name == "plain", name == "plaintext", name == "text", name == "undefined", len(name) > 32:
		return ""
	case strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789+#._-") != "":
		return ""
	}
	return name
}
