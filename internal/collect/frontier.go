package collect

import (
	"context"
	"iter"
	"net/http"
	"strconv"
	"strings"

	"sujip/internal/config"
	"sujip/internal/extract"
	"sujip/internal/fetch"
	"sujip/internal/model"
)

// maxSitemaps bounds the sitemaps that one start URL's indexes may lead to.
const maxSitemaps = 10_000

// frontier gives one start URL's pages in order.
type frontier interface {
	// next returns the page that follows so many items. It is never nil: with an error, it has the address that failed.
	next(ctx context.Context, before int) (*listPage, error)
	// again makes next ask for the same page once more, and reports whether it can. Taken says that its items have been read.
	again(taken bool) bool
	close()
}

// listPage is one page of a list.
type listPage struct {
	address string      // what was asked for
	token   string      // what filled {page}
	page    *model.Page // nil where items come from no page
	header  http.Header
	sent    exchange
	// shownBefore is how many items of earlier pages a rendered page still shows or, if negative, how many of its own it has dropped.
	shownBefore int
	parsed      *extract.Parsed
	items       []model.Item
	rest        iter.Seq2[[]model.Item, error] // the later parts of a large file, or nil
	extract.Paging
	flaw error // what the reply says is wrong with it, though it has items

	// more says that another page may follow, and capped that a limit which the user wrote keeps it from being read.
	more, capped bool
	// overLimit marks the page after the default limit, which is only asked for to learn whether there is more.
	overLimit bool
	// part marks a piece of an unordered whole, such as one sitemap of an index. What it holds
	// says nothing of where the list ends, and if it fails the others are still read.
	part bool
	// promised says that the page before named this one, and repeated that its items have been read once already.
	promised, repeated bool
	// In the browser: a click led to it; there was nothing left to click; a limit ended its steps; a fault did.
	clicked, gone, stepsCapped, brokeOff bool
}

// limit notes what `pages.max` means for the page of that number.
func (p *listPage) limit(pages *config.Pages, number int) {
	p.overLimit = number > pages.Max
	p.capped = p.more && number >= pages.Max && pages.MaxGiven
}

func (s *startURL) newFrontier(r *report) frontier {
	if err := s.unsendable(s.starts[s.index]); err != nil {
		return failedFrontier{s.from.URL, err}
	}
	switch pages := s.source.Pages; {
	case len(s.source.Command) > 0:
		return &commandFrontier{startURL: s}
	case pages != nil && pages.Click != "":
		return &clickFrontier{renderer: renderer{s, r}}
	case s.source.Browser != nil:
		return s.newWebFrontier(renderer{s, r}.readList)
	}
	return s.newWebFrontier(s.listFrom(s.session))
}

// pageReader gets and parses the page that a request asks for. The list is nil for a 304.
type pageReader func(ctx context.Context, request fetch.Request, before int, into *listPage) (*extract.List, error)

func (s *startURL) listFrom(source fetch.Fetcher) pageReader {
	return func(ctx context.Context, request fetch.Request, before int, into *listPage) (*extract.List, error) {
		slot := s.newSlot()
		defer slot.Leave()
		request.Slot, slot.first = slot, before == 0
		response, sent, err := s.send(ctx, source, request)
		if into.sent = sent; err != nil {
			return nil, err
		}
		defer response.Release()
		if into.page, into.header = response.Page, response.Header; into.page.NotModified {
			return nil, nil
		}
		if s.inParts {
			return s.reader.ListInParts(into.page, s.from.Set, before)
		}
		return s.reader.ListAfter(into.page, s.from.Set, before)
	}
}

// webFrontier follows `pages`, and the indexes of a sitemap.
type webFrontier struct {
	*startURL
	read     pageReader
	pages    config.Pages
	count    int          // pages asked for
	token    string       // the next value of {page}, or the next URL
	used     string       // the token of the page that was asked for last
	repeated bool         // the next page is that one again, whose items have been read
	visited  model.KeySet // tokens and sitemaps, so that a circle ends
	sitemaps []string     // still to be read
	offsets  offsets
	posts    postBacks
	charset  extract.Charset // of the requests that the source writes
	listMore bool            // `pages` has another page, after the sitemaps
}

func (s *startURL) newWebFrontier(read pageReader) *webFrontier {
	f := &webFrontier{startURL: s, read: read, pages: config.Pages{Max: 1}, visited: model.KeySet{}}
	f.charset = extract.CharsetOf(s.source)
	if s.source.Pages != nil {
		f.pages = *s.source.Pages
	}
	return f
}

func (f *webFrontier) close() {}

func (f *webFrontier) again(taken bool) bool {
	if f.token != f.used {
		f.visited.Remove(model.Key(f.token))
	}
	f.count, f.token, f.repeated, f.offsets.next = f.count-1, f.used, taken, f.offsets.last
	return true
}

func countsPages(source *config.Source) bool {
	pages := source.Pages
	return pages != nil && pages.Next == "" && pages.Cursor == "" && pages.Click == ""
}

func (f *webFrontier) next(ctx context.Context, before int) (*listPage, error) {
	if len(f.sitemaps) > 0 {
		request := f.follow(f.sitemaps[0])
		f.sitemaps = f.sitemaps[1:]
		page, _, err := f.get(ctx, request, before)
		page.part, page.more = true, len(f.sitemaps) > 0 || f.listMore
		page.capped = page.more && len(f.visited) > maxSitemaps+f.count
		return page, err
	}

	request, counted := f.request(), countsPages(f.source)
	f.count, f.used, f.offsets.last = f.count+1, f.token, f.offsets.next
	page, list, err := f.getInCharset(ctx, request, before)
	if list != nil && counted && f.pages.Step == config.StepItems && !f.offsets.advance(f.ids(page)) {
		f.count--
		return f.next(ctx, before)
	}
	page.promised, page.repeated, f.repeated = !counted, f.repeated, false
	if err != nil || list == nil || page.brokeOff {
		return page, err
	}
	if f.pages.Next == "" && f.count > 1 && (request.Body != nil || !strings.Contains(f.from.URL, placeholder) && (f.pagesByHeader() || pagesByGoto(f.source))) {
		// The pages share a URL, which is the key where each is one item.
		page.address += "#" + f.token
	}
	f.noteSubmission(list)
	if f.token = list.Next + list.Cursor; counted {
		page.more = true
	} else if page.more = f.token != "" && f.visited.Add(model.Key(f.token)); !page.more {
		f.token = f.used
	}
	if page.limit(&f.pages, f.count); len(f.sitemaps) > 0 {
		f.listMore = page.more && f.count < f.pages.Max
		page.part, page.more, page.capped = true, true, false
	}
	return page, nil
}

// isPage reports whether a source's replies are HTML pages, and not data.
func isPage(source *config.Source) bool { return source.Format == config.HTML && source.HTMLIn == "" }

func missing(fault *model.Fault) bool {
	return fault.HTTPStatus == http.StatusNotFound || fault.HTTPStatus == http.StatusGone
}

// request returns the request for the next page of the list.
func (f *webFrontier) request() fetch.Request {
	counted := countsPages(f.source)
	if f.pages.Next != "" && f.count > 0 {
		if isPage(f.source) {
			return f.followNext() // a link is followed as a browser would, whatever led to its page
		}
		return f.fill(f.token, "", false)
	}
	if counted {
		f.token = strconv.Itoa(f.pages.Start + f.count*int(f.pages.Step) + f.offsets.next)
	}
	if f.count > 0 {
		return f.fill(f.from.URL, f.token, counted)
	}
	request := f.fill(f.firstAddress(), f.token, counted)
	// A first page that is asked for again has been visited, and a 304 would then stand for the answer that was in doubt.
	if f.visited.Add(model.Key(request.URL)) {
		request.Validators = f.validators()
	}
	return request
}

func (f *webFrontier) get(ctx context.Context, request fetch.Request, before int) (*listPage, *extract.List, error) {
	page := &listPage{address: request.URL}
	if f.pages.Next == "" {
		page.token = f.token
	}
	list, err := f.read(ctx, request, before, page)
	graphQL := f.source.AsksGraphQL(f.from)
	if err != nil && graphQL {
		err = f.explainGraphQL(err)
	}
	if err != nil || list == nil {
		return page, nil, err
	}
	if page.page != nil {
		list.AddHeaders(&f.pages, page.header.Values, page.page.URL)
	}
	if page.items, page.parsed, page.Paging = list.Items, list.Page, list.Paging; graphQL {
		if err := f.checkGraphQL(page); err != nil {
			return page, nil, err
		}
	}
	page.rest = list.Rest
	for _, sitemap := range list.Sitemaps {
		if f.visited.Add(model.Key(sitemap)) {
			f.sitemaps = append(f.sitemaps, sitemap)
		}
	}
	return page, list, nil
}
