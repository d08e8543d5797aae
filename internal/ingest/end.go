package ingest

import (
	"context"
	"errors"
	"slices"
	"time"

	"sujip/internal/model"
	"sujip/internal/store"
)

// End judges a run, applies it, runs its `after_sql` and frees its source. For a run that has
// already ended it returns the record, and one that never began is recorded with its Fault.
//
// All of that is one transaction, so a run that dies in its `after_sql` has applied nothing. If the statements
// fail, only they are to blame: the run is applied again without them.
func (in *Ingester) End(ctx context.Context, start *model.Start, outcome *model.Outcome) (model.Run, error) {
	return in.end(ctx, start, outcome, nil)
}

// end starts its transaction with first, unless that is nil.
func (in *Ingester) end(ctx context.Context, start *model.Start, outcome *model.Outcome, first func(*store.Tx, store.OpenRun) error) (model.Run, error) {
	var (
		run     model.Run
		err     error
		failure *model.Problem
		lastOK  time.Time // before this run
	)
	began := time.Now()
	for tries := 0; ; {
		var failed error
		run, err = in.underLease(ctx, start, outcome, func(tx *store.Tx, open store.OpenRun) error {
			if first != nil {
				if err := first(tx, open); err != nil {
					return err
				}
			}
			result, err := in.apply(ctx, tx, open, start, outcome)
			if err != nil {
				return err
			}
			result.Run.Attempts += tries
			how := closing{unarchived: outcome.Unarchived, broken: outcome.Fault != nil || result.Run.Reason == model.Database || !start.HasURLs() || failure != nil}
			if failure != nil {
				result.Run.Fail(*failure)
			} else if how.fed = in.feeds(start, result.Run.Status); how.fed {
				if failed = in.feed(ctx, tx, result); failed != nil {
					return failed
				}
			}
			// Storing counts towards the run's duration, but a wait in Redis does not.
			result.Run.DurationMS += time.Since(began).Milliseconds()
			lastOK, err = in.finish(ctx, tx, result, how)
			return err
		})
		if failed == nil || ctx.Err() != nil {
			break
		}
		if tries < outcome.Retries {
			tries++
			continue
		}
		failure = &model.Problem{Reason: model.AfterSQL, Message: in.config.Hide("`after_sql` failed: " + failed.Error() +
			": the collected rows are stored, and the next run hands them to the corrected statements")}
	}
	if err == nil && run.Status != model.Skipped && run.Status != model.Interrupted {
		if err := in.prune(ctx, &run, lastOK); err != nil {
			in.log.Warn("old bookkeeping was not dropped", "source", run.Source, "error", err)
		}
	}
	return run, err
}

// apply settles a run, unless its rows have been committed already.
func (in *Ingester) apply(ctx context.Context, tx *store.Tx, open store.OpenRun, start *model.Start, outcome *model.Outcome) (*model.Notice, error) {
	if open.Applied == nil {
		return in.settle(ctx, tx, store.Stamp{Plan: &start.Plan, Run: open.ID, At: time.Now()}, start, outcome)
	}
	if outcome.Fault != nil {
		open.Applied.Run.Fail(*outcome.Fault)
	}
	return open.Applied, nil
}

// underLease runs fn in a transaction if the run still holds its source, and returns the run's record.
func (in *Ingester) underLease(ctx context.Context, start *model.Start, outcome *model.Outcome,
	fn func(*store.Tx, store.OpenRun) error,
) (run model.Run, err error) {
	write := in.store.WriteTogether
	if source := in.config.Source(start.Plan.Source); source != nil && len(source.AfterSQL) > 0 || model.IsReplay(start.UID) {
		write = in.store.Write
	}
	err = write(ctx, func(tx *store.Tx) error {
		if _, err := renew(ctx, tx, start); err != nil {
			return err
		}
		// A run is open exactly while it holds the lease: both change in one transaction.
		open, ok, err := tx.OpenRun(ctx, start.UID)
		if err == nil && ok {
			err = fn(tx, open)
		}
		if err != nil {
			return err
		}
		if run, err = tx.RunByUID(ctx, start.UID); !errors.Is(err, store.ErrNoRun) || outcome.Fault == nil {
			return err
		}
		run = outcome.Record(start)
		if run.ID, err = tx.AddRun(ctx, start); err != nil {
			return err
		}
		return tx.CloseRun(ctx, &run)
	})
	return run, err
}

// feeds reports whether `after_sql` follows a run of this status.
func (in *Ingester) feeds(start *model.Start, status model.Status) bool {
	if source := in.config.Source(start.Plan.Source); source == nil || len(source.AfterSQL) == 0 {
		return false
	}
	return status == model.OK || (!start.Plan.Mode.Removes() && (status == model.Suspect || status == model.Partial))
}

func (in *Ingester) feed(ctx context.Context, tx *store.Tx, result *model.Notice) error {
	name := result.Run.Source
	statements := in.config.Source(name).AfterSQL
	state, err := tx.SourceState(ctx, name)
	if err == nil && tx.CommitsEarly(statements) {
		err = tx.MarkApplied(ctx, result)
	}
	if err != nil {
		return err
	}
	return tx.AfterSQL(ctx, statements, name, state.Watermark)
}

// Abandon closes a run whose collector died. What it had staged is judged, and applied as far
// as that of any read that broke off.
func (in *Ingester) Abandon(ctx context.Context, uid string) (model.Run, error) {
	start, err := in.store.OpenStart(ctx, uid)
	if err != nil {
		return model.Run{}, err
	}
	if start == nil {
		return in.store.RunByUID(ctx, uid)
	}
	if model.IsReplay(uid) {
		return in.AbortReplay(ctx, start, nil)
	}
	state, err := in.store.SourceState(ctx, start.Plan.Source)
	if err != nil {
		return model.Run{}, err
	}
	// The lease was last renewed when the run was last known to be alive.
	outcome := &model.Outcome{Reads: make([]model.Read, len(start.Targets)), Attempts: 1, Finished: state.LeaseUntil.Add(-leaseLife)}
	return in.underLease(ctx, start, outcome, func(tx *store.Tx, open store.OpenRun) (err error) {
		result := open.Applied
		if result == nil {
			result, err = in.salvage(ctx, tx, open, start, outcome)
		} else if !start.Plan.Mode.FindsRows() {
			// Its `after_sql` committed the rows and then died. The run will be repeated, and must not count twice.
			result.Run.Counts, result.Rows, result.Watched = model.Counts{}, false, nil
			stamp := store.Stamp{Plan: &start.Plan, Run: open.ID, At: time.Now()}
			if err = tx.DiscardRun(ctx, stamp); err == nil {
				err = tx.RemoveOrphans(ctx, stamp)
			}
		}
		if err != nil {
			return err
		}
		result.Run.Status, result.Run.Reason = model.Interrupted, ""
		result.Run.AddProblem(model.Problem{Message: "the process died before the run ended: the next run reads what this one missed"})
		_, err = in.finish(ctx, tx, result, closing{broken: true})
		return err
	})
}

func (in *Ingester) salvage(ctx context.Context, tx *store.Tx, open store.OpenRun, start *model.Start, outcome *model.Outcome) (*model.Notice, error) {
	for i := range outcome.Reads {
		outcome.Reads[i].Interrupted = true
	}
	staged := stagedRun{tx: tx, run: open.ID, targets: len(outcome.Reads), withTallies: true}
	err := staged.each(ctx, func(content *payload) error {
		outcome.Reads[content.target].Tally = content.Tally
		return nil
	})
	if err != nil {
		return nil, err
	}
	stamp := store.Stamp{Plan: &start.Plan, Run: open.ID, At: time.Now()}
	for _, table := range stamp.Plan.Tables() {
		if _, err := tx.Table(ctx, table); errors.Is(err, store.ErrNoTable) {
			// The table was never made, or has been dropped since: the run must still free its source.
			outcome.Fault = &model.Problem{Reason: model.Database, Message: err.Error()}
		}
	}
	return in.settle(ctx, tx, stamp, start, outcome)
}

// closing says how a run ended beyond its start URLs.
type closing struct {
	fed        bool // `after_sql` commits with it
	broken     bool // unless the run is ok, the source as a whole is at fault
	unarchived *model.Problem
}

// finish records the run, frees its source, and queues what its owner must be told.
// It returns when the source was last ok before.
func (in *Ingester) finish(ctx context.Context, tx *store.Tx, result *model.Notice, how closing) (lastOK time.Time, err error) {
	notice, now := *result, time.Now()
	run := &notice.Run
	// It comes last, since an archive that is down must keep neither rows nor `after_sql` back.
	run.Unarchived(how.unarchived)
	state, err := tx.SourceState(ctx, run.Source)
	if err != nil {
		return lastOK, err
	}
	if lastOK = state.LastOK; how.fed {
		state.Watermark = run.ID
	}
	if run.Status == model.OK {
		state.LastOK = run.Started.Add(time.Duration(run.DurationMS) * time.Millisecond)
	}
	switch broken := (how.broken || how.unarchived != nil) && run.Status != model.OK; {
	case broken && !state.Broken:
		state.Broken, notice.Broke = true, append(slices.Clone(notice.Broke), "")
	case !broken && state.Broken && run.Status != model.Interrupted && !in.owesSQL(run.Source, how):
		state.Broken, notice.Recovered = false, append(slices.Clone(notice.Recovered), "")
	}
	if err := tx.Release(ctx, state); err != nil {
		return lastOK, err
	}
	if err := tx.CloseRun(ctx, run); err != nil {
		return lastOK, err
	}
	return lastOK, in.tell(ctx, tx, &notice, now)
}

// owesSQL reports whether the source has `after_sql` that this run did not prove to work.
func (in *Ingester) owesSQL(name string, how closing) bool {
	source := in.config.Source(name)
	return source != nil && len(source.AfterSQL) > 0 && !how.fed
}

func (in *Ingester) tell(ctx context.Context, tx *store.Tx, notice *model.Notice, now time.Time) error {
	if err := tellWatches(ctx, tx, notice, now); err != nil {
		return err
	}
	source := in.config.Source(notice.Run.Source)
	notice.Rows = notice.Rows && source != nil && source.Notify
	if len(notice.Broke)+len(notice.Recovered)+len(notice.Warned) == 0 && !notice.Rows {
		return nil
	}
	for _, channel := range in.config.Alerts.Channels() {
		if err := tx.Enqueue(ctx, channel, notice, now); err != nil {
			return err
		}
	}
	return nil
}
