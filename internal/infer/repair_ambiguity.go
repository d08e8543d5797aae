package infer

import (
	"fmt"
	"slices"

	"golang.org/x/net/html/atom"

	"sujip/internal/model"
)

// structure is how the element with a value is made, and where in its item it lies.
type structure struct {
	path   string
	holder bool // its text is all in other elements, as a whole card's is
	priced bool
}

func (fs *fieldSearch) structureOf(i int, s location) structure {
	b, known := fs.structures[s]
	if !known {
		at := s
		if s.attribute == "" && s.node != fs.items[i] {
			at.node = s.innermost()
		}
		if s.attribute != "" && s == pictureOf(s.node) {
			at.attribute = "src" // whichever attribute has it
		}
		b = structure{example{fs.items[i], at}.path(), s.attribute == "" && s.innermost().ownWidth == 0, fs.as == model.Price && looksLikePrice(s.innermost())}
		fs.structures[s] = b
	}
	return b
}

// likeness is how closely a value's element resembles those that gave stored values.
type likeness int

const (
	unlike  likeness = iota
	similar          // the same sort of element, in another place
	alike
)

// likenessTo returns a judge of elements, which has learnt from those in which a reading finds the stored values.
func (fs *fieldSearch) likenessTo(r reading) func(i int, s location) likeness {
	if fs.items == nil {
		return func(int, location) likeness { return alike } // a JSON path has one meaning
	}
	type sort struct {
		tag, label     string
		holder, priced bool
	}
	sortOf := func(n *node, b structure) sort {
		if b.priced {
			return sort{priced: true} // a sale wraps a price in elements of its own
		}
		return sort{n.Data, n.label, b.holder, false}
	}
	structures, sorts := map[structure]bool{}, map[sort]bool{}
	for i, got := range r.values {
		if s := r.locations[i]; got != "" && fs.wants[i] != "" && (got == fs.wants[i] || fs.drifted(fs.wants[i], got, r.css, s)) {
			b := fs.structureOf(i, s)
			structures[b], sorts[sortOf(s.node, b)], sorts[sortOf(s.innermost(), b)] = true, true, true
		}
	}
	return func(i int, s location) likeness {
		switch b := fs.structureOf(i, s); {
		case structures[b]:
			return alike
		case s.DataAtom == atom.Img && s.label == "":
			return unlike // an icon is an <img> too
		case sorts[sortOf(s.node, b)] || sorts[sortOf(s.innermost(), b)] || b.priced:
			return similar
		default:
			return unlike
		}
	}
}

// checkReading says what speaks against a reading of a list's items, if anything does. Agreeing with most stored rows is not
// enough: on a page without names many selectors do, and part ways in the first item that is built differently.
func (fs *fieldSearch) checkReading(r reading, rivals []reading) error {
	if fs.items == nil || fs.items[0].up == nil {
		return nil
	}
	const byChance = 3 // a value as short as a small count may be in an item twice
	like := fs.likenessTo(r)
	rivals = slices.DeleteFunc(slices.Clone(rivals), func(rival reading) bool { return !fs.sameOnStored(r, rival) })
	for i, got := range r.values {
		want, fit := fs.wants[i], unlike
		if got != "" {
			fit = like(i, r.locations[i])
		}
		switch {
		case want != "" && (got == want || got != "" && fs.drifted(want, got, r.css, r.locations[i])):
		case want != "" && (fit != alike || width(want) > byChance) && fs.stillShows(i):
			return fmt.Errorf("the best selector gives %.100q for an item that still shows %.100q", got, want)
		case got != "" && (fit == unlike || fit == similar && fs.rows[i] != nil && fs.as != model.Price):
			return fmt.Errorf("the best selector also gives %.100q, from an element unlike those with stored values", got)
		case fs.rows[i] == nil:
			if other := fs.rivalValue(i, r, fit, rivals, like); other != "" {
				return fmt.Errorf("selectors that fit the stored rows equally give %.100q and %.100q for a new item", got, other)
			}
		}
	}
	return nil
}

func (fs *fieldSearch) sameOnStored(a, b reading) bool {
	for i, row := range fs.rows {
		if row != nil && a.values[i] != b.values[i] {
			return false
		}
	}
	return true
}

// stillShows reports whether an item has its stored value anywhere. If it has not, the value has changed.
func (fs *fieldSearch) stillShows(i int) bool {
	read, wanted := fs.reader(fs.form).read, width(fs.wants[i])
	return slices.ContainsFunc(fs.items[i].leading(), func(n *node) bool {
		return slices.ContainsFunc(fs.locationsIn(n, wanted), func(s location) bool { return read(s) == fs.wants[i] && !fs.superseded(i, s, fs.wants[i]) })
	})
}

// rivalValue returns what a rival with as good a claim gives for a new item, if that is something else.
func (fs *fieldSearch) rivalValue(i int, r reading, own likeness, rivals []reading, like func(int, location) likeness) string {
	for _, rival := range rivals {
		got := rival.values[i]
		if got == "" || got == r.values[i] || fs.superseded(i, rival.locations[i], got) {
			continue
		}
		// A name outweighs a position, but one position does not outweigh another.
		asSafe := rival.risk <= r.risk || r.risk >= riskPosition && rival.risk <= r.risk+riskMeaningful
		if theirs := like(i, rival.locations[i]); theirs == alike && own == similar || theirs >= max(own, similar) && asSafe {
			return got
		}
	}
	return ""
}
