package collect

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"sujip/internal/fetch"
	"sujip/internal/fetch/gate"
	"sujip/internal/model"
	"sujip/internal/site"
)

// settle acts on what became of a visit.
func (c *siteCrawl) settle(v *visit, got siteAnswer) {
	c.Progress.Done.Add(1)
	if got.interstitial == model.Challenge {
		c.notes.challenges.Add(1)
	} else if got.asked && c.notes.challenges.Load() < maxChallenges {
		c.notes.challenges.Store(0)
	}
	if got.err != nil {
		if got.page = c.explain(v, got); got.page == nil {
			return
		}
	}
	c.take(v, got)
}

// explain returns what is to be known of a page that was not read. It returns nil if there is nothing to know, as when it was not asked for.
func (c *siteCrawl) explain(v *visit, got siteAnswer) *site.Page {
	page := &site.Page{URL: v.URL, Reading: c.reading}
	fault := model.AsFault(got.err, model.Unreadable)
	// What has given a row does not vanish on a refusal, unless the user says so.
	hadRow := v.stored != nil && v.stored.Item != nil && !c.Accept
	redirect, redirected := errors.AsType[*fetch.Redirect](got.err)
	switch status := fault.HTTPStatus; {
	case errors.Is(got.err, errChallenged) || errors.Is(got.err, gate.ErrHostLeft) || fault.Temporary || fault.Reason == model.RateLimited && status == 0:
		if v.Sitemap && !c.isOwn(v) {
			page.Trouble = site.Gone
			break
		}
		c.leaveUnasked(v, got.err)
		return nil
	case fault.Reason == model.RobotsDenied:
		if c.pages.Drop(v.id); !v.Guessed {
			c.notes.disallowed.add(v.URL)
		}
		return nil
	case v.Guessed && (v.stored == nil || len(v.stored.Links)+len(v.stored.Sitemaps) == 0 || status < http.StatusInternalServerError):
		return page
	case errors.Is(got.err, fetch.ErrNotHTML) && !hadRow:
		return page
	case redirected:
		page.Redirect = c.scope.Admit(c.Config.Mask(redirect.To))
		if !hadRow || !site.IsLogin(redirect.To) && (redirect.Permanent || c.isMove(page.Redirect)) {
			return page
		}
		page.Trouble, page.Redirect = site.Refused, ""
	case missing(fault) || v.Sitemap && (!c.isOwn(v) || fault.Reason == model.Unreadable):
		page.Trouble = site.Gone
	case got.interstitial == model.Challenge:
		page.Trouble = site.Failed
	case got.interstitial != "" || errors.Is(got.err, errEmptied) || errors.Is(got.err, fetch.ErrNotHTML),
		fault.Reason == model.TooManyRedirects || fault.Reason == model.AddressDenied,
		status/100 == 4 && status != http.StatusRequestTimeout && status != http.StatusTooManyRequests:
		page.Trouble = site.Refused
	default:
		page.Trouble = site.Failed
	}
	page.Problem = c.problem(v.URL, fault, "")
	switch {
	case page.Trouble == site.Refused && hadRow:
		page.Trouble = site.Failed
		page.Problem.Message += "; its row is kept: if the page is no longer to be read, `sujip run --accept " + c.source.Name + "`"
	case page.Trouble == site.Failed && !v.Sitemap && got.interstitial == "" && fault.Reason != model.RateLimited:
		page.Problem.Message += "; if that lasts, name the page in `site.exclude`"
	}
	if page.Trouble == site.Failed && v.stored != nil {
		// Its links still lead to the pages behind it, and its validators still hold.
		kept := *v.stored
		kept.Trouble, kept.Problem = page.Trouble, page.Problem
		return &kept
	}
	return page
}

// isMove reports whether a page that had a row has moved by a temporary redirect to that address, which is "" if out of scope.
// A site in trouble sends its pages to its start page, or many to one notice.
func (c *siteCrawl) isMove(to string) bool {
	const mostMerged, mostRemembered = 2, 1000
	if to = site.Identity(to); to == "" || to == site.Identity(c.progress.Start) {
		return false
	}
	if len(c.movedTo) >= mostRemembered {
		clear(c.movedTo)
	}
	c.movedTo[to]++
	return c.movedTo[to] <= mostMerged
}

// isOwn tells a site's own sitemap from one on another host, such as a copy's robots.txt may still name.
func (c *siteCrawl) isOwn(v *visit) bool { return strings.HasPrefix(v.URL, c.scope.Origin()+"/") }

// leaveUnasked deals with a link whose host takes no more requests in this run.
func (c *siteCrawl) leaveUnasked(v *visit, why error) {
	c.read = append(c.read, v.id)
	switch {
	case v.Guessed && (v.stored == nil || len(v.stored.Links)+len(v.stored.Sitemaps) == 0):
		return
	case v.stored != nil && v.stored.Trouble == site.Refused:
		// A few pages that are only for members must not keep every run from being ok.
		c.notes.refused(v, v.stored.Problem)
		return
	case !c.notes.unasked && !errors.Is(why, errChallenged):
		c.report.fail(v.URL, why)
	}
	if c.notes.unasked = true; v.stored != nil {
		c.followLinks(v, v.stored, v.Trail)
	}
}

// take keeps a page, hands on its row and follows its links.
func (c *siteCrawl) take(v *visit, got siteAnswer) {
	page, trail := got.page, v.Trail
	if c.visits++; page.Trouble != site.Gone { // another spelling of its address may still work
		c.read = append(c.read, v.id)
	}
	switch page.Trouble {
	case site.Gone:
		c.notes.broken(v, page.Problem)
		c.step(v, false)
	case site.Refused:
		c.notes.refused(v, page.Problem)
		c.step(v, false)
	case site.Failed:
		c.report.fail(page.Problem.URL, model.Faultf(page.Problem.Reason, "%s", page.Problem.Message))
		c.report.odd = cmp.Or(c.report.odd, got.sent)
	default:
		c.advanced = c.advanced || got.asked && !v.Sitemap
		if page.Item != nil || page.NoIndex || len(page.Links) > 0 && !v.Sitemap {
			trail = c.takeContent(v, got)
		}
	}
	c.followLinks(v, page, trail)
	if got.asked {
		page.Crawl, page.Depth = c.progress.Crawl, v.Depth
		c.pages.Put(v.id, page)
	}
}

// takeContent returns the trail that the page's links are on.
func (c *siteCrawl) takeContent(v *visit, got siteAnswer) (trail string) {
	page := got.page
	c.report.read.Pages++
	if v.stored == nil || v.stored.Wording != page.Wording {
		page.Changed = c.progress.Crawl
	} else {
		page.Changed = v.stored.Changed
	}
	// A server that answers every address with the same page turns each relative link into a deeper one.
	echo := page.Wording != 0 && page.Wording == v.After
	deeper := strings.Count(v.URL, "/") > strings.Count(v.From, "/")
	if got.text != "" || page.Wording == 0 { // the words of a page that gives no row are not kept
		page.New = c.traps.IsNew(v.identity, got.text) && !echo
	}
	c.step(v, page.New)
	page.Minor = v.Trail != "" && !page.New
	switch {
	case page.Item == nil:
	case page.Canonical != "":
		page.Minor = true
		c.awaitCanonical(v, page.Canonical)
	case echo && deeper || c.rows.copies.Add(page.URL, page.Item):
		page.Minor = true
	default:
		c.rows.add(v, page)
	}
	if page.New {
		return ""
	}
	return cmp.Or(v.Trail, site.Family(v.identity))
}

func (c *siteCrawl) step(v *visit, isNew bool) {
	if c.traps.Step(v.Trail, isNew) {
		c.notes.list("", c.problem(v.URL, model.Faultf(model.PageLimit, "page after page under %s says nothing new, as in an endless calendar or filter, "+
			"so their links are no longer followed: name them in `site.exclude` to save these requests", v.Trail), ""))
	}
}

// awaitCanonical queues the page that another calls canonical, and that other behind it.
func (c *siteCrawl) awaitCanonical(v *visit, canonical string) {
	c.found = append(c.found, site.Link{URL: canonical, From: v.URL, Depth: v.Depth},
		site.Link{URL: v.URL, Depth: v.Depth, Hops: v.Hops + 1, Canonical: canonical})
}

// settleCanonical gives a page a row of its own, unless the one that it calls canonical truly stands for it.
// Templates often name one address on every page, and believing that would lose the site.
func (c *siteCrawl) settleCanonical(ctx context.Context, v *visit) error {
	target := newVisit(site.Link{URL: v.Canonical})
	stored, err := c.pages.Load(model.Detach(ctx), target.id)
	page, other := v.stored, stored[target.id]
	if err != nil || page == nil || page.Item == nil {
		return err
	}
	if other == nil || other.Crawl != c.progress.Crawl {
		if c.notes.unasked || c.capped || other != nil && other.Trouble == site.Failed {
			return nil
		}
		other = &site.Page{} // it may not be read
	}
	next := cmp.Or(other.Redirect, other.Canonical)
	switch returns := site.Identity(next) == v.identity; {
	case other.Trouble == site.Failed:
		return nil
	case other.Item != nil && !c.standsFor(other, page):
	case returns && other.Item != nil && target.id < v.id: // each names the other, and only one is kept
		return nil
	case next != "" && !returns && v.Hops < gate.MaxRedirects:
		c.awaitCanonical(v, next)
		return c.checkpoint(ctx)
	case next == "" && other.Item != nil:
		return nil
	}
	if !c.rows.copies.Add(page.URL, page.Item) {
		c.rows.add(v, page)
	}
	return nil
}

func (c *siteCrawl) standsFor(canonical, page *site.Page) bool {
	path := func(address string) string {
		address, _, _ = strings.Cut(address, "?")
		return site.Identity(address)
	}
	ours, theirs := page.Item["markdown"].Text, canonical.Item["markdown"].Text
	if path(canonical.URL) == path(c.progress.Start) && path(page.URL) != path(canonical.URL) {
		// This is the usual mistake, so only the very same words are believed.
		return site.Wording(ours) == site.Wording(theirs)
	}
	// A site may give all its pages one title, so that alone is not enough between a script's pages and the bare script.
	sameTitle := page.Item["title"].Text == canonical.Item["title"].Text
	return sameTitle && path(page.URL) != path(canonical.URL) || site.Alike(ours, theirs)
}
