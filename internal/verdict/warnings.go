package verdict

import "sujip/internal/model"

const (
	// A start URL is stale after staleFactor times its longest quiet spell, and at least staleReads reads.
	staleFactor, staleReads = 5, 10
	// staleChanges is how many changes show that it used to change.
	staleChanges = 3
)

func (c *Case) warnings() []model.Problem {
	var warnings []model.Problem
	if quiet := c.quiet(); overdue(quiet) >= 0 {
		warnings = append(warnings, c.problem(unchanged, model.Facts{Count: quiet.Reads, Usual: quiet.Longest}))
	}
	if c.leftGap() {
		warnings = append(warnings, c.problem(nothingKnown, model.Facts{Count: c.Changes.New}))
	}
	return warnings
}

// quiet returns the start URL's quiet spell with this read.
func (c *Case) quiet() model.Quiet {
	quiet, digest := c.History.Quiet, c.Read.Tally.Digest
	wrote := c.Plan.Mode.FindsRows() && (c.Changes.New+c.Changes.Changed+c.Removes > 0 || c.childrenChange())
	if quiet != (model.Quiet{}) {
		// Otherwise a list that is read less and less often, because it has stopped, would take months to be stale.
		quiet.Reads += c.LeftOut
	}
	switch {
	case c.Read.Ending == model.NotModified:
		quiet.Reads++
	case quiet == model.Quiet{}:
		quiet.Digest = digest
	case digest != quiet.Digest || wrote:
		quiet = model.Quiet{Digest: digest, Longest: max(quiet.Longest, quiet.Reads), Changes: min(quiet.Changes+1, staleChanges)}
	default:
		quiet.Reads++
	}
	return quiet
}

// overdue returns for how many reads the start URL has been stale, from 0, and a negative number if it is not.
func overdue(quiet model.Quiet) int {
	if quiet.Changes < staleChanges {
		return -1
	}
	return quiet.Reads - max(staleReads, staleFactor*quiet.Longest)
}

// Recheck reports whether the next read should take no shortcut, in case a shortcut is what hides the changes.
// That is so after the first read that is stale, and after every tenth from then on. Under `@auto`, such reads are
// far apart already, and it is so after each.
func Recheck(history model.History) bool {
	late := overdue(history.Quiet)
	return late >= 0 && (late%staleReads == 0 || !history.Cadence.Read.IsZero())
}

// leftGap reports whether a cap or a feed's length ended the read before it met anything that it knew.
func (c *Case) leftGap() bool {
	read, reads := c.Read, c.History.Baseline.Reads
	limited := read.Ending == model.Capped || c.Plan.Feed && read.Ending == model.Whole
	// An item that is left out may be an old one, and nothing records that.
	met := c.Changes.Compared + read.Tally.Known + read.Tally.Older + read.Tally.Unwanted
	return limited && c.Plan.Mode.StoresEarly() && c.Changes.New > 0 && met == 0 && len(reads) > 0 && reads[len(reads)-1].Items > 0
}
