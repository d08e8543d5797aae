package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sujip/internal/model"
)

// rewrite makes a reshape that has been surveyed.
func (r *reshape) rewrite(ctx context.Context, tx *Tx, hooks ReshapeHooks) error {
	parts := slices.DeleteFunc(slices.Clone(r.parts), func(p *part) bool { return !p.changes() })
	tables := slices.DeleteFunc(slices.Clone(r.tables), func(t *tableChange) bool {
		return !slices.ContainsFunc(t.columns, (*columnChange).changes) && !slices.ContainsFunc(parts, func(p *part) bool { return p.into == t })
	})
	for _, t := range tables {
		if err := tx.makeRoom(ctx, t); err != nil {
			return fmt.Errorf("prepare table %s: %w", t.now, err)
		}
	}

	// From here to the alterations there is no DDL, so this is one transaction in every database.
	for _, step := range []func(context.Context, *Tx, *part) error{r.clearKeys, r.rewriteRows, r.rewriteJournal} {
		for _, p := range parts {
			if err := step(ctx, tx, p); err != nil {
				return fmt.Errorf("rewrite the rows of %s in %s: %w", p.source, p.table, err)
			}
		}
	}
	var alterations []alteration
	for _, t := range tables {
		if err := tx.recordTable(ctx, t); err != nil {
			return fmt.Errorf("record table %s: %w", t.name, err)
		}
		alterations = append(alterations, t.alterations()...)
	}
	if err := tx.recordParents(ctx, tables); err != nil {
		return err
	}
	if err := tx.recordKeys(ctx, parts); err != nil {
		return err
	}
	if err := hooks.Confirm(ctx, tx, r.sources()); err != nil {
		return err
	}
	for _, name := range r.renames {
		hasRows := slices.ContainsFunc(r.parts, func(p *part) bool { return p.source == name.to && p.rows > 0 })
		if err := tx.renameSource(ctx, name, hasRows); err != nil {
			return fmt.Errorf("rename source %s: %w", name.from, err)
		}
		if err := hooks.Rename(ctx, name.from, name.to); err != nil {
			return err
		}
	}
	if err := tx.recordAlterations(ctx, alterations); err != nil {
		return err
	}
	_, err := tx.finishAlterations(ctx)
	return err
}

// makeRoom adds what the rewrite will fill. If that never comes, all of it is empty and does no harm.
func (t *Tx) makeRoom(ctx context.Context, table *tableChange) error {
	var added []model.Column
	var statements []string
	alter, places := "ALTER TABLE "+t.d.quote(table.now), map[string]int{}
	for name := range table.state.physical {
		if strings.HasPrefix(name, sparePrefix) {
			statements = append(statements, alter+" DROP COLUMN "+t.d.quote(name))
		}
	}
	for _, c := range table.columns {
		if places[c.slot] = c.places; c.isAdded() {
			added = append(added, c.Column)
		} else if c.hasSpare() {
			statement := alter + " ADD " + t.d.quote(c.slot) + " " + t.d.columnType(c.Type)
			if t.d.ddlRules.placesColumns {
				statement += " AFTER " + t.d.quote(c.was.Name)
			}
			statements = append(statements, statement)
		}
	}
	var err error
	switch {
	case table.isNew():
		plan := table.targets[0].Plan
		plan.Columns = added
		err = t.createTable(ctx, &plan, table.state)
	case len(added) > 0:
		err = t.addFields(ctx, table.now, added, table.state)
	}
	if err == nil {
		err = t.doAll(ctx, statements)
	}
	if err != nil {
		return err
	}
	return t.widen(ctx, table.now, places)
}

func (t *Tx) doAll(ctx context.Context, statements []string) error {
	for _, statement := range statements {
		if err := t.do(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// widen gives decimal columns at least so many places, where they have a fixed number.
func (t *Tx) widen(ctx context.Context, table string, places map[string]int) error {
	if t.d.scales == nil {
		return nil
	}
	statements, err := t.widenings(ctx, table, places)
	if err != nil {
		return err
	}
	return t.doAll(ctx, statements)
}

// parked returns the _source that a part's rows have while they are rewritten. Rows that get new keys in their own
// table stand aside under a name that no source can have, since one's new key may be another's old one.
func (p *part) parked() string {
	if p.remakesKeys && !p.moves() {
		return "~" + p.source
	}
	return p.source
}

// clearKeys frees the keys that other rows are about to take.
func (r *reshape) clearKeys(ctx context.Context, tx *Tx, p *part) error {
	table := r.d.quote(p.table)
	err := inLists(slices.Sorted(maps.Keys(p.dropped)), nil, func(list string, ids []any) error {
		for _, journal := range journalTables() {
			if err := tx.do(ctx, "DELETE FROM "+journal+" WHERE table_name = ? AND row_id IN "+list, append([]any{p.table}, ids...)...); err != nil {
				return err
			}
		}
		return tx.do(ctx, "DELETE FROM "+table+" WHERE _id IN "+list, ids...)
	})
	if err != nil || p.parked() == p.source {
		return err
	}
	return tx.do(ctx, "UPDATE "+table+" SET _source = ? WHERE _source = ?", p.parked(), p.source)
}

// written returns the columns of a part's final rows that must be written, each with the name of the column that takes it.
func (p *part) written() (columns []model.Column, slots []string) {
	add := func(column model.Column, slot string) {
		if !slices.Contains(slots, slot) {
			columns, slots = append(columns, column), append(slots, slot)
		}
	}
	for _, f := range p.flows {
		if p.moves() || f.from.Name != f.to.slot || f.from.Type != f.to.Type || f.from.Name == model.ParentColumn && p.parentsShift() {
			add(f.to.Column, f.to.slot)
		}
		// The column that a value leaves is emptied, since the final row has none for it.
		if left := p.into.columnNow(f.from.Name); !p.moves() && left != f.to && !left.retired {
			add(left.Column, left.slot)
		}
	}
	for _, column := range SystemColumns() {
		if p.moves() || p.remakesKeys && (column.Name == "_key" || column.Name == "_source") {
			add(column, column.Name)
		}
	}
	return columns, slots
}

// rewriteRows leaves _run and _updated as they are: no value has changed on the site, so `after_sql` has nothing to see.
func (r *reshape) rewriteRows(ctx context.Context, tx *Tx, p *part) error {
	from, into := r.d.quote(p.table), r.d.quote(p.into.now)
	columns, slots := p.written()
	for i, slot := range slots {
		slots[i] = r.d.quote(slot)
	}
	write := func(page []model.Item) (err error) {
		ids, rows := make([]int64, len(page)), make([][]any, len(page))
		for i, row := range page {
			ids[i], page[i] = integer(row["_id"]), r.finalRow(p, row)
			if rows[i], err = r.d.bindAll(nil, columns, page[i]); err != nil {
				return fmt.Errorf("row %d: %w", ids[i], err)
			}
		}
		if p.moves() {
			err = tx.insertWithIDs(ctx, into, slots, rows)
		} else {
			err = tx.setCells(ctx, into, "_id", slots, ids, rows, "")
		}
		if err != nil || !p.remakesKeys {
			return err
		}
		return tx.rekeyChanges(ctx, p, ids, page)
	}
	if p.twins = map[string]int{}; len(columns) > 0 {
		if err := tx.eachPage(ctx, p.table, p.parked(), p.state.allColumns(), write); err != nil {
			return err
		}
	}
	switch {
	case p.moves():
		return tx.do(ctx, "DELETE FROM "+from+" WHERE _source = ?", p.source)
	case p.source != p.name:
		return tx.do(ctx, "UPDATE "+from+" SET _source = ? WHERE _source = ?", p.name, p.source)
	}
	return nil
}

// setCells gives the rows with these ids their values, many to a statement. The names are already quoted.
// Any further condition starts with AND.
func (t *Tx) setCells(ctx context.Context, table, id string, columns []string, ids []int64, rows [][]any, and string, andArgs ...any) error {
	for most := min(updateRows, max(1, t.d.insertParams/len(columns))); len(rows) > 0; {
		n := fitting(rows[:min(most, len(rows))])
		numbers, sets := make([]string, n), make([]string, len(columns))
		for i := range numbers {
			numbers[i] = fmt.Sprint(ids[i])
		}
		whens := " WHEN " + strings.Join(numbers, " THEN ? WHEN ") + " THEN ?"
		var args []any
		for j, column := range columns {
			// ELSE gives PostgreSQL the type of the parameters.
			sets[j] = column + " = CASE " + id + whens + " ELSE " + column + " END"
			for _, row := range rows[:n] {
				args = append(args, row[j])
			}
		}
		statement := "UPDATE " + table + " SET " + strings.Join(sets, ", ") + " WHERE " + id + " IN (" + strings.Join(numbers, ", ") + ")" + and
		if err := t.do(ctx, statement, append(args, andArgs...)...); err != nil {
			return err
		}
		ids, rows = ids[n:], rows[n:]
	}
	return nil
}
