package store

import (
	"context"
	"database/sql"

	"sujip/internal/model"
)

// Restored is what someone deleted by hand and Prepare made again, empty, and what a source has yet to fill.
type Restored struct {
	Table   bool
	Columns []string
}

// wholeTable stands in sujip_restored where a column's name would.
const wholeTable = ""

// Restored returns what the plan's source has to fill again.
func (c conn) Restored(ctx context.Context, plan *model.Plan) (restored Restored, err error) {
	err = c.each(ctx, func(rows *sql.Rows) error {
		var column string
		err := rows.Scan(&column)
		if column == wholeTable {
			restored.Table = true
		} else {
			restored.Columns = append(restored.Columns, column)
		}
		return err
	}, "SELECT DISTINCT column_name FROM sujip_restored WHERE table_name = ? AND source = ? ORDER BY column_name", plan.Table, plan.Source)
	return restored, err
}

// ForgetRestored records that the plan's source has filled what Restored named.
func (t *Tx) ForgetRestored(ctx context.Context, plan *model.Plan) error {
	return t.do(ctx, "DELETE FROM sujip_restored WHERE table_name = ? AND source = ?", plan.Table, plan.Source)
}

// noteRestored tells every source of a table that a column is empty again, so that no 304 or early stop stands for its values.
func (t *Tx) noteRestored(ctx context.Context, table, column string) error {
	if err := t.do(ctx, `INSERT INTO sujip_restored (table_name, source, column_name)
		SELECT table_name, source, ? FROM sujip_keys WHERE table_name = ?`, column, table); err != nil {
		return err
	}
	return t.do(ctx, "UPDATE sujip_urls SET resumable = 0 WHERE source IN (SELECT source FROM sujip_keys WHERE table_name = ?)", table)
}
