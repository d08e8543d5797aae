package verdict

import (
	"slices"

	"sujip/internal/model"
)

// longPast is how many samples of the usual count are kept, one for every fifth whole read.
const longPast = 20

func (c *Case) countDoubts() []model.Problem {
	read, plan, base := c.Read, c.Plan, c.History.Baseline
	items := read.Tally.Items
	one := func(finding model.Finding, facts model.Facts) []model.Problem {
		return []model.Problem{c.problem(finding, facts)}
	}
	switch {
	case items == 0 && plan.MinItems > 0:
		return one(noItems, model.Facts{Why: read.Hint})
	case items < plan.MinItems && read.Ending != model.Stopped:
		return one(underMinimum, model.Facts{Count: items, Usual: plan.MinItems})
	case plan.CountMayVary:
		return nil
	case c.keepsNothing():
		return one(nothingKept, model.Facts{Count: items})
	}
	// Like is set beside like. Only a list that was read to its end can be held against earlier totals.
	totals, firstPages := pastCounts(base.Reads)
	finding, got, usual := fewerItems, items, median(totals)
	if read.Ending != model.Whole || len(totals) == 0 {
		finding, got, usual = fewerOnFirst, read.FirstPage, median(firstPages)
	}
	if usual >= enough && 2*got < usual {
		return one(finding, model.Facts{Count: got, Usual: usual})
	}
	if peak := slices.Max(append([]int{0}, base.Counts...)); read.Ending == model.Whole && peak >= 3*enough && 3*items < peak {
		return one(countSlid, model.Facts{Count: items, Usual: peak})
	}
	return nil
}

func pastCounts(reads []model.PastRead) (totals, firstPages []int) {
	for _, past := range reads {
		firstPages = append(firstPages, past.FirstPage)
		if past.Ending != model.Stopped {
			totals = append(totals, past.Items)
		}
	}
	return totals, firstPages
}

// keepsNothing reports whether a `keep` that always matched would now empty a snapshot.
func (c *Case) keepsNothing() bool {
	tally, reads := c.Read.Tally, c.History.Baseline.Reads
	return c.Removes > 0 && c.Plan.MinItems > 0 && tally.Unwanted > 0 && tally.Unwanted+tally.Rejected >= tally.Items && len(reads) > 0 &&
		!slices.ContainsFunc(reads, func(past model.PastRead) bool { return past.Sorted != nil && past.Sorted.Unwanted >= past.Items })
}

// onlyFewer returns the count of a read whose one doubt is that it is smaller than usual.
func onlyFewer(doubts []model.Problem) (count int, ok bool) {
	if len(doubts) != 1 || doubts[0].Reason != model.FewerItems || doubts[0].Finding == underMinimum {
		return 0, false
	}
	return doubts[0].Facts.Count, true
}

// lifts reports whether a smaller list has shown itself often enough, and can become normal at no cost.
func (c *Case) lifts(doubts []model.Problem) bool {
	count, ok := onlyFewer(doubts)
	if !ok || c.Removes > 0 || len(c.History.Fewer) < running-1 {
		return false
	}
	counts := latest(c.History.Fewer, count, running)
	return slices.Max(counts)-slices.Min(counts) <= max(1, slices.Max(counts)/5)
}

func (c *Case) rejectDoubts() []model.Problem {
	tally, base := c.Read.Tally, c.History.Baseline
	facts := model.Facts{Count: tally.Rejected, Of: tally.Items}
	// However short the list, a snapshot with nothing left in it is no picture of the site.
	wipes := c.Plan.Mode.Removes() && tally.Rejected == tally.Items
	if (len(base.Reads) == 0 || tally.Items >= enough || wipes) && mostlyRejected(tally) && !base.RejectsAccepted {
		return []model.Problem{c.problem(mostRejected, facts)}
	}
	// A jump must show in the count and in the share: pinned notices are a larger share of a shorter read.
	const leastCount, leastShare = 5, 0.15
	compared, share := false, 0.0
	for _, past := range base.Reads {
		if past.Sorted != nil && past.Items > 0 {
			compared, facts.Usual = true, max(facts.Usual, past.Sorted.Rejected)
			share = max(share, float64(past.Sorted.Rejected)/float64(past.Items))
		}
	}
	if compared && tally.Items >= enough && tally.Rejected >= facts.Usual+leastCount && float64(tally.Rejected) >= (1.5*share+leastShare)*float64(tally.Items) {
		return []model.Problem{c.problem(moreRejected, facts)}
	}
	return nil
}

func mostlyRejected(tally model.Tally) bool { return 2*tally.Rejected > tally.Items }

func (c *Case) learnCounts(base *model.Baseline) {
	read := c.Read
	base.Reads = latest(base.Reads, model.PastRead{Items: read.Tally.Items, FirstPage: read.FirstPage, Ending: read.Ending,
		Sorted: &model.Sorted{Rejected: read.Tally.Rejected, Unwanted: read.Tally.Unwanted}}, remembered)
	base.RejectsAccepted = (c.Accept || base.RejectsAccepted) && mostlyRejected(read.Tally)
	if read.Ending != model.Whole {
		return
	}
	if base.Whole++; base.Whole%remembered == 1 {
		totals, _ := pastCounts(base.Reads)
		base.Counts = latest(base.Counts, median(totals), longPast)
	}
}
