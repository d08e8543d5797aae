package collect

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"sujip/internal/config"
	"sujip/internal/extract"
	"sujip/internal/fetch"
	"sujip/internal/fetch/browser"
	"sujip/internal/model"
)

func (s *startURL) renderRequest(request fetch.Request, recipe config.Browser) browser.Request {
	return browser.Request{
		URL: request.URL, Origin: request.Origin, Header: request.Header,
		Recipe: recipe, Encoding: s.source.Encoding, Zone: s.source.Timezone, Inspect: s.session.StopAtWall,
	}
}

// detailRenderer follows `detail.frame` inside the browser, where a page may well have no such frame.
func (s *startURL) detailRenderer() fetch.Fetcher {
	r := s.renderer(*s.source.Detail.Browser)
	r.Template.MayLackFrame = r.Template.Recipe.Frame == ""
	r.Template.Recipe.Frame = cmp.Or(r.Template.Recipe.Frame, s.source.Detail.Frame)
	r.Template.Lacking = func(page *model.Page) bool {
		detail, err := s.readFields(page, model.Item{})
		return err != nil || lacksSelected(s.source.Detail.Fields, detail.Item)
	}
	return s.session.Through(r)
}

func (s *startURL) renderer(recipe config.Browser) browser.Renderer {
	return browser.Renderer{Browser: s.Browser, Session: s.session.Session, Template: s.renderRequest(fetch.Request{}, recipe)}
}

// lacksSelected reports whether a field that the page should fill is empty.
func lacksSelected(fields config.Fields, item model.Item) bool {
	for _, field := range fields {
		if !field.MayBeEmpty && item[field.Name].State == model.Null && slices.ContainsFunc(field.Forms, func(f config.Form) bool { return f.Selects() }) {
			return true
		}
	}
	return false
}

func (s *startURL) openTab(ctx context.Context, request fetch.Request, page string, paged bool) (*browser.Tab, error) {
	r := s.renderRequest(request, s.recipe(page))
	r.Paged, r.Screenshot = paged, s.Screenshot
	r.Lacking = func(page *model.Page) bool {
		seen, err := s.view(page)
		return err != nil || len(seen.rows) == 0 || lacksSelected(s.source.Fields, seen.rows[0].item)
	}
	if s.source.Format == config.HTML {
		r.Items = s.source.Items
	}
	return s.Browser.Open(ctx, s.session.Session, r)
}

// renderer reads a list's pages in the browser.
type renderer struct {
	*startURL
	report *report
}

// readTab takes a tab's steps. If one fails or the run is stopped, the items gathered until then are
// still a page, after which the list has no more.
func (r renderer) readTab(ctx context.Context, tab *browser.Tab, before int, into *listPage) (view, error) {
	merged := &merger{startURL: r.startURL, leaving: func(page *model.Page, dropped int) {
		r.keepList(&listPage{address: into.address, page: page, shownBefore: -dropped}, before)
	}}
	var list browser.List = merged
	if r.source.Items == "" {
		list = nil // the page is the one item, in the state in which it ends
	}
	page, err := tab.Read(ctx, list)
	switch {
	case err == nil && list == nil:
		_, err = merged.Add(page)
	case err != nil && !merged.Empty():
		if !r.report.stopped(ctx) {
			r.report.fail(into.address, err)
		}
		into.brokeOff, err = true, nil
	}
	if into.page = merged.last.page; err != nil {
		return view{}, err
	}
	into.stepsCapped, into.shownBefore = tab.Capped(), -merged.dropped()
	merged.last.list.Items = r.rowItems(merged.rows, before)
	return merged.last, nil
}

// readList is a pageReader that gives each page a tab of its own.
func (r renderer) readList(ctx context.Context, request fetch.Request, before int, into *listPage) (*extract.List, error) {
	r.awaitSink(ctx)
	var seen view
	err := r.session.Do(ctx, request, func(request fetch.Request) (*model.Page, func(), error) {
		tab, err := r.openTab(ctx, request, into.token, false)
		if err != nil {
			return nil, nil, err
		}
		defer tab.Close()
		seen, err = r.readTab(ctx, tab, before, into)
		return into.page, func() { into.page = nil }, err
	})
	if err != nil {
		return nil, err
	}
	return seen.list, nil
}

// clickFrontier follows `pages.click`, in one tab.
type clickFrontier struct {
	renderer
	tab        *browser.Tab
	count      int
	shown, now view // before and after the click
}

func (p *clickFrontier) close() {
	if p.tab != nil {
		p.tab.Close()
	}
}

// again cannot take a click back.
func (p *clickFrontier) again(bool) bool { return false }

func (p *clickFrontier) next(ctx context.Context, before int) (page *listPage, err error) {
	pages := p.source.Pages
	p.awaitSink(ctx)
	if p.count++; p.count == 1 {
		page, err = p.open(ctx, before)
	} else {
		page, err = p.click(ctx, before)
	}
	if err != nil || page.gone || page.brokeOff {
		return page, err
	}
	page.parsed, page.Total = p.now.list.Page, p.now.list.Total
	if page.more = true; p.count >= pages.Max && pages.MaxGiven {
		if page.more, err = p.tab.HasNext(ctx, pages.Click); err != nil && ctx.Err() == nil {
			p.report.fail(page.address, err)
			err = nil
		}
	}
	page.limit(pages, p.count)
	return page, err
}

func (p *clickFrontier) open(ctx context.Context, before int) (page *listPage, err error) {
	page = &listPage{address: p.firstAddress()}
	err = p.session.Do(ctx, p.follow(page.address), func(request fetch.Request) (_ *model.Page, _ func(), err error) {
		if p.tab, err = p.openTab(ctx, request, "", true); err != nil {
			return nil, nil, err
		}
		discard := func() {
			p.close()
			p.tab, page.page = nil, nil
		}
		if p.now, err = p.readTab(ctx, p.tab, before, page); err != nil {
			p.close()
			p.tab = nil
		}
		return page.page, discard, err
	})
	if err == nil {
		page.items = p.now.list.Items
	}
	return page, err
}

func (p *clickFrontier) click(ctx context.Context, before int) (*listPage, error) {
	// The pages share a URL, which is the key where each is one item.
	page := &listPage{address: p.from.URL + "#" + strconv.Itoa(p.count), clicked: true}
	p.shown = p.now
	changed, err := p.tab.Next(ctx, p.source.Pages.Click, p)
	if page.gone = err == nil && !changed && (!p.Empty() || p.now.list == nil); err != nil || page.gone {
		return page, err
	}
	// A page with no items goes on too: it may be a login page and not the end.
	rows := p.now.rows
	if kept := len(p.shown.rows); kept <= len(rows) && sameItems(p.shown.rows, rows[:kept]) {
		rows, page.shownBefore = rows[kept:], kept // the button adds to the page
	}
	page.page, page.items = p.now.page, p.rowItems(rows, before)
	return page, nil
}

// Add, Reset and Empty make the frontier the browser.List of its own clicks.
func (p *clickFrontier) Add(page *model.Page) (browser.Change, error) {
	now, err := p.view(page)
	if err != nil {
		return browser.Nothing, err
	}
	if p.now = now; p.Empty() || sameItems(p.shown.rows, now.rows) {
		return browser.Nothing, nil
	}
	return browser.Replaced, nil
}

func (p *clickFrontier) Reset() { p.now = view{} }

func (p *clickFrontier) Empty() bool { return !slices.ContainsFunc(p.now.rows, isItem) }

// sameItems leaves out placeholder rows, which come and go while a page loads.
func sameItems(a, b []*row) bool {
	ids := func(rows []*row) (ids []string) {
		for _, r := range rows {
			if !r.placeholder {
				ids = append(ids, r.id)
			}
		}
		return ids
	}
	return slices.Equal(ids(a), ids(b))
}
