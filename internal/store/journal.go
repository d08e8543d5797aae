package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sujip/internal/model"
)

// The journal is the record of what each run did to a table. An added row names its run in _first_run, so it costs no
// second write. Changed values are in sujip_changes, removed rows in sujip_removals, and new keys in sujip_moves.

var removalKeys = keyIndex{table: "sujip_removals", source: "source", key: "row_key", id: "id"}

// Remove deletes rows, and keeps a copy of each.
func (t *Tx) Remove(ctx context.Context, stamp Stamp, ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	table, err := t.Table(ctx, stamp.Plan.Table)
	if err != nil {
		return err
	}
	columns := table.AllColumns()
	return inLists(ids, nil, func(list string, args []any) error {
		var copies [][]any
		err := t.eachItem(ctx, table.Name, columns, func(item model.Item) error {
			copies = append(copies, []any{table.Name, stamp.Plan.Source, stamp.Run, stamp.At.UnixMilli(),
				item["_key"].Text, integer(item["_id"]), string(item.AppendJSON(nil, columns))})
			return nil
		}, " WHERE _id IN "+list+" ORDER BY _id", args...)
		if err != nil {
			return err
		}
		if err := t.insert(ctx, "sujip_removals", []string{"table_name", "source", "run", "at_ms", "row_key", "row_id", "row_json"}, copies); err != nil {
			return err
		}
		return t.do(ctx, "DELETE FROM "+t.d.quote(table.Name)+" WHERE _id IN "+list, args...)
	})
}

func integer(v model.Value) int64 {
	n, _ := strconv.ParseInt(v.Text, 10, 64) // 0 stands for null
	return n
}

// Removed returns the latest copy of each removed row that had one of the keys. Its Values include the system columns.
func (t *Tx) Removed(ctx context.Context, plan *model.Plan, keys []string) (map[string]Row, error) {
	copies := map[string]Row{}
	return copies, t.withKeys(removalKeys, plan.Source, keys, func(condition string, args []any) error {
		return t.eachRemoval(ctx, func(_ int64, row Row) { copies[row.Values["_key"].Text] = row },
			condition+" AND table_name = ? ORDER BY id", append(args, plan.Table)...)
	})
}

func (c conn) eachRemoval(ctx context.Context, fn func(id int64, row Row), where string, args ...any) error {
	return c.each(ctx, func(rows *sql.Rows) error {
		var id int64
		var fields map[string]json.RawMessage
		row := Row{Values: model.Item{}}
		if err := rows.Scan(&id, &row.ID, asJSON(&fields)); err != nil {
			return fmt.Errorf("read a removed row: %w", err)
		}
		for name, raw := range fields {
			text := string(raw)
			if text != "null" && (raw[0] != '"' || json.Unmarshal(raw, &text) == nil) {
				row.Values[name] = model.Of(text)
			}
		}
		fn(id, row)
		return nil
	}, "SELECT id, row_id, row_json FROM sujip_removals WHERE "+where, args...)
}

// Restore puts removed rows back as they were, under their own _id where that is free, and notes the _id that each has.
// With asNew, the run counts as the one that added them, so that `after_sql` hands them over again.
func (t *Tx) Restore(ctx context.Context, stamp Stamp, rows []Row, asNew bool) error {
	if len(rows) == 0 {
		return nil
	}
	table, err := t.Table(ctx, stamp.Plan.Table)
	if err != nil {
		return err
	}
	ids, taken := make([]int64, len(rows)), map[int64]bool{0: true}
	for i, row := range rows {
		ids[i] = row.ID
	}
	if err := inLists(ids, nil, func(list string, args []any) error {
		return t.eachItem(ctx, table.Name, SystemColumns()[:1], func(item model.Item) error {
			taken[integer(item["_id"])] = true
			return nil
		}, " WHERE _id IN "+list, args...)
	}); err != nil {
		return err
	}

	columns := slices.DeleteFunc(table.AllColumns(), func(c model.Column) bool { return c.Name == "_id" || c.Name == "_updated" })
	run := model.Of(strconv.FormatInt(stamp.Run, 10))
	var withID, without [][]any
	var moved []*Row
	for i := range rows {
		row := &rows[i]
		if row.Values["_run"] = run; asNew {
			row.Values["_first_run"] = run
		}
		args, err := t.d.bindAll([]any{t.d.moment(stamp.At)}, columns, row.Values)
		if err != nil {
			return fmt.Errorf("restore a removed row: %w", err)
		}
		if taken[row.ID] {
			without, moved = append(without, args), append(moved, row)
		} else {
			withID, taken[row.ID] = append(withID, append(args, row.ID)), true
		}
	}
	names := append([]string{"_updated"}, t.d.names(columns)...)
	if err := t.insertWithIDs(ctx, t.d.quote(table.Name), append(slices.Clone(names), "_id"), withID); err != nil {
		return err
	}
	if err := t.insert(ctx, t.d.quote(table.Name), names, without); err != nil {
		return err
	}
	return t.followIDs(ctx, stamp.Plan, moved)
}

func (t *Tx) insertWithIDs(ctx context.Context, table string, columns []string, rows [][]any) error {
	if !t.d.identityInsert {
		return t.insert(ctx, table, columns, rows)
	}
	// The setting lasts only for the batch that makes it, where that has parameters.
	statement := "SET IDENTITY_INSERT " + table + " ON; INSERT INTO " + table + " (" + strings.Join(columns, ", ") + ") VALUES " +
		marks(len(columns)) + "; SET IDENTITY_INSERT " + table + " OFF"
	for _, row := range rows {
		if err := t.do(ctx, statement, row...); err != nil {
			return fmt.Errorf("insert into %s: %w", table, err)
		}
	}
	return nil
}

// followIDs gives their history to rows that came back under another _id, as after their table was made again.
func (t *Tx) followIDs(ctx context.Context, plan *model.Plan, rows []*Row) error {
	for _, row := range rows {
		key, former := row.Values["_key"].Text, row.ID
		stored, err := t.Find(ctx, plan, nil, []string{key})
		if err != nil {
			return err
		}
		row.ID = stored[key].ID
		if err := t.do(ctx, "UPDATE sujip_changes SET row_id = ? WHERE table_name = ? AND row_id = ? AND source = ? AND row_key = ?"+t.d.inAnyBlock(),
			row.ID, plan.Table, former, plan.Source, key); err != nil {
			return err
		}
	}
	return nil
}

// Move is a stored row taking another key.
type Move struct {
	ID       int64
	From, To string
}

// Move gives rows their new keys, in order. They keep their _id, and so their history.
func (t *Tx) Move(ctx context.Context, stamp Stamp, moves []Move) error {
	var records [][]any
	for _, move := range moves {
		n, err := t.exec(ctx, "UPDATE "+t.d.quote(stamp.Plan.Table)+" SET _key = ? WHERE _id = ? AND _key = ?", move.To, move.ID, move.From)
		if err != nil {
			return fmt.Errorf("move a row of %s to its new key: %w", stamp.Plan.Table, err)
		}
		if n > 0 {
			records = append(records, []any{stamp.Plan.Table, stamp.Plan.Source, stamp.Run, stamp.At.UnixMilli(), move.ID, move.From, move.To})
		}
	}
	return t.insert(ctx, "sujip_moves", []string{"table_name", "source", "run", "at_ms", "row_id", "old_key", "new_key"}, records)
}

// forgetRowIDs is for a table that is made again, whose rows are numbered anew.
func (t *Tx) forgetRowIDs(ctx context.Context, table string) error {
	for _, statement := range []string{"UPDATE sujip_changes SET row_id = 0", "UPDATE sujip_removals SET row_id = 0", "DELETE FROM sujip_moves"} {
		if err := t.do(ctx, statement+" WHERE table_name = ?", table); err != nil {
			return err
		}
	}
	return nil
}
