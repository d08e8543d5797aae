package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"sujip/internal/model"
)

// addChildTables adds the record of which table's rows belong to those of which other.
func addChildTables(ctx context.Context, tx *Tx) error {
	return tx.create(ctx, tableDef{name: "sujip_children", columns: "table_name {name} NOT NULL PRIMARY KEY, parent_name {name} NOT NULL"})
}

// ChildTables returns the tables whose `_parent` is an _id of this one, whether the config still fills them or not.
func (c conn) ChildTables(ctx context.Context, parent string) ([]Table, error) {
	var names []string
	err := c.each(ctx, func(rows *sql.Rows) error {
		names = append(names, "")
		return rows.Scan(&names[len(names)-1])
	}, "SELECT table_name FROM sujip_children WHERE parent_name = ? ORDER BY table_name", parent)
	var tables []Table
	for _, name := range names {
		state, err := c.inspect(ctx, name)
		if err != nil {
			return nil, err
		}
		if state.ours() && state.has(model.ParentColumn) { // its user may have dropped it
			tables = append(tables, Table{name, slices.DeleteFunc(state.recorded, func(column model.Column) bool { return !state.has(column.Name) })})
		}
	}
	return tables, err
}

// ParentTable returns the table that a table's `_parent` refers to, or "".
func (c conn) ParentTable(ctx context.Context, table string) (parent string, err error) {
	_, err = found(c.row(ctx, "SELECT parent_name FROM sujip_children WHERE table_name = ?", table).Scan(&parent))
	return parent, err
}

func (d *dialect) parentIndex(table string) tableDef {
	def := d.rowsTable(table)
	def.indexes = []indexDef{{"sujip_" + model.Key(table)[:16] + "_parent", model.ParentColumn, false}}
	return def
}

// linked reports whether a table that exists is tied to its parent as the plan says.
func (c conn) linked(ctx context.Context, plan *model.Plan, state tableState, indexes indexShapes) bool {
	if plan.Parent == "" {
		return !state.has(model.ParentColumn)
	}
	parent, err := c.ParentTable(ctx, plan.Table)
	return err == nil && parent == plan.Parent && len(indexes.lack(c.d.parentIndex(plan.Table))) == 0
}

// link records whose children a table holds. It comes before the table is made, and refuses one that holds other rows.
func (t *Tx) link(ctx context.Context, plan *model.Plan, state tableState) error {
	parent, err := t.ParentTable(ctx, plan.Table)
	switch {
	case err != nil || parent == plan.Parent:
		return err
	case state.ours() && parent != "":
		return model.Faultf(model.Database, "table `%s` holds the children of `%s`, so other rows cannot go into it: choose another name", plan.Table, parent)
	case state.ours():
		return model.Faultf(model.Database, "table `%s` holds a source's own rows, so the children of `%s` cannot go into it: give them another name", plan.Table, plan.Parent)
	case len(state.physical) > 0: // someone else's, which is refused in its turn
		return nil
	}
	if err := t.do(ctx, "DELETE FROM sujip_children WHERE table_name = ?", plan.Table); err != nil || plan.Parent == "" {
		return err
	}
	return t.do(ctx, "INSERT INTO sujip_children (table_name, parent_name) VALUES (?, ?)", plan.Table, plan.Parent)
}

// disown is for a table that is made again. Its rows are numbered anew, so the children of the old ones must match none.
func (t *Tx) disown(ctx context.Context, parent string) error {
	tables, err := t.ChildTables(ctx, parent)
	for _, table := range tables {
		if err == nil {
			err = t.do(ctx, "UPDATE "+t.d.quote(table.Name)+" SET _parent = NULL")
		}
		if err == nil {
			// Their keys hold the old numbers too, under which neither they nor their removed copies may be found again.
			err = t.do(ctx, "UPDATE "+t.d.quote(table.Name)+" SET _key = _id")
		}
		if err == nil {
			err = t.do(ctx, "UPDATE sujip_removals SET row_key = '', run = 0 WHERE table_name = ?", table.Name)
		}
	}
	return err
}

// ChildRow is a stored child, under its _key.
type ChildRow struct {
	Row
	Key string
}

// ChildrenOf returns the rows of a child's table by the _id of their parents, in the order first stored.
func (c conn) ChildrenOf(ctx context.Context, plan *model.Plan, parents []int64) (map[int64][]ChildRow, error) {
	var (
		row      ChildRow
		firstRun sql.NullInt64
	)
	children, scan := map[int64][]ChildRow{}, itemScanner(plan.Columns, &row.Key, &row.ID, &row.Run, &firstRun)
	names := append([]string{"_key", "_id", "_run", "_first_run"}, c.d.names(plan.Columns)...)
	// The parent is the source's, and a condition on _source could lead the planner to that index instead.
	err := inLists(parents, nil, func(list string, args []any) error {
		return c.each(ctx, func(rows *sql.Rows) (err error) {
			row.Values, err = scan(rows)
			row.Provisional = !firstRun.Valid
			parent := integer(row.Values[model.ParentColumn])
			children[parent] = append(children[parent], row)
			return err
		}, "SELECT "+strings.Join(names, ", ")+" FROM "+c.d.quote(plan.Table)+" WHERE _parent IN "+list+" ORDER BY _id", args...)
	})
	if err != nil {
		return nil, fmt.Errorf("look up children in %s: %w", plan.Table, err)
	}
	return children, nil
}

// childStamps returns a stamp for each table of children under the stamp's own.
func (c conn) childStamps(ctx context.Context, stamp Stamp) ([]Stamp, error) {
	tables, err := c.ChildTables(ctx, stamp.Plan.Table)
	stamps := make([]Stamp, len(tables))
	for i, table := range tables {
		plan := &model.Plan{Source: stamp.Plan.Source, Table: table.Name, Parent: stamp.Plan.Table, Columns: table.Columns}
		stamps[i] = Stamp{Plan: plan, Run: stamp.Run, At: stamp.At}
	}
	return stamps, err
}

// RemoveOrphans removes the source's child rows whose parents have gone, whoever took those out.
func (t *Tx) RemoveOrphans(ctx context.Context, stamp Stamp) error {
	children, err := t.childStamps(ctx, stamp)
	if err != nil {
		return err
	}
	for _, child := range children {
		table := t.d.quote(child.Plan.Table)
		orphans := " FROM " + table + " WHERE _source = ? AND NOT EXISTS (SELECT 1 FROM " + t.d.quote(stamp.Plan.Table) +
			" _p WHERE _p._id = " + table + "._parent)"
		ids, err := t.integers(ctx, "SELECT _id"+orphans+" ORDER BY _id", stamp.Plan.Source)
		if err != nil {
			return fmt.Errorf("find the rows of %s that have no parent: %w", child.Plan.Table, err)
		}
		if err := t.Remove(ctx, child, ids); err != nil {
			return err
		}
	}
	return nil
}
