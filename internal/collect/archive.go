package collect

import (
	"context"
	"maps"
	"slices"

	"sujip/internal/model"
)

// Copy takes a run's items as they are read, whatever `since` and the stored rows say of them.
type Copy interface {
	// Add is safe for concurrent use, and does not keep the item.
	Add(item model.Item)
	Commit() error
	Discard()
}

// copyItem archives an item that has all the values it will get, unless `keep` leaves it out.
func (j *job) copyItem(item model.Item, at stage) {
	if j.copy != nil && !j.rules.unwanted(item, at) {
		j.copy.Add(j.masked(maps.Clone(item)))
	}
}

// closeCopy returns why the run's items are not archived, if they should be.
func (r *run) closeCopy(ctx context.Context) *model.Problem {
	if r.job == nil || r.job.copy == nil {
		return nil
	}
	// An empty file says that the list is empty, so only a list that may be so gets one.
	worth := slices.ContainsFunc(r.outcome.Reads, func(read model.Read) bool {
		return read.Tally.Items > 0 || read.Ending != "" && r.start.Plan.MinItems == 0
	})
	if !worth || ctx.Err() != nil || r.outcome.Fault != nil {
		r.job.copy.Discard()
		return nil
	}
	if err := r.job.copy.Commit(); err != nil {
		return r.problem("", model.Faultf(model.Archive, "the items were collected, but are not in the archive: %v", err), model.Archive)
	}
	return nil
}
