package extract

import (
	"iter"
	"slices"

	"sujip/internal/config"
	"sujip/internal/html/selector"
	"sujip/internal/model"
	"sujip/internal/value"
)

// partItems is how many items of a file are in memory at once.
const partItems = 5000

// ListInParts is List for a file that may have millions of rows. Items is its first part, and Rest gives the others.
// A page that is one of several, or is no file of data, comes whole.
func (r *Reader) ListInParts(page *model.Page, set map[string]string, before int) (*List, error) {
	if format := r.list.format; r.source.Pages != nil || format != config.XML && format != config.JSON && format != config.Sitemap && !format.IsSheet() {
		return r.ListAfter(page, set, before)
	}
	opened, err := r.open(page, &r.list, r.items)
	if err != nil {
		return nil, err
	}
	list := &List{}
	if opened.before = before; r.list.format == config.Sitemap {
		if list.Sitemaps, err = opened.openSitemap(); err != nil {
			return nil, err
		}
	}
	for list.Items, err = range r.parts(opened, set, 0) {
		break
	}
	if err != nil {
		return nil, err
	}
	if len(list.Items) == partItems {
		list.Rest = r.parts(opened, set, partItems)
	}
	list.Page = r.explained(opened, list.Items)
	return list, nil
}

// Gather adds the later parts to Items, until those are as many as one page may have.
func (l *List) Gather() error {
	if l.Rest == nil {
		return nil
	}
	for items, err := range l.Rest {
		if err != nil {
			return err
		}
		if l.Items = append(l.Items, items...); len(l.Items) >= maxItems {
			break
		}
	}
	l.Rest = nil
	return nil
}

// parts yields the items after the first so many. The last part may be empty, and an error ends them.
func (r *Reader) parts(s *openPage, set map[string]string, skip int) iter.Seq2[[]model.Item, error] {
	return func(yield func([]model.Item, error) bool) {
		for part := range s.scopesInParts(r.items, skip) {
			items, err := r.readPart(s, part, set)
			// A value that its own part leaves open may be settled by a later one.
			if err == nil && len(part) == partItems && !s.lookedAhead && slices.ContainsFunc(items, needsLocale) {
				r.lookAhead(s, set, part[0].position-s.before-1+partItems)
				items, err = r.readPart(s, part, set)
			}
			if !yield(items, err) || err != nil {
				return
			}
			s.renewSearch()
		}
	}
}

func (s *openPage) scopesInParts(items *path, skip int) iter.Seq[[]scope] {
	return func(yield func([]scope) bool) {
		var part []scope
		position := 0
		s.renewSearch()
		for at := range s.scopes(items) {
			if position++; position <= skip {
				continue
			}
			at.opened, at.position = s, s.before+position
			if part = append(part, at); len(part) == partItems {
				if !yield(part) {
					return
				}
				part = part[:0]
			}
		}
		yield(part)
	}
}

// renewSearch starts the clock again, since the time that passes between parts is the database's.
// The steps are not renewed, so that they bound the whole file.
func (s *openPage) renewSearch() {
	if s.search.Err() == nil {
		s.search = selector.NewTimedSearch(s.search.Left())
	}
}

func (r *Reader) readPart(s *openPage, part []scope, set map[string]string) (items []model.Item, err error) {
	s.children = 0
	err = s.readSettled(func() error {
		items = make([]model.Item, len(part))
		for i, at := range part {
			items[i] = r.fill(at, at.newItem(len(r.source.Outputs)), set)
		}
		return nil
	})
	return items, err
}

// lookAhead reads on, keeping nothing but what the values show of how they are written.
func (r *Reader) lookAhead(s *openPage, set map[string]string, skip int) {
	bytesLeft, steps := s.bytesLeft, s.search.Left()
	for part := range s.scopesInParts(r.items, skip) {
		if _, err := r.readPart(s, part, set); err != nil {
			return
		}
		s.renewSearch()
	}
	s.lookedAhead, s.bytesLeft, s.search = true, bytesLeft, selector.NewTimedSearch(steps)
}

func needsLocale(item model.Item) bool {
	for _, v := range item {
		if v.State == model.Invalid && value.Needs(v) == "locale" {
			return true
		}
	}
	return false
}
