package app

import (
	"cmp"
	"context"
	"time"

	"sujip/internal/store"
)

const (
	// An index that was asked for is not looked at again for recheckIndex, or for retryIndex if it could not be made.
	recheckIndex, retryIndex = 10 * time.Second, time.Hour
	// refreshWords is how often the word indexes catch up with the rows, even if nobody searches.
	refreshWords = time.Minute
	// maxWantedIndexes is how many wishes may wait. One that is dropped comes again with the next such question.
	maxWantedIndexes = 64
)

func (d *Daemon) wantIndexes(indexes []store.Index) {
	for _, index := range indexes {
		select {
		case d.wanted <- index:
		default:
		}
	}
}

// keepIndexes makes indexes one at a time, when a question first needs them. So a table that nobody asks about pays for none.
func (d *Daemon) keepIndexes(ctx context.Context) {
	due, ticker := map[store.Index]time.Time{}, time.NewTicker(refreshWords)
	defer ticker.Stop()
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			err := d.db.RefreshWords(ctx)
			if err != nil && !failing && ctx.Err() == nil {
				d.Log.Warn("the index of words could not be brought up to date, so searches are slower", "error", d.Config().Hide(err.Error()))
			}
			failing = err != nil
		case index := <-d.wanted:
			if time.Now().After(due[index]) {
				wait := d.buildIndex(ctx, index)
				due[index] = time.Now().Add(wait)
			}
		}
	}
}

// buildIndex returns how long the index should be left alone.
func (d *Daemon) buildIndex(ctx context.Context, index store.Index) time.Duration {
	began, on := time.Now(), cmp.Or(index.Column.Name, "its words")
	made, err := d.db.Build(ctx, index)
	switch {
	case err != nil && ctx.Err() == nil:
		d.Log.Warn("an index could not be made, so questions are slower", "table", index.Table, "on", on, "error", d.Config().Hide(err.Error()))
		return retryIndex
	case made:
		d.Log.Info("made an index", "table", index.Table, "on", on, "took", time.Since(began).Round(time.Millisecond))
	}
	return recheckIndex
}
