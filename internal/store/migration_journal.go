package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
)

// addJournal lets removed rows be found by key, records moves to new keys, and marks the runs of `undo`.
func addJournal(ctx context.Context, tx *Tx) error {
	for _, column := range [][3]string{
		{"sujip_removals", "row_key", "{key} NOT NULL DEFAULT ''"},
		{"sujip_removals", "row_id", "{int} NOT NULL DEFAULT 0"},
		{"sujip_runs", "undoes", "{int} NOT NULL DEFAULT 0"},
	} {
		if err := tx.addColumn(ctx, column[0], column[1], column[2]); err != nil {
			return err
		}
	}
	if err := keyRemovals(ctx, tx); err != nil {
		return fmt.Errorf("give removed rows their keys: %w", err)
	}
	return createAll([]tableDef{
		{name: "sujip_removals", indexes: []indexDef{{"sujip_removals_key", "source, row_key", false}}},
		{
			name: "sujip_moves",
			columns: `id {id}, table_name {name} NOT NULL, source {name} NOT NULL, run {int} NOT NULL, at_ms {int} NOT NULL,
				row_id {int} NOT NULL, old_key {key} NOT NULL, new_key {key} NOT NULL`,
			indexes: []indexDef{{"sujip_moves_age", "source, at_ms", false}},
		},
	})(ctx, tx)
}

// keyRemovals copies each removed row's key and id out of its JSON.
func keyRemovals(ctx context.Context, tx *Tx) error {
	type removal struct {
		id    int64
		Key   string `json:"_key"`
		RowID int64  `json:"_id"`
	}
	for after := int64(0); ; {
		var page []removal
		err := tx.each(ctx, func(rows *sql.Rows) error {
			var r removal
			var text string
			err := rows.Scan(&r.id, &text)
			_ = json.Unmarshal([]byte(text), &r) // a copy that someone has damaged stays as it is, and never returns
			page = append(page, r)
			return err
		}, "SELECT id, row_json FROM sujip_removals WHERE row_key = '' AND id > ? ORDER BY id"+tx.d.limit(listSize), after)
		if err != nil || len(page) == 0 {
			return err
		}
		for _, r := range page {
			if err := tx.do(ctx, "UPDATE sujip_removals SET row_key = ?, row_id = ? WHERE id = ?", r.Key, r.RowID, r.id); err != nil {
				return err
			}
			after = r.id
		}
	}
}
