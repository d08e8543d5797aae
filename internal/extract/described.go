package extract

import (
	"cmp"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
	"sujip/internal/html/label"
	"sujip/internal/html/schemaorg"
	"sujip/internal/html/tree"
	"sujip/internal/model"
	"sujip/internal/value"
)

// described is what an item says of itself, in labels and in schema.org data. Each is read once, for all the fields that ask.
type described struct {
	labels     label.Pairs
	labelsRead bool
	data       *schemaorg.Page
}

// spendOn charges the page's budget for reading all of an element, and reports whether any is left.
func (s *openPage) spendOn(n *html.Node) bool {
	for inner := n; inner != nil; inner = tree.Following(inner, n) {
		if !s.search.Spend(8 + len(inner.Data)/16) {
			return false
		}
	}
	return true
}

// labelled returns the values beside the first of a form's labels that has any.
func (at *scope) labelled(f *form) []input {
	if at.node == nil {
		return nil
	}
	if d := &at.described; !d.labelsRead && at.opened.spendOn(at.node) {
		d.labels, d.labelsRead = label.Read(at.node), true
	}
	for _, wanted := range f.Label {
		var inputs []input
		var kind label.Kind
		for _, pair := range at.described.labels.Find(wanted) {
			if len(inputs) > 0 && (!f.All || pair.Kind != kind) || len(inputs) > maxItems {
				break
			}
			if n := pair.Value(); n != nil && at.opened.spendOn(n) {
				if in := at.opened.valueIn(n, f); in.text != "" {
					inputs, kind = append(inputs, in), pair.Kind
				}
			}
		}
		if len(inputs) > 0 {
			return inputs
		}
	}
	return nil
}

// valueIn reads an element that holds a value. As a URL, that is the link or the picture inside it.
func (s *openPage) valueIn(n *html.Node, f *form) input {
	for inner := n; inner != nil && f.Type == model.URL; inner = tree.Following(inner, n) {
		if link := cmp.Or(dom.Attr(inner, "href"), dom.Attr(inner, "src")); link != "" && (inner.DataAtom == atom.A || inner.DataAtom == atom.Img) {
			return input{text: clean(link)}
		}
	}
	return elementInput(n, f, s.context)
}

// stated returns the values at a form's schema.org path.
func (at *scope) stated(f *form) []input {
	s := at.opened
	if at.node == nil {
		return nil
	}
	if at.described.data == nil {
		if !s.spendOn(at.node) {
			return nil
		}
		at.described.data = schemaorg.Read(at.node, s.page.URL)
	}
	var inputs []input
	for _, v := range at.described.data.Find(f.Schema) {
		if in := s.statedInput(v, f); in.text != "" {
			if inputs = append(inputs, in); !f.All || len(inputs) > maxItems {
				break
			}
		}
	}
	return inputs
}

// statedInput takes a thing, such as a brand or a picture, by its name or its address.
func (s *openPage) statedInput(v schemaorg.Value, f *form) input {
	switch {
	case v.Shown != nil:
		if !s.spendOn(v.Shown) {
			return input{}
		}
		return s.valueIn(v.Shown, f)
	case v.Number:
		return f.jsonInput(gjson.Parse(v.Text), true)
	case v.Thing == nil:
		return input{text: clean(v.Text), notation: value.Schema}
	case f.Type == model.URL:
		return input{text: clean(v.Thing.Text("contenturl", "url", "@id"))}
	}
	if text := v.Thing.Text("value"); text != "" && f.Type != model.Text {
		return input{text: clean(text), notation: value.Schema}
	}
	if name := v.Thing.Name(); name != "" && f.Type == model.Text {
		return input{text: clean(name)}
	}
	return input{text: "{…}", compound: true}
}
