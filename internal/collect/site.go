package collect

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/site"
	"sujip/internal/verdict"
)

const (
	// openCrawlLife is how long a crawl that broke off waits for a run to go on with it. It outlasts a weekly schedule.
	openCrawlLife = 8 * 24 * time.Hour
	// For each page of `site.max_pages` a crawl may look at so many addresses, and queue so many links. Small limits get a margin.
	visitsPerPage, spareVisits = 3, 200
	linksPerPage, spareLinks   = 20, 10_000
)

const noSitePages = "every page asks not to be indexed, or is excluded: for a site of your own, set `ignore_robots`"

// siteCrawl reads one start URL of `format: site`, breadth first.
//
// Every run walks the whole site and hands on every page, so the verdict and a snapshot see all of it. A page costs a request
// only if the crawl has not asked for it yet, and a crawl lasts until one of its runs gets to the end.
type siteCrawl struct {
	*startURL
	report   *report
	store    site.Store
	maxPages int
	saved    []byte // stands for the start page in a trial
	// trusting says that a 304 is believed.
	trusting bool
	// unmask puts the start URL's secrets back into an address. All that is queued or kept is masked.
	unmask *strings.Replacer

	pages    *site.Pages
	progress site.Progress
	scope    *site.Scope
	reading  string // as in site.Page

	work *site.Work
	// late holds the pages that were not read last time. The gate leaves a host that keeps refusing, so they must not go first.
	waiting, late *site.Queue
	// found and read wait to be added to the work: links, and the ids of pages.
	found   []site.Link
	read    []string
	traps   *site.Traps
	movedTo map[string]int // see isMove
	rows    siteRows
	notes   siteNotes

	visits, links, sitemaps int
	capped                  bool // a limit has left something unread
	advanced                bool // some page besides the first was read from the web
}

func newSiteCrawl(s *startURL, store site.Store) *siteCrawl {
	r := &report{startURL: s}
	c := &siteCrawl{startURL: s, report: r, store: store, maxPages: s.source.Site.MaxPages, traps: site.NewTraps(), movedTo: map[string]int{},
		trusting: !s.Accept && !s.Backfill && s.source.Browser == nil && !verdict.Recheck(s.history),
		pages:    site.NewPages(store, s.source.Name, s.start.Targets[s.index].ID)}
	c.rows.crawl, c.notes.report = c, r
	var secrets []string
	for part := range strings.FieldsFuncSeq(s.from.URL, func(r rune) bool { return strings.ContainsRune("/?&@", r) }) {
		if masked := s.Config.Mask(part); masked != part {
			secrets = append(secrets, masked, part)
		}
	}
	c.unmask = strings.NewReplacer(secrets...)
	return c
}

// readStart reads a start URL in the way of its source.
func (s *startURL) readStart(ctx context.Context) model.Read {
	if s.source.Format == config.WholeSite {
		return newSiteCrawl(s, s.Sites).run(ctx).read
	}
	if len(s.levels) > 0 {
		return newViaReader(s).run(ctx).read
	}
	return newListReader(s).run(ctx).read
}

func (c *siteCrawl) run(ctx context.Context) *report {
	read := &c.report.read
	if err := c.crawl(ctx); err != nil && !c.report.stopped(ctx) {
		c.report.fail(c.from.URL, model.AsFault(err, model.Database))
	}
	c.notes.sumUp()
	if c.capped && !c.source.Site.MaxGiven {
		c.report.fail(c.from.URL, model.Faultf(model.PageLimit, "the site goes on after %d pages, and %d is the default limit: "+
			"write `site.max_pages`, as high as you want to go, or narrow the crawl with `site.exclude`", read.Tally.Items, c.maxPages))
	}
	switch read.FirstPage, read.Hint = read.Tally.Items, noSitePages; {
	case read.Fault != nil || read.Interrupted:
	case c.capped:
		read.Ending = model.Capped
	default:
		read.Ending = model.Whole
	}
	c.report.attachEvidence(ctx)
	return c.report
}

// crawl returns what kept it from going on. The faults of single pages are in the report.
func (c *siteCrawl) crawl(ctx context.Context) error {
	if err := c.begin(ctx); err != nil || c.report.read.Interstitial != "" {
		return err
	}
	lasting, err := model.Detach(ctx), c.walk(ctx)
	c.rows.release()
	if err != nil {
		return err
	}
	// A host that lets nothing more through must not keep the pages that were read from being asked for again.
	stopped := c.report.stopped(ctx)
	c.progress.Open = stopped || c.notes.unasked && c.advanced
	if err := c.pages.SaveProgress(lasting, &c.progress); err != nil || stopped {
		return err
	}
	return c.work.Clear(lasting)
}

// begin takes up the crawl that is open, or starts one, and reads the start page.
func (c *siteCrawl) begin(ctx context.Context) (err error) {
	if err := c.unsendable(c.starts[c.index]); err != nil {
		return err
	}
	lasting := model.Detach(ctx)
	if c.progress, err = c.pages.Progress(lasting); err != nil {
		return err
	}
	if !c.progress.Open || time.Since(c.progress.Worked) > openCrawlLife {
		c.progress.Crawl, c.progress.Open = rand.Text(), true
	}
	if c.work, err = site.NewWork(lasting, c.store, c.source.Name, c.start.Targets[c.index].ID, c.start.UID); err != nil {
		return err
	}
	c.waiting, c.late = c.work.Queue("links"), c.work.Queue("late")
	return c.readStartPage(ctx)
}

// walk follows links first, so that a page's depth is its distance from the start wherever it has one.
func (c *siteCrawl) walk(ctx context.Context) error {
	for _, step := range []func(context.Context) error{c.drain, c.findSitemaps, c.drain, c.findUnlinked, c.drain} {
		if err := step(ctx); err != nil || ctx.Err() != nil {
			return err
		}
	}
	for !c.late.Empty() && !c.isOver(ctx) {
		if err := c.readSome(ctx, c.late); err != nil {
			return err
		}
		if err := c.drain(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (c *siteCrawl) isOver(ctx context.Context) bool {
	return ctx.Err() != nil || c.capped && c.room() == 0
}

// room returns how many more pages may be asked for.
func (c *siteCrawl) room() int {
	return max(0, min(c.maxPages-c.rows.count, spareVisits+visitsPerPage*c.maxPages-c.visits))
}

// drain reads until no link waits.
func (c *siteCrawl) drain(ctx context.Context) error {
	err := c.checkpoint(ctx)
	for err == nil && !c.waiting.Empty() && !c.isOver(ctx) {
		err = c.readSome(ctx, c.waiting)
	}
	return err
}

// findSitemaps asks in the usual places too, since the manual in a folder seldom has a say in its host's robots.txt.
func (c *siteCrawl) findSitemaps(ctx context.Context) error {
	if c.source.Site.MaxDepth != nil || c.isOver(ctx) {
		return nil
	}
	// If robots.txt is out of reach by now, the sitemaps that are guessed will meet that too.
	named, _ := c.session.Sitemaps(ctx, c.scope.Origin())
	for _, address := range named {
		c.found = append(c.found, site.Link{URL: c.scope.Clean(c.Config.Mask(address)), From: c.scope.Origin() + "/robots.txt", Sitemap: true})
	}
	c.found = append(c.found, site.Link{URL: c.scope.FolderURL() + "sitemap.xml", Sitemap: true, Guessed: true})
	if len(named) == 0 {
		c.found = append(c.found, site.Link{URL: c.scope.Origin() + "/sitemap.xml", Sitemap: true, Guessed: true})
	}
	return nil
}

// findUnlinked goes through the pages of earlier crawls that this run has not met. One that gave a row is asked for,
// since a page is not gone just because a link is. The others are forgotten, and with `--accept` all are.
func (c *siteCrawl) findUnlinked(ctx context.Context) error {
	if c.notes.unasked {
		return nil
	}
	const atOnce = 50
	lasting := model.Detach(ctx)
	return c.pages.Each(lasting, func(ids []string) error {
		met, err := c.work.Seen(lasting, ids)
		if err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		var unmet []string
		for i, id := range ids {
			if !met[i] {
				unmet = append(unmet, id)
			}
		}
		for chunk := range slices.Chunk(unmet, atOnce) {
			pages, err := c.pages.Load(lasting, chunk...)
			if err != nil {
				return err
			}
			for _, id := range chunk {
				if page := pages[id]; c.isWorthAsking(page) {
					c.found = append(c.found, site.Link{URL: c.scope.Admit(page.URL), Depth: page.Depth})
				} else {
					c.pages.Drop(id)
				}
			}
		}
		return c.checkpoint(ctx)
	})
}

func (c *siteCrawl) isWorthAsking(page *site.Page) bool {
	return page != nil && page.Item != nil && !page.Minor && !c.Accept && !c.capped && c.scope.Admit(page.URL) != "" && c.reaches(page.Depth)
}

func (c *siteCrawl) reaches(depth int) bool {
	return c.source.Site.MaxDepth == nil || depth <= *c.source.Site.MaxDepth
}
