package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"sujip/internal/model"
)

// Prepare creates the plan's table or adds its new columns, and refuses what would misread stored rows.
func (s *Store) Prepare(ctx context.Context, plan *model.Plan) error {
	return s.prepare(ctx, plan, time.Now())
}

// PrepareRun is CheckMigrated, and then Prepare for the plan and its children. Leased is a time at
// which the run held its source, so that no `migrate` can have come after it.
func (s *Store) PrepareRun(ctx context.Context, plan *model.Plan, leased time.Time) error {
	err := s.CheckMigrated(ctx, plan)
	if err == nil {
		err = s.prepare(ctx, plan, leased)
	}
	for i := 0; i < len(plan.Children) && err == nil; i++ {
		err = s.prepare(ctx, &plan.Children[i].Plan, leased)
	}
	return err
}

func (s *Store) prepare(ctx context.Context, plan *model.Plan, since time.Time) error {
	if err := s.checkNames(plan); err != nil {
		return err
	}
	// Most runs change nothing, and must not queue behind a source whose table is being altered.
	if seen, err := s.inspectSince(ctx, plan.Table, since); err == nil && s.prepared(ctx, plan, seen.state, seen.indexes) {
		s.noteNarrowed(plan, seen.state)
		if key, _, err := s.recordedKey(ctx, plan); err != nil || key == keyText(plan) {
			return err
		}
		return s.upsertTogether(ctx, func(tx *Tx) error { return tx.ensureKey(ctx, plan) })
	}
	prepare := func(tx *Tx) error {
		state, err := tx.inspect(ctx, plan.Table)
		if err != nil {
			return err
		}
		return s.prepareAs(ctx, tx, plan, state)
	}
	return s.together(ctx, prepare, s.alter)
}

func (s *Store) checkNames(plan *model.Plan) error {
	for _, column := range plan.Columns {
		if slices.Contains(s.d.reservedColumns, strings.ToLower(column.Name)) {
			return model.Faultf(model.Database, "this database keeps the name `%s` for itself: give the field another name", column.Name)
		}
	}
	return nil
}

// prepareAs prepares a table that the transaction has found in that state.
func (s *Store) prepareAs(ctx context.Context, tx *Tx, plan *model.Plan, state tableState) (err error) {
	s.noteNarrowed(plan, state)
	if err := tx.link(ctx, plan, state); err != nil {
		return err
	}
	if len(state.physical) == 0 {
		err = tx.createTable(ctx, plan, state)
	} else {
		err = tx.extendTable(ctx, plan, state)
	}
	if err == nil && plan.Parent != "" {
		err = tx.create(ctx, tx.d.parentIndex(plan.Table))
	}
	if err != nil {
		return err
	}
	return tx.ensureKey(ctx, plan)
}

func (c conn) prepared(ctx context.Context, plan *model.Plan, state tableState, indexes indexShapes) bool {
	if !state.ours() || slices.ContainsFunc(plan.Columns, func(column model.Column) bool {
		return !state.has(column.Name) || !slices.Contains(state.recorded, column)
	}) {
		return false
	}
	return len(indexes.lack(c.d.rowsTable(plan.Table))) == 0 && c.checkShape(ctx, plan.Table, state, indexes) == nil &&
		c.linked(ctx, plan, state, indexes)
}

func (t *Tx) createTable(ctx context.Context, plan *model.Plan, state tableState) error {
	def, err := t.enterTable(ctx, plan, state)
	if err != nil {
		return err
	}
	if t.d.inlineIndexes {
		for _, index := range def.indexes {
			def.columns += ", UNIQUE (" + strings.Join(index.asUnique(), ", ") + ")"
		}
	}
	return t.create(ctx, def)
}

// enterTable comes before the DDL that it returns, so that a kill in between leaves nothing that looks foreign.
func (t *Tx) enterTable(ctx context.Context, plan *model.Plan, state tableState) (def tableDef, err error) {
	if !state.owned {
		err = t.do(ctx, "INSERT INTO sujip_tables (table_name) VALUES (?)", plan.Table)
	} else if err = t.noteRestored(ctx, plan.Table, wholeTable); err == nil {
		// Its user dropped the table, so row ids start again.
		if err = t.forgetRowIDs(ctx, plan.Table); err == nil {
			err = t.disown(ctx, plan.Table)
		}
	}
	if err != nil {
		return def, err
	}
	definitions, err := t.recordColumns(ctx, plan.Table, plan.Columns, state)
	// The fields go into the CREATE, since SQLite reads its whole schema again for each ALTER.
	def = t.d.rowsTable(plan.Table)
	def.columns = strings.Join(append([]string{def.columns}, definitions...), ", ")
	return def, err
}

// extendTable gives a table the indexes and columns that it lacks.
func (t *Tx) extendTable(ctx context.Context, plan *model.Plan, state tableState) error {
	if !state.ours() {
		return model.Faultf(model.Database, "table `%s` exists, and sujip did not create it, so it is left alone: "+
			"give the source another `table`, and copy rows into yours with `after_sql`", plan.Table)
	}
	indexes, err := t.indexShapes(ctx, plan.Table)
	if err != nil {
		return err
	}
	if err := t.checkShape(ctx, plan.Table, state, indexes); err != nil {
		return err
	}
	missing, err := missingColumns(plan, state)
	if err != nil {
		return err
	}
	if err := t.create(ctx, t.d.rowsTable(plan.Table)); err != nil || len(missing) == 0 {
		return err
	}
	for _, column := range missing {
		if slices.Contains(t.d.rowidNames, strings.ToLower(column.Name)) {
			return model.Faultf(model.Database, "SQLite keeps the name `%s` for itself in a table that exists, as `%s` does: "+
				"give the field another name", column.Name, plan.Table)
		}
		if _, known := state.record(column.Name); known {
			if err := t.noteRestored(ctx, plan.Table, column.Name); err != nil {
				return err
			}
		}
	}
	if err := t.addFields(ctx, plan.Table, missing, state); err != nil {
		return fmt.Errorf("add columns to %s: %w", plan.Table, err)
	}
	return nil
}

const appendKey = "none (`mode: append`)"

func keyText(plan *model.Plan) string {
	if plan.Mode == model.Append {
		return appendKey
	}
	return "[" + strings.Join(plan.Key, ", ") + "]"
}

func (c conn) recordedKey(ctx context.Context, plan *model.Plan) (key string, recorded bool, err error) {
	recorded, err = found(c.row(ctx, "SELECT key_fields FROM sujip_keys WHERE table_name = ? AND source = ?", plan.Table, plan.Source).Scan(&key))
	return key, recorded, err
}

func (t *Tx) ensureKey(ctx context.Context, plan *model.Plan) error {
	want := keyText(plan)
	have, recorded, err := t.recordedKey(ctx, plan)
	if err != nil || have == want {
		return err
	}
	if !recorded {
		return t.do(ctx, "INSERT INTO sujip_keys (table_name, source, key_fields) VALUES (?, ?, ?)", plan.Table, plan.Source, want)
	}
	var rows, confirmed int
	ofSource := " FROM " + t.d.quote(plan.Table) + " WHERE _source = ?"
	if err := t.row(ctx, "SELECT COUNT(*), COUNT(_first_run)"+ofSource, plan.Source).Scan(&rows, &confirmed); err != nil {
		return err
	}
	// Provisional rows are read again under the new key, as after `keys_collide`. Those of `append` never would be.
	if confirmed > 0 || rows > 0 && have == appendKey {
		return model.Faultf(model.Database, "the key was %s and is now %s, so the %d stored rows would come again as new: "+
			"give them their new keys with `sujip migrate`, or put the key back", have, want, rows)
	}
	if err := t.do(ctx, "DELETE"+ofSource, plan.Source); err != nil {
		return err
	}
	return t.do(ctx, "UPDATE sujip_keys SET key_fields = ? WHERE table_name = ? AND source = ?", want, plan.Table, plan.Source)
}

func missingColumns(plan *model.Plan, state tableState) (missing []model.Column, err error) {
	for _, column := range plan.Columns {
		recorded, known := state.record(column.Name)
		switch {
		case !state.has(column.Name):
			missing = append(missing, column)
		case !known:
			return nil, model.Faultf(model.Database, "table `%s` has a column `%s` that sujip did not add under that name: "+
				"give the field another name", plan.Table, column.Name)
		case recorded.Type != column.Type:
			return nil, model.Faultf(model.Database, "column `%s` of table `%s` is %s, and the field is now %s: "+
				"convert it with `sujip migrate`, or put the type back",
				column.Name, plan.Table, recorded.Type, column.Type)
		}
	}
	return missing, nil
}

// addFields records the columns before the DDL, as enterTable does. Migrations use it, so it may touch only format 1's tables.
func (t *Tx) addFields(ctx context.Context, table string, columns []model.Column, state tableState) error {
	definitions, err := t.recordColumns(ctx, table, columns, state)
	if err != nil {
		return err
	}
	if t.d.nextColumn != "" {
		definitions = []string{strings.Join(definitions, t.d.nextColumn)}
	}
	for _, definition := range definitions {
		if err := t.do(ctx, "ALTER TABLE "+t.d.quote(table)+" ADD "+definition); err != nil {
			return err
		}
	}
	return nil
}

// recordColumns enters columns in the catalogue, where one that it knows keeps its place. It returns their definitions for DDL.
func (t *Tx) recordColumns(ctx context.Context, table string, columns []model.Column, state tableState) (definitions []string, err error) {
	var last int
	if err := t.row(ctx, "SELECT COALESCE(MAX(ordinal), 0) FROM sujip_columns WHERE table_name = ?", table).Scan(&last); err != nil {
		return nil, err
	}
	var added [][]any
	for _, column := range columns {
		definitions = append(definitions, t.d.quote(column.Name)+" "+t.d.columnType(column.Type))
		if _, known := state.record(column.Name); !known {
			last++
			added = append(added, []any{table, column.Name, string(column.Type), last})
		} else if err := t.do(ctx, "UPDATE sujip_columns SET column_type = ? WHERE table_name = ? AND column_name = ?",
			string(column.Type), table, column.Name); err != nil {
			return nil, err
		}
	}
	return definitions, t.insert(ctx, "sujip_columns", []string{"table_name", "column_name", "column_type", "ordinal"}, added)
}
