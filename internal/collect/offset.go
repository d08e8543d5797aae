package collect

// offsets counts {page} for `step: items`.
type offsets struct {
	// next is how many items the pages so far have given, and last what that was before the latest page.
	next, last int
	// pinned is how many rows stand at the head of every page, outside the site's own count.
	pinned int
	first  []string // the ids of the first page's items, until the second has been seen
}

// advance counts a page's items. It reports false for a second page that was asked for too far on,
// because only it shows that the first had pinned rows. That page must then be asked for again.
func (o *offsets) advance(ids []string) bool {
	first := o.first
	if o.first = nil; o.next == 0 {
		o.first = ids
	}
	shared := 0
	for o.next > 0 && shared < min(len(first), len(ids)) && first[shared] == ids[shared] {
		shared++
	}
	// A page that is mostly the first one again is a site that takes no notice of the offset.
	if shared > 0 && 2*shared <= len(first) {
		o.pinned, o.next = shared, o.next-shared
		return false
	}
	o.next += max(0, len(ids)-o.pinned)
	return true
}

// ids names a page's items, the rejected and the repeated among them.
func (s *startURL) ids(page *listPage) []string {
	ids := make([]string, len(page.items))
	for i, e := range s.rules.identify(page.items, s.identity, page.address) {
		ids[i] = e.id
	}
	return ids
}
