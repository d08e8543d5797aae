package ingest

import (
	"context"
	"time"

	"sujip/internal/model"
)

// sharedEvery is how often a process prunes what belongs to no source of its config.
const sharedEvery = time.Hour

// prune drops what is past its retention, for the run's source and for those that will never run again.
func (in *Ingester) prune(ctx context.Context, run *model.Run) error {
	now := time.Now()
	if err := in.store.Prune(ctx, run.Source, run.ID, in.config.Retention, now); err != nil {
		return err
	}
	last := in.sharedPruned.Load()
	if last != nil && now.Sub(*last) < sharedEvery || !in.sharedPruned.CompareAndSwap(last, &now) {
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
			if err := in.store.PruneDeparted(ctx, state.Source, in.config.Retention, now); err != nil {
				return err
			}
		}
	}
	return nil
}
