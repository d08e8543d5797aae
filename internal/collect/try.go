package collect

import (
	"bytes"
	"context"
	"errors"
	"net/url"
	"time"

	"sujip/internal/config"
	"sujip/internal/fetch/gate"
	"sujip/internal/model"
)

// triedDetails is how many details a trial reads.
const triedDetails = 3

// Trial is a look at a source's first page. Nothing of it is stored.
type Trial struct {
	Source *config.Source // with the columns that `url_sql` adds
	Page   *model.Page    // nil for a command
	// Items is what a run would store, and the Repeated ones, of which it would keep the first.
	Items    []model.Item
	Repeated int
	LeftOut  int // by `keep` or `since`
	Details  int // how many items have theirs
	// Read has the tally of every field, the rejected items and the invalid values.
	Read model.Read
}

// Try reads the first page of a source's first start URL, and a few details. If saved is not nil it
// stands for that page, or for the command's output, and nothing is fetched or run.
func (c *Collector) Try(ctx context.Context, source *config.Source, saved []byte) (*Trial, error) {
	j, err := c.prepareLook(ctx, source, saved == nil)
	if err != nil {
		return nil, err
	}
	w := j.newWalk(0, nil)
	page, err := w.firstPage(ctx, saved)
	if err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		w.failPage(page, err)
		return nil, model.Faultf(w.read.Fault.Reason, "%s: %s", w.read.Fault.URL, w.read.Fault.Message)
	}
	trial := w.examine(ctx, page, saved == nil)
	return trial, ctx.Err()
}

// prepareLook makes a source ready for a look that stores nothing.
func (c *Collector) prepareLook(ctx context.Context, source *config.Source, online bool) (*job, error) {
	if source.Terms != nil && !source.Terms.Allowed && online {
		return nil, model.Faultf(model.Terms, "`terms.allowed` is false, so nothing is fetched: give a saved page with --file")
	}
	j, err := c.prepare(ctx, source, Request{Progress: new(Progress)}, &model.Start{Started: time.Now()})
	if err != nil {
		return nil, err
	}
	if len(j.starts) == 0 {
		return nil, errors.New("`url_sql` gave no start URLs: check the query")
	}
	j.openSession()
	return j, nil
}

// firstPage returns the first page, or enough of the parts that stand for it.
func (w *walk) firstPage(ctx context.Context, saved []byte) (*listPage, error) {
	var pages pager
	switch isCommand := len(w.source.Command) > 0 || w.source.External; {
	case saved == nil && w.source.External:
		return nil, errors.New("its records come from another program: give some with --file, a JSON object a line")
	case saved == nil:
		pages = w.newPager()
	case isCommand:
		command := &commandPager{walk: w}
		command.begin(ctx, func(ctx context.Context) error { return command.scan(ctx, bytes.NewReader(saved)) })
		pages = command
	default:
		pages = w.newWebPager(func(_ context.Context, request gate.Request) (*model.Page, error) {
			address, err := url.Parse(request.URL)
			return &model.Page{URL: address, Body: saved, Fetched: time.Now()}, err
		})
	}
	defer pages.close()

	page, err := pages.next(ctx, 0)
	if page == nil && err == nil {
		return &listPage{address: w.from.URL}, nil
	}
	for err == nil && page.part && page.more && !page.capped && w.wantsMore(page, saved != nil) {
		w.read.Tally.Items = len(page.items)
		part, partErr := pages.next(ctx, len(page.items))
		if err = partErr; part == nil {
			break
		}
		part.items = append(page.items, part.items...)
		page = part
	}
	w.read.Tally.Items = 0
	return page, err
}

// wantsMore reports whether a trial goes on to another part: a sitemap's only after an index, and only on the web.
func (w *walk) wantsMore(page *listPage, fromFile bool) bool {
	if page.page == nil {
		return fromFile || len(page.items) < commandPage
	}
	return !fromFile && len(page.items) == 0
}

func (w *walk) examine(ctx context.Context, page *listPage, online bool) *Trial {
	trial := &Trial{Source: w.source, Page: page.page}
	entries := w.rules.identify(page.items, page.address)
	if wall, empty := w.emptiness(page, entries); empty {
		w.read.Wall, entries = wall, nil
	}
	w.read.Hint, w.read.Tally.Items = w.hint(), len(entries)
	asked := 0
	for _, e := range entries {
		unwanted := w.rules.older(e.Item) || w.rules.unwanted(e.Item, listed)
		w.count(page.address, e.Item, listed, unwanted)
		if w.source.Detail != nil && online && asked < triedDetails && !unwanted && e.rejected == nil {
			asked++
			if w.tryDetail(ctx, page, &e) {
				trial.Details++
				unwanted = w.rules.older(e.Item) || w.rules.unwanted(e.Item, detailed)
				w.count(e.detail, e.Item, detailed, unwanted)
				e.rejected = w.rules.lacks(e.Item, detailed)
			}
		}
		switch {
		case unwanted:
			trial.LeftOut++
		case e.rejected != nil:
			w.reject(page.address, e.rejected)
		default:
			if !w.seen.Add(e.print) && !w.rules.keepsTwins() {
				trial.Repeated++
			}
			trial.Items = append(trial.Items, e.Item)
		}
	}
	trial.Read = w.read
	return trial
}

func (w *walk) tryDetail(ctx context.Context, page *listPage, e *entry) bool {
	if e.detail = detailURL(page.page, e.Item[w.source.Detail.From]); e.detail == "" {
		return false
	}
	got, _ := w.readDetail(ctx, e)
	if got.err != nil {
		w.note(w.problem(e.detail, got.err, model.Unreadable))
		return false
	}
	e.Item = got.item
	return true
}
