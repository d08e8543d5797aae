package infer

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/config"
	"sujip/internal/html/dom"
	"sujip/internal/html/label"
	"sujip/internal/model"
	"sujip/internal/value"
)

// A table of labels has at least so many, and at most so many of them become fields.
const fewestLabels, mostLabels = 3, 30

// isTabled reports whether a label stands in a table or a definition list of the content, and has a value.
func isTabled(p label.Pair) bool {
	const widest = 30
	return p.Kind <= label.Cell && p.Place == label.Content && p.Value() != nil && width(p.Label) <= widest &&
		!unicode.IsDigit(rune(p.Label[0])) && isFact(p.Value())
}

// isFact tells a value from prose, from a form's choices, and from the totals of a basket.
func isFact(n *html.Node) bool {
	const widest = 200
	if n.Parent != nil && n.Parent.Parent != nil && n.Parent.Parent.DataAtom == atom.Tfoot {
		return false
	}
	size := 0
	for inner := range n.Descendants() {
		if inner.Type == html.TextNode {
			size += width(inner.Data)
		}
		if size > widest || inner.DataAtom == atom.Select || inner.DataAtom == atom.Input || inner.DataAtom == atom.Textarea || inner.DataAtom == atom.Code {
			return false
		}
	}
	return true
}

// pageLabels returns the page's labels. One that comes again and again heads the parts of a list, and is left out.
func (doc *document) pageLabels() []string {
	const mostRepeats = 2
	pairs := slices.DeleteFunc(label.Read(doc.Root), func(p label.Pair) bool { return !isTabled(p) || p.Kind == label.Cell && !inPairs(p) })
	var labels []string
	for _, same := range splitBy(pairs, func(p label.Pair) string { return label.Key(p.Label) }) {
		if len(same) <= mostRepeats {
			labels = append(labels, same[0].Label)
		}
	}
	// So many are the rows of a list, such as a glossary.
	if len(labels) > 3*mostLabels {
		return nil
	}
	return labels
}

// inPairs reports whether a cell's row is just a label and a value. A wider row of plain cells is a record.
func inPairs(p label.Pair) bool {
	cells := 0
	for n := range p.Value().Parent.ChildNodes() {
		if n.DataAtom == atom.Td && n.FirstChild != nil && dom.Text(n) != ":" {
			cells++
		}
	}
	return cells <= 2
}

// listsLabels reports whether a list is only the rows of a table of labels, whose values are of mixed kinds.
func (s Site) listsLabels(list *Draft, doc *document) bool {
	if list.has("url") || list.has("id") || list.paged() || list.Format != config.HTML {
		return false
	}
	labels := doc.pageLabels()
	items := list.read(s)
	typed := 0
	for _, item := range items {
		if !slices.ContainsFunc(labels, func(text string) bool { return label.Key(text) == label.Key(item["title"].Text) }) {
			return false
		}
		if item["price"].State != model.Null || item["published"].State != model.Null {
			typed++
		}
	}
	return 10*typed < 8*len(items)
}

// sharedLabels returns the labels that most of a list's items have.
func sharedLabels(listed []listItem) []string {
	items := sample(listed, sampleSize)
	var all []string
	for _, e := range items {
		var own []string
		for _, p := range label.Read(e.item.Node) {
			if isTabled(p) && p.Kind == label.Heading && !slices.Contains(own, p.Label) && len(own) < mostLabels {
				own = append(own, p.Label)
			}
		}
		all = append(all, own...)
	}
	var shared []string
	for _, same := range splitBy(all, label.Key) {
		if len(same) >= fewestLabels && 2*len(same) > len(items) {
			shared = append(shared, same[0])
		}
	}
	return shared
}

// addLabels gives the draft a field for each label, unless another field has its values. One whose every value is a
// price or a date gets that type.
func (s Site) addLabels(d *Draft, labels []string) {
	trial := *d
	trial.Fields = slices.Clone(d.Fields)
	for _, text := range labels[:min(len(labels), mostLabels)] {
		if name := fieldName(text); config.IsFieldName(name) && !trial.has(name) && name != "url" {
			trial.Fields = append(trial.Fields, Field{Name: name, Label: text, Type: model.Text})
		}
	}
	if len(trial.Fields) == len(d.Fields) {
		return
	}
	known := len(d.Fields)
	texts := trial.read(s)
	for i := known; i < len(trial.Fields); i++ {
		trial.Fields[i].Type = typeOfValues(texts, trial.Fields[i].Name)
	}
	items := trial.read(s)
	for _, f := range trial.Fields[known:] {
		repeats := slices.ContainsFunc(trial.Fields[:known], func(other Field) bool {
			return !slices.ContainsFunc(items, func(item model.Item) bool { return item[f.Name].Text != item[other.Name].Text })
		})
		if slices.ContainsFunc(items, func(item model.Item) bool { return item[f.Name].State == model.Invalid }) {
			f.Type = model.Text
		}
		if !repeats && slices.ContainsFunc(items, func(item model.Item) bool { return item[f.Name].State != model.Null }) {
			d.Fields = append(d.Fields, f)
		}
	}
}

// typeOfValues keeps as text whatever says more than one amount or one whole date, such as a range.
func typeOfValues(items []model.Item, name string) model.Type {
	all := func(test func(text string) bool) bool {
		return !slices.ContainsFunc(items, func(item model.Item) bool { return item[name].IsSet() && !test(item[name].Text) })
	}
	count := func(text string, test func(rune) bool) int {
		return len(strings.FieldsFunc(text, func(r rune) bool { return !test(r) }))
	}
	switch {
	case all(func(text string) bool {
		amounts := count(text, func(r rune) bool { return unicode.IsDigit(r) || r == '.' || r == ',' })
		return valuePattern().price.MatchString(text) && amounts == 1 && count(text, unicode.IsLetter) <= 1 && !strings.ContainsAny(text, "/~+")
	}):
		return model.Price
	case all(func(text string) bool {
		// With no time of the fetch, only a date that has its year is read.
		return valuePattern().date.MatchString(text) && count(text, unicode.IsDigit) <= 3 && width(text) <= 20 && value.Read(model.Date, text, value.Context{}).IsSet() &&
			slices.ContainsFunc(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) }), func(digits string) bool { return len(digits) == len("2025") })
	}):
		return model.Date
	default:
		return model.Text
	}
}

// fieldName makes shipping_weight of "Shipping Weight", and 근무지 of "근 무 지". Only letters and digits of the page get into it.
func fieldName(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if !slices.ContainsFunc(words, func(word string) bool { return len([]rune(word)) > 1 }) {
		return strings.Join(words, "")
	}
	return strings.Join(words, "_")
}
