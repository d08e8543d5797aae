package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sujip/internal/config"
	"sujip/internal/html/dom"
	"sujip/internal/html/selector"
	"sujip/internal/model"
	"sujip/internal/value"
)

var (
	listPath   = []string{"fields"}
	detailPath = []string{"detail", "fields"}
)

func (rp *repairer) context(page *model.Page) value.Context {
	c := value.Context{Base: page.URL, Locale: rp.source.Locale, Now: page.Fetched}
	if rp.source.TimezoneGiven {
		c.Zone = rp.source.Timezone
	}
	return c
}

func (rp *repairer) parse(page *model.Page) (*document, error) {
	doc, err := dom.Parse(page, rp.source.Encoding)
	if err != nil {
		return nil, err
	}
	return newDocument(doc, rp.context(page)), nil
}

// orInterstitial puts what stands in place of a page before any other reason that it cannot be repaired.
func (doc *document) orInterstitial(err error) error {
	if err != nil {
		if interstitial := doc.Interstitial(); interstitial != "" {
			return errors.New(interstitial.Advice())
		}
	}
	return err
}

func (rp *repairer) repairHTML() error {
	doc, err := rp.parse(rp.page)
	if err != nil {
		return err
	}
	if rp.source.Items == "" {
		return doc.orInterstitial(rp.repairHTMLFields(listPath, rp.fields, doc.nodes[:1], []model.Item{rp.rowOfPage()}, false))
	}
	if err := rp.repairList(doc); err != nil {
		return doc.orInterstitial(err)
	}
	rp.repairPaging(doc)
	return nil
}

func (rp *repairer) repairHTMLFields(path []string, fields []*storedField, items []*node, rows []model.Item, moved bool) error {
	return rp.repairFields(path, fields, func(sf *storedField) ([]string, error) { return newFieldSearch(sf, items, rows).inHTML(moved) })
}

// rowOfPage returns the row of a page that is one item.
func (rp *repairer) rowOfPage() model.Item {
	return rp.rows[max(0, slices.IndexFunc(rp.rows, func(row model.Item) bool { return row["url"].Text == rp.page.URL.String() }))]
}

func (rp *repairer) repairList(doc *document) error {
	seen := rp.findOccurrences(doc)
	rp.listsFirstIdentifier = slices.ContainsFunc(seen, func(s occurrence) bool { return s.identifier == 0 })
	old := rp.currentPairing(doc, seen)
	candidates, err := rp.relocate(doc, seen, doc.pagers())
	stays := old.found >= rp.need
	if stays && err == nil {
		// The old selector may now match only the pinned rows, or a box that has taken over its names.
		if stays = old.found >= candidates[0].found && overlaps(old.items, candidates[0].items); rp.usual > 0 {
			stays = stays && 2*len(old.items) > min(rp.usual, len(candidates[0].items)) || 10*len(old.items) >= 8*rp.usual
		}
	}
	if stays {
		items, rows := old.sampled()
		if stayErr := rp.repairHTMLFields(listPath, rp.fields, items, rows, false); stayErr == nil || err != nil {
			return stayErr
		}
	}
	const mostTried = 4
	for _, p := range candidates[:min(len(candidates), mostTried)] {
		if failure := rp.checkCount(p); failure != nil {
			err = cmp.Or(err, failure)
			continue
		}
		text, exact := doc.itemsSelector(p.items)
		failure := errors.New("the list is on the page, but no selector tells its items from what is around them: write `items` by hand, then repair again")
		if exact {
			items, rows := p.sampled()
			if failure = rp.repairHTMLFields(listPath, rp.fields, items, rows, true); failure == nil {
				if !slices.Equal(old.items, p.items) {
					rp.changeKey(&rp.repaired.Items, text, "items")
				}
				return nil
			}
		}
		err = cmp.Or(err, failure)
	}
	return err
}

// repairPaging finds the next link and the stated total again, where their selectors no longer match.
func (rp *repairer) repairPaging(doc *document) {
	if rp.source.Pages == nil {
		return
	}
	pages := *rp.source.Pages
	rp.repaired.Pages = &pages
	follow := func(key string, text *string, find func() string) {
		if sel, err := selector.Parse(*text); *text == "" || err != nil || len(sel.All(doc.Root)) > 0 {
			return
		}
		if found := find(); found != "" {
			rp.changeKey(text, found, "pages", key)
		} else if len(rp.changes) > 0 {
			rp.notes = append(rp.notes, "`pages."+key+"` matches nothing on the page: if the list has more pages, change `pages` by hand")
		}
	}
	follow("next", &pages.Next, func() string {
		var d Draft
		doc.paging(&d)
		return d.Next
	})
	follow("total", &pages.Total, func() string {
		d, pagers := Draft{Counted: &Counter{}}, doc.pagers()
		_, listed := doc.mainList(pagers)
		if items, _ := Items(&rp.repaired, rp.page); len(items) > 0 && len(items) == len(listed) {
			doc.setLength(&d, listed, len(listed), pagers)
		}
		return d.Total
	})
}

// data returns the arrays of a JSON source's page, and its data if the page is all JSON.
func (rp *repairer) data(page *model.Page, jsonIn string) ([]array, gjson.Result, error) {
	if jsonIn != "" {
		doc, err := rp.parse(page)
		if err != nil {
			return nil, gjson.Result{}, err
		}
		return doc.arrays(), gjson.Result{}, nil
	}
	body, err := dom.Body(page, rp.source.Encoding)
	if err != nil {
		return nil, gjson.Result{}, err
	}
	data, ok := wholeJSON(body)
	if !ok {
		return nil, data, errors.New("the reply is no longer JSON: check the URL, or see what `sujip add` makes of it")
	}
	return arraysIn(data, ""), data, nil
}

func (rp *repairer) repairJSON() error {
	arrays, data, err := rp.data(rp.page, rp.source.JSONIn)
	if err != nil {
		return err
	}
	if rp.source.Items == "" {
		return rp.repairJSONFields(listPath, rp.fields, []gjson.Result{data}, []model.Item{rp.rowOfPage()}, false)
	}
	const mostElements = 500
	index := rp.index(rp.identifiers[0])
	most := 0
	for _, a := range slices.Concat(slices.DeleteFunc(slices.Clone(arrays), func(a array) bool { return a.path != rp.source.Items }), arrays) {
		moved, elements := a.path != rp.source.Items, a.elements[:min(len(a.elements), mostElements)]
		rows, found := rp.pairJSON(elements, index)
		if most = max(most, found); found < rp.need {
			continue
		}
		// Arrays come the largest first, so a smaller one of the same things is a box beside the list.
		if moved && (rolesOf(a.path)&^rolesOf(rp.source.Items)&(menu|aside) != 0 || 2*len(a.elements) < rp.usual && len(a.elements) < len(arrays[0].elements)) {
			err = errOnlySideList
			continue
		}
		if err := rp.repairJSONFields(listPath, rp.fields, elements, rows, moved); err != nil {
			return err
		}
		rp.changeKey(&rp.repaired.Items, a.path, "items")
		if _, err := Items(&rp.repaired, rp.page); err != nil && a.jsonIn != "" {
			rp.changeKey(&rp.repaired.JSONIn, a.jsonIn, "json_in")
		}
		return nil
	}
	return cmp.Or(err, rp.tooFew(most))
}

// pairJSON pairs objects with rows, by the leaf that has most stored values of the first identifier.
func (rp *repairer) pairJSON(objects []gjson.Result, index map[string]int) (best []model.Item, most int) {
	identifier, context := rp.identifiers[0], rp.context(rp.page)
	for _, l := range leavesOf(objects) {
		rows, found := make([]model.Item, len(objects)), map[int]bool{}
		for i, text := range l.texts {
			if row, ok := index[identifier.got(identifier.form, text, context)]; ok {
				rows[i], found[row] = rp.rows[row], true
			}
		}
		if len(found) > most {
			best, most = rows, len(found)
		}
	}
	return best, most
}

func (rp *repairer) repairJSONFields(path []string, fields []*storedField, objects []gjson.Result, rows []model.Item, moved bool) error {
	leaves := leavesOf(objects)
	return rp.repairFields(path, fields, func(sf *storedField) ([]string, error) {
		return newFieldSearch(sf, nil, rows).inJSON(leaves, func(path string) *leaf {
			l := &leaf{path: path, texts: make([]string, len(objects))}
			for i, object := range objects {
				found := object.Get(path)
				l.texts[i], l.number = strings.TrimSpace(found.String()), l.number || found.Type == gjson.Number
				if found.IsArray() && sf.form.All {
					l.texts[i] = sf.stored(found.Raw)
				}
			}
			return l
		}, rp.context(rp.page), moved)
	})
}

// detailPage is today's page of a stored row.
type detailPage struct {
	page *model.Page
	pair
}

// repairDetails fetches the pages of a few stored rows, and settles the detail's fields on them.
func (rp *repairer) repairDetails(ctx context.Context, fetch Fetch) error {
	const enough, mostTried = 3, 6
	detail := rp.source.Detail
	fields := storedFields(detail.Fields, rp.source, rp.rows)
	if len(fields) == 0 || detail.JSONIn+detail.HTMLIn != "" || detail.Format == config.XML {
		return nil
	}
	pairs, _, err := rp.pairs(&rp.repaired)
	if err != nil {
		return err
	}
	for _, row := range rp.rows[:min(len(rp.rows), mostTried)] {
		if row[detail.From].IsSet() && !slices.ContainsFunc(pairs, func(p pair) bool { return p.item[detail.From] == row[detail.From] }) {
			item := maps.Clone(row)
			for _, f := range detail.Fields {
				delete(item, f.Name)
			}
			pairs = append(pairs, pair{item, row})
		}
	}
	var roots []*node
	var objects []gjson.Result
	var rows []model.Item
	for _, p := range pairs[:min(len(pairs), mostTried)] {
		if len(rows) == enough {
			break
		}
		page, failure := fetch(ctx, p.item[detail.From].Text)
		if failure == nil && detail.Format == config.JSON {
			var object gjson.Result
			if _, object, failure = rp.data(page, ""); failure == nil {
				objects = append(objects, object)
			}
		} else if failure == nil {
			var doc *document
			if doc, failure = rp.parse(page); failure == nil {
				roots = append(roots, doc.nodes[0])
			}
		}
		if err = cmp.Or(err, failure); failure == nil {
			rows, rp.details = append(rows, p.row), append(rp.details, detailPage{page, p})
		}
	}
	switch {
	case len(rows) == 0 && err != nil:
		return fmt.Errorf("no stored row's own page could be read: %w", err)
	case len(rows) == 0:
		return rp.tooFew(0)
	case detail.Format == config.JSON:
		return rp.repairJSONFields(detailPath, fields, objects, rows, false)
	default:
		return roots[0].doc.orInterstitial(rp.repairHTMLFields(detailPath, fields, roots, rows, false))
	}
}
