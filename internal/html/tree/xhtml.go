package tree

import (
	"html"
	"strings"
)

// FromXHTML rewrites XHTML so that an HTML parser reads what an XML parser would. To the one, <script/>
// opens a script that swallows the page, and CDATA is a comment. To the other, they are an empty element and text.
func FromXHTML(text string) string {
	if !strings.Contains(text, "/>") && !strings.Contains(text, "<![CDATA[") {
		return text
	}
	var out strings.Builder
	out.Grow(len(text) + len(text)/16)
	for s := (scanner{text: text}); ; {
		if inside, ok := strings.CutPrefix(text[s.at:], "<![CDATA["); ok {
			words, rest, _ := strings.Cut(inside, "]]>")
			out.WriteString(html.EscapeString(words))
			s.at = len(text) - len(rest)
			continue
		}
		if !s.next() {
			return out.String() + text[s.start:]
		}
		token := text[s.start:s.at]
		switch {
		case s.kind != startTag:
		case s.selfClosing && !isVoid(s.data):
			token = token[:len(token)-len("/>")] + "></" + s.data + ">"
		case s.data == "script" || s.data == "style":
			s.raw()
			token = text[s.start:s.at]
		}
		out.WriteString(token)
	}
}

func isVoid(tag string) bool {
	switch tag {
	case "area", "base", "br", "col", "embed", "frame", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr":
		return true
	default:
		return false
	}
}
