package store

import (
	"context"
	"time"
)

// RunsWithChildChanges returns the source's runs that added, changed or removed children. A run's own counts do not show that.
func (c conn) RunsWithChildChanges(ctx context.Context, stamp Stamp) (map[int64]bool, error) {
	children, err := c.childStamps(ctx, stamp)
	if err != nil {
		return nil, err
	}
	runs, source := map[int64]bool{}, stamp.Plan.Source
	for _, child := range children {
		table := child.Plan.Table
		found, err := c.integers(ctx, "SELECT COALESCE(_first_run, _run) FROM "+c.d.quote(table)+" WHERE _source = ?"+
			" UNION SELECT run FROM sujip_changes WHERE source = ? AND table_name = ?"+
			" UNION SELECT run FROM sujip_removals WHERE source = ? AND table_name = ?", source, source, table, source, table)
		if err != nil {
			return nil, err
		}
		for _, run := range found {
			runs[run] = true
		}
	}
	return runs, nil
}

// UndoChildren is Undo for each table of children, by its name. It comes after the parents' own.
func (t *Tx) UndoChildren(ctx context.Context, stamp Stamp, first int64, started time.Time) (map[string]Undone, error) {
	children, err := t.childStamps(ctx, stamp)
	if err != nil {
		return nil, err
	}
	undone := map[string]Undone{}
	for _, child := range children {
		if undone[child.Plan.Table], err = t.Undo(ctx, child, first, started); err != nil {
			return nil, err
		}
	}
	return undone, t.RemoveOrphans(ctx, stamp)
}
