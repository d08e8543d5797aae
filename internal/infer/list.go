package infer

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// sampleSize is how many items stand for a long list.
const sampleSize = 40

// list is a group of elements, judged as the page's main list.
type list struct {
	members []*node
	aligned *alignment // of a sample of the members
	sampled []listItem // of the same sample
	score   float64
	// plausible is false for a menu, a box beside the content, and whatever else is not worth a source.
	plausible bool
}

// lists returns the page's lists, the likeliest to be the main one first.
func (doc *document) lists(pagers []*node) []*list {
	var lists []*list
	for _, members := range doc.groups() {
		lists = append(lists, newList(members, pagers))
	}
	slices.SortStableFunc(lists, func(a, b *list) int { return cmp.Compare(b.score, a.score) })
	if len(lists) > 0 && lists[0].plausible {
		if members := lists[0].withAdjacent(); len(members) > len(lists[0].members) {
			lists = slices.Insert(lists, 0, newList(members, pagers))
		}
	}
	return lists
}

func newList(members, pagers []*node) *list {
	some := sample(members, sampleSize)
	l := &list{members: members, aligned: align(some)}
	if l.sampled = listItems(some, l.aligned); len(l.sampled) >= 2 {
		l.rate(float64(len(members))/float64(len(some)), pagers)
	}
	return l
}

// withAdjacent returns the members, with the like items that stand right before or after them in a container of their own,
// as a forum's pinned topics do.
func (l *list) withAdjacent() []*node {
	const mostLevels, near = 4, 100
	like := l.sampled[len(l.sampled)/2]
	if like.link == nil {
		return l.members
	}
	first, last := l.members[0], l.members[len(l.members)-1]
	top := first.up
	for level := 0; top.up != nil && (level < mostLevels || !top.holds(last)); level++ {
		top = top.up
	}
	shape, _ := commonest(l.sampled, listItem.shape)
	isAlike := func(n *node) bool {
		if n.Data != like.item.Data || n.region != like.item.region || n.links == 0 || n.links > 2*like.item.links+2 ||
			n.label != like.item.label && !slices.Contains(n.classes, like.item.label) || !n.levelWith(like.item) {
			return false
		}
		title := l.aligned.find(n, l.aligned.of[like.title])
		return title != nil && title.link != nil && title.link.shape() == shape && 2*len(n.all()) > len(like.item.all())
	}
	var before, after []*node
	for _, n := range slices.Backward(top.doc.nodes[top.start:first.start]) {
		if n.end <= first.start && first.offset-n.offset-n.width < near && isAlike(n) {
			before, first = append(before, n), n
		}
	}
	for _, n := range top.doc.nodes[last.end:top.end] {
		if n.start >= last.end && n.offset-last.offset-last.width < near && isAlike(n) {
			after, last = append(after, n), n
		}
	}
	slices.Reverse(before)
	if all := slices.Concat(before, l.members, after); len(withoutBoxes(all)) == 1 {
		return all
	}
	return l.members
}

// traits is what a list's items have, each as a mean from 0 to 1.
type traits struct {
	titled, headed, dated, priced, pictured, prose float64
	alike, bylined, crowded                        float64
	inMenu, inAside, inContent, unseen             float64
}

func (l *list) traits() traits {
	var sum traits
	count := func(trait *float64, when bool) {
		if when {
			*trait += 1 / float64(len(l.sampled))
		}
	}
	for _, e := range l.sampled {
		text, _ := titleOf(e.title)
		sum.titled += lengthFit(width(text)) / float64(len(l.sampled))
		sum.prose += min(1, math.Sqrt(float64(e.proseWidth())/200)) / float64(len(l.sampled))
		sum.alike += l.aligned.likeness(e.item, len(l.sampled)) / float64(len(l.sampled))
		parts := e.item.leading()
		count(&sum.crowded, e.holdsList())
		count(&sum.bylined, e.link != nil && leadsToByline(e.link))
		count(&sum.headed, slices.ContainsFunc(parts, func(n *node) bool { return n.isHeading() && n.holds(e.title) }))
		count(&sum.dated, slices.ContainsFunc(parts, func(n *node) bool { return n != e.title && n.ownWidth > 0 && looksLikeDate(n) }))
		count(&sum.priced, slices.ContainsFunc(parts, func(n *node) bool { return n != e.title && looksLikePrice(n) }))
		count(&sum.pictured, slices.ContainsFunc(parts, func(n *node) bool { return n.DataAtom == atom.Img }))
		count(&sum.inMenu, e.item.up.region&menu != 0)
		count(&sum.inAside, e.item.region&aside != 0)
		count(&sum.inContent, e.item.region&content != 0)
		count(&sum.unseen, e.item.region&hidden != 0)
	}
	return sum
}

// holdsList reports whether an item is a section, with several titles built like its own.
func (e listItem) holdsList() bool {
	if e.link == nil || e.item.links < 4 || e.title == e.item {
		return false
	}
	path, targets := example{e.item, location{node: e.title}}.path(), map[string]bool{}
	for _, n := range e.item.leading() {
		if n.Data == e.title.Data && n.link != nil && n.width >= 15 && (example{e.item, location{node: n}}).path() == path {
			targets[n.link.href()] = true
		}
	}
	return len(targets) >= 4
}

// proseWidth is the width of an item's text other than its title and its links to elsewhere.
func (e listItem) proseWidth() int {
	w := e.item.width - e.item.linkWidth
	if e.link != nil {
		w += e.link.width
	}
	// A list may be a run of headings, each followed by its text.
	if next := e.item.nth; (e.item.isHeading() || e.item.DataAtom == atom.Dt) && next < len(e.item.up.children) {
		w += e.item.up.children[next].width - e.item.up.children[next].linkWidth
	}
	return max(0, w-e.title.width)
}

// rate scores the list by how many items it has, how much each says, and where it stands.
func (l *list) rate(scale float64, pagers []*node) {
	has, linked := l.traits(), l.sampled[0].link != nil
	recorded := has.dated > 0.5 || has.priced > 0.5
	distinct := len(splitBy(l.sampled, func(e listItem) string {
		if linked && e.link.scripted() {
			return e.link.href()
		} else if linked {
			address, _, _ := strings.Cut(e.link.url(), "#")
			return address
		}
		return e.title.text()
	}))
	// A product's variants share its link, and an event's days share its title.
	if recorded && 2*distinct <= len(l.sampled) {
		distinct = max(distinct, len(splitBy(l.sampled, func(e listItem) string { return e.item.text() }))*3/4)
	}
	l.score = math.Pow(min(float64(distinct)*scale, 100)-1, 0.7) * (0.3 + 0.7*has.titled) * (1 + 0.4*has.headed) *
		(1 + has.dated + 1.5*has.priced + 0.5*has.pictured + 2*has.prose) *
		(1 - 0.92*has.inMenu) * (1 - 0.8*has.inAside) * (1 - 0.7*has.unseen) * (1 + 0.2*has.inContent)
	// The sections of a page's layout are siblings too, but they are not built alike.
	l.score *= (0.1 + 0.9*has.alike*has.alike) * (1 - 0.6*has.bylined) * (1 - 0.8*has.crowded) * math.Sqrt(float64(distinct)/float64(len(l.sampled)))
	// Of two lists that differ little, the one without strays is the list.
	l.score *= math.Pow(float64(len(l.sampled))*scale/float64(len(l.members)), 0.1)
	paged := slices.ContainsFunc(pagers, l.adjoins)
	if paged {
		l.score *= 2
	}
	shaped := 0.0
	if linked {
		_, count := commonest(l.sampled, listItem.shape)
		shaped = float64(count) / float64(len(l.sampled))
		l.score *= (0.6 + 0.4*shaped) * l.titlesLinked()
	} else {
		l.score *= 0.15
	}

	switch {
	case distinct < 2, has.alike < 0.4, distinct == 2 && !recorded && !paged && has.headed < 1:
	case has.inMenu > 0.5 || has.inAside > 0.5:
		l.plausible = paged && (recorded || has.prose > 0.5) || recorded && distinct > 10
	case has.unseen > 0.5 && !recorded && !paged && distinct <= 10:
	case !linked:
		l.plausible = distinct > 2 && (recorded || paged)
	default:
		described := has.titled > 0.6 || has.headed > 0.5 || has.pictured > 0.5 && has.prose > 0.2
		l.plausible = recorded || paged || l.titlesLinked() > 0.5 && (described || shaped == 1 && l.nested())
	}
}

// titlesLinked is lower for paragraphs that merely have a link somewhere in them.
func (l *list) titlesLinked() float64 {
	total := 0.0
	for _, e := range l.sampled {
		outer := e.title.wrappers(e.item)
		named := slices.ContainsFunc(outer, func(n *node) bool { return n.isHeading() || n.roles&titleRole != 0 })
		switch inSentence := e.item.DataAtom == atom.P || outer[len(outer)-1].up.ownWidth > 80; {
		case named, e.title.link != nil && !inSentence:
			total++
		default:
			total += 0.3
		}
	}
	return total / float64(len(l.sampled))
}

// nested reports whether the links lie below the site's top level, where those of a bare menu are.
func (l *list) nested() bool {
	if l.sampled[0].link.scripted() {
		return len(l.members) > 6 // fewer are as a rule tabs
	}
	shape := l.sampled[0].shape()
	return strings.Count(shape, "/") > 1 || !strings.HasSuffix(shape, "/")
}

// adjoins reports whether little text stands between the list and a pager.
func (l *list) adjoins(pager *node) bool {
	const near = 120
	first, last := l.sampled[0].item, l.sampled[len(l.sampled)-1].item
	if pager.start < first.start {
		return first.offset-pager.offset-pager.width < near/2
	}
	gap := pager.offset - last.offset - last.width
	if last.isHeading() || last.DataAtom == atom.Dt {
		gap = pager.offset - last.up.offset - last.up.width
	}
	return pager.start >= last.end && gap < near
}

// listItems returns all the list's items.
func (l *list) listItems() []listItem { return withoutPromotions(listItems(l.members, l.aligned)) }

func elementsOf(listItems []listItem) []*node {
	items := make([]*node, len(listItems))
	for i, e := range listItems {
		items[i] = e.item
	}
	return items
}
