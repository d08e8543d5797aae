package verdict

import (
	"maps"
	"slices"
	"strconv"

	"sujip/internal/model"
)

// listedBranches is how many doubts about its branches a start URL lists.
const listedBranches = 20

// BranchCase is the case of one list that `via` leads to. It is judged by its own counts and its own end, which the
// start URL's sums would hide. What the rows would become is judged for the start URL as a whole.
type BranchCase struct {
	Case
	Branch *model.Branch
}

// NewBranchCase returns the case of a branch, under the plan of its source.
func NewBranchCase(parent *Case, branch *model.Branch, history model.History) BranchCase {
	plan := *parent.Plan
	c := BranchCase{Branch: branch, Case: Case{Plan: &plan, Read: &branch.Read, History: history, Removes: parent.Removes, Accept: parent.Accept}}
	if branch.Level < len(plan.Levels) {
		level := plan.Levels[branch.Level]
		plan.Expected, plan.CountMayVary, c.part = level.Expected, level.MayVary, "level "+strconv.Itoa(branch.Level+1)+" of `via`"
	}
	// Some categories are empty, and a small one may sell out. Only one that had something to lose must have items.
	had := 0
	if reads := history.Baseline.Reads; len(reads) > 0 {
		had = reads[len(reads)-1].Items
	}
	if plan.MinItems = min(plan.MinItems, 1); branch.Level > 0 && had < running && (had == 0 || c.Removes == 0) {
		plan.MinItems = 0
	}
	return c
}

// Judge returns the verdict on the branch alone. Categories differ, so only a field that this one has filled is expected of it.
func (c *BranchCase) Judge() Verdict {
	own, read := c.Case, *c.Read
	read.Tally = model.Tally{Items: read.Tally.Items, Fields: maps.Clone(read.Tally.Fields)}
	maps.DeleteFunc(read.Tally.Fields, func(name string, _ model.FieldTally) bool {
		past := c.History.Baseline.Fields[name]
		return !wasFull(past) || past.Gap > 0
	})
	own.Read = &read
	return Judge(&own)
}

// branchFindings returns the first branch whose end was not shown, and the doubts about them all.
func (c *Case) branchFindings() (unfinished *model.Problem, doubts []model.Problem) {
	for i := range c.Branches {
		branch := &c.Branches[i]
		v := branch.Judge()
		if unfinished == nil && v.Unfinished != nil {
			if unfinished = v.Unfinished; unfinished.URL == "" {
				unfinished.URL = branch.Branch.URL
			}
		}
		for _, doubt := range v.Doubts[:min(len(v.Doubts), listedBranches-len(doubts))] {
			// A first level with no links leaves the start URL with no items, which is said once.
			if doubt.URL = branch.Branch.URL; branch.Branch.Level > 0 || doubt.Finding != noItems {
				doubts = append(doubts, doubt)
			}
		}
	}
	return unfinished, doubts
}

// vanishedDoubts is about the lists whose links have gone, and whose rows would go with them.
func (c *Case) vanishedDoubts() []model.Problem {
	if len(c.Vanished) == 0 || c.Removes == 0 || slices.ContainsFunc(c.Plan.Levels, func(level model.LevelPlan) bool { return level.MayVary }) {
		return nil
	}
	return []model.Problem{c.problem(branchGone, model.Facts{Count: len(c.Vanished), Of: c.Removes, Seen: slices.Min(c.Vanished)})}
}
