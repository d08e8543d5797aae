package report

import (
	"context"
	"slices"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/schedule"
	"sujip/internal/store"
)

// lookBack is how many runs are searched for one that has a verdict.
const lookBack = 10

// Health is how a source stands.
type Health struct {
	Source  string
	Run     *model.Run // its last verdict; nil if it has none
	Overdue bool       // it has missed its schedule since
}

// Well reports whether the source needs nobody's attention.
func (h Health) Well() bool {
	return h.Run != nil && h.Run.Status.Good() && h.Run.Warning() == nil && !h.Overdue
}

// readHealth returns the sources that need attention first.
func readHealth(ctx context.Context, cfg *config.Config, db *store.Store, now time.Time) ([]Health, error) {
	var well, ill []Health
	for _, source := range cfg.Sources {
		var runs []model.Run
		err := db.EachRun(ctx, source.Name, lookBack, func(run model.Run) error {
			if run.ReadSite() {
				runs = append(runs, run)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		health := Health{Source: source.Name}
		if len(runs) > 0 {
			at := slices.IndexFunc(runs, func(run model.Run) bool { return run.Status != model.Running && run.Reason != model.AlreadyRunning })
			health.Run = &runs[max(at, 0)]
			health.Run.Started = health.Run.Started.In(now.Location())
			health.Overdue = runs[0].Status != model.Running && schedule.Overdue(source.Schedule, cfg.Timezone, runs[0].Started, now)
		}
		if health.Well() {
			well = append(well, health)
		} else {
			ill = append(ill, health)
		}
	}
	return append(ill, well...), nil
}
