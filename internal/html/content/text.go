package content

import (
	"strings"
	"unicode"

	"sujip/internal/html/dom"
	"sujip/internal/html/tree"
)

// Text returns the page's main content. Paragraphs and list items keep their breaks.
func Text(doc *dom.Document) string {
	found, _ := text(doc, declarations(doc.Root))
	return found
}

// text also reports whether the content came from what the page offers to readers without scripts.
func text(doc *dom.Document, d *declared) (content string, scriptless bool) {
	s := newSelection(doc.Root, d)
	s.narrow()
	if content = s.write(0, len(s.runs)); content != "" {
		return content, s.scriptless
	}
	if root, err := tree.Parse(articleBody(d)); err == nil {
		if l := flatten(root); l.left().size > 0 {
			return l.write(0, len(l.runs)), true
		}
	}
	return "", false
}

// articleBody returns, as HTML, the article that a page which scripts fill in may still carry as data.
func articleBody(d *declared) string {
	found := d.linked("articleBody")
	if len(found) == 0 {
		return ""
	}
	if strings.Contains(found[0].Str, "</") {
		return found[0].Str
	}
	return strings.ReplaceAll(found[0].Str, "\n", "<br>")
}

// write returns the text that is left of a range of runs.
func (l *layout) write(from, to int) string {
	separators := [...]string{wordGap: " ", cellGap: "\t", lineGap: "\n", paragraphGap: "\n\n"}
	var out strings.Builder
	var owed gap
	for _, r := range l.runs[from:to] {
		owed = max(owed, r.gap)
		if r.dropped {
			continue
		}
		for _, c := range r.text {
			switch {
			case r.code && c == '\n':
				owed = owed.broken()
			case !r.code && unicode.IsSpace(c):
				owed = max(owed, wordGap)
			case !invisible(c):
				if out.Len() > 0 {
					out.WriteString(separators[owed])
				}
				if c == '\u00a0' {
					c = ' '
				}
				out.WriteRune(c)
				owed = noGap
			}
		}
	}
	return strings.TrimRightFunc(out.String(), unicode.IsSpace)
}
