package loader

import (
	"context"
	"errors"
	"slices"
	"time"

	"sujip/internal/collect"
	"sujip/internal/model"
	"sujip/internal/stream"
)

// externalBatch is another program's batch, as far as it has been staged. Its messages stay pending
// until its run ends, so a loader that takes over comes to the same state by reading them again.
type externalBatch struct {
	*collect.ExternalReader
	staged  map[stream.ID]bool
	digests model.KeySet
	rows    int
}

func (l *sourceLoader) newReader(run *pendingRun) (*collect.ExternalReader, error) {
	source := l.Config.Source(l.source)
	start := model.Start{UID: run.uid, Started: run.headers[0].id.Time(), Accept: slices.Contains(l.Accept, l.source)}
	return collect.NewExternalReader(l.Config, source, start, run.unbatched)
}

// loadExternal applies what has come of another program's batch, and reports whether its run is now closed.
func (l *sourceLoader) loadExternal(ctx context.Context, run *pendingRun) (closed bool, err error) {
	defer func() {
		if closed || err != nil {
			l.batch = nil
		}
	}()
	if l.batch == nil || l.batch.Start().UID != run.uid {
		reader, err := l.newReader(run)
		if err != nil {
			return false, err
		}
		if open, err := l.begin(ctx, run, reader.Start()); !open {
			return err == nil, err
		}
		l.batch = &externalBatch{ExternalReader: reader, staged: map[stream.ID]bool{}, digests: model.KeySet{}}
	}

	fresh, repeats := l.batch.sort(run.of(stream.KindRecords))
	if err := l.stageExternal(ctx, fresh); err != nil {
		return false, err
	}
	want := -1
	for _, h := range run.of(stream.KindCompleted) {
		want = max(want, h.rows)
	}
	// Only the count can tell a message that was meant twice from one that was sent twice.
	if needed := enough(repeats, want-l.batch.rows); l.scan.whole {
		if err := l.stageExternal(ctx, needed); err != nil {
			return false, err
		}
	}
	return l.closeExternal(ctx, run, want)
}

// sort returns the messages that are new to the batch, and those that repeat one and may be meant to.
func (b *externalBatch) sort(headers []*header) (fresh, repeats []*header) {
	for _, h := range headers {
		switch {
		case b.staged[h.id]:
		case b.digests.Add(h.digest):
			fresh = append(fresh, h)
		case h.mayRepeat:
			repeats = append(repeats, h)
		}
	}
	return fresh, repeats
}

// enough returns the first messages that hold so many rows, or none if all of them do not.
func enough(headers []*header, rows int) []*header {
	for i, h := range headers {
		if rows <= 0 {
			return headers[:i]
		}
		rows -= h.rows
	}
	if rows > 0 {
		return nil
	}
	return headers
}

func (l *sourceLoader) stageExternal(ctx context.Context, headers []*header) error {
	b := l.batch
	return l.eachChunk(ctx, headers, func(chunk []message) error {
		refusals, err := l.stage(ctx, b.Start(), chunk, func(m message) (model.Batch, error) {
			batch, err := add(b.ExternalReader, m, nil)
			if err == nil {
				b.staged[m.id], b.rows = true, b.rows+m.rows
			}
			return batch, err
		})
		if err == nil && refusals > 0 {
			return errors.New("the batch must be counted again, without what the database refused")
		}
		return err
	})
}

// add makes a batch of another program's message, unless it is unreadable or the check, which may be nil, fails.
func add(reader *collect.ExternalReader, m message, check func(collect.ParsedRecords) error) (model.Batch, error) {
	records, err := externalRecords(m.fields)
	if err != nil {
		return model.Batch{}, err
	}
	parsed, err := reader.Parse(records, m.id.Time())
	if err == nil && check != nil {
		err = check(parsed)
	}
	if err != nil {
		return model.Batch{}, err
	}
	seq, _ := seqOf(m.id)
	return reader.Add(seq, parsed), nil
}

// closeExternal ends a batch that has its rows, or never will. Without a row_count, want is -1.
func (l *sourceLoader) closeExternal(ctx context.Context, run *pendingRun, want int) (closed bool, err error) {
	b, source := l.batch, l.Config.Source(l.source)
	if !l.scan.whole {
		return false, nil
	}
	outcome := b.Outcome(run.last().id.Time())
	if want < 0 || b.rows < want {
		lost, err := l.client.LostRows(ctx, run.uid)
		if err != nil {
			return false, err
		}
		// Nothing says whether another program lives, so silence must.
		silence := run.silence(l.scan)
		givenUp := silence >= source.Timeout || run.followed && silence >= l.Idle
		// What an unreadable message held is partly a guess, so more may follow an early crawl:completed.
		sent := run.last().kind == stream.KindCompleted || silence >= l.Idle
		switch {
		case want >= 0 && (givenUp || sent && b.rows+lost >= want):
			incomplete(&outcome.Reads[0], b.Start().Targets[0].URL, "`row_count` is %d, and %d records with that `batch_id` were loaded", want, b.rows)
		case !givenUp:
			return false, nil
		case source.Mode == model.Append:
			// An interrupted run appends nothing, and no later batch will bring these rows again.
			if err := l.deadLetterAll(ctx, run.of(stream.KindRecords), errors.New("its batch was never completed on "+stream.Completed)); err != nil {
				return false, err
			}
			fallthrough
		default:
			return true, l.abandon(ctx, run)
		}
	}
	return true, l.endExternal(ctx, run, b.Start(), outcome, slices.DeleteFunc(run.of(stream.KindRecords), func(h *header) bool { return !b.staged[h.id] }))
}

// endExternal notes which messages the run had, so that one which comes again is known for a repeat.
func (l *sourceLoader) endExternal(ctx context.Context, run *pendingRun, start *model.Start, outcome *model.Outcome, had []*header) (err error) {
	if outcome.Unarchived, err = l.archive(ctx, run, had); err != nil {
		return err
	}
	if err := l.db.AddReceipts(ctx, run.uid, digests(had), time.Now()); err != nil {
		return outageError{err}
	}
	return l.end(ctx, run, start, outcome)
}

// archive reads a run's messages once more at its end, so that no file stays open while a batch is awaited.
func (l *sourceLoader) archive(ctx context.Context, run *pendingRun, had []*header) (*model.Problem, error) {
	if l.Archive == nil {
		return nil, nil
	}
	reader, err := l.newReader(run)
	if err != nil {
		return nil, err
	}
	return reader.Archive(ctx, l.Archive(ctx, reader.Start()), func() error {
		return l.each(ctx, had, func(m message) error {
			_, err := add(reader, m, nil)
			return err
		})
	})
}
