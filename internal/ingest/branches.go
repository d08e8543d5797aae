package ingest

import (
	"context"
	"slices"

	"sujip/internal/model"
	"sujip/internal/verdict"
)

// findBranches gives each start URL's case the lists that `via` has read, and those that it no longer leads to.
func (s *settlement) findBranches(context.Context) error {
	read, whole := map[string]bool{}, map[string]*verdict.Case{}
	for i := range s.cases {
		c := &s.cases[i]
		c.Removes = len(s.absent)
		for j := range c.Read.Branches {
			branch := &c.Read.Branches[j]
			read[branch.ID] = true
			c.Branches = append(c.Branches, verdict.NewBranchCase(c, branch, s.histories.Of(model.Target{ID: branch.ID})))
		}
		if c.Read.Ending != "" {
			whole[s.start.Targets[i].ID] = c
		}
	}
	s.unlinked = map[string][]string{}
	for id, history := range s.histories {
		place := history.Branch
		if place == nil || read[id] || whole[place.Start] == nil {
			continue
		}
		s.unlinked[place.Start] = append(s.unlinked[place.Start], id)
		// A new menu moves the items to other lists, and a few may have sold out meanwhile.
		missing := len(slices.DeleteFunc(slices.Clone(place.Keys), s.seen.Has))
		if missing > 0 && 3*missing >= len(place.Keys) {
			whole[place.Start].Vanished = append(whole[place.Start].Vanished, place.URL)
		}
	}
	return nil
}

// rememberBranches adds the histories of a start URL's branches to next. Lost says that someone has deleted rows.
func (s *settlement) rememberBranches(ctx context.Context, target int, next model.Histories, lost bool) error {
	if len(s.cases[target].Branches) == 0 {
		return nil
	}
	v := s.verdicts[target]
	stored := v.Trusted() && v.Status != model.Interrupted && s.lands()
	for i := range s.cases[target].Branches {
		c := &s.cases[target].Branches[i]
		own := c.Judge()
		if own.Status == model.OK && !stored {
			own.Status = model.Interrupted // its rows wait for the others, so it has taught nothing yet
		}
		was, now := c.History, verdict.Learn(&c.Case, own)
		if own.Status == model.OK {
			now.Resumable, now.Branch = !c.Read.Resumed || was.Resumable && !lost, &c.Branch.BranchPlace
		} else if now.Branch == nil {
			now.Branch = &model.BranchPlace{Start: c.Branch.Start, URL: c.Branch.URL}
		}
		next[c.Branch.ID] = now
	}
	if v.Status != model.OK || !stored {
		return nil
	}
	return s.tx.ForgetHistories(ctx, s.stamp.Plan.Source, s.unlinked[s.start.Targets[target].ID])
}
