package infer

import (
	"slices"
	"strings"

	"sujip/internal/config"
	"sujip/internal/html/schemaorg"
	"sujip/internal/model"
)

// subjects are the kinds of thing that a page may be about. Each must have its first two fields.
var subjects = []struct {
	typeName string
	fields   []Field
}{
	{"Product", []Field{
		{Name: "title", Schema: "name", Type: model.Text}, {Name: "price", Schema: "offers.price", Type: model.Price},
		{Name: "currency", Schema: "offers.priceCurrency", Type: model.Currency}, {Name: "in_stock", Schema: "offers.availability", Type: model.Bool},
		{Name: "brand", Schema: "brand.name", Type: model.Text}, {Name: "sku", Schema: "sku", Type: model.Text}, {Name: "image", Schema: "image", Type: model.URL},
	}},
	{"JobPosting", []Field{
		{Name: "title", Schema: "title", Type: model.Text}, {Name: "company", Schema: "hiringOrganization.name", Type: model.Text},
		{Name: "published", Schema: "datePosted", Type: model.Date}, {Name: "deadline", Schema: "validThrough", Type: model.Date},
	}},
	{"Event", []Field{
		{Name: "title", Schema: "name", Type: model.Text}, {Name: "starts", Schema: "startDate", Type: model.Date},
		{Name: "place", Schema: "location.name", Type: model.Text}, {Name: "price", Schema: "offers.price", Type: model.Price},
	}},
}

// singleDraft returns a source of one row for a page that is about one thing, or nil. The page's schema.org data or its
// table of labels says so. Any list on such a page, which may be nil, is of other things or of the thing's parts.
func (s Site) singleDraft(doc *document, list *Draft) *Draft {
	d := s.subjectDraft(doc, list)
	switch {
	case d != nil:
		s.addLabels(d, doc.pageLabels())
	case list != nil && !s.listsLabels(list, doc):
		return nil
	default:
		d = &Draft{Format: config.HTML, Fields: []Field{{Name: "title", Auto: config.AutoTitle, Type: model.Text}}}
		if s.addLabels(d, doc.pageLabels()); len(d.Fields) <= fewestLabels {
			return nil
		}
		s.keepFilled(d)
	}
	d.URL, d.Encoding = s.URL, s.Encoding
	d.note("the page is about one thing, so it gives one row: list more pages like it in `url`, or put these fields in the `detail` of a list")
	return d
}

func (s Site) subjectDraft(doc *document, list *Draft) *Draft {
	// The things that describe one page, such as its product and its shop, are no list.
	if list != nil && strings.HasSuffix(list.Items, "@graph") {
		list = nil
	}
	for _, subject := range subjects {
		if list != nil && (list.paged() || !doc.data().IsAbout(subject.typeName) || doc.isCategory(list)) {
			continue
		}
		d := &Draft{Format: config.HTML}
		for _, f := range subject.fields {
			f.Schema = subject.typeName + "." + f.Schema
			d.Fields = append(d.Fields, f)
		}
		if s.keepFilled(d); d.has(subject.fields[0].Name) && d.has(subject.fields[1].Name) {
			return d
		}
	}
	return nil
}

// isCategory tells the page of a shop that describes its whole list as one product, with a range of prices.
func (doc *document) isCategory(list *Draft) bool {
	ranged := len(doc.data().Find(schemaorg.Path{"product", "offers", "highprice"})) > 0
	return ranged && list.has("price") && list.has("url") && len(doc.data().Find(schemaorg.Path{"product", "sku"})) == 0
}

// keepFilled drops the fields to which a page of one item gives no value.
func (s Site) keepFilled(d *Draft) {
	items := d.read(s)
	d.Fields = slices.DeleteFunc(d.Fields, func(f Field) bool { return len(items) == 0 || !items[0][f.Name].IsSet() })
}
