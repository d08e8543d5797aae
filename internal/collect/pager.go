package collect

import (
	"context"
	"errors"
	"net/http"
	"strconv"

	"sujip/internal/config"
	"sujip/internal/extract"
	"sujip/internal/fetch/gate"
	"sujip/internal/model"
)

// maxSitemaps bounds the sitemaps that one start URL's indexes may lead to.
const maxSitemaps = 10_000

// pager gives one start URL's pages in order.
type pager interface {
	// next returns the page that follows so many items, or nil where the list turns out to have ended.
	// An error is for the address that it returns with, or for the start URL if that is nil.
	next(ctx context.Context, before int) (*listPage, error)
	close()
}

// listPage is one page of a list.
type listPage struct {
	address string      // what was asked for
	page    *model.Page // nil where items come from no page
	items   []model.Item
	// more says that another page may follow, and capped that a limit keeps it from being read.
	more, capped bool
	// part marks a piece of an unordered whole, such as one sitemap of an index. What it holds
	// says nothing of where the list ends, and if it fails the others are still read.
	part bool
}

// loader gets the page that a request asks for.
type loader func(ctx context.Context, request gate.Request) (*model.Page, error)

func (w *walk) newPager() pager {
	if len(w.source.Command) > 0 {
		return &commandPager{walk: w}
	}
	if pages := w.source.Pages; pages != nil && pages.Click != "" {
		return &clickPager{walk: w}
	}
	p := w.newWebPager(w.session.Fetch)
	if w.source.Browser != nil {
		p.readPage = w.renderList
	}
	return p
}

// webPager follows `pages`, and the indexes of a sitemap.
type webPager struct {
	*walk
	load     loader
	readPage func(ctx context.Context, request gate.Request, before int) (*model.Page, *extract.List, error)
	pages    config.Pages
	count    int          // pages asked for
	token    string       // the next value of {page}, or the next URL
	visited  model.KeySet // tokens and sitemaps, so that a circle ends
	sitemaps []string     // still to be read
	listMore bool         // `pages` has another page, after the sitemaps
}

func (w *walk) newWebPager(load loader) *webPager {
	p := &webPager{walk: w, load: load, pages: config.Pages{Max: 1}, visited: model.KeySet{}}
	p.readPage = p.loadList
	if w.source.Pages != nil {
		p.pages = *w.source.Pages
	}
	return p
}

func (p *webPager) close() {}

func (p *webPager) counted() bool {
	return p.source.Pages != nil && p.pages.Next == "" && p.pages.Cursor == "" && p.pages.Click == ""
}

func (p *webPager) next(ctx context.Context, before int) (*listPage, error) {
	if len(p.sitemaps) > 0 {
		request := p.follow(p.sitemaps[0])
		p.sitemaps = p.sitemaps[1:]
		result, _, err := p.get(ctx, request, before)
		result.part, result.more = true, len(p.sitemaps) > 0 || p.listMore
		result.capped = len(p.visited) > maxSitemaps+p.count
		return result, err
	}

	request := p.request()
	p.count++
	result, list, err := p.get(ctx, request, before)
	if fault, ok := errors.AsType[*model.Fault](err); ok && p.count > 1 && p.counted() && missing(fault) {
		return nil, nil
	}
	if err != nil || list == nil || p.brokeOff {
		return result, err
	}
	if p.pages.Next == "" && request.Body != nil && p.count > 1 {
		// The pages share a URL, which is the key where each is one item.
		result.address += "#" + p.token
	}
	if p.token = list.Next + list.Cursor; p.counted() {
		result.more = true
	} else {
		result.more = p.token != "" && p.visited.Add(model.Key(p.token))
	}
	result.capped = result.more && p.count >= p.pages.Max
	if len(p.sitemaps) > 0 {
		p.listMore = result.more && !result.capped
		result.part, result.more, result.capped = true, true, false
	}
	return result, nil
}

func missing(fault *model.Fault) bool {
	return fault.HTTPStatus == http.StatusNotFound || fault.HTTPStatus == http.StatusGone
}

// request returns the request for the next page of the list.
func (p *webPager) request() gate.Request {
	if p.pages.Next != "" && p.count > 0 {
		if p.source.Format == config.HTML {
			return p.follow(p.token) // a link is followed as a browser would, whatever led to its page
		}
		return p.fill(p.token, "", false)
	}
	if p.counted() {
		p.token = strconv.Itoa(p.pages.Start + p.count*p.pages.Step)
	}
	if p.count > 0 {
		return p.fill(p.from.URL, p.token, p.counted())
	}
	address := p.from.URL
	if p.pages.First != "" {
		address = p.pages.First
	}
	request := p.fill(address, p.token, p.counted())
	request.Validators = p.validators()
	p.visited.Add(model.Key(request.URL))
	return request
}

// get fetches and reads a page. The list is nil for a 304.
func (p *webPager) get(ctx context.Context, request gate.Request, before int) (*listPage, *extract.List, error) {
	page, list, err := p.readPage(ctx, request, before)
	result := &listPage{address: request.URL, page: page}
	if err != nil || list == nil {
		return result, nil, err
	}
	result.items = list.Items
	for _, sitemap := range list.Sitemaps {
		if p.visited.Add(model.Key(sitemap)) {
			p.sitemaps = append(p.sitemaps, sitemap)
		}
	}
	return result, list, nil
}

func (p *webPager) loadList(ctx context.Context, request gate.Request, before int) (*model.Page, *extract.List, error) {
	seat := p.newSeat()
	defer seat.Leave()
	request.Seat, seat.first = seat, p.read.Pages == 0
	page, err := p.load(ctx, request)
	if err != nil || page.NotModified {
		return page, nil, err
	}
	list, err := parsing(p.Collector, func() (*extract.List, error) { return p.reader.ListAfter(page, p.from.Set, before) })
	return page, list, err
}
