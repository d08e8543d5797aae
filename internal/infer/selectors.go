package infer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"sujip/internal/extract"
	"sujip/internal/html/dom"
	"sujip/internal/html/selector"
	"sujip/internal/model"
	"sujip/internal/value"
)

// location is where a value is: in an element's text, or in one of its attributes.
type location struct {
	*node
	attribute string
}

// input returns the text that a field of that type reads at the location.
func (s location) input(as model.Type) string {
	switch {
	case s.attribute != "":
		return value.Compose(value.Collapse(s.attr(s.attribute)))
	case s.DataAtom == atom.Meta:
		return value.Compose(value.Collapse(s.attr("content")))
	case as == model.URL:
		return cmp.Or(s.attr("href"), s.attr("src"), s.text())
	case s.width == 0 && s.FirstChild != nil:
		return value.Compose(dom.Text(s.Node))
	case s.width == 0 && (as == model.Date || as == model.DateTime):
		return s.attr("datetime")
	}
	return s.text()
}

// value returns what a field of that type, with no other step, makes of the location.
func (s location) value(as model.Type, c value.Context) model.Value {
	switch {
	case as == model.URL && s.attribute != "":
		return value.Read(as, s.attr(s.attribute), c)
	case s.attribute != "" || as == model.Text:
		return value.Read(as, s.input(as), c)
	default:
		return extract.ReadElement(s.Node, as, c)
	}
}

// canonical returns a value's text, or "" if there is none. One that only lacks a setting is given as it is written.
func canonical(v model.Value) string {
	if v.IsSet() || value.Needs(v) != "" {
		return v.Text
	}
	return ""
}

// matches returns what a selector finds in an item, as a field would: all that is not blank, or else the first that is
// shown and is no former price.
func (r reader) matches(sel *selector.Selector, item *node) []location {
	var found []location
	const shown, former, unseen = 0, 1, 2
	best := unseen + 1
	for match := range item.doc.search.Matches(sel, item.Node) {
		n := item.doc.byHTML[match]
		if n == nil { // XPath can match text, which is read with its element
			n = item.doc.byHTML[match.Parent]
		}
		s := location{n, sel.Attr()}
		if n == nil || s.input(r.as) == "" {
			continue
		}
		if r.all {
			found = append(found, s)
			continue
		}
		rank := shown
		if n.region&hidden != 0 && dom.HiddenWithin(n.Node, item.Node) {
			rank = unseen
		} else if r.as == model.Price && (n.region&^item.region&struck != 0 || value.Superseded(s.input(r.as))) {
			rank = former
		}
		if rank < best && (best != former || hasDigit(s.input(r.as))) {
			found, best = []location{s}, rank
		}
		if best == shown {
			break
		}
	}
	return found
}

// reading is a selector, and what it gives in each of some items.
type reading struct {
	css
	locations []location
	values    []string // "" for none
}

// reader turns locations into one field's values.
type reader struct {
	as   model.Type
	all  bool
	read func(location) string
}

func typed(as model.Type) reader {
	return reader{as: as, read: func(s location) string { return canonical(s.value(as, s.doc.context)) }}
}

// try reads the items with each selector, and returns the safest first.
func (r reader) try(selectors []css, items []*node) []reading {
	known := map[location]string{}
	var readings []reading
	for _, c := range selectors {
		sel, err := selector.Parse(c.text)
		if err != nil {
			continue
		}
		got := reading{c, make([]location, len(items)), make([]string, len(items))}
		for i, item := range items {
			var values []string
			for _, s := range r.matches(sel, item) {
				if _, done := known[s]; !done {
					known[s] = r.read(s)
				}
				got.locations[i], values = s, append(values, known[s])
			}
			got.values[i] = strings.Join(values, listSeparator)
			// Landing on text of another type shows that a position shifts from item to item.
			if s := got.locations[i]; s.node != nil && (got.values[i] == "" || r.as == model.Price && s.attribute == "" && !looksLikePrice(s.node)) {
				got.risk = max(got.risk, c.risk+riskTag)
			} else if s.node != nil && r.as == model.Price && s.region&^item.region&struck != 0 {
				got.risk = c.risk + riskLooks // today's "regular price" is the former one in the next sale
			}
		}
		readings = append(readings, got)
	}
	slices.SortStableFunc(readings, func(a, b reading) int { return a.risk - b.risk })
	return readings
}

// example is a location, in the item that has it.
type example struct {
	item *node
	location
}

// candidatesFor returns selectors for locations like the examples. Those built alike are taken once.
func candidatesFor(examples []example) []css {
	const mostKinds, mostCandidates = 8, 120
	kinds := splitBy(examples, func(e example) string {
		path := e.path()
		for n := e.node; n != e.item; n = n.up {
			path += " " + strconv.Itoa(n.twin)
		}
		return path
	})
	slices.SortStableFunc(kinds, func(a, b []example) int { return len(b) - len(a) })
	var all []css
	for _, kind := range kinds[:min(len(kinds), mostKinds)] {
		e := kind[0]
		targets := []*node{e.node}
		if e.attribute == "" {
			targets = e.innermost().wrappers(e.item)
		}
		var candidates []css
		for _, n := range targets[:min(len(targets), 4)] {
			candidates = append(candidates, n.candidates(e.item)...)
		}
		// The riskiest spell out every position, and are the last resort.
		candidates = safest(candidates, len(candidates))
		if len(candidates) > mostCandidates {
			candidates = append(candidates[:mostCandidates/2], sample(candidates[mostCandidates/2:], mostCandidates/2)...)
		}
		for _, c := range candidates {
			if e.attribute != "" {
				c.text = strings.TrimSuffix(c.text, ".") + "@" + e.attribute
			}
			all = append(all, c)
		}
	}
	return safest(all, len(all))
}

// path tells apart examples that are built differently.
func (e example) path() string {
	var path strings.Builder
	for n := e.node; n != e.item; n = n.up {
		path.WriteString(n.Data + "." + n.label + " ")
	}
	return path.String() + e.attribute
}

// choose returns the selector with the most merit, and one or two fallbacks where they add to it.
// Of equals it takes the first, so readings come safest first.
func choose(readings []reading, merit func(reading) float64) (selectors []string, whole reading) {
	const mostFallbacks, leastGain = 2, 0.5
	var chain []reading
	highest := 0.0
	for round := 0; round == len(chain) && round <= mostFallbacks; round++ {
		base := chain
		if round > 0 {
			highest += leastGain
		}
		for _, r := range readings {
			for _, at := range slices.Compact([]int{len(base), 0}) {
				longer := slices.Insert(slices.Clone(base), at, r)
				if m := merit(together(longer)); m > highest {
					chain, highest = longer, m
				}
			}
		}
	}
	if chain == nil {
		return nil, reading{}
	}
	// With the others in place, a safer selector may now do for one that was best alone.
	whole = together(chain)
	for i := range chain {
		for _, r := range readings {
			swapped := slices.Clone(chain)
			if swapped[i] = r; len(chain) > 1 && r.risk < chain[i].risk && slices.Equal(together(swapped).values, whole.values) {
				chain = swapped
			}
		}
		selectors = append(selectors, chain[i].text)
	}
	return slices.Compact(selectors), together(chain)
}

func together(chain []reading) reading {
	whole := chain[0]
	for _, next := range chain[1:] {
		whole = whole.or(next)
	}
	return whole
}

// or returns what a field reads with next as its fallback.
func (r reading) or(next reading) reading {
	both := reading{css: css{r.text + " " + next.text, r.risk + next.risk}, locations: slices.Clone(r.locations), values: slices.Clone(r.values)}
	for i, v := range r.values {
		if v == "" {
			both.locations[i], both.values[i] = next.locations[i], next.values[i]
		}
	}
	return both
}

// selectorsFor returns the selectors that read, in each item, what stands at its location. An item may have none.
func (r reader) selectorsFor(items []*node, locations []location) []string {
	var examples []example
	want := make([]string, len(items))
	for i, s := range locations {
		if s.node != nil {
			examples, want[i] = append(examples, example{items[i], s}), r.read(s)
		}
	}
	selectors, _ := choose(r.try(candidatesFor(examples), items), func(got reading) float64 {
		// A few misses are a fair price for a selector that is much safer.
		merit := -0.03 * float64(got.risk)
		for i, v := range got.values {
			if v != "" && v == want[i] {
				merit++
			} else if v != "" && r.as == model.Price {
				merit -= 2 // a wrong price is worse than none
			} else if v != "" {
				merit -= 0.4
			}
		}
		return merit
	})
	return selectors
}
