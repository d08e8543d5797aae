// Package extract turns the bytes of a page, a feed, a sitemap or a JSON reply into items. It is pure.
package extract

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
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
	noscript     bool // some selector enters a noscript element
	frame        *selector.Selector
	trace        *Trace   // nil but in a trial
	merges       []merge  // what reading a detail does, each step after those that it needs
	unread       []string // the outputs that only a detail gives
	children     []childReader
}

// layout is how one kind of page, a list or a detail, is read.
type layout struct {
	format config.Format
	jsonIn *selector.Selector
	htmlIn string
	fields []*field // each after those that it needs
	// headings holds all that the fields name in a table or a sheet.
	headings *headingSet
	// deferring names the XML elements that a large document keeps unparsed until they are read.
	deferring string
}

// selects reports whether some field looks for its input in the item.
func (l *layout) selects() bool {
	return slices.ContainsFunc(l.fields, func(f *field) bool { return slices.ContainsFunc(f.forms, (*form).Selects) })
}

// New compiles a source's selectors.
func New(source *config.Source) (*Reader, error) {
	r := &Reader{source: source}
	c := newCompiler(source)
	r.list = c.layout(source.Format, source.JSONIn, source.Fields)
	r.list.htmlIn, r.list.deferring = source.HTMLIn, deferrable(source)
	if r.items = c.path(source.Items, source.Format); r.items != nil {
		r.items.beside = r.list.headings
		c.noscript = c.noscript || strings.HasSuffix(source.Items, "noscript")
	}
	r.pages, r.children = c.pagePaths(source), c.children(source)
	if detail := source.Detail; detail != nil {
		r.detail = c.layout(detail.Format, detail.JSONIn, detail.Fields)
		r.detail.htmlIn = detail.HTMLIn
		r.frame = c.selector(detail.Frame)
		r.merges = planMerges(r.list.fields, r.detail.fields)
	}
	for _, output := range source.Outputs {
		if output.InDetail && !output.InList {
			r.unread = append(r.unread, output.Name)
		}
	}
	if r.noscript = c.noscript; c.err != nil {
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
	// Rest yields the later items of a file that ListInParts reads, a part at a time. It is nil if there are none.
	Rest iter.Seq2[[]model.Item, error]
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
		list.Sitemaps, err = opened.openSitemap()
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
		if r.list.format == config.Feed {
			for i, item := range given {
				if len(r.list.fields) > 0 { // a field may rework a built-in one, which a second reading needs as it was
					item = maps.Clone(item)
				}
				var at scope
				if r.list.selects() {
					at = opened.feedScope(&opened.entries[i])
				}
				add(at, item)
			}
			return nil
		}
		for at := range opened.scopes(r.items) {
			if len(list.Items) == maxItems {
				return tooManyItems()
			}
			add(at, at.newItem(len(r.source.Outputs)))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	list.Page = r.explained(opened, list.Items)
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
	if !opened.json.IsObject() || opened.values != nil {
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
	return r.attach(at, item, false)
}
