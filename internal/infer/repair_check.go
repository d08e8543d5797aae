package infer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sujip/internal/config"
	"sujip/internal/extract"
	"sujip/internal/model"
)

// Proof is how a repaired source does on today's page.
type Proof struct {
	Items  int // on the page
	Listed int // stored rows among them, or whose own page was read
	// Reproduced counts the listed rows that come out as they were stored, and
	// Drifted those that do but for a number that has moved, or a date that is given as "3 days ago".
	Reproduced, Drifted int
}

func (p Proof) String() string {
	text := fmt.Sprintf("reproduces %d of the %d stored rows that are still on the site", p.Reproduced+p.Drifted, p.Listed)
	if p.Drifted > 0 {
		text += fmt.Sprintf(" (%d with a number or a relative date that has changed since)", p.Drifted)
	}
	return text + fmt.Sprintf(", and reads %d items in all", p.Items)
}

// pair is an item of today, and its stored row.
type pair struct{ item, row model.Item }

// identity returns the fields by which a read item is matched with its row.
func (rp *repairer) identity() []string {
	names := slices.DeleteFunc(slices.Clone(rp.source.Key), func(name string) bool {
		// What a start URL sets is the same for all the rows at hand.
		set := slices.ContainsFunc(rp.source.URLs, func(u config.StartURL) bool { return u.Set[name] != "" })
		return set || !slices.ContainsFunc(rp.source.Outputs, func(o config.Output) bool { return o.Name == name && o.Stored && o.InList })
	})
	for _, sf := range rp.identifiers {
		if len(names) == 0 && sf.field.Store {
			names = []string{sf.field.Name}
		}
	}
	return names
}

// pairs reads the page as a run would, and returns each stored row that is listed with its item.
func (rp *repairer) pairs(source *config.Source) ([]pair, []model.Item, error) {
	items, err := Items(source, rp.page)
	if err != nil {
		return nil, nil, err
	}
	if source.Items == "" && source.Format != config.Feed && source.Format != config.Sitemap {
		return []pair{{items[0], rp.rowOfPage()}}, items, nil
	}
	names := rp.identity()
	identify := func(item model.Item) string {
		parts := make([]string, len(names))
		for i, name := range names {
			parts[i] = item[name].Text
		}
		return strings.Trim(strings.Join(parts, listSeparator), listSeparator)
	}
	rows := map[string]model.Item{}
	for _, row := range slices.Backward(rp.rows) {
		rows[identify(row)] = row
	}
	delete(rows, "")
	var pairs []pair
	for _, item := range items {
		if id := identify(item); rows[id] != nil {
			pairs = append(pairs, pair{item, rows[id]})
			delete(rows, id)
		}
	}
	return pairs, items, nil
}

// Check reads today's pages with a source as a run would, and compares what it gives with the stored rows.
// The source to give it is the one that the edited config holds.
func (r *Repair) Check(source *config.Source) (Proof, error) {
	rp := r.repairer
	pairs, items, err := rp.pairs(source)
	if err != nil {
		return Proof{}, err
	}
	reader, err := extract.New(source)
	if err != nil {
		return Proof{}, err
	}
	for _, d := range rp.details {
		if !slices.ContainsFunc(pairs, func(p pair) bool { return p.item[source.Detail.From] == d.item[source.Detail.From] }) {
			pairs = append(pairs, d.pair)
		}
	}
	proof, wrongDetails := Proof{Items: len(items), Listed: len(pairs)}, 0
	for _, p := range pairs {
		whole := false
		if at := slices.IndexFunc(rp.details, func(d detailPage) bool { return d.item[source.Detail.From] == p.item[source.Detail.From] }); at >= 0 {
			detail, err := reader.Detail(rp.details[at].page, p.item)
			if err != nil {
				return Proof{}, err
			}
			p.item, whole = detail.Item, true
		}
		switch r.compare(source, p, whole) {
		case same:
			proof.Reproduced++
		case drifted:
			proof.Drifted++
		case different:
			if whole {
				wrongDetails++
			}
		}
	}
	good := proof.Reproduced + proof.Drifted
	switch {
	case len(r.Changes) == 0:
	case good < rp.need || 2*good < proof.Listed:
		return proof, fmt.Errorf("the best selectors found reproduce only %d of the %d stored rows on the page: write them by hand", good, max(proof.Listed, rp.need))
	case 2*wrongDetails > len(rp.details):
		return proof, errors.New("the best selectors found do not reproduce the stored details: write them by hand")
	case source.Items == "" && proof.Reproduced == 0 && len(rp.fields) < 2:
		return proof, errors.New("the stored value is no longer on the page, and nothing else shows which is its successor: write the selector by hand")
	}
	return proof, nil
}

type agreement int

const (
	same agreement = iota
	drifted
	different
)

// compare judges an item by the fields that selectors give. Those that a detail has a part in count only if it was read.
func (r *Repair) compare(source *config.Source, p pair, whole bool) agreement {
	result := same
	selected := func(f config.Field) bool {
		return slices.ContainsFunc(f.Forms, func(form config.Form) bool { return form.Selects() || form.Expr != nil })
	}
	for _, output := range source.Outputs {
		fields := source.Fields
		if whole {
			fields = slices.Concat(fields, source.Detail.Fields)
		}
		if !output.Stored || output.InDetail && !whole || !slices.ContainsFunc(fields, func(f config.Field) bool { return f.Name == output.Name && selected(f) }) {
			continue
		}
		got, want := p.item[output.Name], p.row[output.Name]
		switch {
		case !want.IsSet() || got.IsSet() && got.Text == want.Text, !got.IsSet() && output.MayBeEmpty:
		case output.Type == model.HTML && textOfHTML(got.Text) == textOfHTML(want.Text):
		case got.IsSet() && (output.Type.Numeric() || got.Relative):
			result = drifted
		default:
			return different
		}
	}
	return result
}
