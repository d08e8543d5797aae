package loader

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"sujip/internal/collect"
	"sujip/internal/model"
)

// unbatchedWait lets records with no batch_id that come close together share a run.
const unbatchedWait = 500 * time.Millisecond

// dropStoredUnbatched acknowledges the records with no batch_id that have been stored, and returns the other messages.
func (l *sourceLoader) dropStoredUnbatched(ctx context.Context, headers []*header) ([]*header, error) {
	unbatched := only(headers, func(h *header) bool { return h.uid == "" })
	had, err := l.received(ctx, unbatched)
	if err != nil || len(had) == 0 {
		return headers, err
	}
	err = l.ack(ctx, only(unbatched, func(h *header) bool { return had[h.digest] }))
	return only(headers, func(h *header) bool { return !had[h.digest] }), err
}

// loadUnbatched stores records that belong to no batch, and reports whether it has.
func (l *sourceLoader) loadUnbatched(ctx context.Context, run *pendingRun) (closed bool, err error) {
	if age := l.scan.now.Sub(run.headers[0].id.Time()); age >= 0 && age < unbatchedWait && !run.followed {
		return false, nil
	}
	for rest := run.headers; len(rest) > 0; {
		part := &pendingRun{uid: runUID(l.source, rest[0].digest), headers: rest, unbatched: true}
		if err := l.loadUntilRepeat(ctx, part); err != nil {
			return false, err
		}
		rest = rest[len(part.headers):]
	}
	return true, nil
}

// loadUntilRepeat cuts the run's messages short where a key comes again. Within a run the first would
// win, and such a record is meant as an update.
func (l *sourceLoader) loadUntilRepeat(ctx context.Context, run *pendingRun) error {
	reader, err := l.newReader(run)
	if err != nil {
		return err
	}
	if open, err := l.begin(ctx, run, reader.Start()); !open {
		return err
	}
	var had []*header
	var lost int
	var stop error
	run.headers = run.headers[:min(len(run.headers), scanLimit)]
	err = l.eachChunk(ctx, run.headers, func(chunk []message) error {
		refusals, err := l.stage(ctx, reader.Start(), chunk, func(m message) (model.Batch, error) {
			batch, why := add(reader, m, func(parsed collect.ParsedRecords) error {
				if why := parsed.Rejected(); why != nil || !reader.Repeats(parsed) {
					return why
				}
				return errStop
			})
			switch {
			case why == nil:
				had = append(had, m.header)
			case errors.Is(why, errStop):
				run.headers, stop = run.headers[:slices.Index(run.headers, m.header)], why
			default:
				lost++
			}
			return batch, why
		})
		lost += refusals
		return cmp.Or(err, stop)
	})
	if err != nil && !errors.Is(err, errStop) {
		return err
	}
	outcome := reader.Outcome(run.last().id.Time())
	if lost > 0 {
		incomplete(&outcome.Reads[0], reader.Start().Targets[0].URL, "%d of %d messages were not loaded", lost, len(run.headers))
	}
	return l.endExternal(ctx, run, reader.Start(), outcome, had)
}
