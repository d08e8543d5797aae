package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/store"
)

// Lookup answers a collector's questions about earlier runs. It only reads.
type Lookup struct{ Store *store.Store }

// Histories returns what a source's start URLs carry from earlier runs, by their ids.
// What someone has deleted from the table since then shows in the source's own history.
func (m Lookup) Histories(ctx context.Context, plan *model.Plan) (model.Histories, error) {
	histories, err := m.Store.Histories(ctx, plan.Source)
	if err != nil || len(histories) == 0 {
		return histories, err
	}
	restored, err := m.Store.Restored(ctx, plan)
	if err != nil {
		return nil, err
	}
	source := histories[model.SourceHistory]
	source.RowsLost, source.ColumnsLost = restored.Table, restored.Columns
	if source.Rows > 0 && !source.RowsLost {
		// A table that cannot be counted may have been dropped, which a crawler can see before a loader makes it again.
		rows, err := m.Store.CountRows(ctx, plan)
		source.RowsLost = err != nil || rows < source.Rows
	}
	histories[model.SourceHistory] = source
	return histories, nil
}

// Known returns what is remembered of each record, with one query for their rows and one for their marks.
func (m Lookup) Known(ctx context.Context, plan *model.Plan, records []model.Record) ([]model.Known, error) {
	var columns []model.Column
	if slices.ContainsFunc(records, func(r model.Record) bool { return r.Alt != "" }) {
		columns = slices.DeleteFunc(slices.Clone(plan.Columns), func(c model.Column) bool { return c.Name != "guid" && c.Name != "title" })
	}
	stored, err := m.Store.Find(ctx, plan, columns, candidates(records))
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(records))
	for i, record := range records {
		ids[i] = record.ID()
	}
	marks, err := m.Store.Marks(ctx, plan, ids)
	known := make([]model.Known, len(records))
	for i, record := range records {
		row, ok := stored[resolve(record, stored)]
		known[i] = model.Known{Stored: ok && !row.Provisional, Mark: marks[ids[i]]}
	}
	return known, err
}

// StartURLs runs a source's `url_sql`. It also returns the names of the other columns, in order.
func (m Lookup) StartURLs(ctx context.Context, query string) (urls []config.StartURL, others []string, err error) {
	isURL := func(name string) bool { return strings.EqualFold(name, "url") }
	names, err := m.Store.Query(ctx, query, func(names []string, values []model.Value) error {
		at := slices.IndexFunc(names, isURL)
		if at < 0 {
			return errors.New("it has no column `url`: name one with `AS url`")
		}
		start := config.StartURL{URL: strings.TrimSpace(values[at].Text), Set: map[string]string{}}
		for i, name := range names {
			if i != at && values[i].IsSet() {
				start.Set[name] = values[i].Text
			}
		}
		if start.URL != "" {
			urls = append(urls, start)
		}
		return nil
	})
	if err != nil {
		return nil, nil, fmt.Errorf("`url_sql` failed: %w", err)
	}
	return urls, slices.DeleteFunc(names, isURL), nil
}

// candidates returns every key under which the records may be stored.
func candidates(records []model.Record) []string {
	keys := make([]string, 0, len(records))
	for _, record := range records {
		if keys = append(keys, record.Key); record.Alt != "" {
			keys = append(keys, record.Alt)
		}
	}
	return keys
}

// resolve returns the key that a record is stored under, or will be. Only a feed's items have a
// choice: the link, unless another item has that link too. A stored item keeps the key that it has.
func resolve(record model.Record, stored map[string]store.Row) string {
	if record.Alt == "" {
		return record.Key
	}
	if _, ok := stored[record.Alt]; ok {
		return record.Alt
	}
	row, taken := stored[record.Key]
	guid := record.Item["guid"].Text
	sameGUID, sameTitle := row.Values["guid"].Text == guid, row.Values["title"].Text == record.Item["title"].Text
	var byLink bool
	switch {
	case !taken:
		byLink = !record.Shared
	case record.Shared:
		byLink = sameGUID && (guid != "" || sameTitle)
	default:
		// Feeds renumber their guids and authors retitle their posts; both at once is another item.
		byLink = sameGUID || sameTitle || guid == "" || !row.Values["guid"].IsSet()
	}
	if byLink {
		return record.Key
	}
	return record.Alt
}
