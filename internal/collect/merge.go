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

// row is an item as one view of a rendered page showed it.
type row struct {
	item model.Item
	id   string
	// placeholder marks a row with no key or no value, which may stand for one that is loading.
	placeholder bool
	place       int // the position that its item was read with
}

// view is what a rendered page shows at one moment.
type view struct {
	page *model.Page
	list *extract.List
	rows []*row
}

func (s *startURL) view(page *model.Page) (view, error) {
	list, err := parsing(s.Collector, func() (*extract.List, error) { return s.reader.List(page, s.from.Set) })
	if err != nil {
		return view{page: page}, err
	}
	// A key that is a position, or the page's address, does not tell one moment's row from another's.
	byContent := s.source.Items == "" || slices.ContainsFunc(s.source.Outputs, func(o config.Output) bool {
		return o.Position && slices.Contains(s.source.Key, o.Name)
	})
	rows := make([]*row, len(list.Items))
	for i, e := range s.rules.identify(list.Items, s.identity, "") {
		rows[i] = &row{item: e.Item, id: e.id, placeholder: e.rejected != nil || s.found(e.Item) == 0, place: i + 1}
		if byContent {
			rows[i].id = s.rules.contentKey(e.Item)
		}
	}
	return view{page: page, list: list, rows: rows}, nil
}

// rowItems returns the rows' items, numbered as if they had followed so many others on one page.
func (s *startURL) rowItems(rows []*row, before int) []model.Item {
	items := make([]model.Item, len(rows))
	for i, r := range rows {
		items[i] = maps.Clone(r.item)
		s.rules.renumber(items[i], r.place, before+i+1)
	}
	return items
}

func isItem(r *row) bool { return !r.placeholder }

// merger makes one list of the views of a page that grows, or recycles its rows. An item counts as
// many times as it was ever shown at once.
type merger struct {
	*startURL
	last view // its rows are among rows
	rows []*row
	byID map[string][]*row
	// leaving, if set, gets each view that is the last to show some rows, and how many came before its own.
	leaving func(page *model.Page, dropped int)
}

// dropped returns how many rows the last view no longer shows.
func (m *merger) dropped() int { return max(0, len(m.rows)-len(m.last.rows)) }

func (m *merger) Reset() { m.last, m.rows, m.byID = view{}, nil, nil }

func (m *merger) Empty() bool { return !slices.ContainsFunc(m.rows, isItem) }

func (m *merger) Add(page *model.Page) (browser.Change, error) {
	if m.last.list != nil && bytes.Equal(page.Body, m.last.page.Body) {
		return browser.Nothing, nil
	}
	now, err := m.view(page)
	if err != nil {
		m.last.page = page
		return browser.Nothing, err
	}
	dropped := m.dropped()
	change := m.merge(now.rows)
	if m.leaving != nil && slices.ContainsFunc(m.last.rows, isItem) && (change == browser.Replaced || len(now.rows) < len(m.last.rows)) {
		m.leaving(m.last.page, dropped)
	}
	m.last = now
	return change, nil
}

// merge takes in the rows that are shown now, and puts in their place those that they turn out to be.
func (m *merger) merge(shown []*row) browser.Change {
	if m.byID == nil {
		m.byID = map[string][]*row{}
	}
	known, times := map[*row]bool{}, map[string]int{}
	for i, r := range shown {
		if times[r.id]++; !r.placeholder && times[r.id] <= len(m.byID[r.id]) {
			shown[i] = m.byID[r.id][times[r.id]-1].update(r)
			known[shown[i]] = true
		}
	}
	earlier := slices.DeleteFunc(slices.Clone(m.last.rows), func(r *row) bool { return r.placeholder })
	gone := slices.DeleteFunc(slices.Clone(earlier), func(r *row) bool { return known[r] })
	if len(m.source.Key) == 0 {
		gone = m.rejoin(shown, known, gone, len(gone) < len(earlier)/2)
	}

	// New rows go before the known row that follows them, and else at the end.
	ahead, added := map[*row][]*row{}, false
	var run []*row
	for _, r := range shown {
		switch {
		case known[r]:
			ahead[r], run = run, nil
		case r.placeholder:
			run = append(run, r)
		default:
			run, added = append(run, r), true
			m.byID[r.id] = append(m.byID[r.id], r)
		}
	}
	var rows []*row
	for _, r := range m.rows {
		if !r.placeholder {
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

// rejoin finds the rows that only view new because, with no key, all their values identify them: one
// that has filled in since the last view and, in a list that otherwise stands, one with a changed value,
// such as a picture that has loaded. It returns the rows that are still gone.
func (m *merger) rejoin(shown []*row, known map[*row]bool, gone []*row, stands bool) []*row {
	names := m.pageFields(false)
	for i, r := range shown {
		if known[r] || r.placeholder {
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
		m.byID[old.id] = slices.DeleteFunc(m.byID[old.id], func(r *row) bool { return r == old })
		m.byID[r.id] = append(m.byID[r.id], old)
		old.id, shown[i], known[old] = r.id, old.update(r), true
		gone = slices.Delete(gone, at, at+1)
	}
	return gone
}

// update takes the values of a later view. A row that has left the screen may have lost some, which it keeps.
func (r *row) update(later *row) *row {
	for name, v := range later.item {
		if v.IsSet() || !r.item[name].IsSet() {
			r.item[name] = v
		}
	}
	r.place = later.place
	return r
}
