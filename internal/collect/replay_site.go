package collect

import (
	"context"

	"sujip/internal/fetch/warc"
	"sujip/internal/model"
	"sujip/internal/site"
)

// siteItem reads a kept page of `format: site`, and returns nil for one that stands in place of the content.
// What only a crawl can tell is unread: its depth, its canonical link, and what its Markdown shares with other pages.
func (j *job) siteItem(kept *warc.Page) (key string, item model.Item, err error) {
	page, err := pageOf(kept)
	if err != nil {
		return "", nil, err
	}
	parsed, err := j.reader.SitePage(page, j.Config.Agent)
	if err != nil || parsed.Interstitial != "" {
		return "", nil, err
	}
	defer parsed.Release()
	var set map[string]string
	if len(j.source.URLs) == 1 {
		set = j.source.URLs[0].Set
	}
	address := j.Config.Mask(kept.URL)
	address = site.NewScope(address, "/", siteRules(j.source)).Clean(address)
	if item, err = parsed.Item(address, 0, set); err != nil {
		return "", nil, err
	}
	deeper, err := parsed.Item(address, 1, set)
	for _, output := range j.source.Outputs {
		name := output.Name
		if item[name] != deeper[name] || output.Constant && set == nil || (name == "url" || name == "markdown") && !declares(j.source, name) {
			item[name] = model.Value{State: model.Unread}
		}
	}
	return model.Key(site.Identity(address)), item, err
}

// readSiteRun fills the stored rows of a run's pages. It adds none, since only a crawl can tell which pages are rows.
func (r *Replay) readSiteRun(ctx context.Context, run *model.KeptRun) error {
	var entries []warc.Location
	r.scan(ctx, run, func(entry warc.Entry) {
		if r.read.Add(model.Key(entry.Asked)) {
			entries = append(entries, entry.Location)
		}
	})
	r.Progress.Due.Add(int64(len(entries)))
	for _, at := range entries {
		r.Progress.Done.Add(1)
		kept, err := r.kept.Load(ctx, at, int64(r.Config.Network.MaxBody))
		if ctx.Err() != nil {
			break
		} else if err != nil {
			r.report.fail("", model.AsFault(err, model.Archive))
			continue
		}
		r.Pages++
		address := kept.URL
		key, item, err := r.siteItem(r.revealed(kept))
		if err != nil || item == nil || !r.seen.Add(key) {
			continue
		}
		r.report.count(address, item, listed, false)
		e := listItem{Record: model.Record{Key: key}}
		if err := r.add(model.Replayed{Record: r.report.record(&e, item), List: run, LeftOut: true}); err != nil {
			return err
		}
	}
	return ctx.Err()
}
