// Package verdict judges a read: by its counts, by how its list ended, and by what it would change,
// each against its start URL's own history. It is pure.
package verdict

import (
	"cmp"
	"slices"

	"sujip/internal/model"
)

const (
	remembered = 5  // ok reads that make a baseline
	enough     = 10 // items for a share of them to mean something
	running    = 3  // items or reads in a row that are enough where there are few
)

// Case is all that the verdict on one start URL rests on.
type Case struct {
	Plan    *model.Plan
	Read    *model.Read
	History model.History
	// Changes is what the read would do to the stored rows. Its zero value is no change.
	Changes Changes
	// Shared holds the doubts that only show when the source's small reads are taken together.
	Shared []model.Problem
	// Removes is how many stored rows the run as a whole would remove.
	Removes int
	// Accept takes what was read as normal.
	Accept bool
	// LeftOut is how many runs have found the start URL not due since its last read.
	LeftOut int

	Children []ChildCase
	Branches []BranchCase
	// Vanished holds the URLs of the branches that no link leads to any more, and whose items no other branch has.
	Vanished []string
	// part names the children or the level that the case is about, if it is not the source's own list.
	part string
}

// Verdict is the judgement of one start URL.
type Verdict struct {
	Status model.Status
	Reason model.Reason
	// Unfinished says why the list was not read to its end, where no page failed.
	Unfinished *model.Problem
	// Doubts may stand beside any status: a read that broke off can also look wrong.
	Doubts   []model.Problem
	Warnings []model.Problem
	// Lifted says that a smaller list has just become the normal one by itself.
	Lifted bool
}

// Trusted reports whether the items that were read may be taken at face value.
func (v Verdict) Trusted() bool { return len(v.Doubts) == 0 }

// Discards reports whether the read's new items must not be stored, not even provisionally:
// they would double the table, or fill it with garbage.
func (v Verdict) Discards() bool {
	return slices.ContainsFunc(v.Doubts, func(doubt model.Problem) bool {
		return doubt.Reason == model.KeysChanged || doubt.Finding == garbledPage
	})
}

// Judge returns the verdict on a read.
func Judge(c *Case) Verdict {
	read := c.Read
	var v Verdict
	whole := read.Fault == nil && !read.Interrupted
	unfinishedBranch, branchDoubts := c.branchFindings()
	if whole {
		v.Unfinished = cmp.Or(unfinishedBranch, c.unfinished())
	}
	switch {
	case whole && read.Ending == model.NotModified:
	case whole && read.Interstitial != "":
		// Such a page is never the site's content, so neither `accept` nor `min_items: 0` lets it pass.
		v.Doubts = []model.Problem{c.problem(noItems, model.Facts{Why: read.Interstitial.Advice()})}
	case c.Accept:
	default:
		if whole && v.Unfinished == nil {
			v.Doubts = c.countDoubts()
		}
		v.Doubts = slices.Concat(v.Doubts, c.fieldDoubts(), c.rejectDoubts(), c.keyDoubts(), c.valueDoubts(), c.Shared, c.textDoubts())
		if v.Lifted = c.lifts(v.Doubts); v.Lifted {
			v.Doubts = nil
		}
		if v.Doubts = slices.Concat(branchDoubts, v.Doubts, c.childDoubts()); whole && v.Unfinished == nil {
			v.Doubts = append(v.Doubts, c.vanishedDoubts()...)
		}
	}

	switch {
	case read.Interrupted:
		v.Status = model.Interrupted
	case read.Fault != nil && read.Pages == 0:
		v.Status, v.Reason = read.Fault.Reason.Status(), read.Fault.Reason
	case read.Fault != nil:
		v.Status, v.Reason = model.Partial, read.Fault.Reason
	case v.Unfinished != nil:
		v.Status, v.Reason = model.Partial, v.Unfinished.Reason
	case len(v.Doubts) > 0:
		v.Status, v.Reason = model.Suspect, v.Doubts[0].Reason
	default:
		v.Status, v.Warnings = model.OK, c.warnings()
	}
	return v
}

// Overall returns a run's status and reason from those of its start URLs, of which there is at least one.
func Overall(verdicts []Verdict) (model.Status, model.Reason) {
	first := func(statuses ...model.Status) int {
		return slices.IndexFunc(verdicts, func(v Verdict) bool { return slices.Contains(statuses, v.Status) })
	}
	if !slices.ContainsFunc(verdicts, func(v Verdict) bool { return v.Status != verdicts[0].Status }) {
		return verdicts[0].Status, verdicts[0].Reason
	}
	if first(model.Interrupted) >= 0 {
		return model.Interrupted, ""
	}
	if i := first(model.Partial, model.Blocked, model.Failed); i >= 0 {
		return model.Partial, verdicts[i].Reason
	}
	return model.Suspect, verdicts[first(model.Suspect)].Reason
}

// accepted reports whether `--accept` has taken a lasting finding as normal.
func (c *Case) accepted(finding model.Finding) bool {
	return slices.Contains(c.History.Baseline.Accepted, finding)
}

func median(counts []int) int {
	if len(counts) == 0 {
		return 0
	}
	counts = slices.Sorted(slices.Values(counts))
	return (counts[(len(counts)-1)/2] + counts[len(counts)/2]) / 2
}

// latest returns the end of past with one more entry, and no more than size in all.
func latest[T any](past []T, now T, size int) []T {
	return append(slices.Clone(past[max(0, len(past)-size+1):]), now)
}
