package store

import (
	"context"
	"time"
)

// raiseIDs has a table that was given rows with their own ids number its next rows above them.
func (t *Tx) raiseIDs(ctx context.Context, table, column string, highest int64) error {
	if t.d.ddlRules.raiseID == "" || highest <= 0 {
		return nil
	}
	return t.do(ctx, t.d.ddlRules.raiseID, t.d.quote(table), column, highest)
}

// reserveIDs is raiseIDs for a table of rows, where the highest id may be that of a row which only the journal has.
// A new row under that id would be given the other's history.
func (t *Tx) reserveIDs(ctx context.Context, table string, highest int64) error {
	if t.d.ddlRules.raiseID != "" || highest <= 0 {
		return t.raiseIDs(ctx, table, "_id", highest)
	}
	quoted := t.d.quote(table)
	if there, err := found(t.row(ctx, "SELECT 1 FROM "+quoted+" WHERE _id = ?", highest).Scan(new(int))); there || err != nil {
		return err
	}
	// MySQL's own statement for this would commit the transaction.
	now := t.d.moment(time.Now())
	columns, row := []string{"_id", "_source", "_key", "_run", "_first_seen", "_updated"}, []any{highest, "", "", 0, now, now}
	if err := t.insertWithIDs(ctx, quoted, columns, [][]any{row}); err != nil {
		return err
	}
	return t.do(ctx, "DELETE FROM "+quoted+" WHERE _id = ?", highest)
}
