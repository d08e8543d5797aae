package ingest

import (
	"context"
	"errors"
	"maps"
	"slices"

	"sujip/internal/model"
	"sujip/internal/store"
)

// findChildTables leaves in the plan the children that can be compared with stored ones.
// In a preview, a table or a column may have yet to be made.
func (r *Replay) findChildTables(ctx context.Context) error {
	r.plan.Children = nil
	for _, child := range r.Start.Plan.Children {
		table, err := r.in.store.Table(ctx, child.Table)
		if err != nil && !errors.Is(err, store.ErrNoTable) {
			return err
		}
		if !r.noTable && !slices.ContainsFunc(child.Columns, func(column model.Column) bool { return !slices.Contains(table.Columns, column) }) {
			r.plan.Children = append(r.plan.Children, child)
		}
	}
	return nil
}

// believedChildren returns those of an item's children that may replace its row's. The row is zero for a new one.
func (r *Replay) believedChildren(item *model.Replayed, row store.Row) map[string]model.Children {
	if row.ID == 0 {
		return item.Children
	}
	if !r.Start.Plan.Mode.FindsRows() { // the children of an observation have no keys by which to find them
		return nil
	}
	for _, run := range []*model.KeptRun{item.List, item.Detail} {
		if run == nil || row.Provisional {
			continue
		}
		if _, later := r.past.laterUnkept(row.Run, run); later || !r.Start.Accept && r.past.distrusted(run) {
			return nil
		}
	}
	// A page on which today's selectors find none may be of another design.
	all := maps.Clone(item.Children)
	maps.DeleteFunc(all, func(_ string, children model.Children) bool { return len(children.Records) == 0 && !r.Start.Accept })
	return all
}

// countChildren returns how many rows of each kind of children the replay would write.
func (r *Replay) countChildren(ctx context.Context, s *settlement) (map[string]int, error) {
	counts := map[string]int{}
	if len(r.Start.Plan.Children) == 0 {
		return counts, nil
	}
	err := s.staged.each(ctx, func(content *payload) error {
		for _, record := range content.Records {
			for name, children := range record.Children {
				counts[name] += len(children.Records)
			}
		}
		if len(r.plan.Children) == 0 {
			return nil
		}
		families, err := s.families(ctx, content, func(*stagedRecord) bool { return true })
		for i := 0; i < len(r.plan.Children) && err == nil; i++ {
			plan := &r.plan.Children[i]
			err = s.eachComparison(ctx, plan, families, func(_ family, found *comparison) {
				for _, child := range found.kept {
					if len(differing(s.tx, plan.Columns, child.row.Values, child.Item, true)) == 0 {
						counts[plan.Name]--
					}
				}
				if plan.Mode.Removes() {
					counts[plan.Name] += len(found.gone)
				}
			})
		}
		return err
	})
	maps.DeleteFunc(counts, func(_ string, count int) bool { return count == 0 })
	return counts, err
}
