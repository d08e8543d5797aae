package ingest

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"sujip/internal/condition"
	"sujip/internal/model"
	"sujip/internal/store"
)

// What is kept of a row that a watch found: so many values of its label and fields of the condition, and a link of so many bytes.
const labelValues, watchedFields, longestLink = 3, 5, 2000

// describeRow returns what a message shows of a row. One with no link of its own gets that of its start URL.
func (w *watcher) describeRow(row condition.Row, fields []string, startURL string) model.WatchedRow {
	shown, values := model.WatchedRow{New: row.Before == nil, Removed: row.After == nil}, row.After
	if shown.Removed {
		values = row.Before
	}
	excerpt := func(v model.Value) string { return model.Excerpt(w.hide(v.Text)) }
	fields = fields[:min(len(fields), watchedFields)]
	for _, name := range fields {
		field := model.WatchedField{Name: name, Value: excerpt(values[name])}
		if field.Changed = (condition.Changed{Column: model.Column{Name: name}}).Holds(row); field.Changed {
			field.Was = excerpt(row.Before[name])
		}
		shown.Fields = append(shown.Fields, field)
	}
	for _, column := range w.stamp.Plan.Columns {
		switch v := values[column.Name]; {
		case !v.IsSet() || column.Type == model.HTML || column.Name == "guid":
		case column.Type == model.URL:
			if shown.Link == "" || column.Name == "url" {
				shown.Link = v.Text
			}
		case slices.Contains(fields, column.Name):
		case column.Name == "title" || column.Name == "name":
			shown.Label = slices.Insert(shown.Label, 0, excerpt(v))
		case len(shown.Label) == 0 || model.Excerpt(v.Text) == v.Text:
			shown.Label = append(shown.Label, excerpt(v))
		}
	}
	shown.Label = shown.Label[:min(len(shown.Label), labelValues)]
	if strings.Contains(startURL, "{") { // with {page} or a date in it, it leads nowhere
		startURL = ""
	}
	if shown.Link = w.hide(cmp.Or(shown.Link, startURL)); len(shown.Link) > longestLink {
		shown.Link = ""
	}
	return shown
}

// tellWatches queues a message for each watch that found rows, and takes them out of the run's own notice.
func tellWatches(ctx context.Context, tx *store.Tx, notice *model.Notice, now time.Time) error {
	run := notice.Run
	run.URLs, run.Problems = []model.URLRun{}, []model.Problem{}
	for _, news := range notice.Watched {
		if err := tx.Enqueue(ctx, model.ByWatch, &model.Notice{Run: run, Table: notice.Table, Watched: []model.WatchNews{news}}, now); err != nil {
			return err
		}
	}
	notice.Watched = nil
	return nil
}
