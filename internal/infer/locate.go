package infer

import (
	"errors"
	"fmt"
	"slices"

	"sujip/internal/html/selector"
	"sujip/internal/model"
)

// sighting is a stored row's value, seen on the page.
type sighting struct {
	at     int // the element's place in the tree
	row    int
	anchor int
}

// placed is some elements as items, each with the stored row that it shows, or nil.
type placed struct {
	items []*node
	rows  []model.Item
	found int  // distinct rows
	twice bool // one row is shown under two parents, as it is when a box repeats the list
}

// sight finds the anchors' stored values on the page, in document order.
func (m *mender) sight(t *tree) []sighting {
	var seen []sighting
	indexes, readers := make([]map[string]int, len(m.anchors)), make([]reader, len(m.anchors))
	for i, w := range m.anchors {
		indexes[i], readers[i] = m.index(w), w.reader(w.form)
	}
	for _, n := range t.nodes {
		for i, w := range m.anchors {
			for _, s := range w.spotsIn(n, 0) {
				if row, ok := indexes[i][readers[i].read(s)]; ok {
					seen = append(seen, sighting{n.start, row, i})
				}
			}
		}
	}
	return seen
}

// place pairs items with rows. An item that shows several rows equally is a container, and gets none.
func (m *mender) place(items []*node, seen []sighting) placed {
	p := placed{items: items, rows: make([]model.Item, len(items))}
	parents := map[int]*node{}
	for i, item := range items {
		from, _ := slices.BinarySearchFunc(seen, item.start, func(s sighting, at int) int { return s.at - at })
		to, _ := slices.BinarySearchFunc(seen, item.end, func(s sighting, at int) int { return s.at - at })
		const mostInOne = 64
		if from == to || to-from > mostInOne {
			continue
		}
		best, most, tied := 0, 0, false
		for _, same := range splitBy(seen[from:to], func(s sighting) int { return s.row }) {
			// The first anchor is what rows are known by, so it outweighs any other.
			votes := len(splitBy(same, func(s sighting) int { return s.anchor }))
			if slices.ContainsFunc(same, func(s sighting) bool { return s.anchor == 0 }) {
				votes++
			}
			if tied = votes == most || tied && votes < most; votes > most {
				best, most = same[0].row, votes
			}
		}
		// Two items may have one title. Only if the first anchor is nowhere on the page does another do alone.
		if !tied && (most > 1 || !m.listsFirstAnchor) {
			p.rows[i] = m.rows[best]
			p.twice = p.twice || parents[best] != nil && parents[best] != item.up
			parents[best] = item.up
		}
	}
	p.found = len(parents)
	return p
}

func (p placed) aside() bool {
	return p.items[0].up.region&(menu|aside) != 0 && p.items[len(p.items)-1].up.region&(menu|aside) != 0
}

// overlaps reports whether two sets of items cover some of the same elements.
func overlaps(a, b []*node) bool {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case overlap(a[0], b[0]):
			return true
		case a[0].start < b[0].start:
			a = a[1:]
		default:
			b = b[1:]
		}
	}
	return false
}

// sampled returns a few of the items that have rows, and a few that have none.
func (p placed) sampled() ([]*node, []model.Item) {
	places := make([]int, len(p.items))
	for i := range places {
		places[i] = i
	}
	var items []*node
	var rows []model.Item
	for _, part := range splitBy(places, func(i int) bool { return p.rows[i] == nil }) {
		for _, i := range sample(part, sampleSize) {
			items, rows = append(items, p.items[i]), append(rows, p.rows[i])
		}
	}
	return items, rows
}

// stillPlaced returns what the source's own `items` matches.
func (m *mender) stillPlaced(t *tree, seen []sighting) placed {
	sel, err := selector.Parse(m.source.Items)
	if err != nil {
		return placed{}
	}
	var items []*node
	for match := range t.search.Matches(sel, t.Root) {
		if n := t.byHTML[match]; n != nil && n.up != nil {
			items = append(items, n)
		}
	}
	return m.place(items, seen)
}

// relocate returns the ways to cut the page's list into items, the likeliest first. They all cover one list:
// falling back on another, such as a box of popular posts, would be a wrong repair.
func (m *mender) relocate(t *tree, seen []sighting, pagers []*node) ([]placed, error) {
	collectsAside := rolesOf(m.source.Items)&(menu|aside) != 0
	var chosen, boxes []placed
	var passed []*list
	most := 0
	for _, l := range t.lists(pagers) {
		p := m.place(l.members, seen)
		most = max(most, p.found)
		switch {
		case len(chosen) > 0 && !overlaps(p.items, chosen[0].items):
			if p.found >= m.need {
				boxes = append(boxes, p)
			}
		case p.found < m.need:
			if len(chosen) == 0 && l.plausible {
				passed = append(passed, l)
			}
		case p.twice || p.aside() && !collectsAside && !l.plausible:
			boxes = append(boxes, p)
		case len(chosen) == 0 && !collectsAside && slices.ContainsFunc(passed, l.isOutrankedBy):
			return nil, errOnlyBox
		default:
			chosen = append(chosen, m.place(l.withoutStrays(p), seen))
		}
	}
	switch {
	case len(chosen) > 0:
	case len(boxes) > 0:
		return nil, errOnlyBox
	default:
		return nil, m.tooFew(most)
	}
	if slices.ContainsFunc(boxes, func(box placed) bool {
		return len(box.items) == m.usual && len(chosen[0].items) != m.usual && box.found > chosen[0].found && !overlaps(box.items, chosen[0].items)
	}) {
		return nil, errors.New("two lists on the page have stored rows, and either could be the source's: set `items` by hand, then repair again for the fields")
	}
	// A part of the list is no repair, however well it reads.
	return slices.DeleteFunc(slices.Clone(chosen), func(p placed) bool { return p.found < chosen[0].found }), nil
}

var errOnlyBox = errors.New("the stored rows are only in a box beside the page's main list: if that list is the one, write its selectors by hand, or see what `sujip add` makes of the page")

var errUnlisted = errors.New("too few stored rows are listed on the page")

func (m *mender) tooFew(found int) error {
	return fmt.Errorf("%w (%d, and a repair takes %d): check that the URL still gives the list, or see what `sujip add` makes of it", errUnlisted, found, m.need)
}

// isOutrankedBy reports whether a list with a higher score is another list of the same kind of things.
func (l *list) isOutrankedBy(other *list) bool {
	shape := func(of *list) string {
		if len(of.sampled) == 0 || of.sampled[0].link == nil {
			return ""
		}
		shape, _ := commonest(of.sampled, entry.shape)
		return shape
	}
	return !overlaps(l.members, other.members) && shape(l) == shape(other)
}

// withoutStrays returns the members that show a stored row, or have a title as those do.
func (l *list) withoutStrays(p placed) []*node {
	keep := map[*node]bool{}
	for _, e := range l.entries() {
		keep[e.item] = true
	}
	var items []*node
	for i, n := range l.members {
		if keep[n] || p.rows[i] != nil || len(keep) == 0 {
			items = append(items, n)
		}
	}
	return items
}
