package ingest

import (
	"context"
	"maps"
	"strings"
	"time"

	"sujip/internal/model"
	"sujip/internal/store"
	"sujip/internal/verdict"
)

// replayExamples is how many changed values a replay shows of each field.
const replayExamples = model.MaxExamples

// Replayed is what a replay did, or would do.
type Replayed struct {
	// Run is the replay's own record. Its ID is 0 in a preview. If it is in doubt, nothing is written and its counts are 0.
	Run model.Run
	// Would is what it does if it is not in doubt, Changed in how many rows each field changes, and Examples some of those.
	Would    model.Counts
	Changed  map[string]int
	Examples []store.Change
	Added    []string // the labels of the first few new rows
	// Unblanked counts, for each field, the rows that keep their value although their page now gives none.
	Unblanked map[string]int
	// Children counts, for each kind of children, the rows that are added, changed or removed.
	Children map[string]int
	// Unadded counts the items that would be new rows, if their details had been kept.
	Unadded int
}

// End judges the replay. Unless it is a preview, it applies it, runs `after_sql` and frees the source, in one transaction.
func (r *Replay) End(ctx context.Context, read *model.Read) (result Replayed, err error) {
	outcome := &model.Outcome{Attempts: 1, Finished: time.Now()}
	if !r.Write {
		err = r.in.store.Write(ctx, func(tx *store.Tx) (err error) {
			result, err = r.settle(ctx, tx, 0, *read, outcome)
			return err
		})
		return result, err
	}
	// As for any run, statements that fail keep no row back.
	var failure *model.Problem
	for {
		var failed error
		result.Run, err = r.in.underLease(ctx, r.Start, outcome, func(tx *store.Tx, open store.OpenRun) (err error) {
			notice := open.Applied
			if notice == nil {
				if result, err = r.settle(ctx, tx, open.ID, *read, outcome); err != nil {
					return err
				}
				notice = &model.Notice{Run: result.Run}
			}
			fed := failure == nil && notice.Run.New+notice.Run.Updated+len(result.Children) > 0 && r.in.feeds(r.Start, notice.Run.Status)
			if failure != nil {
				notice.Run.Fail(*failure)
			} else if fed {
				if failed = r.in.feed(ctx, tx, notice); failed != nil {
					return failed
				}
			}
			return closeReplay(ctx, tx, &notice.Run, fed)
		})
		if failed == nil || ctx.Err() != nil {
			return result, err
		}
		failure = &model.Problem{Reason: model.AfterSQL, Message: r.in.config.Hide("`after_sql` failed: " + failed.Error() +
			": the replayed rows are stored, and the next run hands them to the corrected statements")}
	}
}

// closeReplay records a replay and frees its source. It says nothing of the site's health, so it sends no alert.
func closeReplay(ctx context.Context, tx *store.Tx, run *model.Run, fed bool) error {
	state, err := tx.SourceState(ctx, run.Source)
	if err != nil {
		return err
	}
	if fed {
		state.Watermark = run.ID
	}
	if err := tx.Release(ctx, state); err != nil {
		return err
	}
	return tx.CloseRun(ctx, run)
}

// AbortReplay closes a replay that has not come to its end, if it is open. Without a fault, it was interrupted.
func (in *Ingester) AbortReplay(ctx context.Context, start *model.Start, fault *model.Problem) (run model.Run, err error) {
	err = in.store.Write(ctx, func(tx *store.Tx) error {
		if _, err := renew(ctx, tx, start); err != nil {
			return err
		}
		open, ok, err := tx.OpenRun(ctx, start.UID)
		if err != nil || !ok {
			return err
		}
		run = (&model.Outcome{Attempts: 1, Finished: start.Started, Fault: fault}).Record(start)
		if open.Applied != nil { // its `after_sql` had committed the rows
			run = open.Applied.Run
		}
		if run.ID = open.ID; fault == nil {
			run.Status, run.Reason = model.Interrupted, ""
			run.AddProblem(model.Problem{Message: "the replay was stopped before its end: run it again"})
		}
		return closeReplay(ctx, tx, &run, false)
	})
	return run, err
}

// replayCase sets the read against how the kept pages were read before. How long lists usually are says nothing of it.
func (r *Replay) replayCase(read *model.Read, histories model.Histories) verdict.Case {
	history := model.History{Reading: model.Reading{Reader: r.plan.Reader, Fields: maps.Clone(r.reading.Fields)}}
	history.Baseline.Fields = map[string]model.FieldBaseline{}
	history.Children = map[string]model.History{}
	for _, past := range histories {
		for name, child := range past.Children {
			history.Children[name] = model.History{Reading: child.Reading}
		}
		for name, field := range past.Baseline.Fields {
			was := history.Baseline.Fields[name]
			history.Baseline.Fields[name] = model.FieldBaseline{Zero: was.Zero || field.Zero,
				EmptyAccepted: was.EmptyAccepted || field.EmptyAccepted, InvalidAccepted: was.InvalidAccepted || field.InvalidAccepted}
		}
	}
	return verdict.Case{Plan: &r.plan, Read: read, History: history, Accept: r.Start.Accept}
}

func (r *Replay) settle(ctx context.Context, tx *store.Tx, id int64, read model.Read, outcome *model.Outcome) (result Replayed, err error) {
	s := &settlement{tx: tx, stamp: store.Stamp{Plan: &r.plan, Run: id, At: time.Now()}, start: r.Start, hide: r.in.config.Hide,
		result: &model.Notice{Run: outcome.Record(r.Start)}}
	if s.histories, err = tx.Histories(ctx, r.plan.Source); err != nil {
		return result, err
	}
	// Pages from before a redesign reject their items, which is no doubt about the others.
	rejected := read.Tally.Rejected
	read.Tally.Rejected = 0
	s.cases = []verdict.Case{r.replayCase(&read, s.histories)}
	view := &replayView{Replay: r, whole: read.Fault == nil}
	s.staged = &stagedRun{spooled: view.eachPayload}
	if err := s.summarise(ctx); err != nil {
		return result, err
	}
	if r.Start.Plan.Mode.FindsRows() && !r.noTable {
		if err := s.findMoves(ctx); err != nil {
			return result, err
		}
	}
	view.moves, view.final = s.moves, true
	if err := s.summariseChildren(ctx); err != nil {
		return result, err
	}
	v := verdict.Judge(&s.cases[0])
	v.Warnings = nil
	s.verdicts = []verdict.Verdict{v}
	if result, err = view.describe(); err != nil {
		return result, err
	}
	if result.Children, err = r.countChildren(ctx, s); err != nil {
		return result, err
	}
	if v.Trusted() {
		s.result.Run.Counts = result.Would
	}
	if v.Trusted() && r.Write {
		if err := s.apply(ctx); err != nil {
			return result, err
		}
		if err := s.applyChildren(ctx); err != nil {
			return result, err
		}
		if result.Would.New > 0 {
			if err := view.dateAdded(ctx, tx, s.stamp); err != nil {
				return result, err
			}
		}
	}
	read.Tally.Rejected = rejected
	s.describe()
	result.Run = s.result.Run
	result.Run.ID = id
	for i := range result.Run.Problems {
		problem := &result.Run.Problems[i]
		problem.Message = strings.ReplaceAll(problem.Message, "sujip run --accept "+r.plan.Source, "sujip replay "+r.plan.Source+" --accept --write")
	}
	return result, nil
}
