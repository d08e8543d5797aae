package collect

import (
	"cmp"
	"context"
	"slices"
	"time"

	"sujip/internal/fetch/gate"
	"sujip/internal/model"
	"sujip/internal/site"
)

const (
	// A crawl saves its pages after so many, or after so long. A kill costs no more than that.
	savedTogether = 16
	saveEvery     = time.Second
	// maxSiteSitemaps bounds the sitemaps of one crawl. A host's index may list thousands for the parts that are out of scope.
	maxSiteSitemaps = 200
)

// visit is one link on its way to being read.
type visit struct {
	site.Link
	identity, id string
	stored       *site.Page // from an earlier visit, or nil
}

func newVisit(link site.Link) *visit {
	v := &visit{Link: link, identity: site.Identity(link.URL)}
	if v.id = site.PageID(v.identity); link.Sitemap {
		v.id = site.PageID("sitemap " + v.identity)
	}
	return v
}

// readSome reads the next few links of a queue.
func (c *siteCrawl) readSome(ctx context.Context, from *site.Queue) error {
	lasting, width := model.Detach(ctx), c.Config.Network.Pace(hostOf(c.progress.Start)).PerHost
	links, err := from.Pop(lasting, max(1, min(c.room(), max(savedTogether, 2*width))))
	if err != nil {
		return err
	}
	visits, compared, err := c.plan(lasting, links, from == c.late)
	if err != nil {
		return err
	}
	c.awaitSink(ctx)
	indexes, saved := make([]int, len(visits)), time.Now()
	for i := range indexes {
		indexes[i] = i
	}
	inOrder(width, indexes, func(i int) siteAnswer { return c.get(ctx, visits[i]) }, func(i int, got siteAnswer) {
		if got.err != nil && ctx.Err() != nil {
			return
		}
		c.settle(visits[i], got)
		if visits[i] = nil; time.Since(saved) > saveEvery {
			err, saved = cmp.Or(err, c.pages.Save(lasting)), time.Now()
		}
	})
	err = cmp.Or(err, c.checkpoint(ctx))
	for _, v := range compared {
		if err == nil && ctx.Err() == nil {
			err = c.settleCanonical(ctx, v)
		}
	}
	return err
}

// plan sorts links into those to visit now, and the pages that wait for their canonical one. It passes over all others.
func (c *siteCrawl) plan(ctx context.Context, links []site.Link, late bool) (visits, compared []*visit, err error) {
	all, ids := make([]*visit, len(links)), make([]string, len(links))
	for i, link := range links {
		all[i] = newVisit(link)
		ids[i] = all[i].id
	}
	met, err := c.work.Seen(ctx, ids)
	if err != nil {
		return nil, nil, err
	}
	stored, err := c.pages.Load(ctx, ids...)
	if err != nil {
		return nil, nil, err
	}
	for i, v := range all {
		switch v.stored = stored[v.id]; {
		case v.Canonical != "":
			compared = append(compared, v)
		case met[i] && !late || c.traps.Left(v.Trail):
			c.Progress.Due.Add(-1)
		case slices.Contains(ids[:i], v.id):
			// It is another spelling of a page that is about to be read, and is only needed if that one is broken.
			err = cmp.Or(err, c.waiting.Push(ctx, v.Link))
		case site.Loops(v.identity):
			c.Progress.Due.Add(-1)
			c.notes.looping.add(v.URL)
		case v.Sitemap && c.sitemaps >= maxSiteSitemaps:
			c.Progress.Due.Add(-1)
			c.notes.sitemaps.add(v.URL)
		case v.Sitemap:
			c.sitemaps++
			visits = append(visits, v)
		case c.room() == 0:
			c.capped = true
		case !late && v.stored != nil && v.stored.Trouble != "" && v.stored.Trouble != site.Gone && !c.isFresh(v):
			c.read = append(c.read, v.id)
			c.followLinks(v, v.stored, v.Trail)
			err = cmp.Or(err, c.late.Push(ctx, v.Link))
		default:
			visits = append(visits, v)
		}
	}
	return visits, compared, err
}

// followLinks notes where a page leads.
func (c *siteCrawl) followLinks(v *visit, page *site.Page, trail string) {
	if page.Reading != c.reading { // its links were those of another scope
		return
	}
	for _, address := range page.Sitemaps {
		c.found = append(c.found, site.Link{URL: address, From: v.URL, Sitemap: true})
	}
	if page.Redirect != "" && v.Hops < gate.MaxRedirects {
		c.found = append(c.found, site.Link{URL: page.Redirect, From: v.From, Depth: v.Depth, Hops: v.Hops + 1, Trail: v.Trail})
	} else if page.Redirect != "" {
		c.notes.broken(v, c.problem(v.URL, gate.TooManyRedirects(), ""))
	}
	if !c.reaches(v.Depth + 1) {
		return
	}
	for _, address := range page.Links {
		c.found = append(c.found, site.Link{URL: address, From: v.URL, Depth: v.Depth + 1, Trail: trail, After: page.Wording})
	}
}

// checkpoint saves the pages that have been read, and queues those of their links that are new.
func (c *siteCrawl) checkpoint(ctx context.Context) error {
	ctx = model.Detach(ctx)
	if err := c.pages.Save(ctx); err != nil {
		return err
	}
	if c.rows.learned {
		if err := c.pages.SaveProgress(ctx, &c.progress); err != nil {
			return err
		}
		c.rows.learned = false
	}
	if _, err := c.work.Add(ctx, c.read); err != nil {
		return err
	}
	found := c.found
	c.read, c.found = c.read[:0], nil
	const atOnce = 2000
	for links := range slices.Chunk(found, atOnce) {
		if err := c.enqueue(ctx, links); err != nil {
			return err
		}
	}
	return nil
}

func (c *siteCrawl) enqueue(ctx context.Context, links []site.Link) error {
	names := make([]string, len(links))
	for i, link := range links {
		// A link on a trail may be passed over, so the same link on another page must still count as new.
		switch names[i] = link.URL; {
		case link.Canonical != "":
			names[i] += " under " + link.Canonical
		case link.Sitemap:
			names[i] += " sitemap"
		case link.Trail != "":
			names[i] += " trail"
		}
	}
	seen, err := c.work.Add(ctx, names)
	for i := 0; err == nil && i < len(links); i++ {
		switch link := links[i]; {
		case seen[i] || c.traps.Left(link.Trail):
		case c.links >= spareLinks+linksPerPage*c.maxPages:
			c.capped = true
		default:
			if c.links++; link.Canonical == "" {
				c.Progress.Due.Add(1)
			}
			err = c.waiting.Push(ctx, link)
		}
	}
	return err
}
