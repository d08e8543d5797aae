package infer

import (
	"math"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"sujip/internal/html/selector"
)

// itemsSelector returns the safest selector that matches the items and nothing else. Failing that, it
// returns the one that has them all with the fewest strays, and exact is false.
func (doc *document) itemsSelector(items []*node) (text string, exact bool) {
	const mostKinds = 3
	text, exact = doc.oneSelector(items)
	kinds := splitBy(items, func(n *node) string { return n.label })
	if exact || len(kinds) == 1 || len(kinds) > mostKinds {
		return text, exact
	}
	parts := make([]string, len(kinds))
	for i, kind := range kinds {
		var fits bool
		if parts[i], fits = doc.oneSelector(kind); !fits {
			return text, false
		}
	}
	return strings.Join(parts, ", "), true
}

func (doc *document) oneSelector(items []*node) (text string, exact bool) {
	var best css
	filters := newFilters(items)
	limit, fewest := 3*len(items)+10, math.MaxInt
	for _, candidate := range itemCandidates(items) {
		if fewest == 0 && candidate.risk >= best.risk {
			break
		}
		strays, ok := doc.strays(candidate.text, items, limit)
		if !ok {
			continue
		}
		limit = len(strays) - 1 // a riskier selector is worth a look only if it is closer
		if narrowed, left := filters.narrow(candidate, strays); left < len(strays) {
			// The filters were chosen on a sample of the items.
			if rest, ok := doc.strays(narrowed.text, items, len(strays)); ok {
				candidate, strays = narrowed, rest
			}
		}
		if len(strays) < fewest || len(strays) == fewest && candidate.risk < best.risk {
			best, fewest = candidate, len(strays)
		}
	}
	return best.text, fewest == 0
}

// strays returns a selector's matches other than the items. It returns false if there are more than limit, or an item is missed.
func (doc *document) strays(text string, items []*node, limit int) (strays []*node, ok bool) {
	sel, err := selector.Parse(text)
	if err != nil {
		return nil, false
	}
	for match := range doc.search.Matches(sel, doc.Root) {
		if len(items) > 0 && match == items[0].Node {
			items = items[1:]
		} else if strays = append(strays, doc.byHTML[match]); len(strays) > limit || len(items) > 0 && doc.byHTML[match].start > items[0].start {
			return nil, false
		}
	}
	return strays, len(items) == 0
}

func itemCandidates(items []*node) []css {
	level := sample(items, sampleSize)
	own := sharedDescriptions(level)
	var all []css
	for _, d := range own {
		// Another page of the site may well use the same tag or class for something else.
		alone := css{d.text, d.risk + riskTag}
		if d.text == items[0].tag().text {
			alone.risk += riskPosition
		}
		all = append(all, alone)
	}
	const mostLevels = 8
	path := slices.Clone(own)
	for depth := 0; depth < mostLevels && level[0].up.up != nil; depth++ {
		level = parents(level)
		above := sharedDescriptions(level)
		if level[0] == level[len(level)-1] {
			above = append(above, level[0].positions()[0])
		}
		for _, a := range above {
			if a.text == level[0].tag().text && level[0].DataAtom != atom.Main {
				a.risk += riskTag
			}
			for _, p := range path {
				all = append(all, a.then(" > ", p))
			}
			for _, d := range own {
				all = append(all, css{a.text + " " + d.text, a.risk + d.risk + 1 + depth/2})
			}
		}
		var longer []css
		for _, a := range above {
			for _, p := range path {
				longer = append(longer, a.then(" > ", p))
			}
		}
		// Positions are kept whatever their risk: on a page without names, nothing else will do.
		path = append(safest(slices.Clone(longer), 4), longer[len(longer)-len(path)])
	}
	return safest(all, 400)
}

func parents(level []*node) []*node {
	above := make([]*node, len(level))
	for i, n := range level {
		above[i] = n.up
	}
	return above
}

// sharedDescriptions returns the descriptions that fit all the elements. There is always one.
func sharedDescriptions(level []*node) []css {
	level = slices.Compact(slices.Clone(level))
	shared := slices.Clone(level[0].descriptions())
	for _, n := range level[1:] {
		others := n.descriptions()
		shared = slices.DeleteFunc(shared, func(c css) bool { return !slices.Contains(others, c) })
	}
	if tag := level[0].tag(); !slices.Contains(shared, tag) {
		shared = append(shared, tag)
	}
	return shared
}
