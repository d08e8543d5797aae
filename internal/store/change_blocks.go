package store

import (
	"context"
	"fmt"
)

// In an index of changes by row, a run's changes soon each fall on a page of their own, which SQLite reads and writes
// whole. So there the index is first by blocks of consecutive changes: a run adds to the last block alone, however long
// the history, and one row's changes take a look into each block. A server's index stays by row.

// changeBlockBits is part of the stored index. A block of that size has about 3 MB of it.
const changeBlockBits = 17

var changeBlock = fmt.Sprintf("id >> %d", changeBlockBits)

// addChangeBlocks is the migration to that index.
func addChangeBlocks(ctx context.Context, tx *Tx) error {
	if !tx.d.changesInBlocks {
		return nil
	}
	if err := tx.do(ctx, "DROP INDEX IF EXISTS sujip_changes_row"); err != nil {
		return err
	}
	return tx.do(ctx, "CREATE INDEX IF NOT EXISTS sujip_changes_block ON sujip_changes (table_name, "+changeBlock+", row_id)")
}

// inAnyBlock returns what a condition on table_name and row_id must end with, for the index of changes to serve it.
func (d *dialect) inAnyBlock() string {
	if !d.changesInBlocks {
		return ""
	}
	return fmt.Sprintf(` AND %s IN (WITH RECURSIVE blocks (n) AS (SELECT MIN(id) >> %d FROM sujip_changes
		UNION ALL SELECT n + 1 FROM blocks WHERE n < (SELECT MAX(id) FROM sujip_changes) >> %[2]d) SELECT n FROM blocks)`, changeBlock, changeBlockBits)
}

// newestChangesFirst returns an order in which that index has one row's changes.
func (d *dialect) newestChangesFirst() string {
	if !d.changesInBlocks {
		return " ORDER BY id DESC"
	}
	return " ORDER BY " + changeBlock + " DESC, id DESC"
}
