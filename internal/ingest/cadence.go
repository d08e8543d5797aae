package ingest

import (
	"context"
	"slices"

	"sujip/internal/model"
	"sujip/internal/verdict"
)

// learnCadence returns a start URL's cadence after its read, given its new history. Only `@auto` keeps one.
func (s *settlement) learnCadence(i int, now model.History) model.Cadence {
	c, v, target := &s.cases[i], s.verdicts[i], s.start.Targets[i]
	cadence := c.History.Cadence
	switch {
	case s.start.Auto == model.Bounds{}:
		return model.Cadence{}
	case v.Status == model.Interrupted:
		return cadence
	case v.Status != model.OK:
		cadence = cadence.AfterFailure(s.start.Started, v.Status, v.Reason)
	case slices.Contains(now.Warned, model.Gap):
		// The wait was so long that items may have been missed, so it starts again from the shortest.
		cadence = model.Cadence{}.AfterRead(s.start.Started, 0, s.start.Auto)
	default:
		changes := 0
		if now.Quiet.Reads == 0 && now.Quiet != (model.Quiet{}) {
			changes = max(c.Changes.New, 1)
		}
		cadence = cadence.AfterRead(s.start.Started, changes, s.start.Auto)
	}
	findings := slices.Concat(v.Doubts, v.Warnings)
	switch {
	case c.Read.Fault != nil:
		cadence.Problem = c.Read.Fault
	case v.Unfinished != nil:
		cadence.Problem = new(s.shown(*v.Unfinished, target))
	case len(findings) > 0:
		cadence.Problem = new(s.shown(findings[0], target))
	}
	return cadence
}

// standingVerdicts returns those of the start URLs that were not due.
func (s *settlement) standingVerdicts() []verdict.Verdict {
	var verdicts []verdict.Verdict
	for _, target := range s.start.NotDue {
		// The history is gone if the source was forgotten while the run waited in Redis.
		if cadence := s.histories.Of(target).Cadence; cadence.Status != "" {
			verdicts = append(verdicts, verdict.Verdict{Status: cadence.Status, Reason: cadence.Reason})
		}
	}
	return verdicts
}

// describeNotDue lists the start URLs that were not due and still need a look. The others would only make every run's record large.
func (s *settlement) describeNotDue() {
	run := &s.result.Run
	for _, target := range s.start.NotDue {
		if cadence := s.histories.Of(target).Cadence; cadence.Problem != nil {
			run.URLs = append(run.URLs, model.URLRun{URL: target.URL, Status: cadence.Status, Reason: cadence.Reason, NotDue: true})
			run.AddProblem(*cadence.Problem)
		}
	}
}

// saveHistories saves the next histories. A start URL that was not due has missed no run, and stays
// resumable with its branches, unless someone has deleted rows.
func (s *settlement) saveHistories(ctx context.Context, next model.Histories, lost bool) error {
	if len(s.start.NotDue) == 0 || lost {
		return s.tx.SaveHistories(ctx, s.stamp.Plan.Source, next, s.stamp.At)
	}
	notDue := make(map[string]bool, len(s.start.NotDue))
	for _, target := range s.start.NotDue {
		notDue[target.ID] = true
	}
	for id, history := range s.histories {
		_, saved := next[id]
		if history.Resumable && !saved && !notDue[id] && (history.Branch == nil || !notDue[history.Branch.Start]) {
			history.Resumable = false
			next[id] = history
		}
	}
	return s.tx.ReplaceHistories(ctx, s.stamp.Plan.Source, next, s.stamp.At)
}
