package extract

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sujip/internal/html/dom"
	"sujip/internal/model"
	"sujip/internal/value"
)

// openInnerHTML parses the HTML that `html_in` names in a JSON reply: one string, or an array of them.
// Where there is none the page has no items, which is how such a list ends.
func (s *openPage) openInnerHTML(path string) (err error) {
	var source strings.Builder
	for _, piece := range s.json.Get(path).Array() {
		if piece.Type == gjson.JSON && !isEmpty(piece) {
			return model.Faultf(model.Unreadable, "`html_in` gives a JSON object, not HTML: name the string inside it")
		}
		source.WriteString(piece.Str)
	}
	if s.doc, err = dom.ParseFragment(source.String(), s.page.URL); err == nil {
		s.context.Base, s.context.Lang, s.innerHTML = s.doc.Base, s.doc.Lang, true
	}
	return err
}

func (r *Reader) openNoscripts(s *openPage) error {
	if !r.noscript && !slices.ContainsFunc(r.children, func(child childReader) bool { return child.noscript }) {
		return nil
	}
	s.search.SkipNoscripts()
	return s.doc.OpenNoscripts()
}

// stripTags replaces each input by what its markup shows.
func (f *form) stripTags(at *scope, inputs []input) []input {
	var kept []input
	for _, in := range inputs {
		if !strings.Contains(in.text, "<") {
			in.text = value.Collapse(unescape(in.text))
		} else if doc, err := dom.ParseFragment(in.text, nil); err != nil {
			in.fault = err.Error()
		} else if at.opened.search.Spend(len(in.text)); f.Type == model.HTML {
			in.text = textAsHTML(dom.Lines(doc.Root))
		} else {
			in = elementInput(doc.Root, f, at.opened.context)
		}
		if in.text != "" {
			kept = append(kept, in)
		}
	}
	return kept
}
