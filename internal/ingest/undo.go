package ingest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"sujip/internal/model"
	"sujip/internal/store"
)

// Undone is what `undo` did, or would do.
type Undone struct {
	Run   model.Run // the record of the undo itself; its ID is 0 in a preview
	Taken []int64   // the runs that changed rows and are taken back, the latest first
	// Examples holds the first few values that go back.
	Examples []store.Change
	// Children is what became of each table of children, by its name.
	Children map[string]store.Undone
}

var (
	errPreview = errors.New("only a preview")
	errEnough  = errors.New("no earlier run is needed")
)

// Undo takes back the source's latest run that changed rows, or all back to and including run first, if that is not 0.
// It holds the source's lease for its one transaction, which it rolls back unless write is set.
func (in *Ingester) Undo(ctx context.Context, source, table string, first int64, write bool) (undone Undone, err error) {
	state, err := in.store.SourceState(ctx, source)
	if err == nil && state.Source == "" {
		err = fmt.Errorf("source %s has never run, so there is nothing to undo", source)
	}
	if err == nil {
		err = in.recoverIfDead(ctx, state)
	}
	if err != nil {
		return undone, err
	}
	stored, err := in.store.Table(ctx, table)
	if err != nil {
		return undone, err
	}
	start := &model.Start{UID: rand.Text(), Plan: model.Plan{Source: source, Table: table, Columns: stored.Columns}, Started: time.Now()}
	err = in.store.Write(ctx, func(tx *store.Tx) (err error) {
		if undone, err = in.undo(ctx, tx, start, first); err == nil && !write {
			undone.Run.ID, err = 0, errPreview
		}
		return err
	})
	if errors.Is(err, errPreview) {
		err = nil
	}
	return undone, err
}

func (in *Ingester) undo(ctx context.Context, tx *store.Tx, start *model.Start, first int64) (undone Undone, err error) {
	if err := take(ctx, tx, start); err != nil {
		return undone, err
	}
	open, _, err := tx.OpenRun(ctx, start.UID)
	if err != nil {
		return undone, err
	}
	source := start.Plan.Source
	withChildren, err := tx.RunsWithChildChanges(ctx, store.Stamp{Plan: &start.Plan})
	if err != nil {
		return undone, err
	}
	earliest, err := takenBack(ctx, tx, source, first, withChildren, &undone.Taken)
	if err != nil {
		return undone, err
	}
	if life := in.config.Retention.Changes; life > 0 && time.Since(earliest.Started) > life {
		return undone, fmt.Errorf("run %d is older than `retention.changes`, so what it changed is no longer known", earliest.ID)
	}
	stamp := store.Stamp{Plan: &start.Plan, Run: open.ID, At: time.Now()}
	result, err := tx.Undo(ctx, stamp, earliest.ID, earliest.Started)
	if err != nil {
		return undone, err
	}
	if undone.Children, err = tx.UndoChildren(ctx, stamp, earliest.ID, earliest.Started); err != nil {
		return undone, err
	}
	undone.Examples = result.Examples
	undone.Run = (&model.Outcome{Attempts: 1, Finished: time.Now()}).Record(start)
	run := &undone.Run
	run.ID, run.Status, run.Undoes = open.ID, model.OK, earliest.ID
	run.Counts = model.Counts{New: result.Returned, Updated: result.Reverted, Removed: result.Removed}

	// The table is now behind the site, and what the runs taught about its values is no longer to be believed.
	histories, err := tx.Histories(ctx, source)
	if err != nil {
		return undone, err
	}
	for id, history := range histories {
		history.Resumable, history.Baseline.Changes, history.Baseline.Accepted = false, nil, nil
		for name, child := range history.Children {
			child.Baseline.Changes, child.Baseline.Accepted = nil, nil
			history.Children[name] = child
		}
		histories[id] = history
	}
	if err := tx.SaveHistories(ctx, source, histories, stamp.At); err != nil {
		return undone, err
	}
	state, err := tx.SourceState(ctx, source)
	if err == nil {
		err = tx.Release(ctx, state)
	}
	if err != nil {
		return undone, err
	}
	return undone, tx.CloseRun(ctx, run)
}

// takenBack lists the runs to take back, and returns the earliest. Those that an earlier undo took back are passed over.
func takenBack(ctx context.Context, tx *store.Tx, source string, first int64, withChildren map[int64]bool, taken *[]int64) (earliest model.Run, err error) {
	var undoneFrom int64
	var refusal error
	err = tx.EachRun(ctx, source, 0, func(run model.Run) error {
		dead := run.Undoes != 0 || undoneFrom != 0 && run.ID >= undoneFrom
		if run.Undoes != 0 && (undoneFrom == 0 || run.Undoes < undoneFrom) {
			undoneFrom = run.Undoes
		}
		if run.ID < first {
			return errEnough
		}
		changed := !dead && (run.New+run.Updated+run.Removed > 0 || withChildren[run.ID])
		if changed {
			*taken = append(*taken, run.ID)
		}
		if run.ID != first && (first != 0 || !changed) {
			return nil
		}
		if earliest = run; dead {
			refusal = fmt.Errorf("run %d is an undo, or has been taken back already: the next run reads the site again", run.ID)
		}
		return errEnough
	})
	switch {
	case err != nil && !errors.Is(err, errEnough):
		return earliest, err
	case refusal != nil:
		return earliest, refusal
	case earliest.ID == 0 && first != 0:
		return earliest, fmt.Errorf("source %s has no run %d: see `sujip runs %[1]s`", source, first)
	case len(*taken) == 0:
		return earliest, fmt.Errorf("no run of %s that is still recorded has changed rows, so there is nothing to undo", source)
	}
	return earliest, nil
}
