package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"sujip/internal/model"
)

// An alteration is DDL that ends a reshape. Alterations are recorded in the transaction that rewrites the rows, and
// struck off as they are made. Where DDL commits on its own, a kill thus leaves either nothing done, or a list of what remains.
type alteration struct {
	action action
	table  string
	// column is empty for a whole table. to is the new name, or the column that a spare one replaces.
	column, to string
}

// action is stored in sujip_alterations.
type action string

const (
	replaceColumn action = "replace_column"
	renameColumn  action = "rename_column"
	dropColumn    action = "drop_column"
	renameTable   action = "rename_table"
	dropTable     action = "drop_table"
)

// addAlterations is the migration that adds their table.
func addAlterations(ctx context.Context, tx *Tx) error {
	return tx.create(ctx, tableDef{name: "sujip_alterations", columns: `ordinal {int} NOT NULL PRIMARY KEY, alteration {name} NOT NULL,
		table_name {name} NOT NULL, column_name {name} NOT NULL, new_name {name} NOT NULL`})
}

var errCutShort = model.Faultf(model.Database, "a migration is under way, or was cut short: finish it with `sujip migrate --write`")

// checkUnaltered refuses a table that has alterations to come, or with no table any such database.
func (c conn) checkUnaltered(ctx context.Context, table string) error {
	if !c.d.ddlCommits {
		return nil
	}
	alterations, _, err := c.alterations(ctx)
	if slices.ContainsFunc(alterations, func(a alteration) bool { return table == "" || a.table == table || a.column == "" && a.to == table }) {
		return errCutShort
	}
	return err
}

func (c conn) alterations(ctx context.Context) (alterations []alteration, ordinals []int, err error) {
	err = c.each(ctx, func(rows *sql.Rows) error {
		var a alteration
		var ordinal int
		err := rows.Scan(&ordinal, &a.action, &a.table, &a.column, &a.to)
		alterations, ordinals = append(alterations, a), append(ordinals, ordinal)
		return err
	}, "SELECT ordinal, alteration, table_name, column_name, new_name FROM sujip_alterations ORDER BY ordinal")
	return alterations, ordinals, err
}

func (t *Tx) recordAlterations(ctx context.Context, alterations []alteration) error {
	rows := make([][]any, len(alterations))
	for i, a := range alterations {
		rows[i] = []any{i + 1, string(a.action), a.table, a.column, a.to}
	}
	return t.insert(ctx, "sujip_alterations", []string{"ordinal", "alteration", "table_name", "column_name", "new_name"}, rows)
}

// finishAlterations makes those that are recorded, and reports whether there were any. Each statement
// commits the striking off of the one before it, so only the first can have been made already.
func (t *Tx) finishAlterations(ctx context.Context) (bool, error) {
	alterations, ordinals, err := t.alterations(ctx)
	if err != nil {
		return false, err
	}
	for i, a := range alterations {
		if err := t.makeAlteration(ctx, a); err != nil {
			return true, fmt.Errorf("alter table %s: %w", a.table, err)
		}
		if err := t.do(ctx, "DELETE FROM sujip_alterations WHERE ordinal = ?", ordinals[i]); err != nil {
			return true, err
		}
	}
	return len(alterations) > 0, nil
}

func (t *Tx) makeAlteration(ctx context.Context, a alteration) error {
	shapes, err := t.columnShapes(ctx, a.table)
	shape, has := shapes[strings.ToLower(a.column)]
	if err != nil || len(shapes) == 0 || a.column != "" && !has {
		return err
	}
	rules, table, column, newName := t.d.ddlRules, t.d.quote(a.table), t.d.quote(a.column), t.d.quote(a.to)
	if rules.bareNewName {
		newName = a.to
	}
	var statements []string
	switch a.action {
	case renameTable:
		statements = []string{fmt.Sprintf(rules.renameTable, table, newName)}
	case renameColumn:
		statements = []string{fmt.Sprintf(rules.renameColumn, table, column, newName)}
	case dropTable:
		statements = []string{"DROP TABLE " + table}
	case dropColumn:
		statements = []string{"ALTER TABLE " + table + " DROP COLUMN " + column}
	case replaceColumn:
		for _, format := range rules.replaceColumn {
			statements = append(statements, fmt.Sprintf(format, table, t.d.quote(a.to), column, shape.sqlType, a.to))
		}
		if rules.remakesObjects {
			if statements, err = t.aroundObjects(ctx, statements, a.table, a.to); err != nil {
				return err
			}
		}
	default:
		return fmt.Errorf("sujip_alterations has the unknown action %q", a.action)
	}
	for _, statement := range statements {
		if _, err := t.q.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// aroundObjects has the user's objects dropped before statements that take a column away, and made again after
// them. All views and triggers go, since SQLite checks each of them, and one may use the column through another.
func (t *Tx) aroundObjects(ctx context.Context, statements []string, table, column string) ([]string, error) {
	objects, err := t.userObjects(ctx)
	var before []string
	for _, o := range objects {
		if o.kind == viewObject || o.kind == triggerObject || o.kind == indexObject && o.uses(table, column) {
			before, statements = append(before, "DROP "+string(o.kind)+" "+t.d.quote(o.name)), append(statements, o.definition)
		}
	}
	slices.Reverse(before) // a view takes its triggers with it
	return append(before, statements...), err
}
