package loader

import (
	"context"
	"errors"
	"slices"

	"sujip/internal/model"
	"sujip/internal/stream"
)

// loadCrawled applies what has come of a run that sujip collected, and reports whether the run is now closed.
func (l *sourceLoader) loadCrawled(ctx context.Context, run *pendingRun) (closed bool, err error) {
	outcome, err := first[model.Outcome](ctx, l, run.of(stream.KindEnd), nil)
	if err != nil {
		return false, err
	}
	start, err := l.startOf(ctx, run, stream.KindStart)
	if err != nil {
		return false, err
	}
	if start == nil {
		return l.closeUnstarted(ctx, run, outcome)
	}
	if !run.open {
		overtaken, err := l.overtaken(ctx, start)
		if err != nil {
			return false, err
		}
		if overtaken {
			return true, l.end(ctx, run, start, &model.Outcome{Attempts: 1, Finished: start.Started, Fault: &model.Problem{
				Reason: model.AlreadyRunning, Message: "`sujip run` has stored a later read of this source, which this one would undo"}})
		}
	}
	// Until its start is acknowledged, a run's table may not have been prepared.
	if starts := run.of(stream.KindAnnounce, stream.KindStart); len(starts) > 0 {
		if open, err := l.begin(ctx, run, start); !open {
			return err == nil, err
		}
		if err := l.ack(ctx, starts); err != nil {
			return false, err
		}
	}
	if l.loadWhole(ctx, run, start, outcome) {
		return true, l.ack(ctx, run.headers)
	}
	if err := l.eachChunk(ctx, run.of(stream.KindBatch), func(chunk []message) error { return l.stageCrawled(ctx, start, chunk) }); err != nil {
		return false, err
	}

	if outcome == nil {
		if !l.crawlerGone(run) {
			return false, nil
		}
		return true, l.abandon(ctx, run)
	}
	if ready, err := l.checkCount(ctx, run, start, outcome); !ready {
		return false, err
	}
	return true, l.end(ctx, run, start, outcome)
}

// first returns the data of the first message that is readable and sound, or nil. Those before it go to crawl:dlq.
func first[T any](ctx context.Context, l *sourceLoader, headers []*header, sound func(*T) error) (found *T, err error) {
	err = l.each(ctx, headers, func(m message) error {
		if found != nil {
			return nil
		}
		data := new(T)
		why := stream.DecodeData(m.fields, data)
		if why == nil && sound != nil {
			why = sound(data)
		}
		if why != nil {
			return l.deadLetter(ctx, m, why)
		}
		found = data
		return nil
	})
	return found, err
}

// startOf returns a run's Start from the database or from a message of the given kind, or nil.
func (l *sourceLoader) startOf(ctx context.Context, run *pendingRun, from stream.Kind) (*model.Start, error) {
	if run.open {
		start, err := l.db.OpenStart(ctx, run.uid)
		if err != nil {
			return nil, outageError{err}
		}
		if start == nil {
			return nil, errors.New("another loader has closed the run")
		}
		return start, nil
	}
	return first(ctx, l, run.of(from), func(start *model.Start) error {
		if start.UID = run.uid; start.Plan.Source != l.source || start.Plan.Table == "" {
			return errors.New("`sujip_data` is not the start of a run of this source")
		}
		return nil
	})
}

// overtaken reports whether a run has waited in Redis while a later one went straight into the database.
func (l *sourceLoader) overtaken(ctx context.Context, start *model.Start) (bool, error) {
	if start.Plan.Mode != model.Upsert && start.Plan.Mode != model.Snapshot {
		return false, nil
	}
	later, err := l.db.RanDirectlySince(ctx, l.source, start.Started)
	if err != nil {
		return false, outageError{err}
	}
	return later, nil
}

func (l *sourceLoader) stageCrawled(ctx context.Context, start *model.Start, chunk []message) error {
	var headers []*header
	if _, err := l.stage(ctx, start, chunk, func(m message) (model.Batch, error) {
		headers = append(headers, m.header)
		return stream.DecodeBatch(m.fields, len(start.Targets))
	}); err != nil {
		return err
	}
	return l.ack(ctx, headers)
}

// crawlerGone reports whether all that the run's crawler will ever publish is in the scan.
func (l *sourceLoader) crawlerGone(run *pendingRun) bool {
	v := l.scan
	known := v.open[l.source] == run.uid || slices.ContainsFunc(run.headers, func(h *header) bool { return h.round < v.round })
	return known && v.whole && runUID(l.source, v.crawling[l.source]) != run.uid
}

// waitedOut reports whether the messages that a run lacks can be taken for lost.
func (l *sourceLoader) waitedOut(ctx context.Context, run *pendingRun) (bool, error) {
	if !l.crawlerGone(run) {
		return false, nil
	}
	lost, err := l.client.LostRows(ctx, run.uid)
	return err == nil && (lost > 0 || run.followed || run.silence(l.scan) >= l.ClaimAfter), err
}

// checkCount holds the staged batches against the outcome's count, and reports whether the run can end.
func (l *sourceLoader) checkCount(ctx context.Context, run *pendingRun, start *model.Start, outcome *model.Outcome) (bool, error) {
	if outcome.Fault != nil {
		return true, nil
	}
	staged, err := l.db.StagedCount(ctx, run.uid)
	if err != nil {
		return false, outageError{err}
	}
	if staged >= outcome.Batches {
		return true, nil
	}
	if over, err := l.waitedOut(ctx, run); !over {
		return false, err
	}
	// Which start URL's they were went missing with them.
	for i := range min(len(outcome.Reads), len(start.Targets)) {
		incomplete(&outcome.Reads[i], start.Targets[i].URL, "%d of the run's %d messages were not loaded", outcome.Batches-staged, outcome.Batches)
	}
	return true, nil
}

// closeUnstarted closes a run that has no start, once it is clear that none will come.
func (l *sourceLoader) closeUnstarted(ctx context.Context, run *pendingRun, outcome *model.Outcome) (closed bool, err error) {
	if !l.crawlerGone(run) {
		return false, nil
	}
	start, err := l.startOf(ctx, run, stream.KindAnnounce)
	if err != nil {
		return false, err
	}
	if start != nil && outcome != nil && outcome.Fault != nil {
		return true, l.end(ctx, run, start, outcome)
	}
	if start != nil && outcome == nil && len(run.of(stream.KindBatch)) == 0 {
		if open, err := l.begin(ctx, run, start); !open {
			return err == nil, err
		}
		return true, l.abandon(ctx, run)
	}

	if over, err := l.waitedOut(ctx, run); !over {
		return false, err
	}
	if start == nil {
		start = &model.Start{UID: run.uid, Plan: model.Plan{Source: l.source}, Started: run.headers[0].id.Time()}
	}
	return true, l.fail(ctx, run, start, &model.Outcome{Attempts: 1, Finished: start.Started},
		errors.New("the message that starts the run is missing: check that nothing else trims "+stream.Records))
}
