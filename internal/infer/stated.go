package infer

import (
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"sujip/internal/config"
	"sujip/internal/html/schemaorg"
	"sujip/internal/model"
	"sujip/internal/value"
)

// statedPaths gives the schema.org paths that say what a list's field does, within an item.
var statedPaths = map[string][]string{
	"price":     {"Product.offers.price", "Offer.price"},
	"published": {"Article.datePublished", "JobPosting.datePosted", "Event.startDate"},
}

// checkStated holds a list's prices and dates against those that the page states in schema.org, and mends the draft
// where they differ. It returns the items as they then read.
func (s Site) checkStated(d *Draft, doc *document, items []model.Item) []model.Item {
	if len(doc.data().Things()) > 0 && d.Format == config.HTML {
		for _, name := range []string{"price", "published"} {
			items = s.preferStated(d, name, items)
		}
	}
	if d.has("price") {
		items = s.scalePrices(d, doc, items)
	}
	for _, name := range []string{"price", "published"} {
		if d.has(name) && d.field(name).Schema == "" {
			items = s.matchStated(d, name, doc.statedByName(name), items)
		}
	}
	return items
}

func (doc *document) data() *schemaorg.Page {
	if doc.stated == nil {
		doc.stated = schemaorg.Read(doc.Root, doc.context.Base)
	}
	return doc.stated
}

// preferStated reads a field by `schema` where every item states it, and the selector gives another value or none.
func (s Site) preferStated(d *Draft, name string, items []model.Item) []model.Item {
	as := model.Price
	if name == "published" {
		as = model.Date
	}
	for _, path := range statedPaths[name] {
		other := *d
		other.Fields = slices.Clone(d.Fields)
		if !other.has(name) {
			other.Fields = append(other.Fields, Field{Name: name})
		}
		*other.field(name) = Field{Name: name, Schema: path, Type: as}
		read := other.read(s)
		stated, differing := 0, 0
		for i, item := range read[:min(len(read), len(items))] {
			switch {
			case item[name].IsSet() && !agrees(name, items[i][name], item[name].Text):
				differing++
				fallthrough
			case item[name].IsSet():
				stated++
			}
		}
		if 10*stated >= 9*len(items) && 2*differing > stated {
			*d = other
			return read
		}
	}
	return items
}

// agrees reports whether a value is the stated one. Days may be one apart, since zones differ.
func agrees(name string, v model.Value, stated string) bool {
	if name == "price" || !v.IsSet() {
		return v.IsSet() && v.Text == stated
	}
	const day = 24 * 60 * 60
	apart := secondsOf(v.Text) - secondsOf(stated)
	return v.Relative || apart >= -day && apart <= day
}

// statedValues returns a thing's prices or its date, as a field of that name would hold them.
func (doc *document) statedValues(t *schemaorg.Thing, name string) []string {
	if name == "price" {
		return doc.readStated(model.Price, doc.data().Follow(t, "offers", "price"))
	}
	return doc.readStated(model.Date, slices.Concat(doc.data().Follow(t, "datepublished"), doc.data().Follow(t, "dateposted"), doc.data().Follow(t, "startdate")))
}

func (doc *document) readStated(as model.Type, values []schemaorg.Value) []string {
	var texts []string
	for _, stated := range values[:min(len(values), mostOffers)] {
		c := doc.context
		if stated.Shown == nil {
			c.Notation = value.Schema
		}
		if v := value.Read(as, stated.String(), c); v.IsSet() {
			texts = append(texts, v.Text)
		}
	}
	return texts
}

// A draft is checked against so many of a page's things, and so many prices of each.
const describedThings, mostOffers = 2000, 200

func (doc *document) things() []*schemaorg.Thing {
	things := doc.data().Things()
	return things[:min(len(things), describedThings)]
}

func (doc *document) statedByName(name string) map[string][]string {
	stated := map[string][]string{}
	for _, t := range doc.things() {
		if values := doc.statedValues(t, name); len(values) > 0 {
			title := value.Collapse(t.Name())
			stated[title] = append(stated[title], values...)
		}
	}
	return stated
}

// scalePrices divides prices that a shop's data gives in cents. No price may be a stated one as it stands.
func (s Site) scalePrices(d *Draft, doc *document, items []model.Item) []model.Item {
	stated := map[string]bool{}
	for _, price := range doc.readStated(model.Price, doc.data().Find(schemaorg.Path{"product", "offers", "price"})) {
		stated[price] = true
	}
	for _, prices := range doc.statedByName("price") {
		for _, price := range prices {
			stated[price] = true
		}
	}
	plain, scaled := 0, 0
	for _, item := range items {
		price, err := decimal.NewFromString(item["price"].Text)
		switch {
		case err != nil || price.IsZero():
		case !price.IsInteger():
			return items
		case stated[price.Shift(-2).String()]:
			scaled++
		case stated[price.String()]:
			plain++
		}
	}
	// What is shown to people is seldom in cents, so there one match may be chance.
	if plain > 0 || scaled == 0 || d.Format == config.HTML && 2*scaled < len(items) {
		return items
	}
	d.field("price").Expr = "price / 100"
	d.note("the prices are in hundredths of those that the page states in schema.org or OpenGraph, so `expr` divides them")
	return d.read(s)
}

// matchStated looks for a locale under which the items have the values that are stated for their titles, and says so if there is none.
func (s Site) matchStated(d *Draft, name string, stated map[string][]string, items []model.Item) []model.Item {
	differing := func(items []model.Item) (wrong []model.Item, compared int) {
		for _, item := range items {
			if values := stated[item["title"].Text]; len(values) > 0 && item[name].State != model.Null {
				if compared++; !slices.ContainsFunc(values, func(text string) bool { return agrees(name, item[name], text) }) {
					wrong = append(wrong, item)
				}
			}
		}
		return wrong, compared
	}
	wrong, compared := differing(items)
	if 2*len(wrong) <= compared {
		return items
	}
	other := *d
	for _, other.Locale = range conventions {
		read := other.read(s)
		if left, _ := differing(read); len(left) == 0 && slices.EqualFunc(items, read, func(before, after model.Item) bool {
			return name == "price" || before["price"] == after["price"]
		}) {
			d.Locale = other.Locale
			d.Notes = slices.DeleteFunc(d.Notes, func(note string) bool { return strings.Contains(note, "set `locale`") })
			return read
		}
	}
	d.note("`%s` of %q reads as %q, but the page's schema.org data says %s: check the field with `sujip try`",
		name, wrong[0]["title"].Text, wrong[0][name].Text, stated[wrong[0]["title"].Text][0])
	return items
}

// secondsOf returns the start of the day of a canonical date or time.
func secondsOf(text string) int64 {
	day, _ := time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))])
	return day.Unix()
}
