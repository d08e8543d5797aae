package collect

import (
	"maps"
	"slices"
	"strconv"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/site"
)

// siteRows makes records of a crawl's pages. The first few wait until they have shown what the site repeats on every page.
type siteRows struct {
	crawl  *siteCrawl
	copies site.Copies
	count  int

	held    []listItem
	changed int // how many of the held pages are new or have changed
	// sampled says that nothing is held any more, and learned that the crawl's progress has yet to be saved with what they showed.
	sampled, learned bool
	tried            []listItem // where a trial's rows go
}

func (r *siteRows) add(v *visit, page *site.Page) {
	c := r.crawl
	if r.count >= c.maxPages {
		c.capped = true
		return
	}
	r.count++
	c.Progress.Items.Add(1)
	e := listItem{Record: model.Record{Key: model.Key(v.identity), Item: maps.Clone(page.Item)}, detail: page.URL}
	if e.id = e.Key; !c.source.Mode.FindsRows() {
		e.Key = model.Key(c.start.UID, c.start.Targets[c.index].ID, e.id)
	}
	if !declares(c.source, "depth") { // it may have changed while the page has not
		e.Item["depth"] = model.Of(strconv.Itoa(v.Depth))
	}
	if r.sampled {
		r.send(&e)
		return
	}
	if r.held = append(r.held, e); page.Changed == c.progress.Crawl {
		r.changed++
	}
	if len(r.held) == site.Sample {
		r.release()
	}
}

// release learns from the pages that are held, and sends them.
func (r *siteRows) release() {
	if r.sampled {
		return
	}
	texts := make([]string, len(r.held))
	for i, e := range r.held {
		texts[i] = e.Item["markdown"].Text
	}
	r.crawl.progress.Learn(texts, r.changed)
	r.sampled, r.learned = true, true
	for i := range r.held {
		r.send(&r.held[i])
	}
	r.held = nil
}

func (r *siteRows) send(e *listItem) {
	c := r.crawl
	if text := e.Item["markdown"]; text.IsSet() && !declares(c.source, "markdown") {
		e.Item["markdown"] = model.Of(c.progress.Repeated.Trim(text.Text))
	}
	tally := &c.report.read.Tally
	tally.Items++
	tally.Digest += model.Hash(e.id)
	e.rejected = c.rules.lacks(e.Item, listed)
	_, leftOut := (&itemStage{startURL: c.startURL, report: c.report}).count(e.detail, e)
	var batch model.Batch
	switch {
	case leftOut:
		return
	case e.rejected != nil:
		c.keepRow(&batch, model.Record{Key: e.Key})
	case c.queue == nil:
		r.tried = append(r.tried, *e)
	default:
		batch.Records = []model.Record{c.record(e, e.Item)}
	}
	if c.queue != nil {
		c.report.send(batch)
	}
}

// declares reports whether the source reads a field from the page in its own way, in place of the built-in one.
func declares(source *config.Source, name string) bool {
	return slices.ContainsFunc(source.Fields, func(field config.Field) bool {
		return field.Name == name && slices.ContainsFunc(field.Forms, func(form config.Form) bool { return form.From != name })
	})
}
