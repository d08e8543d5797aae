package collect

import (
	"context"
	"slices"
	"time"

	"sujip/internal/model"
)

// keepDue narrows the run to the start URLs that its `@auto` schedule finds due. It comes before the lease,
// since the run's start names them. Histories that are out of date, or missing, only make more of them due.
func (j *job) keepDue(ctx context.Context) {
	j.recallHistories(ctx)
	targets, starts, identities := j.start.Targets, j.starts, j.identities
	due := make([]bool, len(targets))
	for i, target := range targets {
		history := j.histories.Of(target)
		due[i] = j.isDue(history, identities[i])
		if due[i] && history.Cadence.Reason == model.KeysCollide {
			return // read without the others, it would look sound, and overwrite their rows
		}
	}
	if !slices.Contains(due, false) {
		return
	}
	j.start.Targets, j.start.NotDue, j.starts, j.identities = nil, nil, nil, nil
	for i, target := range targets {
		if due[i] {
			j.start.Targets, j.starts, j.identities = append(j.start.Targets, target), append(j.starts, starts[i]), append(j.identities, identities[i])
		} else {
			j.start.NotDue = append(j.start.NotDue, target)
		}
	}
}

func (j *job) isDue(history model.History, identity startIdentity) bool {
	cadence, now := history.Cadence, j.start.Started
	day := func(t time.Time) string { return t.In(j.source.Timezone).Format(time.DateOnly) }
	switch {
	case cadence.Read.IsZero(), history.Definition != j.source.Definition:
		return true
	case cadence.Status == model.OK && (!history.Resumable || !history.Reading.Current(&j.start.Plan)):
		return true // the table may be behind the site, as after an undo
	case identity.dated && day(cadence.Read) != day(now):
		return true // it is another page today
	}
	return cadence.Due(now, j.start.Auto)
}
