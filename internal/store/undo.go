package store

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"sujip/internal/model"
)

// Undone is what taking runs back did to a table.
type Undone struct {
	Removed, Returned, Reverted int
	// Examples holds the first few values that went back.
	Examples []Change
}

// Undo brings the source's rows back to what they were before a run, by the journal. What it does is journalled in turn.
func (t *Tx) Undo(ctx context.Context, stamp Stamp, first int64, started time.Time) (undone Undone, err error) {
	went, err := t.removeAdded(ctx, stamp, first)
	if err != nil {
		return undone, err
	}
	undone.Removed = len(went)
	if err := t.restoreRemoved(ctx, stamp, first, func(key string) {
		if went.Has(key) { // it was removed and came back, and is now as it was before both
			undone.Removed--
		} else {
			undone.Returned++
		}
	}); err != nil {
		return undone, err
	}
	if err := t.moveBack(ctx, stamp, first); err != nil {
		return undone, err
	}
	earliest, err := t.earliestChanges(ctx, stamp.Plan, first)
	if err != nil {
		return undone, err
	}
	for len(earliest) > 0 {
		// A row's changes stay together, so that it is counted once.
		n := min(len(earliest), listSize/2)
		for n < len(earliest) && earliest[n].row == earliest[n-1].row {
			n++
		}
		if err := t.revert(ctx, stamp, earliest[:n], &undone); err != nil {
			return undone, err
		}
		earliest = earliest[n:]
	}
	// A mark may stand for a row that has now gone.
	return undone, t.do(ctx, "DELETE FROM sujip_marks WHERE source = ? AND at_ms >= ?", stamp.Plan.Source, started.UnixMilli())
}

func (c conn) integers(ctx context.Context, query string, args ...any) (values []int64, err error) {
	err = c.each(ctx, func(rows *sql.Rows) error {
		values = append(values, 0)
		return rows.Scan(&values[len(values)-1])
	}, query, args...)
	return values, err
}

func (t *Tx) removeAdded(ctx context.Context, stamp Stamp, first int64) (model.KeySet, error) {
	var ids []int64
	keys := model.KeySet{}
	err := t.each(ctx, func(rows *sql.Rows) error {
		var id int64
		var key string
		err := rows.Scan(&id, &key)
		ids = append(ids, id)
		keys.Add(key)
		return err
	}, "SELECT _id, _key FROM "+t.d.quote(stamp.Plan.Table)+" WHERE _source = ? AND _run >= ? AND (_first_run IS NULL OR _first_run >= ?)",
		stamp.Plan.Source, first, first)
	if err != nil {
		return nil, err
	}
	return keys, t.Remove(ctx, stamp, ids)
}

// restoreRemoved brings back the earliest copy of each row that was there before the run, and is not now.
func (t *Tx) restoreRemoved(ctx context.Context, stamp Stamp, first int64, restored func(key string)) error {
	for after := int64(0); ; {
		var copies []Row
		var keys []string
		last := after
		err := t.eachRemoval(ctx, func(id int64, row Row) {
			key, added := row.Values["_key"].Text, row.Values["_first_run"]
			if last = id; added.IsSet() && integer(added) < first && !slices.Contains(keys, key) {
				copies, keys = append(copies, row), append(keys, key)
			}
		}, "source = ? AND table_name = ? AND run >= ? AND run < ? AND id > ? ORDER BY id"+t.d.limit(updateRows),
			stamp.Plan.Source, stamp.Plan.Table, first, stamp.Run, after)
		if err != nil || last == after {
			return err
		}
		after = last
		present, err := t.Find(ctx, stamp.Plan, nil, keys)
		if err != nil {
			return err
		}
		copies = slices.DeleteFunc(copies, func(row Row) bool { return present[row.Values["_key"].Text].ID != 0 })
		if err := t.Restore(ctx, stamp, copies, false); err != nil {
			return err
		}
		for _, row := range copies {
			restored(row.Values["_key"].Text)
		}
	}
}

func (t *Tx) moveBack(ctx context.Context, stamp Stamp, first int64) error {
	var moves []Move
	err := t.each(ctx, func(rows *sql.Rows) error {
		var move Move
		err := rows.Scan(&move.ID, &move.To, &move.From)
		moves = append(moves, move)
		return err
	}, "SELECT row_id, old_key, new_key FROM sujip_moves WHERE source = ? AND table_name = ? AND run >= ? ORDER BY id DESC",
		stamp.Plan.Source, stamp.Plan.Table, first)
	if err != nil {
		return err
	}
	return t.Move(ctx, stamp, moves)
}

type rowChange struct{ row, change int64 }

// earliestChanges finds the first change since a run to each field of each row, in the order of the rows.
func (t *Tx) earliestChanges(ctx context.Context, plan *model.Plan, first int64) (changes []rowChange, err error) {
	// A source's changes are numbered in the order of its runs, so the years before the last earlier one need not be read.
	earlier, err := t.integers(ctx, "SELECT id FROM sujip_changes WHERE table_name = ? AND source = ? AND run < ? ORDER BY id DESC"+t.d.limit(1),
		plan.Table, plan.Source, first)
	if err != nil {
		return nil, err
	}
	// The sum keeps the database from going through the index of rows, which holds all those years.
	err = t.each(ctx, func(rows *sql.Rows) error {
		var c rowChange
		err := rows.Scan(&c.row, &c.change)
		changes = append(changes, c)
		return err
	}, "SELECT row_id + 0, MIN(id) FROM sujip_changes WHERE table_name = ? AND id > ? AND source = ? AND run >= ? GROUP BY row_id + 0, field ORDER BY 1",
		plan.Table, append(earlier, 0)[0], plan.Source, first)
	return changes, err
}

// revert gives fields the values that these changes replaced.
func (t *Tx) revert(ctx context.Context, stamp Stamp, chosen []rowChange, undone *Undone) error {
	plan := stamp.Plan
	var changeIDs, ids []any
	earliest := map[int64]map[string]Change{}
	for _, c := range chosen {
		if changeIDs = append(changeIDs, c.change); earliest[c.row] == nil {
			ids, earliest[c.row] = append(ids, c.row), map[string]Change{}
		}
	}
	err := t.eachChangeWhere(ctx, func(change Change) error {
		earliest[change.RowID][change.Column.Name] = change
		return nil
	}, "id IN "+marks(len(changeIDs)), changeIDs...)
	if err != nil {
		return err
	}
	var edits []Edit
	var changes []Change
	err = t.eachItem(ctx, plan.Table, Table{Columns: plan.Columns}.AllColumns(), func(row model.Item) error {
		edit := Edit{ID: integer(row["_id"]), Item: model.Item{}}
		for _, column := range plan.Columns {
			if change, ok := earliest[edit.ID][column.Name]; ok && change.Column == column && change.Old != row[column.Name] {
				edit.Columns, edit.Item[column.Name] = append(edit.Columns, column), change.Old
				change.Key, change.Old, change.New = row["_key"].Text, row[column.Name], change.Old
				changes = append(changes, change)
			}
		}
		if len(edit.Columns) > 0 {
			edits = append(edits, edit)
		}
		return nil
	}, " WHERE _id IN "+marks(len(ids))+" AND _source = ? ORDER BY _id", append(ids, plan.Source)...)
	if err != nil {
		return err
	}
	undone.Reverted += len(edits)
	undone.Examples = append(undone.Examples, changes[:min(len(changes), model.MaxExamples-len(undone.Examples))]...)
	if err := t.Update(ctx, stamp, edits...); err != nil {
		return err
	}
	return t.AddChanges(ctx, stamp, changes)
}
