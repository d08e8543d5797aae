package extract

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
	"sujip/internal/model"
	"sujip/internal/value"
)

func (s *openPage) htmlInputs(item *html.Node, f *form) []input {
	var inputs []input
	attr := f.path.html.Attr()
	for n := range s.search.Matches(f.path.html, item) {
		var in input
		if attr != "" {
			in.text = attrText(dom.Attr(n, attr), f.Type)
		} else {
			for range n.Descendants() {
				s.search.Spend(4)
			}
			in = elementInput(n, f)
		}
		if in.text == "" {
			continue
		}
		s.spend(len(in.text))
		if inputs = append(inputs, in); !f.All || len(inputs) > maxItems {
			break
		}
	}
	return inputs
}

func attrText(text string, t model.Type) string {
	if t == model.URL || t == model.HTML {
		return clean(text)
	}
	return value.Collapse(text)
}

// elementInput returns an element's text, or what the element itself says its value of that type is.
func elementInput(n *html.Node, f *form) input {
	if n.DataAtom == atom.Meta {
		return input{text: attrText(dom.Attr(n, "content"), f.Type)}
	}
	if f.Type == model.HTML && n.Type != html.TextNode {
		return input{text: markup(n)}
	}
	text := dom.Text(n)
	if f.Regex != nil || f.template != nil {
		return input{text: text}
	}
	switch f.Type {
	case model.URL:
		if link := cmp.Or(dom.Attr(n, "href"), dom.Attr(n, "src")); link != "" || n.DataAtom == atom.A {
			return input{text: clean(link)}
		}
	case model.Date, model.DateTime:
		if stamp := timeStamp(n, text); stamp != "" {
			return input{text: stamp, shown: text}
		}
	}
	return input{text: text}
}

// timeStamp returns the datetime attribute of n, or of a <time> that is all of n's text.
func timeStamp(n *html.Node, text string) string {
	if stamp := dom.Attr(n, "datetime"); stamp != "" {
		return value.Collapse(stamp)
	}
	for inner := range n.Descendants() {
		if inner.DataAtom == atom.Time {
			if dom.Text(inner) != text {
				break
			}
			return value.Collapse(dom.Attr(inner, "datetime"))
		}
	}
	return ""
}

// markup returns the HTML inside n, or with n where the inside makes no sense alone.
func markup(n *html.Node) string {
	var out strings.Builder
	// Render fails only for a writer that does, or for a tree that no parser makes.
	switch n.DataAtom {
	case atom.Table, atom.Ul, atom.Ol, atom.Dl, atom.Pre, atom.Img:
		_ = html.Render(&out, n)
	default:
		for child := range n.ChildNodes() {
			_ = html.Render(&out, child)
		}
	}
	return clean(out.String())
}
