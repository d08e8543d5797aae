// Package extract turns the bytes of a page, a feed, a sitemap or a JSON reply into items. It is pure.
package extract

import (
	"fmt"
	"maps"
	"time"

	"sujip/internal/config"
	"sujip/internal/html/selector"
	"sujip/internal/model"
)

// Reader reads the pages of one source. It is safe for concurrent use.
type Reader struct {
	source       *config.Source
	list, detail layout
	items        *path
	pages        pagePaths
	frame        *selector.Selector
	trace        *Trace   // nil but in a trial
	merges       []merge  // what reading a detail does, each step after those that it needs
	unread       []string // the outputs that only a detail gives
}

// layout is how one kind of page, a list or a detail, is read.
type layout struct {
	format config.Format
	jsonIn *selector.Selector
	fields []*field // each after those that it needs
}

// New compiles a source's selectors.
func New(source *config.Source) (*Reader, error) {
	r := &Reader{source: source}
	c := newCompiler(source)
	r.list = c.layout(source.Format, source.JSONIn, source.Fields)
	r.items = c.path(source.Items, source.Format)
	r.pages = c.pagePaths(source)
	if detail := source.Detail; detail != nil {
		r.detail = c.layout(detail.Format, detail.JSONIn, detail.Fields)
		r.frame = c.selector(detail.Frame)
		r.merges = planMerges(r.list.fields, r.detail.fields)
	}
	for _, output := range source.Outputs {
		if output.InDetail && !output.InList {
			r.unread = append(r.unread, output.Name)
		}
	}
	if c.err != nil {
		return nil, fmt.Errorf("source %s: %w", source.Name, c.err)
	}
	return r, nil
}

// List is what one page of a list gives.
type List struct {
	Items []model.Item
	Paging
	Sitemaps []string // the children of a sitemap index
	Page     *Parsed
}

// List reads a list page. Each item also gets the constants in set. Nothing is rejected or left out.
func (r *Reader) List(page *model.Page, set map[string]string) (*List, error) {
	return r.ListAfter(page, set, 0)
}

// ListAfter is List for a page that follows so many items of its start URL, from which `auto: position` counts on.
func (r *Reader) ListAfter(page *model.Page, set map[string]string, before int) (*List, error) {
	opened, err := r.open(page, &r.list, r.items)
	if err != nil {
		return nil, err
	}
	list := &List{}
	var given []model.Item
	switch r.list.format {
	case config.Feed:
		given, err = opened.feed()
	case config.Sitemap:
		given, list.Sitemaps, err = opened.sitemap()
	}
	if err != nil {
		return nil, err
	}
	add := func(at scope, item model.Item) {
		at.opened, at.position = opened, before+len(list.Items)+1
		list.Items = append(list.Items, r.fill(at, item, set))
	}
	err = opened.readSettled(func() error {
		list.Items = list.Items[:0]
		if r.list.format == config.Feed || r.list.format == config.Sitemap {
			for _, item := range given {
				if len(r.list.fields) > 0 { // a field may rework a built-in one, which a second reading needs as it was
					item = maps.Clone(item)
				}
				add(scope{}, item)
			}
			return nil
		}
		for at := range opened.scopes(r.items) {
			if len(list.Items) == maxItems {
				return tooManyItems()
			}
			add(at, make(model.Item, len(r.source.Outputs)))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	list.Page = opened.parsed()
	list.Paging = opened.paging(r, before)
	if err := opened.err(); err != nil {
		return nil, err
	}
	return list, nil
}

// Object reads one JSON object of a command or an external source.
func (r *Reader) Object(raw []byte, set map[string]string, now time.Time) (model.Item, error) {
	opened, err := r.open(&model.Page{Body: raw, Fetched: now}, &layout{format: config.JSON}, nil)
	if err != nil {
		return nil, err
	}
	if !opened.json.IsObject() {
		return nil, model.Faultf(model.Unreadable, "the record is JSON, but not an object: send one {...} a record")
	}
	var item model.Item
	err = opened.readSettled(func() error {
		item = r.fill(scope{opened: opened, json: opened.json, position: 1}, model.Item{}, set)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return item, nil
}

// fill adds the constants and the list's fields to what the format gave.
func (r *Reader) fill(at scope, item model.Item, set map[string]string) model.Item {
	for _, name := range r.unread {
		item[name] = model.Value{State: model.Unread}
	}
	for name, text := range set {
		item[name] = textValue(clean(text))
	}
	for _, f := range r.list.fields {
		v := f.read(&at, item)
		if _, constant := set[f.name]; !constant || v.State != model.Null || f.redact {
			item[f.name] = v
		}
	}
	return item
}
