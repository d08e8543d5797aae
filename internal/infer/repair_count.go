package infer

import (
	"fmt"
	"slices"
)

// checkCount refuses items whose number shows that they may be something other than the source's list.
func (rp *repairer) checkCount(p pairing) error {
	const factor, slack = 3, 5
	count := len(p.items)
	far := factor*count < rp.usual || count > factor*rp.usual+slack && 2*p.found < count
	if rp.usual > 0 && far {
		return fmt.Errorf("the list with the stored rows has %d items, where the page used to give %d: "+
			"if it is the right one, set `items` by hand, then repair again for the fields", count, rp.usual)
	}
	if count >= rp.usual {
		return nil
	}
	if left := p.leftOut(); left > 0 && count+left <= rp.usual {
		return fmt.Errorf("the list with the stored rows has %d of the usual %d items, and %d like them stand elsewhere: "+
			"set `items` by hand, then repair again for the fields", count, rp.usual, left)
	}
	return nil
}

// leftOut counts the elements of the page's content that are built like the items, and lead elsewhere than they do.
func (p pairing) leftOut() int {
	firstLink := func(n *node) string {
		if at := slices.IndexFunc(n.leading(), func(inner *node) bool { return inner.link == inner }); at >= 0 {
			return n.leading()[at].url()
		}
		return ""
	}
	partsOf := func(n *node) map[[2]string]int {
		parts := map[[2]string]int{}
		for _, inner := range n.leading() {
			parts[[2]string{inner.Data, inner.label}]++
		}
		return parts
	}
	links := map[string]bool{"": true}
	for _, item := range p.items {
		links[firstLink(item)] = true
	}
	like := p.items[len(p.items)/2]
	usual, count := partsOf(like), 0
	for _, n := range like.doc.nodes {
		size := max(len(n.leading()), len(like.leading()))
		if n.Data != like.Data || n.region&^like.region&(menu|aside|hidden) != 0 || 2*min(len(n.leading()), len(like.leading())) < size || links[firstLink(n)] {
			continue
		}
		shared := 0
		for part, times := range partsOf(n) {
			shared += min(times, usual[part])
		}
		if 10*shared >= 7*size {
			links[firstLink(n)] = true
			count++
		}
	}
	return count
}
