package extract

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/config"
	"sujip/internal/html/dom"
	"sujip/internal/html/tree"
	"sujip/internal/model"
	"sujip/internal/value"
)

// htmlInputs returns every match that is not blank, or the best one: the first that is shown and, of amounts, not struck out.
// The next call overwrites the slice.
func (s *openPage) htmlInputs(item *html.Node, f *form) []input {
	inputs := s.scratch.inputs[:0]
	best, size := hiddenMatch+1, 0
	for n := range s.search.Matches(f.path.html, item) {
		in := s.matchInput(n, f)
		if in.text == "" {
			continue
		}
		if f.All {
			if !dom.IsPlaceholder(in.text) || !dom.HiddenWithin(n, item) {
				inputs = append(inputs, in)
			}
			// Elements inside each other would fill memory before their values were counted.
			if size += len(in.text); size > s.bytesLeft {
				s.spend(size)
			}
			if len(inputs) > maxItems {
				break
			}
			continue
		}
		// A later match takes the place of a former price only if it is an amount too.
		if rank := s.rank(n, item, f, in); rank < best && (best != formerMatch || strings.ContainsAny(in.text, "0123456789") || value.Read(f.Type, in.text, s.context).IsSet()) {
			inputs, best = append(inputs[:0], in), rank
		}
		if best == shownMatch {
			break
		}
	}
	s.scratch.inputs = inputs
	return inputs
}

// How good a match is, best first.
const (
	shownMatch = iota
	formerMatch
	hiddenMatch
)

func (s *openPage) rank(n, item *html.Node, f *form, in input) int {
	rank := shownMatch
	for ; n != item && n != nil && s.search.Spend(2); n = n.Parent {
		if dom.Hidden(n) {
			return hiddenMatch
		}
		if f.Type == model.Price && dom.Superseded(n) {
			rank = formerMatch
		}
	}
	if f.Type == model.Price && value.Superseded(in.text) {
		return formerMatch
	}
	return rank
}

func (s *openPage) matchInput(n *html.Node, f *form) input {
	switch attr := f.path.html.Attr(); {
	case attr == "src" && n.DataAtom == atom.Img && f.Type == model.URL:
		return input{text: clean(dom.Picture(n))}
	case attr != "":
		in := input{text: attrText(dom.Attr(n, attr), f.Type)}
		if attr == "content" || attr == "value" && n.DataAtom == atom.Data {
			in.notation = notationOf(n)
		}
		return in
	case dom.IsInert(n):
		return input{}
	}
	for inner := n.FirstChild; inner != nil; inner = tree.Following(inner, n) {
		s.search.Spend(4 + len(inner.Data)/16)
	}
	return elementInput(n, f, s.context)
}

// notationOf says how the number in an element's content or value attribute is written.
func notationOf(n *html.Node) value.Notation {
	if dom.Attr(n, "itemprop") != "" || dom.Attr(n, "property") != "" || n.DataAtom == atom.Data {
		return value.Schema
	}
	return value.ForPeople
}

// ReadElement returns what a field of that type, with no other step, makes of an element.
func ReadElement(n *html.Node, t model.Type, c value.Context) model.Value {
	in := elementInput(n, &form{Form: config.Form{Type: t}}, c)
	if c.Notation = in.notation; t == model.Text {
		in.text = value.Compose(in.text)
	}
	return readInput(t, in, c)
}

func attrText(text string, t model.Type) string {
	if t == model.URL || t == model.HTML {
		return clean(text)
	}
	return value.Collapse(text)
}

// elementInput returns an element's text, or what the element itself says its value of that type is.
func elementInput(n *html.Node, f *form, c value.Context) input {
	plain := f.Regex == nil && f.template == nil && !f.Rewrites()
	switch {
	case n.DataAtom == atom.Meta:
		return input{text: attrText(dom.Attr(n, "content"), f.Type), notation: notationOf(n)}
	case f.Type == model.HTML && n.Type != html.TextNode:
		return input{text: markup(n)}
	case f.Type == model.URL && plain && n.DataAtom == atom.Img:
		return input{text: clean(dom.Picture(n))}
	case f.Type == model.URL && plain:
		if link := cmp.Or(dom.Attr(n, "href"), dom.Attr(n, "src")); link != "" || n.DataAtom == atom.A {
			return input{text: clean(link)}
		}
	case f.Type.Numeric() || f.Type == model.Currency || f.Type == model.Date || f.Type == model.DateTime:
		return figuresInput(n, f.Type, plain, c)
	}
	return input{text: dom.Text(n)}
}

// figuresInput is the input of an amount or a date. Only one that takes no further step looks at attributes.
func figuresInput(n *html.Node, t model.Type, plain bool, c value.Context) input {
	whole, current := dom.Figures(n)
	in := input{text: value.Current(t, whole, current, c)}
	if in.text != whole {
		in.whole = whole
	}
	switch {
	case !plain:
	case t == model.Date || t == model.DateTime:
		if stamp := timeStamp(n, in.text); stamp != "" {
			return input{text: stamp, shown: in.text}
		}
	case len(n.Attr) > 0 && notationOf(n) == value.Schema:
		in.stated = cmp.Or(dom.Attr(n, "content"), dom.Attr(n, "value"))
	}
	return in
}

// timeStamp returns the datetime attribute of n, or of a <time> that is all of n's text.
func timeStamp(n *html.Node, text string) string {
	if stamp := dom.Attr(n, "datetime"); stamp != "" {
		return value.Collapse(stamp)
	}
	for inner := range n.Descendants() {
		if inner.DataAtom == atom.Time {
			if shown, _ := dom.Figures(inner); shown == text {
				return value.Collapse(dom.Attr(inner, "datetime"))
			}
			break
		}
	}
	return ""
}

// markup returns the HTML inside n, or with n where the inside makes no sense alone.
func markup(n *html.Node) string {
	var out strings.Builder
	// Render fails only for a writer that does, or for a tree that no parser makes.
	switch n = dom.Shown(n); n.DataAtom {
	case atom.Table, atom.Ul, atom.Ol, atom.Dl, atom.Pre, atom.Img:
		_ = html.Render(&out, n)
	default:
		for child := range n.ChildNodes() {
			_ = html.Render(&out, child)
		}
	}
	return clean(out.String())
}
