package ingest

import (
	"context"
	"slices"

	"sujip/internal/condition"
	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/store"
)

// watcher finds the rows that come to meet a source's watches, in the transaction that changes them. It compares
// each row with what it was, so nothing is remembered of a row that has been told. Only what a read that was
// not ok has stored must wait, in sujip_unwatched, for the next ok read of its start URL.
//
// A nil watcher does nothing.
type watcher struct {
	*settlement
	fields []string          // that any watch names
	news   []model.WatchNews // one for each watch
	links  map[string]string // the start URLs that were read ok, by their IDs
}

// newWatcher returns nil for a source with no watch, and until an ok read has set the scene.
func (s *settlement) newWatcher(ctx context.Context) (*watcher, error) {
	if len(s.watches) == 0 {
		return nil, nil
	}
	state, err := s.tx.SourceState(ctx, s.stamp.Plan.Source)
	sceneIsSet := state.LastOK.UnixMilli() > 0
	for _, history := range s.histories {
		// One dead start URL keeps every run from being ok. Only in a snapshot does it keep the others' rows out.
		sceneIsSet = sceneIsSet || len(history.Baseline.Reads) > 0 && !s.stamp.Plan.Mode.Removes()
	}
	if err != nil || !sceneIsSet {
		return nil, err
	}
	w := &watcher{settlement: s, links: map[string]string{}}
	for _, watch := range s.watches {
		w.fields, w.news = append(w.fields, condition.FieldsOf(watch.Condition)...), append(w.news, model.WatchNews{When: watch.When})
	}
	for i, target := range s.start.Targets {
		if s.verdicts[i].Status == model.OK {
			w.links[target.ID] = target.URL
		}
	}
	return w, nil
}

func watchesOf(cfg *config.Config, name string) []config.Watch {
	if source := cfg.Source(name); source != nil {
		return source.Watch
	}
	return nil
}

// written looks at records that have just been written. Their rows were as in stored, unless they have returned.
func (w *watcher) written(ctx context.Context, records []candidate, stored map[string]store.Row, returned map[string]bool) error {
	if w == nil {
		return nil
	}
	var entries []store.Unwatched
	for _, c := range records {
		if unchanged := c.Origin == "" && c.Item == nil; unchanged || !c.trusted {
			continue
		}
		entry := store.Unwatched{Key: c.Key, URLID: w.start.Targets[c.target].ID}
		if row, exists := stored[c.Key]; exists && c.Origin == "" && !returned[c.Key] {
			entry.Before = model.Item{}
			for _, name := range w.fields {
				entry.Before[name] = row.Values[name]
			}
		}
		entries = append(entries, entry)
	}
	found, err := w.tx.FindUnwatched(ctx, w.stamp.Plan.Source, keysOfUnwatched(entries))
	if err != nil {
		return err
	}
	waiting := make(map[string]model.Item, len(found))
	for _, entry := range found {
		waiting[entry.Key] = entry.Before
	}
	var now, later []store.Unwatched
	for _, entry := range entries {
		if before, waits := waiting[entry.Key]; waits {
			entry.Before = before
		}
		if _, ok := w.links[entry.URLID]; ok {
			now = append(now, entry)
		} else {
			later = append(later, entry)
		}
	}
	if err := w.tx.ForgetUnwatched(ctx, w.stamp.Plan.Source, keysOfUnwatched(found)); err != nil {
		return err
	}
	if err := w.tx.AddUnwatched(ctx, w.stamp, later); err != nil {
		return err
	}
	return w.compare(ctx, now)
}

// conclude looks at the rows that have waited for this read and at those about to be removed, and notes the news.
func (w *watcher) conclude(ctx context.Context, removed []int64) error {
	if w == nil {
		return nil
	}
	for after := ""; len(w.links) > 0; {
		entries, err := w.tx.UnwatchedAfter(ctx, w.stamp.Plan.Source, after)
		if err != nil {
			return err
		}
		if len(entries) == 0 {
			break
		}
		after = entries[len(entries)-1].Key
		entries = slices.DeleteFunc(entries, func(entry store.Unwatched) bool {
			_, ok := w.links[entry.URLID]
			return !ok
		})
		if err := w.compare(ctx, entries); err != nil {
			return err
		}
		if err := w.tx.ForgetUnwatched(ctx, w.stamp.Plan.Source, keysOfUnwatched(entries)); err != nil {
			return err
		}
	}
	err := w.tx.EachWithID(ctx, w.stamp.Plan, removed, func(row model.Item) { w.check(condition.Row{Before: row}, "") })
	w.result.Watched = slices.DeleteFunc(w.news, func(news model.WatchNews) bool { return news.Count == 0 })
	return err
}

// compare reads the rows back, because an unread or invalid field has kept its stored value.
func (w *watcher) compare(ctx context.Context, entries []store.Unwatched) error {
	rows, err := w.tx.Find(ctx, w.stamp.Plan, w.stamp.Plan.Columns, keysOfUnwatched(entries))
	for _, entry := range entries {
		if row, exists := rows[entry.Key]; exists {
			w.check(condition.Row{Before: entry.Before, After: row.Values}, w.links[entry.URLID])
		}
	}
	return err
}

func (w *watcher) check(row condition.Row, startURL string) {
	for i, watch := range w.watches {
		if !condition.ComesToMeet(watch.Condition, row) {
			continue
		}
		news := &w.news[i]
		if news.Count++; len(news.Rows) < model.MaxWatchedRows {
			news.Rows = append(news.Rows, w.describeRow(row, condition.FieldsOf(watch.Condition), startURL))
		}
	}
}

func keysOfUnwatched(entries []store.Unwatched) []string {
	keys := make([]string, len(entries))
	for i, entry := range entries {
		keys[i] = entry.Key
	}
	return keys
}
