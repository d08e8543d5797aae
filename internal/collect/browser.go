package collect

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"sujip/internal/config"
	"sujip/internal/extract"
	"sujip/internal/fetch/browser"
	"sujip/internal/fetch/gate"
	"sujip/internal/model"
)

func (w *walk) renderRequest(request gate.Request, recipe config.Browser) browser.Request {
	return browser.Request{
		URL: request.URL, Origin: request.Origin, Header: request.Header,
		Recipe: recipe, Encoding: w.source.Encoding, Zone: w.source.Timezone,
	}
}

// renderDetail follows `detail.frame` inside the browser, where a page may well have no such frame.
func (w *walk) renderDetail(ctx context.Context, address string) (*model.Page, error) {
	request := w.renderRequest(w.follow(address), *w.source.Detail.Browser)
	request.MayLackFrame = request.Recipe.Frame == ""
	request.Recipe.Frame = cmp.Or(request.Recipe.Frame, w.source.Detail.Frame)
	request.Lacking = func(page *model.Page) bool {
		item, _, err := w.readFields(page, model.Item{})
		return err != nil || lacksSelected(w.source.Detail.Fields, item)
	}
	return w.Browser.Render(ctx, w.session, request)
}

// lacksSelected reports whether a field that the page should fill is empty.
func lacksSelected(fields config.Fields, item model.Item) bool {
	for _, field := range fields {
		if !field.MayBeEmpty && item[field.Name].State == model.Null && slices.ContainsFunc(field.Forms, func(f config.Form) bool { return f.Select != "" }) {
			return true
		}
	}
	return false
}

func (w *walk) openTab(ctx context.Context, request gate.Request, paged bool) (*browser.Tab, error) {
	r := w.renderRequest(request, *w.source.Browser)
	r.Paged, r.Screenshot = paged, w.Screenshot
	r.Lacking = func(page *model.Page) bool {
		seen, err := w.look(page)
		return err != nil || len(seen.rows) == 0 || lacksSelected(w.source.Fields, seen.rows[0].item)
	}
	if w.source.Format == config.HTML {
		r.Items = w.source.Items
	}
	return w.Browser.Open(ctx, w.session, r)
}

// readTab takes a tab's steps. If one fails or the run is stopped, the items gathered until then are
// still a page, after which the list has no more.
func (w *walk) readTab(ctx context.Context, tab *browser.Tab, address string, before int) (look, error) {
	merged := &merger{walk: w}
	var list browser.List = merged
	if w.source.Items == "" {
		list = nil // the page is the one item, in the state in which it ends
	}
	page, err := tab.Read(ctx, list)
	switch {
	case err == nil && list == nil:
		_, err = merged.Add(page)
	case err != nil && !merged.Empty():
		if !w.cutShort(ctx) {
			w.fail(address, err)
		}
		w.brokeOff, err = true, nil
	}
	if err != nil {
		return look{page: merged.last.page}, err
	}
	w.stepsCapped = w.stepsCapped || tab.Capped()
	merged.last.list.Items = w.items(merged.rows, before)
	return merged.last, nil
}

// renderList reads one page of a list in a tab of its own.
func (w *walk) renderList(ctx context.Context, request gate.Request, before int) (*model.Page, *extract.List, error) {
	tab, err := w.openTab(ctx, request, false)
	if err != nil {
		return nil, nil, err
	}
	defer tab.Close()
	seen, err := w.readTab(ctx, tab, request.URL, before)
	return seen.page, seen.list, err
}

// clickPager follows `pages.click`, in one tab.
type clickPager struct {
	*walk
	tab        *browser.Tab
	count      int
	shown, now look // before and after the click
}

func (p *clickPager) close() {
	if p.tab != nil {
		p.tab.Close()
	}
}

func (p *clickPager) next(ctx context.Context, before int) (result *listPage, err error) {
	pages := p.source.Pages
	if p.count++; p.count == 1 {
		result, err = p.open(ctx, before)
	} else {
		result, err = p.click(ctx, before)
	}
	if err != nil || result == nil || p.brokeOff {
		return result, err
	}
	if result.more = true; p.count >= pages.Max {
		if result.more, err = p.tab.HasNext(ctx, pages.Click); err != nil && ctx.Err() == nil {
			p.fail(result.address, err)
			err = nil
		}
		result.capped = result.more
	}
	return result, err
}

func (p *clickPager) open(ctx context.Context, before int) (result *listPage, err error) {
	result = &listPage{address: cmp.Or(p.source.Pages.First, p.from.URL)}
	if p.tab, err = p.openTab(ctx, p.follow(result.address), true); err != nil {
		return result, err
	}
	p.now, err = p.readTab(ctx, p.tab, result.address, before)
	if result.page = p.now.page; err == nil {
		result.items = p.now.list.Items
	}
	return result, err
}

func (p *clickPager) click(ctx context.Context, before int) (*listPage, error) {
	// The pages share a URL, which is the key where each is one item.
	result := &listPage{address: p.from.URL + "#" + strconv.Itoa(p.count)}
	p.shown = p.now
	changed, err := p.tab.Next(ctx, p.source.Pages.Click, p)
	if err != nil {
		return result, err
	}
	if !changed && !p.Empty() {
		return nil, nil
	}
	// A page with no items goes on too: it may be a login page and not the end.
	rows := p.now.rows
	if kept := len(p.shown.rows); kept <= len(rows) && samePrints(p.shown.rows, rows[:kept]) {
		rows = rows[kept:] // the button adds to the page
	}
	result.page, result.items = p.now.page, p.items(rows, before)
	return result, nil
}

// Add, Reset and Empty make the pager the browser.List of its own clicks.
func (p *clickPager) Add(page *model.Page) (browser.Change, error) {
	now, err := p.look(page)
	if err != nil {
		return browser.Nothing, err
	}
	if p.now = now; p.Empty() || samePrints(p.shown.rows, now.rows) {
		return browser.Nothing, nil
	}
	return browser.Replaced, nil
}

func (p *clickPager) Reset() { p.now = look{} }

func (p *clickPager) Empty() bool { return !slices.ContainsFunc(p.now.rows, isSolid) }

// samePrints leaves out hollow rows, which come and go while a page loads.
func samePrints(a, b []*row) bool {
	prints := func(rows []*row) (prints []string) {
		for _, r := range rows {
			if !r.hollow {
				prints = append(prints, r.print)
			}
		}
		return prints
	}
	return slices.Equal(prints(a), prints(b))
}
