package loader

import (
	"context"
	"iter"

	"sujip/internal/model"
	"sujip/internal/stream"
)

// wholeBatches bounds a run that is loaded in one transaction. It is about 200,000 rows.
const wholeBatches = 1000

// loadWhole stores at once a run that had all come before it was begun, as runs have when the loader is behind.
// It reports whether the run is closed. If not, it goes a chunk at a time, which finds what is wrong and keeps its progress.
func (l *sourceLoader) loadWhole(ctx context.Context, run *pendingRun, start *model.Start, outcome *model.Outcome) bool {
	batches := run.of(stream.KindBatch)
	if run.open || outcome == nil || outcome.Batches != len(batches) || len(batches) > wholeBatches || !l.ingest.GainsFromWhole(start, outcome) {
		return false
	}
	record, err := l.ingest.PutAndEnd(ctx, start, l.decodeAhead(ctx, start, batches), outcome)
	if err != nil {
		l.client.Log.Debug("the run is loaded a chunk at a time", "source", l.source, "error", l.Config.Hide(err.Error()))
		return false
	}
	l.Closed(record)
	return true
}

// decodeAhead yields the batches of each chunk, and meanwhile fetches and decodes the next.
func (l *loader) decodeAhead(ctx context.Context, start *model.Start, headers []*header) iter.Seq2[[]model.Batch, error] {
	return func(yield func([]model.Batch, error) bool) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		var failure error
		decoded := make(chan []model.Batch)
		go func() {
			defer close(decoded)
			failure = l.eachChunk(ctx, headers, func(chunk []message) (err error) {
				batches := make([]model.Batch, len(chunk))
				for i, m := range chunk {
					if batches[i], err = stream.DecodeBatch(m.fields, len(start.Targets)); err != nil {
						return err
					}
				}
				select {
				case decoded <- batches:
					return nil
				case <-ctx.Done():
					return ctx.Err()
				}
			})
		}()
		for batches := range decoded {
			if !yield(batches, nil) {
				return
			}
		}
		if failure != nil {
			yield(nil, failure)
		}
	}
}
