package ingest

import (
	"context"
	"time"

	"sujip/internal/model"
)

// departedEvery is how often a process looks for sources that have left the config, which means listing all.
const departedEvery = time.Hour

// prune drops what is past its retention, for the run's source and for those that will never run again.
func (in *Ingester) prune(ctx context.Context, run *model.Run) error {
	now := time.Now()
	if err := in.store.Prune(ctx, run.Source, run.ID, in.config.Retention, now); err != nil {
		return err
	}
	last := in.departedPruned.Load()
	if last != nil && now.Sub(*last) < departedEvery || !in.departedPruned.CompareAndSwap(last, &now) {
		return nil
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
