package collect

import (
	"context"
	"fmt"
	"strings"

	"sujip/internal/model"
	"sujip/internal/site"
)

// trySite reads a site's start page and a few that it links to. It knows nothing of earlier crawls, and keeps nothing.
func (s *startURL) trySite(ctx context.Context, saved []byte) (*Trial, error) {
	c := newSiteCrawl(s, site.Scratch{})
	c.maxPages, c.saved = min(c.maxPages, 1+triedDetails), saved
	err := c.begin(ctx)
	links := c.found
	if err == nil && saved == nil && c.report.read.Interstitial == "" {
		err = c.drain(ctx)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		problem := c.problem(s.from.URL, err, model.Unreadable)
		return nil, model.Faultf(problem.Reason, "%s: %s", problem.URL, problem.Message)
	}
	if saved != nil {
		c.takeSaved(ctx)
	}
	c.rows.release()
	c.notes.sumUp()
	read := c.report.read
	read.Hint = noSitePages
	trial := &Trial{Source: s.source, Read: read, LeftOut: read.Tally.Unwanted + read.Tally.Older, Notes: []string{c.describeScope(links)}}
	for _, e := range c.rows.tried {
		trial.Items = append(trial.Items, e.Item)
	}
	return trial, nil
}

// takeSaved gives a saved page its row although it calls another page canonical, which cannot be asked for.
func (c *siteCrawl) takeSaved(ctx context.Context) {
	v := newVisit(site.Link{URL: c.progress.Start})
	_ = c.pages.Save(ctx) // memory does not fail
	if stored, _ := c.pages.Load(ctx, v.id); c.rows.count == 0 && stored[v.id] != nil && stored[v.id].Item != nil {
		c.rows.add(v, stored[v.id])
	}
}

func (c *siteCrawl) describeScope(links []site.Link) string {
	pages := map[string]bool{}
	for _, link := range links {
		pages[site.Identity(link.URL)] = true
	}
	delete(pages, site.Identity(c.progress.Start))
	scope := "under " + c.scope.FolderURL()
	if include := c.source.Site.Include; len(include) > 0 {
		scope = "that match " + strings.Join(include, ", ")
	}
	note := fmt.Sprintf("a run reads the pages %s, and the start page links to %d of them", scope, len(pages))
	if len(pages) == 0 {
		note += ": if there are more, widen the scope with `site.include`, or set `browser: true` for a menu that JavaScript draws"
	}
	return c.Config.Hide(note)
}
