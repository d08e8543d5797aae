package loader

import (
	"context"
	"errors"
	"slices"
	"time"

	"sujip/internal/model"
	"sujip/internal/store"
	"sujip/internal/stream"
)

// sourceLoader is a loader's work on one source: its runs, one after the other. While it is busy it belongs
// to the goroutine that does the work.
type sourceLoader struct {
	*loader
	source string

	busy      bool
	stalled   bool // by the database
	lastTried time.Time
	scan      *scan // the last that it was given
	err       error

	batch *externalBatch // the one that is open, so that its messages are not read again
	// refusedBefore says that the database has just refused something for good, so the next refusal is believed sooner.
	refusedBefore bool
}

// pendingRun is the pending messages of one run.
type pendingRun struct {
	uid       string
	headers   []*header
	unbatched bool // records with no batch_id
	open      bool // in the database
	// followed says that another run waits behind it.
	followed bool
}

func (q *pendingRun) of(kinds ...stream.Kind) []*header {
	return only(q.headers, func(h *header) bool { return slices.Contains(kinds, h.kind) })
}

func only(headers []*header, keep func(*header) bool) []*header {
	return slices.DeleteFunc(slices.Clone(headers), func(h *header) bool { return !keep(h) })
}

func (q *pendingRun) last() *header { return q.headers[len(q.headers)-1] }

// silence returns how long ago the run's last message came.
func (q *pendingRun) silence(v *scan) time.Duration {
	return v.now.Sub(q.last().id.Time())
}

// due reports whether looking at the source now could lead anywhere.
func (l *sourceLoader) due(v *scan) bool {
	if l.busy || v.withheld[l.source] {
		return false
	}
	headers, live := v.headers[l.source], runUID(l.source, v.crawling[l.source])
	onlyWaiting := !slices.ContainsFunc(headers, func(h *header) bool { return h.kind != stream.KindAnnounce || h.uid != live })
	if open := v.open[l.source]; onlyWaiting && (open == "" || open == live) {
		return false
	}
	if l.scan == nil || time.Since(l.lastTried) >= lookAgain {
		return true
	}
	return l.err == nil && slices.ContainsFunc(headers, func(h *header) bool { return h.round >= l.scan.round })
}

// work applies the source's runs in order, as far as they have come.
func (l *sourceLoader) work(ctx context.Context) error {
	lease := l.client.LoadLease(l.source)
	// A heartbeat or two may be late without meaning anything.
	taken, err := lease.Try(ctx, max(l.ClaimAfter, 3*stream.BeatEvery))
	if taken || err != nil {
		defer lease.Free(ctx)
	}
	if !taken {
		return err
	}
	l.refusedBefore = false
	runs, err := l.order(ctx)
	for i, run := range runs {
		run.followed = i < len(runs)-1
		var closed bool
		if run.unbatched {
			closed, err = l.loadUnbatched(ctx, run)
		} else if len(run.of(stream.KindRecords, stream.KindCompleted)) > 0 {
			closed, err = l.loadExternal(ctx, run)
		} else {
			closed, err = l.loadCrawled(ctx, run)
		}
		if err != nil || !closed {
			break
		}
	}
	return err
}

// order returns the source's runs as they were announced, but with the open one first.
// On the way it clears the messages of runs that have ended.
func (l *sourceLoader) order(ctx context.Context) ([]*pendingRun, error) {
	state, err := l.db.SourceState(ctx, l.source)
	if err != nil {
		return nil, outageError{err}
	}
	headers, err := l.dropStoredUnbatched(ctx, l.scan.headers[l.source])
	if err != nil {
		return nil, err
	}
	var runs []*pendingRun
	for _, run := range group(l.source, headers) {
		if run.open = run.uid == state.Lease; run.open {
			runs = slices.Insert(runs, 0, run)
			continue
		}
		switch record, err := l.db.RunByUID(ctx, run.uid); {
		case errors.Is(err, store.ErrNoRun):
			runs = append(runs, run)
		case err != nil:
			return nil, outageError{err}
		case record.Status == model.Running:
			return nil, nil // another loader is ahead of this one
		default:
			if err := l.clearLate(ctx, run, record); err != nil {
				return nil, err
			}
		}
	}
	if !model.IsStreamed(state.Lease) || len(runs) > 0 && runs[0].open {
		return runs, nil
	}
	if state.Lease != l.scan.open[l.source] {
		return nil, nil // it was opened after the scan, which cannot tell whether it lives
	}
	return slices.Insert(runs, 0, &pendingRun{uid: state.Lease, open: true}), nil
}

// group sorts messages by run. Records with no batch_id that come one after another make a run, named by the first.
func group(source string, headers []*header) []*pendingRun {
	var runs []*pendingRun
	var unbatched *pendingRun
	byUID := map[string]*pendingRun{}
	for _, h := range headers {
		run := byUID[h.uid]
		switch {
		case h.uid == "" && unbatched != nil:
			run = unbatched
		case h.uid == "":
			unbatched = &pendingRun{uid: runUID(source, h.digest), unbatched: true}
			run, runs = unbatched, append(runs, unbatched)
		case run == nil:
			run, unbatched = &pendingRun{uid: h.uid}, nil
			byUID[h.uid], runs = run, append(runs, run)
		}
		run.headers = append(run.headers, h)
	}
	return runs
}

// clearLate deals with messages that come after their run has ended. Those that it had are only
// acknowledged; any others hold rows that nothing will store.
func (l *sourceLoader) clearLate(ctx context.Context, run *pendingRun, record model.Run) error {
	why := errors.New("its batch had ended when it came: publish it under a new `batch_id`")
	unstored := run.of(stream.KindRecords)
	if record.Reason == model.Database && len(record.Problems) > 0 {
		why, unstored = errors.New("its run could not be stored: "+record.Problems[0].Message), run.of(stream.KindRecords, stream.KindBatch)
	}
	had, err := l.received(ctx, run.of(stream.KindRecords))
	if err != nil {
		return err
	}
	if err := l.deadLetterAll(ctx, slices.DeleteFunc(unstored, func(h *header) bool { return had[h.digest] }), why); err != nil {
		return err
	}
	return l.ack(ctx, run.headers)
}

// received returns the digests of the messages that a run has stored.
func (l *sourceLoader) received(ctx context.Context, headers []*header) (map[string]bool, error) {
	had, err := l.db.Received(ctx, digests(headers))
	if err != nil {
		return nil, outageError{err}
	}
	return had, nil
}

func digests(headers []*header) []string {
	all := make([]string, len(headers))
	for i, h := range headers {
		all[i] = h.digest
	}
	return all
}
