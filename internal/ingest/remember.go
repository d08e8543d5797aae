package ingest

import (
	"context"
	"slices"
	"time"

	"sujip/internal/model"
	"sujip/internal/verdict"
)

// remember saves each start URL's history and evidence, and notes what its owner must be told.
func (s *settlement) remember(ctx context.Context) error {
	next, kept := make(model.Histories, len(s.cases)+1), 0
	// An ok read in a snapshot that did not land has left the table behind the site.
	landed := !s.stamp.Plan.Mode.Removes() || s.status() == model.OK
	source, lost, err := s.sourceHistory(ctx)
	if err != nil {
		return err
	}
	for i, target := range s.start.Targets {
		c, v := &s.cases[i], s.verdicts[i]
		was, now := c.History, verdict.Learn(c, v)
		now.Cadence = s.learnCadence(i, now)
		if !landed && was.Definition != "" {
			now.Reading = was.Reading
		}
		if v.Status == model.OK {
			// A crawler may take a shortcut before the loader has found the run before it wanting.
			shortcut := c.Read.Ending == model.NotModified || c.Read.Resumed
			now.Resumable = landed && (!shortcut || was.Resumable && !lost)
			now.Validators, now.Validated = c.Read.Validators, s.stamp.At
			if c.Read.Ending == model.NotModified {
				now.Validators, now.Validated = was.Validators, was.Validated
			}
		} else if c.Read.Evidence != nil && v.Status != model.Interrupted && kept < maxEvidence {
			kept++
			if err := s.tx.AddEvidence(ctx, s.stamp, i, new(c.Read.Evidence.Evidence())); err != nil {
				return err
			}
		}
		if next[target.ID] = now; now.Reading.Current(s.stamp.Plan) {
			source.Reading = now.Reading
		}
		s.announce(target, was, now, v)
		if err := s.rememberBranches(ctx, i, next, lost); err != nil {
			return err
		}
	}
	if s.start.Refresh && !slices.ContainsFunc(s.cases, func(c verdict.Case) bool { return !c.Read.Refreshed }) {
		source.Refreshing = time.Time{}
	} else if s.start.Refresh && source.Refreshing.IsZero() {
		source.Refreshing = s.start.Started.Truncate(time.Millisecond)
	}
	next[model.SourceHistory] = source
	if s.status() == model.OK {
		if err := s.tx.ForgetRestored(ctx, s.stamp.Plan); err != nil {
			return err
		}
	}
	return s.saveHistories(ctx, next, lost)
}

// sourceHistory counts the rows where the next run may take a shortcut, so that it can tell if someone has
// deleted any. It also reports whether someone has since the last count.
func (s *settlement) sourceHistory(ctx context.Context) (source model.History, lost bool, err error) {
	source = s.together.History
	expected := source.Rows + s.result.Run.New - s.result.Run.Removed
	source.Rows = 0
	if s.stamp.Plan.Mode.SkipsKnown() || s.start.Auto != (model.Bounds{}) || slices.ContainsFunc(s.cases, func(c verdict.Case) bool {
		return c.Read.Ending == model.NotModified || c.Read.Validators != model.Validators{}
	}) {
		source.Rows, err = s.tx.CountRows(ctx, s.stamp.Plan)
	}
	return source, source.Rows < expected, err
}

func (s *settlement) announce(target model.Target, was, now model.History, v verdict.Verdict) {
	notice := s.result
	if now.Broken && !was.Broken {
		notice.Broke = append(notice.Broke, target.URL)
	} else if was.Broken && !now.Broken {
		if notice.Recovered = append(notice.Recovered, target.URL); v.Lifted {
			notice.Lifted = append(notice.Lifted, target.URL)
		}
	}
	for _, warning := range v.Warnings {
		if !slices.Contains(was.Warned, warning.Reason) && len(notice.Warned) < model.MaxProblems {
			notice.Warned = append(notice.Warned, s.shown(warning, target))
		}
	}
}
