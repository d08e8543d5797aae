package collect

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"sujip/internal/extract"
	"sujip/internal/fetch"
	"sujip/internal/fetch/robots"
	"sujip/internal/model"
	"sujip/internal/site"
)

// pageValidatorLife bounds how long a server that answers 304 by mistake can hide a change to a site's page.
// It is longer than a start URL's, or a weekly crawl would always be sent every page.
const pageValidatorLife = 30 * 24 * time.Hour

// siteAnswer is what became of a visit: a page, or an error.
type siteAnswer struct {
	page *site.Page
	// asked says that it took a request. Text is the page's own words, if they are at hand.
	asked bool
	text  string
	err   error
	// An interstitial comes with its fault, and with the page as it was sent.
	interstitial model.Interstitial
	sent         *model.Page
}

// isFresh reports whether this crawl has had its answer for a link, in an earlier run.
func (c *siteCrawl) isFresh(v *visit) bool {
	page := v.stored
	return page != nil && page.Crawl == c.progress.Crawl && page.Reading == c.reading &&
		page.Trouble != site.Failed && (page.Trouble != site.Gone || page.URL == v.URL)
}

func (c *siteCrawl) validatorsOf(page *site.Page) model.Validators {
	if c.trusting && (c.keeper == nil || !c.keeper.Bare()) && page != nil && page.Reading == c.reading && time.Since(page.Fetched).Abs() < pageValidatorLife {
		return page.Validators
	}
	return model.Validators{}
}

// get reads a link. Several may run at once, so it changes nothing of the crawl.
func (c *siteCrawl) get(ctx context.Context, v *visit) siteAnswer {
	switch {
	case ctx.Err() != nil:
		return siteAnswer{err: ctx.Err()}
	case c.isFresh(v):
		return siteAnswer{page: v.stored, text: textOf(v.stored.Item)}
	case c.notes.challenges.Load() >= maxChallenges:
		return siteAnswer{err: errChallenged}
	}
	request := c.follow(c.unmask.Replace(v.URL))
	request.Validators = c.validatorsOf(v.stored)
	if v.Sitemap {
		return c.ask(ctx, v, request, c.readSitemap)
	}
	// Any other redirect is a link, which may be out of scope or lead to a page that has been read.
	request.Follows = func(to *url.URL) bool { return site.Identity(c.cleaned(to)) == v.identity }
	return c.ask(ctx, v, request, func(response *fetch.Response) siteAnswer {
		if landed := c.cleaned(response.Page.URL); site.Identity(landed) != v.identity { // a browser follows them all
			return siteAnswer{err: &fetch.Redirect{To: landed}}
		}
		parsed, err := c.parse(response)
		if err != nil {
			return siteAnswer{err: err}
		}
		defer parsed.Release()
		return c.readPage(v, response, parsed)
	})
}

func (c *siteCrawl) cleaned(address *url.URL) string {
	return c.scope.Clean(c.Config.Mask(address.String()))
}

// ask sends a request, and has a page that is sent in full read within a slot.
func (c *siteCrawl) ask(ctx context.Context, v *visit, request fetch.Request, read func(*fetch.Response) siteAnswer) (got siteAnswer) {
	slot := c.newSlot()
	defer slot.Leave()
	request.Slot, request.OnlyHTML, request.Guessed = slot, !v.Sitemap, v.Guessed
	response, err := c.fetcher(v).Fetch(ctx, request)
	if err != nil {
		return siteAnswer{asked: true, err: err}
	}
	defer response.Release()
	switch {
	case !response.Page.NotModified:
		got = read(response)
	case site.Identity(c.cleaned(response.Page.URL)) != site.Identity(v.stored.URL):
		// The validators were those of the page that the address used to lead to.
		slot.Leave()
		request.Validators = model.Validators{}
		return c.ask(ctx, v, request, read)
	default:
		page := *v.stored
		page.Trouble, page.Problem = "", nil
		got = siteAnswer{page: &page, text: textOf(page.Item)}
	}
	got.asked = true
	return got
}

func (c *siteCrawl) fetcher(v *visit) fetch.Fetcher {
	switch {
	case c.saved != nil:
		return fetch.File(c.saved)
	case v.Sitemap:
		return c.session
	case c.source.Browser == nil:
		return c.keeping(c.session)
	}
	renderer := c.renderer(*c.source.Browser)
	if v.Depth == 0 {
		renderer.Template.Screenshot = c.Screenshot
	}
	return c.keeping(c.session.Through(renderer))
}

func (c *siteCrawl) parse(response *fetch.Response) (*extract.SitePage, error) {
	page := response.Page
	if !page.Rendered && (!fetch.MayBeHTML(page.ContentType) || page.ContentType == "" && !strings.HasPrefix(http.DetectContentType(page.Body), "text/")) {
		return nil, fetch.NotHTML(page.ContentType)
	}
	return c.reader.SitePage(page, c.Config.Agent)
}

func (c *siteCrawl) newPage(sent *model.Page) *site.Page {
	return &site.Page{URL: c.cleaned(sent.URL), Reading: c.reading, Validators: sent.Validators, Fetched: time.Now()}
}

// admit returns those of the links that are followed.
func (c *siteCrawl) admit(links []string) (admitted []string) {
	for _, link := range links {
		if address := c.scope.Admit(c.Config.Mask(link)); address != "" {
			admitted = append(admitted, address)
		}
	}
	return admitted
}

func (c *siteCrawl) readPage(v *visit, response *fetch.Response, parsed *extract.SitePage) siteAnswer {
	page := c.newPage(response.Page)
	if kind := asRendered(parsed.Interstitial, response.Page); kind != "" {
		return siteAnswer{err: interstitialFault(kind), interstitial: kind, sent: response.Page}
	}
	var asks robots.Directives
	if c.source.IgnoreRobots == "" {
		asks = robots.ParseDirectives(slices.Concat(parsed.Robots, response.Header.Values("X-Robots-Tag")), c.Config.Agent)
	} else {
		page.Links = c.admit(parsed.Unwanted)
	}
	if !asks.NoFollow {
		page.Links = append(c.admit(parsed.Links), page.Links...)
	}
	address := page.URL
	if canonical := c.scope.Admit(c.Config.Mask(parsed.Canonical)); canonical != "" && site.Identity(canonical) == v.identity {
		address = canonical
	} else {
		page.Canonical = canonical
	}
	item, err := parsed.Item(address, v.Depth, c.from.Set)
	if err != nil {
		return siteAnswer{err: err}
	}
	text := textOf(c.masked(item))
	// Only the start page is read although it is excluded.
	if page.Wording, page.NoIndex = site.Wording(text), asks.NoIndex; !page.NoIndex && !c.scope.Excludes(page.URL) {
		page.Item = item
	}
	if !item["markdown"].IsSet() && v.stored != nil && v.stored.Reading == c.reading && v.stored.Item["markdown"].IsSet() && !c.Accept && !page.NoIndex {
		return siteAnswer{err: errEmptied}
	}
	return siteAnswer{page: page, text: text}
}

var errEmptied = model.Faultf(model.Unreadable, "the page has no text, and had some before")

// textOf returns what a page says.
func textOf(item model.Item) string {
	return strings.TrimSpace(item["title"].Text + "\n" + item["markdown"].Text)
}

func (c *siteCrawl) readSitemap(response *fetch.Response) siteAnswer {
	pages, sitemaps, err := c.reader.SitemapLinks(response.Page)
	if err != nil {
		return siteAnswer{err: err}
	}
	page := c.newPage(response.Page)
	page.Links = c.admit(pages)
	for _, address := range sitemaps {
		page.Sitemaps = append(page.Sitemaps, c.scope.Clean(c.Config.Mask(address)))
	}
	return siteAnswer{page: page}
}
