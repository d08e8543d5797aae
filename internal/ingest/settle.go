package ingest

import (
	"context"
	"fmt"
	"slices"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/store"
	"sujip/internal/verdict"
)

// maxEvidence is how many of a run's start URLs keep the page that raised doubt.
const maxEvidence = 20

// settlement judges one run and applies it, within one transaction.
type settlement struct {
	tx      *store.Tx
	stamp   store.Stamp
	start   *model.Start
	staged  *stagedRun
	result  *model.Notice
	hide    func(string) string
	watches []config.Watch

	histories model.Histories
	// cases and verdicts have one for each start URL. together is the case of the small reads taken as one.
	cases    []verdict.Case
	verdicts []verdict.Verdict
	together verdict.Case
	standing []verdict.Verdict // of the start URLs that were not due

	seen      model.KeySet          // the keys of the items that are on the site
	listed    []model.Record        // items that are on the site, and whose keys are not known
	hasFormer bool                  // some new record may have a row under its former key
	moves     map[string]store.Move // by the new key
	absent    []int64               // the rows that a snapshot would remove
	unlinked  map[string][]string   // the IDs of the branches that were not read, by that of their start URL
}

func (in *Ingester) settle(ctx context.Context, tx *store.Tx, stamp store.Stamp, start *model.Start, outcome *model.Outcome) (*model.Notice, error) {
	s := &settlement{tx: tx, stamp: stamp, start: start, hide: in.config.Hide, watches: watchesOf(in.config, start.Plan.Source),
		staged: &stagedRun{tx: tx, run: stamp.Run, targets: len(start.Targets)},
		result: &model.Notice{Run: outcome.Record(start), Table: start.Plan.Table}}
	s.result.Run.ID = stamp.Run
	if outcome.Fault != nil {
		return s.result, tx.SaveHistories(ctx, start.Plan.Source, nil, stamp.At)
	}
	if len(outcome.Reads) != len(start.Targets) {
		return nil, fmt.Errorf("the run has %d start URLs, and reports on %d", len(start.Targets), len(outcome.Reads))
	}
	var err error
	if s.histories, err = tx.Histories(ctx, start.Plan.Source); err != nil {
		return nil, err
	}
	if why, err := s.formerName(ctx, in); err != nil {
		return nil, err
	} else if why != nil {
		return s.refuse(ctx, *outcome, why)
	}
	for i, read := range outcome.Reads {
		history := s.histories.Of(start.Targets[i])
		s.cases = append(s.cases, verdict.Case{Plan: stamp.Plan, Read: &read, History: history, Accept: start.Accept,
			LeftOut: history.Cadence.RunsLeftOut(start.Started, start.Auto)})
	}
	s.standing = s.standingVerdicts()
	s.together = verdict.Case{Plan: stamp.Plan, History: s.histories[model.SourceHistory], Accept: start.Accept}
	for _, step := range []func(context.Context) error{s.summarise, s.summariseChildren, s.findMoves, s.findAbsent, s.findBranches,
		s.judge, s.apply, s.applyChildren, s.remember} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	s.describe()
	return s.result, s.describeHeld(ctx)
}

// mayRemove reports whether the run is a snapshot that has the items of all its start URLs.
func (s *settlement) mayRemove() bool {
	return s.stamp.Plan.Mode.Removes() && len(s.cases) > 0 && !slices.ContainsFunc(s.cases, func(c verdict.Case) bool {
		return c.Read.Ending == model.NotModified || c.Read.Fault != nil || c.Read.Interrupted
	})
}

// findAbsent finds the rows whose items have left the site. An item that is listed has not, even if it was rejected.
func (s *settlement) findAbsent(ctx context.Context) (err error) {
	if !s.mayRemove() {
		return nil
	}
	for _, move := range s.moves {
		s.seen.Add(move.From)
	}
	if err := s.spareListed(ctx); err != nil {
		return err
	}
	s.absent, err = s.tx.Absent(ctx, s.stamp.Plan, s.seen)
	return err
}

func (s *settlement) judge(context.Context) error {
	s.judgeTogether()
	for i := range s.cases {
		s.cases[i].Removes = len(s.absent)
		s.verdicts = append(s.verdicts, verdict.Judge(&s.cases[i]))
	}
	return nil
}

func (s *settlement) status() model.Status {
	status, _ := s.overall()
	return status
}

func (s *settlement) overall() (model.Status, model.Reason) {
	switch {
	case len(s.verdicts)+len(s.standing) > 0:
		return verdict.Overall(slices.Concat(s.verdicts, s.standing))
	case s.stamp.Plan.MinItems > 0 && !s.start.HasURLs():
		return model.Suspect, model.NoItems
	}
	return model.OK, ""
}

// lands is false for an `append` or a `snapshot` that must leave the table as it is.
func (s *settlement) lands() bool {
	if s.stamp.Plan.Mode.Removes() {
		return s.status() == model.OK && s.mayRemove()
	}
	// Whoever stopped the run will start it again, and that one must not count twice.
	return s.stamp.Plan.Mode.FindsRows() || s.status() != model.Interrupted
}

func (s *settlement) apply(ctx context.Context) error {
	mode := s.stamp.Plan.Mode
	watcher, err := s.newWatcher(ctx)
	if err != nil {
		return err
	}
	a := applier{tx: s.tx, stamp: s.stamp, verdicts: s.verdicts, moves: s.moves, lands: s.lands(), watcher: watcher}
	s.seen = nil // the applier has a set of its own, and a large run should not hold both
	if err := a.apply(ctx, s.staged); err != nil {
		return err
	}
	s.result.Run.Counts, s.result.Rows = a.counts, a.wrote
	if err := s.noteSightings(ctx, a.sighted); err != nil {
		return err
	}
	if a.lands {
		if err := watcher.conclude(ctx, s.absent); err != nil {
			return err
		}
	}
	switch {
	case mode.Removes() && a.lands:
		s.result.Run.Removed = len(s.absent)
		return s.tx.Remove(ctx, s.stamp, s.absent)
	case !mode.FindsRows() && s.start.Accept && s.status() == model.OK:
		// No later read can mend an observation, so those that were in doubt wait for this.
		_, err := s.tx.ConfirmAll(ctx, s.stamp)
		return err
	}
	return nil
}

// describe fills in the run's record. What decided each verdict is listed first, so that one
// start URL's rejected items cannot push another's failure off the list.
func (s *settlement) describe() {
	run := &s.result.Run
	run.Status, run.Reason = s.overall()
	if !s.start.HasURLs() && run.Status != model.OK {
		run.AddProblem(model.Problem{Reason: model.NoItems,
			Message: "`url_sql` gave no start URLs: check the query, or set `expect: {min_items: 0}`"})
	}
	shared := map[*model.Facts]bool{} // a doubt about several start URLs is listed once
	for i, target := range s.start.Targets {
		read, v := s.cases[i].Read, s.verdicts[i]
		run.Items += read.Tally.Items
		run.Rejected += read.Tally.Rejected
		run.Unchanged += read.Tally.Known
		run.URLs = append(run.URLs, model.URLRun{URL: target.URL, Status: v.Status, Reason: v.Reason, Items: read.Tally.Items})
		if read.Fault != nil {
			run.AddProblem(*read.Fault)
		}
		if v.Unfinished != nil {
			run.AddProblem(s.shown(*v.Unfinished, target))
		}
		for _, doubt := range v.Doubts {
			if !shared[doubt.Facts] {
				shared[doubt.Facts] = true
				run.AddProblem(s.shown(doubt, target))
			}
		}
	}
	s.describeNotDue()
	for i, target := range s.start.Targets {
		for _, warning := range s.verdicts[i].Warnings {
			run.AddProblem(s.shown(warning, target))
		}
	}
	for _, c := range s.cases {
		for _, problem := range c.Read.Problems {
			run.AddProblem(problem)
		}
	}
}

// shown gives a finding its URL, and hides any secret in the stored values that it quotes.
func (s *settlement) shown(problem model.Problem, target model.Target) model.Problem {
	if problem.URL == "" {
		problem.URL = target.URL
	}
	facts := *problem.Facts
	facts.Seen, facts.Why, facts.Examples = s.hide(facts.Seen), s.hide(facts.Why), slices.Clone(facts.Examples)
	for i, e := range facts.Examples {
		facts.Examples[i] = model.Example{Row: s.hide(e.Row), Before: s.hide(e.Before), After: s.hide(e.After)}
	}
	problem.Message, problem.Facts = s.hide(problem.Message), &facts
	return problem
}
