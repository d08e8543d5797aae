package collect

import (
	"bytes"
	"maps"
	"slices"

	"sujip/internal/config"
	"sujip/internal/extract"
	"sujip/internal/fetch/browser"
	"sujip/internal/model"
)

// row is an item as one look at a rendered page showed it.
type row struct {
	item  model.Item
	print string
	// hollow marks a row with no key or no value, which may be a placeholder for one that is loading.
	hollow bool
	place  int // the position that its item was read with
}

// look is what a rendered page shows at one moment.
type look struct {
	page *model.Page
	list *extract.List
	rows []*row
}

func (w *walk) look(page *model.Page) (look, error) {
	list, err := parsing(w.Collector, func() (*extract.List, error) { return w.reader.List(page, w.from.Set) })
	if err != nil {
		return look{page: page}, err
	}
	// A key that is a position, or the page's address, does not tell one moment's row from another's.
	byContent := w.source.Items == "" || slices.ContainsFunc(w.source.Outputs, func(o config.Output) bool {
		return o.Position && slices.Contains(w.source.Key, o.Name)
	})
	rows := make([]*row, len(list.Items))
	for i, e := range w.rules.identify(list.Items, "") {
		rows[i] = &row{item: e.Item, print: e.print, hollow: e.rejected != nil || w.found(e.Item) == 0, place: i + 1}
		if byContent {
			rows[i].print = w.rules.contentKey(e.Item)
		}
	}
	return look{page: page, list: list, rows: rows}, nil
}

// items returns the rows' items, numbered as if they had followed so many others on one page.
func (w *walk) items(rows []*row, before int) []model.Item {
	items := make([]model.Item, len(rows))
	for i, r := range rows {
		items[i] = maps.Clone(r.item)
		w.renumber(items[i], r.place, before+i+1)
	}
	return items
}

func isSolid(r *row) bool { return !r.hollow }

// merger makes one list of the looks at a page that grows, or recycles its rows. An item counts as
// many times as it was ever shown at once.
type merger struct {
	*walk
	last    look // its rows are among rows
	rows    []*row
	byPrint map[string][]*row
}

func (m *merger) Reset() { m.last, m.rows, m.byPrint = look{}, nil, nil }

func (m *merger) Empty() bool { return !slices.ContainsFunc(m.rows, isSolid) }

func (m *merger) Add(page *model.Page) (browser.Change, error) {
	if m.last.list != nil && bytes.Equal(page.Body, m.last.page.Body) {
		return browser.Nothing, nil
	}
	now, err := m.look(page)
	if err != nil {
		m.last.page = page
		return browser.Nothing, err
	}
	change := m.merge(now.rows)
	m.last = now
	return change, nil
}

// merge takes in the rows that are shown now, and puts in their place those that they turn out to be.
func (m *merger) merge(shown []*row) browser.Change {
	if m.byPrint == nil {
		m.byPrint = map[string][]*row{}
	}
	known, times := map[*row]bool{}, map[string]int{}
	for i, r := range shown {
		if times[r.print]++; !r.hollow && times[r.print] <= len(m.byPrint[r.print]) {
			shown[i] = m.byPrint[r.print][times[r.print]-1].update(r)
			known[shown[i]] = true
		}
	}
	earlier := slices.DeleteFunc(slices.Clone(m.last.rows), func(r *row) bool { return r.hollow })
	gone := slices.DeleteFunc(slices.Clone(earlier), func(r *row) bool { return known[r] })
	if len(m.source.Key) == 0 {
		gone = m.mend(shown, known, gone, len(gone) < len(earlier)/2)
	}

	// New rows go before the known row that follows them, and else at the end.
	ahead, added := map[*row][]*row{}, false
	var run []*row
	for _, r := range shown {
		switch {
		case known[r]:
			ahead[r], run = run, nil
		case r.hollow:
			run = append(run, r)
		default:
			run, added = append(run, r), true
			m.byPrint[r.print] = append(m.byPrint[r.print], r)
		}
	}
	var rows []*row
	for _, r := range m.rows {
		if !r.hollow {
			rows = append(append(rows, ahead[r]...), r)
		}
	}
	m.rows = append(rows, run...)
	switch {
	case !added:
		return browser.Nothing
	case len(gone) == 0 && len(earlier) > 0:
		return browser.Longer
	default:
		return browser.Replaced
	}
}

// mend finds the rows that only look new because, with no key, all their values identify them: one
// that has filled in since the last look and, in a list that otherwise stands, one with a changed value,
// such as a picture that has loaded. It returns the rows that are still gone.
func (m *merger) mend(shown []*row, known map[*row]bool, gone []*row, stands bool) []*row {
	names := m.pageFields(false)
	for i, r := range shown {
		if known[r] || r.hollow {
			continue
		}
		at := slices.IndexFunc(gone, func(old *row) bool {
			var same, changed int
			for _, name := range names {
				if was := old.item[name]; was.IsSet() && was == r.item[name] {
					same++
				} else if was.IsSet() {
					changed++
				}
			}
			return same > 0 && (changed == 0 || changed == 1 && stands && old.place == r.place)
		})
		if at < 0 {
			continue
		}
		old := gone[at]
		m.byPrint[old.print] = slices.DeleteFunc(m.byPrint[old.print], func(r *row) bool { return r == old })
		m.byPrint[r.print] = append(m.byPrint[r.print], old)
		old.print, shown[i], known[old] = r.print, old.update(r), true
		gone = slices.Delete(gone, at, at+1)
	}
	return gone
}

// update takes the values of a later look. A row that has left the screen may have lost some, which it keeps.
func (r *row) update(later *row) *row {
	for name, v := range later.item {
		if v.IsSet() || !r.item[name].IsSet() {
			r.item[name] = v
		}
	}
	r.place = later.place
	return r
}
