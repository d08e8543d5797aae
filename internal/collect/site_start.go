package collect

import (
	"context"
	"strconv"
	"strings"

	"sujip/internal/config"
	"sujip/internal/fetch"
	"sujip/internal/model"
	"sujip/internal/site"
)

func siteRules(source *config.Source) site.Rules {
	rules := site.Rules{Include: source.Site.Include, Exclude: source.Site.Exclude}
	for _, field := range source.Fields {
		for _, form := range field.Forms {
			if field.Name == "url" {
				rules.DropParams = append(rules.DropParams, form.DropParams...)
			}
		}
	}
	return rules
}

// setScope makes the scope of the start page and the folder that the progress names.
func (c *siteCrawl) setScope() {
	c.scope = site.NewScope(c.progress.Start, c.progress.Folder, siteRules(c.source))
	parts := []string{c.source.Definition, strconv.Itoa(model.ReaderVersion), c.scope.FolderURL(), c.Config.Agent, strconv.FormatBool(c.source.IgnoreRobots == "")}
	for _, output := range c.source.Outputs {
		parts = append(parts, output.Definition)
	}
	c.reading = model.Key(parts...)[:16]
}

// readStartPage is asked for by every run, since it settles the scope, and may set cookies that the others need.
func (c *siteCrawl) readStartPage(ctx context.Context) error {
	defer c.Progress.Done.Add(1)
	c.setScope()
	v := newVisit(site.Link{URL: c.progress.Start})
	stored, err := c.pages.Load(model.Detach(ctx), v.id)
	if err != nil {
		return err
	}
	v.stored = stored[v.id]
	request := c.fill(c.from.URL, "", false)
	request.Validators = c.validatorsOf(v.stored)
	got := c.ask(ctx, v, request, func(response *fetch.Response) siteAnswer { return c.enter(v, response) })
	if got.interstitial != "" {
		c.report.read.Pages, c.report.read.Interstitial, c.report.odd = 1, got.interstitial, got.sent
		return nil
	}
	if got.err != nil {
		return model.AsFault(got.err, model.Unreadable)
	}
	c.take(v, got)
	c.advanced = false
	return c.pages.SaveProgress(model.Detach(ctx), &c.progress)
}

// enter takes the scope from the start page, and makes v the visit of that page.
func (c *siteCrawl) enter(v *visit, response *fetch.Response) siteAnswer {
	parsed, err := c.parse(response)
	if err != nil {
		return siteAnswer{err: err}
	}
	landed := c.Config.Mask(response.Page.URL.String())
	was, folder := c.progress, site.Folder(c.Config.Mask(c.from.URL), landed, parsed.Links)
	// A site that is down or closed may send everyone to its home page, under which lies far more than was asked for.
	if was.Folder != folder && strings.HasPrefix(was.Folder, folder) && !c.Accept && parsed.Interstitial == "" && len(c.source.Site.Include) == 0 {
		return siteAnswer{err: model.Faultf(model.HTTPError, "the start URL now leads to %s, which would widen the crawl from %s to %s: "+
			"correct `url`; if that is right, `sujip run --accept %s`", landed, was.Folder, folder, c.source.Name)}
	}
	c.progress.Start, c.progress.Folder = landed, folder
	c.setScope()
	c.progress.Start = c.scope.Clean(landed)
	if now := newVisit(site.Link{URL: c.progress.Start}); now.id != v.id {
		*v = *now
	}
	v.URL = c.progress.Start
	return c.readPage(v, response, parsed)
}
