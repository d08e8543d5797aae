package infer

import (
	"errors"
	"fmt"
	"slices"

	"sujip/internal/html/selector"
	"sujip/internal/model"
)

// occurrence is a stored row's value, seen on the page.
type occurrence struct {
	at         int // the element's place in the document
	row        int
	identifier int
}

// pairing is some elements as items, each with the stored row that it shows, or nil.
type pairing struct {
	items []*node
	rows  []model.Item
	found int  // distinct rows
	twice bool // one row is shown under two parents, as it is when a box repeats the list
}

// findOccurrences finds the identifiers' stored values on the page, in document order.
func (rp *repairer) findOccurrences(doc *document) []occurrence {
	var seen []occurrence
	indexes, readers := make([]map[string]int, len(rp.identifiers)), make([]reader, len(rp.identifiers))
	for i, sf := range rp.identifiers {
		indexes[i], readers[i] = rp.index(sf), sf.reader(sf.form)
	}
	for _, n := range doc.nodes {
		for i, sf := range rp.identifiers {
			for _, s := range sf.locationsIn(n, 0) {
				if row, ok := indexes[i][readers[i].read(s)]; ok {
					seen = append(seen, occurrence{n.start, row, i})
				}
			}
		}
	}
	return seen
}

// place pairs items with rows. An item that shows several rows equally is a container, and gets none.
func (rp *repairer) place(items []*node, seen []occurrence) pairing {
	p := pairing{items: items, rows: make([]model.Item, len(items))}
	parents := map[int]*node{}
	for i, item := range items {
		from, _ := slices.BinarySearchFunc(seen, item.start, func(s occurrence, at int) int { return s.at - at })
		to, _ := slices.BinarySearchFunc(seen, item.end, func(s occurrence, at int) int { return s.at - at })
		const mostInOne = 64
		if from == to || to-from > mostInOne {
			continue
		}
		best, most, tied := 0, 0, false
		for _, same := range splitBy(seen[from:to], func(s occurrence) int { return s.row }) {
			// The first identifier is what rows are known by, so it outweighs any other.
			votes := len(splitBy(same, func(s occurrence) int { return s.identifier }))
			if slices.ContainsFunc(same, func(s occurrence) bool { return s.identifier == 0 }) {
				votes++
			}
			if tied = votes == most || tied && votes < most; votes > most {
				best, most = same[0].row, votes
			}
		}
		// Two items may have one title. Only if the first identifier is nowhere on the page does another do alone.
		if !tied && (most > 1 || !rp.listsFirstIdentifier) {
			p.rows[i] = rp.rows[best]
			p.twice = p.twice || parents[best] != nil && parents[best] != item.up
			parents[best] = item.up
		}
	}
	p.found = len(parents)
	return p
}

func (p pairing) aside() bool {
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
func (p pairing) sampled() ([]*node, []model.Item) {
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

// currentPairing returns what the source's own `items` matches.
func (rp *repairer) currentPairing(doc *document, seen []occurrence) pairing {
	sel, err := selector.Parse(rp.source.Items)
	if err != nil {
		return pairing{}
	}
	var items []*node
	for match := range doc.search.Matches(sel, doc.Root) {
		if n := doc.byHTML[match]; n != nil && n.up != nil {
			items = append(items, n)
		}
	}
	return rp.place(items, seen)
}

// relocate returns the ways to cut the page's list into items, the likeliest first. They all cover one list:
// falling back on another, such as a box of popular posts, would be a wrong repair.
func (rp *repairer) relocate(doc *document, seen []occurrence, pagers []*node) ([]pairing, error) {
	collectsAside := rolesOf(rp.source.Items)&(menu|aside) != 0
	var chosen, boxes []pairing
	var passed []*list
	most := 0
	for _, l := range doc.lists(pagers) {
		p := rp.place(l.members, seen)
		most = max(most, p.found)
		switch {
		case len(chosen) > 0 && !overlaps(p.items, chosen[0].items):
			if p.found >= rp.need {
				boxes = append(boxes, p)
			}
		case p.found < rp.need:
			if len(chosen) == 0 && l.plausible {
				passed = append(passed, l)
			}
		case p.twice || p.aside() && !collectsAside && !l.plausible:
			boxes = append(boxes, p)
		case len(chosen) == 0 && !collectsAside && slices.ContainsFunc(passed, l.isOutrankedBy):
			return nil, errOnlySideList
		default:
			chosen = append(chosen, rp.place(l.withoutStrays(p), seen))
		}
	}
	switch {
	case len(chosen) > 0:
	case len(boxes) > 0:
		return nil, errOnlySideList
	default:
		return nil, rp.tooFew(most)
	}
	if slices.ContainsFunc(boxes, func(box pairing) bool {
		return len(box.items) == rp.usual && len(chosen[0].items) != rp.usual && box.found > chosen[0].found && !overlaps(box.items, chosen[0].items)
	}) {
		return nil, errors.New("two lists on the page have stored rows, and either could be the source's: set `items` by hand, then repair again for the fields")
	}
	// A part of the list is no repair, however well it reads.
	return slices.DeleteFunc(slices.Clone(chosen), func(p pairing) bool { return p.found < chosen[0].found }), nil
}

var errOnlySideList = errors.New("the stored rows are only in a box beside the page's main list: if that list is the one, write its selectors by hand, or see what `sujip add` makes of the page")

var errUnlisted = errors.New("too few stored rows are listed on the page")

func (rp *repairer) tooFew(found int) error {
	return fmt.Errorf("%w (%d, and a repair takes %d): check that the URL still gives the list, or see what `sujip add` makes of it", errUnlisted, found, rp.need)
}

// isOutrankedBy reports whether a list with a higher score is another list of the same kind of things.
func (l *list) isOutrankedBy(other *list) bool {
	shape := func(of *list) string {
		if len(of.sampled) == 0 || of.sampled[0].link == nil {
			return ""
		}
		shape, _ := commonest(of.sampled, listItem.shape)
		return shape
	}
	return !overlaps(l.members, other.members) && shape(l) == shape(other)
}

// withoutStrays returns the members that show a stored row, or have a title as those do.
func (l *list) withoutStrays(p pairing) []*node {
	keep := map[*node]bool{}
	for _, e := range l.listItems() {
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
