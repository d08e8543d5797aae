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

func (m *mender) context(page *model.Page) value.Context {
	return value.Context{Base: page.URL, Locale: m.source.Locale, Zone: m.source.Timezone, Now: page.Fetched}
}

func (m *mender) tree(page *model.Page) (*tree, error) {
	doc, err := dom.Parse(page, m.source.Encoding)
	if err != nil {
		return nil, err
	}
	return newTree(doc, m.context(page)), nil
}

// orWall puts what stands in place of a page before any other reason that it cannot be mended.
func (t *tree) orWall(err error) error {
	if err != nil {
		if wall := t.Wall(); wall != "" {
			return errors.New(wall.Advice())
		}
	}
	return err
}

func (m *mender) mendHTML() error {
	t, err := m.tree(m.page)
	if err != nil {
		return err
	}
	if m.source.Items == "" {
		return t.orWall(m.settleHTML(listPath, m.fields, t.nodes[:1], []model.Item{m.rowOfPage()}, false))
	}
	if err := m.mendList(t); err != nil {
		return t.orWall(err)
	}
	m.mendNext(t)
	return nil
}

func (m *mender) settleHTML(path []string, fields []*witness, items []*node, rows []model.Item, moved bool) error {
	return m.settle(path, fields, func(w *witness) ([]string, error) { return newTrial(w, items, rows).inHTML(moved) })
}

// rowOfPage returns the row of a page that is one item.
func (m *mender) rowOfPage() model.Item {
	return m.rows[max(0, slices.IndexFunc(m.rows, func(row model.Item) bool { return row["url"].Text == m.page.URL.String() }))]
}

func (m *mender) mendList(t *tree) error {
	seen := m.sight(t)
	m.listsFirstAnchor = slices.ContainsFunc(seen, func(s sighting) bool { return s.anchor == 0 })
	old := m.stillPlaced(t, seen)
	ways, err := m.relocate(t, seen, t.pagers())
	stays := old.found >= m.need
	if stays && err == nil {
		// The old selector may now match only the pinned rows, or a box that has taken over its names.
		if stays = old.found >= ways[0].found && overlaps(old.items, ways[0].items); m.usual > 0 {
			stays = stays && 2*len(old.items) > min(m.usual, len(ways[0].items)) || 10*len(old.items) >= 8*m.usual
		}
	}
	if stays {
		items, rows := old.sampled()
		if stayErr := m.settleHTML(listPath, m.fields, items, rows, false); stayErr == nil || err != nil {
			return stayErr
		}
	}
	const mostTried = 4
	for _, p := range ways[:min(len(ways), mostTried)] {
		if failure := m.miscounted(p); failure != nil {
			err = cmp.Or(err, failure)
			continue
		}
		text, exact := t.itemsSelector(p.items)
		failure := errors.New("the list is on the page, but no selector tells its items from what is around them: write `items` by hand, then repair again")
		if exact {
			items, rows := p.sampled()
			if failure = m.settleHTML(listPath, m.fields, items, rows, true); failure == nil {
				if !slices.Equal(old.items, p.items) {
					m.changeKey(&m.mended.Items, text, "items")
				}
				return nil
			}
		}
		err = cmp.Or(err, failure)
	}
	return err
}

// mendNext follows the next link to its new selector. Left as it was, every run would end at the first page.
func (m *mender) mendNext(t *tree) {
	if m.source.Pages == nil || m.source.Pages.Next == "" {
		return
	}
	sel, err := selector.Parse(m.source.Pages.Next)
	if err != nil || len(sel.All(t.Root)) > 0 {
		return
	}
	var d Draft
	if t.paging(&d); d.Next != "" {
		pages := *m.source.Pages
		m.mended.Pages = &pages
		m.changeKey(&pages.Next, d.Next, "pages", "next")
	} else if len(m.changes) > 0 {
		m.notes = append(m.notes, "`pages.next` matches nothing on the page, so runs will end at the first page: if there are more, change `pages` by hand")
	}
}

// data returns the arrays of a JSON source's page, and its data if the page is all JSON.
func (m *mender) data(page *model.Page, jsonIn string) ([]array, gjson.Result, error) {
	if jsonIn != "" {
		t, err := m.tree(page)
		if err != nil {
			return nil, gjson.Result{}, err
		}
		return t.arrays(), gjson.Result{}, nil
	}
	body, err := dom.Body(page, m.source.Encoding)
	if err != nil {
		return nil, gjson.Result{}, err
	}
	data, ok := wholeJSON(body)
	if !ok {
		return nil, data, errors.New("the reply is no longer JSON: check the URL, or see what `sujip add` makes of it")
	}
	return arraysIn(data, ""), data, nil
}

func (m *mender) mendJSON() error {
	arrays, data, err := m.data(m.page, m.source.JSONIn)
	if err != nil {
		return err
	}
	if m.source.Items == "" {
		return m.settleJSON(listPath, m.fields, []gjson.Result{data}, []model.Item{m.rowOfPage()}, false)
	}
	const mostElements = 500
	index := m.index(m.anchors[0])
	most := 0
	for _, a := range slices.Concat(slices.DeleteFunc(slices.Clone(arrays), func(a array) bool { return a.path != m.source.Items }), arrays) {
		moved, elements := a.path != m.source.Items, a.elements[:min(len(a.elements), mostElements)]
		rows, found := m.placeJSON(elements, index)
		if most = max(most, found); found < m.need {
			continue
		}
		// Arrays come the largest first, so a smaller one of the same things is a box beside the list.
		if moved && (rolesOf(a.path)&^rolesOf(m.source.Items)&(menu|aside) != 0 || 2*len(a.elements) < m.usual && len(a.elements) < len(arrays[0].elements)) {
			err = errOnlyBox
			continue
		}
		if err := m.settleJSON(listPath, m.fields, elements, rows, moved); err != nil {
			return err
		}
		m.changeKey(&m.mended.Items, a.path, "items")
		if _, err := Items(&m.mended, m.page); err != nil && a.jsonIn != "" {
			m.changeKey(&m.mended.JSONIn, a.jsonIn, "json_in")
		}
		return nil
	}
	return cmp.Or(err, m.tooFew(most))
}

// placeJSON pairs objects with rows, by the leaf that has most stored values of the first anchor.
func (m *mender) placeJSON(objects []gjson.Result, index map[string]int) (best []model.Item, most int) {
	anchor, context := m.anchors[0], m.context(m.page)
	for _, l := range leavesOf(objects) {
		rows, found := make([]model.Item, len(objects)), map[int]bool{}
		for i, text := range l.texts {
			if row, ok := index[anchor.got(anchor.form, text, context)]; ok {
				rows[i], found[row] = m.rows[row], true
			}
		}
		if len(found) > most {
			best, most = rows, len(found)
		}
	}
	return best, most
}

func (m *mender) settleJSON(path []string, fields []*witness, objects []gjson.Result, rows []model.Item, moved bool) error {
	leaves := leavesOf(objects)
	return m.settle(path, fields, func(w *witness) ([]string, error) {
		return newTrial(w, nil, rows).inJSON(leaves, func(path string) *leaf {
			l := &leaf{path: path, texts: make([]string, len(objects))}
			for i, object := range objects {
				found := object.Get(path)
				l.texts[i], l.number = strings.TrimSpace(found.String()), l.number || found.Type == gjson.Number
				if found.IsArray() && w.form.All {
					l.texts[i] = w.stored(found.Raw)
				}
			}
			return l
		}, m.context(m.page), moved)
	})
}

// detailPage is today's page of a stored row.
type detailPage struct {
	page *model.Page
	pair
}

// mendDetails fetches the pages of a few stored rows, and settles the detail's fields on them.
func (m *mender) mendDetails(ctx context.Context, fetch Fetch) error {
	const enough, mostTried = 3, 6
	detail := m.source.Detail
	fields := witnesses(detail.Fields, m.source)
	if len(fields) == 0 || detail.JSONIn != "" {
		return nil
	}
	pairs, _, err := m.pairs(&m.mended)
	if err != nil {
		return err
	}
	for _, row := range m.rows[:min(len(m.rows), mostTried)] {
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
			if _, object, failure = m.data(page, ""); failure == nil {
				objects = append(objects, object)
			}
		} else if failure == nil {
			var t *tree
			if t, failure = m.tree(page); failure == nil {
				roots = append(roots, t.nodes[0])
			}
		}
		if err = cmp.Or(err, failure); failure == nil {
			rows, m.details = append(rows, p.row), append(m.details, detailPage{page, p})
		}
	}
	switch {
	case len(rows) == 0 && err != nil:
		return fmt.Errorf("no stored row's own page could be read: %w", err)
	case len(rows) == 0:
		return m.tooFew(0)
	case detail.Format == config.JSON:
		return m.settleJSON(detailPath, fields, objects, rows, false)
	default:
		return roots[0].tree.orWall(m.settleHTML(detailPath, fields, roots, rows, false))
	}
}
