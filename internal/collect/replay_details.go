package collect

import (
	"context"
	"errors"

	"sujip/internal/model"
)

// readDetails gives the held items at some indexes what their kept details add. Where the newest page is an error or
// the like, the row has its values from the page before, so it returns the indexes that are to be read from that.
func (r *Replay) readDetails(ctx context.Context, held []listItem, items []model.Replayed, chosen []int) (again []int) {
	r.Progress.Due.Add(int64(len(chosen)))
	r.Pages += len(chosen)
	var unusable []int
	why := map[int]error{}
	eachHost(1, len(chosen), func(i int) string { return held[chosen[i]].detail }, func(host string, indexes []int) {
		for i := range indexes {
			indexes[i] = chosen[indexes[i]]
		}
		r.details.readHost(ctx, host, held, indexes, func(e *listItem, got fetched) {
			if err := r.takeDetail(e, got, items[e.place].List == nil); err != nil {
				unusable, why[e.place] = append(unusable, e.place), err
			}
		})
	})
	for _, i := range unusable {
		address, fault := held[i].detail, model.AsFault(why[i], model.Unreadable)
		switch items[i].Detail = nil; {
		case fault.Reason == model.Archive:
			r.report.fail(address, fault)
		case r.index.stepBack(address):
			items[i].Detail, again = r.index.use(address), append(again, i)
		case errors.Is(fault, errUnlike):
			r.report.note(address, errors.New("the kept page does not look like the other details, so the row keeps its values"))
		default:
			r.report.note(address, model.Faultf(model.Unreadable, "the kept page cannot be used: %v", fault))
		}
	}
	return again
}

// takeDetail gives an item what its kept detail adds. Stored says that its row stands for its list.
func (r *Replay) takeDetail(e *listItem, got fetched, stored bool) error {
	if got.err != nil {
		return got.err
	} else if got.looks.blank {
		return errUnlike
	} else if why := r.rules.lacks(got.item, detailed); why != nil {
		return why
	}
	if e.Item = got.item; stored {
		r.report.unreadWithoutList(e.Item)
	}
	r.report.count(e.detail, e.Item, detailed, r.rules.older(e.Item) || r.rules.unwanted(e.Item, detailed))
	return nil
}
