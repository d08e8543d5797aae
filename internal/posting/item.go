package posting

import (
	"cmp"
	"context"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/posting/outline"
)

// Detail reads the detail pages of a source with `posting: true`. It uses the rules alone,
// so that an unchanged page gives an unchanged row.
type Detail struct {
	MinChars int    // 0 is the default
	Encoding string // the source's
	Zone     *time.Location
	Fetch    Fetch // for frames, through the run's session
}

// Item returns the page's config.PostingColumns. Where the page holds no posting, its body is invalid
// and the rest is unread, so that the run's verdict sees it and stored values stay; interstitial then says what stood there.
// The error is that of a frame's fetch, or of a page that cannot be parsed.
func (d Detail) Item(ctx context.Context, page *model.Page) (item model.Item, interstitial model.Interstitial, err error) {
	f := finder{minChars: cmp.Or(d.MinChars, defaultMinChars), encoding: d.Encoding, fetch: d.Fetch}
	b, err := f.find(ctx, page, 0)
	if err != nil {
		return nil, "", err
	}
	problem := f.check(b)
	if problem == nil && !b.IsPosting() {
		problem = notAPosting(b)
	}
	item = model.Item{}
	if problem != nil {
		for _, column := range config.PostingColumns() {
			item[column.Name] = model.Value{State: model.Unread}
		}
		why := "the page does not read like a job posting"
		if problem.Code == FetchFailed {
			why = "the page's text is too short or too long for a job posting: see `postings.min_chars`"
		}
		item["body"] = model.Bad(b.Facts.Title, why)
		return item, f.interstitial, nil
	}
	p := wholeJob(b, outline.Read(b.Lines)).posting(b.Method, cmp.Or(d.Zone, time.UTC))
	read := p.item()
	for _, column := range config.PostingColumns() {
		if value, known := read[column.Name]; known && (column.Type != model.List || value.Text != "[]") {
			item[column.Name] = value
		}
	}
	return item, "", nil
}
