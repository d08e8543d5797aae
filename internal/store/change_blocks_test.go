package store

import (
	"database/sql"
	"strings"
	"testing"
)

func TestARowsChangesAreFoundInEveryBlock(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		const block = 1 << changeBlockBits
		ctx := t.Context()
		ofRow := func(limit int) (ids []int64) {
			must(t, f.EachRowChange(ctx, "shop", 7, limit, func(c Change) error {
				ids = append(ids, c.ID)
				return nil
			}))
			return ids
		}
		same(t, "with no change at all", ofRow(0), nil)

		var rows [][]any
		for _, id := range []int64{3*block - 1, 3 * block, 3*block + 2, 9*block + 5} {
			rows = append(rows, []any{id, "shop", 7}, []any{id + 100, "shop", 8}, []any{id + 200, "other", 7})
		}
		for i := range rows {
			rows[i] = append(rows[i], "shop", keyOf(i), 1, 1, "n", "int", "")
		}
		columns := strings.Fields("id table_name row_id source row_key run at_ms field field_type label")
		f.write(func(tx *Tx) error { return tx.insertWithIDs(ctx, "sujip_changes", columns, rows) })
		same(t, "all", ofRow(0), []int64{9*block + 5, 3*block + 2, 3 * block, 3*block - 1})
		same(t, "the latest", ofRow(2), []int64{9*block + 5, 3*block + 2})
	})
}

func TestSQLiteReadsOnlyARowsLatestChanges(t *testing.T) {
	f := openFixture(t, t.TempDir()+"/sujip.db")
	var text string
	must(t, f.each(t.Context(), func(rows *sql.Rows) error {
		var step string
		err := rows.Scan(new(int), new(int), new(int), &step)
		text += step + "\n"
		return err
	}, "EXPLAIN QUERY PLAN SELECT label FROM sujip_changes WHERE table_name = 'shop' AND row_id = 7"+f.d.inAnyBlock()+f.d.newestChangesFirst()))
	if !strings.Contains(text, "sujip_changes_block (table_name=? AND <expr>=? AND row_id=?)") || strings.Contains(text, "ORDER BY") {
		t.Errorf("the plan is\n%s", text)
	}
}
