package infer

import (
	"cmp"
	"math"
	"slices"
)

// mostGroups is how many of a page's groups are looked at closely.
const mostGroups = 80

// groups returns the sets of elements that repeat: siblings of one kind, and the children of such
// siblings, as in a grid that is cut into rows. The weightiest come first.
func (doc *document) groups() [][]*node {
	type weighed struct {
		members []*node
		weight  float64
	}
	var found []weighed
	offer := func(members []*node) {
		families := splitBy(members, func(n *node) *node { return n.up })
		if len(families) == len(members) {
			return // no two are siblings, so what repeats is further up
		}
		for _, part := range withoutBoxes(members) {
			found = append(found, weighed{part, weight(part)})
		}
		for _, family := range families {
			if len(families) > 1 && len(family) >= 3 {
				found = append(found, weighed{family, weight(family)})
			}
		}
	}
	var descend func(parents []*node)
	descend = func(parents []*node) {
		var children []*node
		for _, parent := range parents {
			for _, child := range parent.children {
				if child.width > 0 || child.links > 0 {
					children = append(children, child)
				}
			}
		}
		for _, pool := range splitBy(children, func(n *node) string { return n.Data }) {
			kinds := splitKinds(pool)
			if len(kinds) > 1 {
				offer(pool)
			}
			for _, kind := range kinds {
				offer(kind)
				descend(kind)
			}
		}
	}
	descend(doc.nodes[:1])

	slices.SortStableFunc(found, func(a, b weighed) int { return cmp.Compare(b.weight, a.weight) })
	groups := make([][]*node, min(len(found), mostGroups))
	for i := range groups {
		groups[i] = found[i].members
	}
	return groups
}

// withoutBoxes parts a list from a box or two that is built like it, but stands under a heading of its own.
// Many sections, or sections of like size, or days, are one list.
func withoutBoxes(members []*node) [][]*node {
	const mostSections = 3
	top := holder(members)
	sectionOf := func(n *node) *node {
		for n.up != top {
			n = n.up
		}
		return n
	}
	sections := splitBy(members, sectionOf)
	if len(sections) > mostSections {
		return [][]*node{members}
	}
	largest := slices.MaxFunc(sections, func(a, b []*node) int { return len(a) - len(b) })
	for _, section := range sections {
		first := section[0]
		before := first.doc.nodes[sectionOf(first).start:first.start]
		if box := sectionOf(first); box.nth > 1 {
			before = append([]*node{top.children[box.nth-2]}, before[:min(len(before), 20)]...)
		}
		captioned := slices.ContainsFunc(before, func(n *node) bool { return n.isHeading() && !looksLikeDate(n) })
		if first != largest[0] && (!captioned || len(section) > 10 || 10*len(section) > 7*len(largest)) {
			return [][]*node{members}
		}
	}
	return sections
}

// holder returns the innermost element that has all the members inside it.
func holder(members []*node) *node {
	top := members[0].up
	for !top.holds(members[len(members)-1]) {
		top = top.up
	}
	return top
}

// weight is a quick guess at how much a group matters on its page.
func weight(members []*node) float64 {
	total := 0.0
	for _, n := range members {
		w := math.Sqrt(float64(min(n.width, 400) + 4))
		if n.links == 0 {
			w /= 4
		}
		if n.region&menu != 0 {
			w /= 8
		}
		total += w
	}
	return total
}

// splitKinds parts elements of one tag by their region, and by the class that each shares with most others.
func splitKinds(pool []*node) [][]*node {
	if len(pool) == 1 {
		return [][]*node{pool}
	}
	classInfos := map[*classInfo]int{}
	for _, n := range pool {
		classInfos[n.classInfo]++
	}
	counts := map[string]int{}
	for names, count := range classInfos {
		for _, class := range names.classes {
			counts[class] += count
		}
	}
	shared := make(map[*classInfo]string, len(classInfos))
	for names := range classInfos {
		best := ""
		for _, class := range names.classes {
			if (counts[class] > counts[best] || counts[class] == counts[best] && class < best) && !varies(class) {
				best = class
			}
		}
		shared[names] = best
	}
	type kind struct {
		class  string
		region role
	}
	return splitBy(pool, func(n *node) kind { return kind{shared[n.classInfo], n.region & (menu | aside | hidden)} })
}

// splitBy parts values by a key, keeping their order.
func splitBy[T any, K comparable](values []T, key func(T) K) [][]T {
	if len(values) == 1 {
		return [][]T{values}
	}
	var parts [][]T
	places := map[K]int{}
	for _, v := range values {
		k := key(v)
		at, ok := places[k]
		if !ok {
			at, parts = len(parts), append(parts, nil)
			places[k] = at
		}
		parts[at] = append(parts[at], v)
	}
	return parts
}

// commonest returns the key that most values have, and how many have it.
func commonest[T any, K comparable](values []T, key func(T) K) (best K, count int) {
	for _, part := range splitBy(values, key) {
		if len(part) > count {
			best, count = key(part[0]), len(part)
		}
	}
	return best, count
}
