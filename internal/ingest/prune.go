package ingest

import (
	"context"
	"time"

	"sujip/internal/model"
)

// pruneEvery is the longest that expired bookkeeping waits while its source runs.
const pruneEvery = time.Hour

// prune drops what is past its retention, for the run's source and for those that will never run again.
// LastOK is when the source's previous ok run ended, and so pruned.
func (in *Ingester) prune(ctx context.Context, run *model.Run, lastOK time.Time) error {
	now, keep := time.Now(), in.config.Retention
	step := pruneEvery
	for _, life := range []time.Duration{keep.Runs, keep.Changes} {
		if life > 0 {
			step = min(step, life/1000)
		}
	}
	// The first run in each step of the clock prunes, which adds at most a thousandth to any life.
	if !now.Truncate(step).Equal(lastOK.Truncate(step)) {
		if err := in.store.Prune(ctx, run.Source, run.ID, keep, now); err != nil {
			return err
		}
	}
	last := in.sharedPruned.Load()
	if last != nil && now.Sub(*last) < pruneEvery || !in.sharedPruned.CompareAndSwap(last, &now) {
		return nil
	}
	if err := in.store.PruneShared(ctx, now); err != nil {
		return err
	}
	present := map[string]bool{run.Source: true}
	for _, source := range in.config.Sources {
		present[source.Name], present[source.Was] = true, true
	}
	states, err := in.store.SourceStates(ctx)
	if err != nil {
		return err
	}
	for _, state := range states {
		if !present[state.Source] && state.Lease == "" {
			if err := in.store.PruneDeparted(ctx, state.Source, keep, now); err != nil {
				return err
			}
		}
	}
	return nil
}
