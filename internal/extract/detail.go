package extract

import (
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"sujip/internal/html/dom"
	"sujip/internal/model"
)

// Detail is an item with what its own page adds.
type Detail struct {
	Item model.Item
	// Interstitial is set for a challenge, and for a shell or a login page on which no field's selector matched.
	// Item is then as the list gave it.
	Interstitial model.Interstitial
	// Matched says that the selector of some detail field found something.
	Matched bool
	Page    *Parsed // nil with an Interstitial
}

// Parsed is a page's tree or its JSON. It holds the whole page in memory, so it is not for keeping.
type Parsed struct {
	doc  *dom.Document
	json gjson.Result
	// NoItems says why a list gave none, and EmptyFields why fields found nothing, where the page shows the cause.
	NoItems     string
	EmptyFields []string
}

// Release gives the page's memory to later ones. Its values stay valid. On a nil Parsed it does nothing.
func (p *Parsed) Release() {
	if p != nil {
		p.doc.Release()
	}
}

func (s *openPage) parsed() *Parsed {
	if s.xml != nil {
		return &Parsed{json: s.xml.envelope()}
	}
	return &Parsed{doc: s.doc, json: s.json}
}

// merge settles one field once the detail is there.
type merge struct {
	name   string
	detail *field // nil when only the list declares the field
	list   *field // nil unless the list's field is made from others, which the detail may change
	needs  []string
}

func planMerges(list, detail []*field) []merge {
	var merges []merge
	for _, f := range detail {
		merges = append(merges, merge{name: f.name, detail: f, needs: f.needs})
	}
	for _, f := range list {
		if len(f.needs) == 0 {
			continue
		}
		at := slices.IndexFunc(merges, func(m merge) bool { return m.name == f.name })
		if at < 0 {
			at, merges = len(merges), append(merges, merge{name: f.name})
		}
		merges[at].list, merges[at].needs = f, slices.Concat(merges[at].needs, f.needs)
	}
	return inOrder(merges, func(m merge) (string, []string) { return m.name, m.needs })
}

// Detail reads an item's own page. It does not change item.
func (r *Reader) Detail(page *model.Page, item model.Item) (*Detail, error) {
	s, err := r.open(page, &r.detail, nil)
	if err != nil {
		if interstitial := r.Interstitial(page); interstitial != "" {
			return &Detail{Item: maps.Clone(item), Interstitial: interstitial}, nil
		}
		return nil, err
	}
	var merged model.Item
	err = s.readSettled(func() error {
		merged = r.merged(s.whole(), item)
		return nil
	})
	if s.scratch.release(); err != nil {
		return nil, err
	}
	if s.doc != nil && (!s.matched || s.doc.IsChallenge()) {
		if interstitial := s.doc.Interstitial(); interstitial != "" {
			return &Detail{Item: maps.Clone(item), Interstitial: interstitial}, nil
		}
	}
	return &Detail{Item: merged, Matched: s.matched, Page: s.parsed()}, nil
}

// merged returns an item's values once its detail is read.
func (r *Reader) merged(at scope, item model.Item) model.Item {
	merged := make(model.Item, len(r.source.Outputs))
	for name, v := range item {
		if v.State != model.Unread {
			merged[name] = v
		}
	}
	for _, m := range r.merges {
		v := merged[m.name]
		if m.list != nil && r.outdated(m.list, item, merged) {
			v = m.list.reread(&at, item, merged)
			merged[m.name] = v
		}
		if m.detail != nil {
			merged[m.name] = either(m.detail.read(&at, merged), v)
		}
	}
	return r.attach(at, merged, true)
}

// outdated reports whether the detail bears on a list's field. What the item is known by stays as it is.
func (r *Reader) outdated(f *field, before, after model.Item) bool {
	if before[f.name].IsSet() && (f.name == r.source.Detail.From || slices.Contains(r.source.Key, f.name)) {
		return false
	}
	return before[f.name].State == model.Unread ||
		slices.ContainsFunc(f.needs, func(name string) bool { return name != f.name && before[name] != after[name] })
}

// reread works a list's field out again without the list page, for which its earlier value stands in.
func (f *field) reread(at *scope, before, after model.Item) model.Value {
	earlier := before[f.name]
	fromPage := earlier.State != model.Unread &&
		!slices.ContainsFunc(f.forms, func(form *form) bool { return !form.onPage() && form.read(at, before) == earlier })
	var result model.Value
	for _, form := range f.forms {
		switch {
		case !form.onPage():
			result = either(result, form.read(at, after))
		case fromPage:
			result = either(result, earlier)
		case earlier.State == model.Unread && earlier.Text != "" && form.template != nil:
			result = either(result, form.finish(at, after, input{text: earlier.Text}))
		}
	}
	return result
}
