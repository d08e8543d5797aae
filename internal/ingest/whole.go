package ingest

import (
	"context"
	"errors"
	"iter"
	"time"

	"sujip/internal/model"
	"sujip/internal/store"
)

var errNotWhole = errors.New("the batches are not those that the outcome counts")

// GainsFromWhole reports whether PutAndEnd is faster for a run than Put and End.
func (in *Ingester) GainsFromWhole(start *model.Start, outcome *model.Outcome) bool {
	return in.store.ConfirmingIsCostly() && start.Plan.Mode.StoresEarly() && outcome.Fault == nil
}

// PutAndEnd is Put for all of a run's batches and End, in one transaction, so that each new row is written only once.
// It may go through the batches more than once. After an error nothing is stored, and Put and End can still follow.
func (in *Ingester) PutAndEnd(ctx context.Context, start *model.Start, all iter.Seq2[[]model.Batch, error], outcome *model.Outcome) (model.Run, error) {
	return in.end(ctx, start, outcome, func(tx *store.Tx, open store.OpenRun) error {
		tx.ConfirmEarly(open.ID)
		var allKeys model.KeySet
		if filled, err := tx.HasRows(ctx, &start.Plan); err != nil {
			return err
		} else if !filled {
			allKeys = model.KeySet{}
		}
		count := 0
		for batches, err := range all {
			if err == nil && len(batches) > 0 {
				batches, err = unstaged(ctx, tx, open.ID, batches)
			}
			if err == nil {
				err = stage(ctx, tx, store.Stamp{Plan: &start.Plan, Run: open.ID, At: time.Now()}, batches, allKeys)
			}
			if count += len(batches); err != nil {
				return err
			}
		}
		if count != outcome.Batches {
			return errNotWhole
		}
		return nil
	})
}
