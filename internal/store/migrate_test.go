package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"testing"

	"sujip/internal/testkit"
)

var errKilled = errors.New("killed")

// dying is a transaction whose process dies at one of its DDL statements: once that has run, or else as it starts.
type dying struct {
	querier
	left       int // how many DDL statements come first
	afterwards bool
	ddlCommits bool
}

func (d *dying) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	if strings.HasPrefix(query, "CREATE") || strings.HasPrefix(query, "ALTER") {
		d.left--
	}
	switch {
	case d.left >= 0:
		return d.querier.ExecContext(ctx, query, args...)
	case d.afterwards:
		_, _ = d.querier.ExecContext(ctx, query, args...)
	case d.ddlCommits:
		_, _ = d.querier.ExecContext(ctx, "COMMIT")
	}
	return nil, errKilled
}

// firstFormat returns a database of format 1, with a removed row, a posting, and runs of which the later were deleted.
func firstFormat(t *testing.T, database string) *fixture {
	ctx, d := t.Context(), got(dialectOf(database))
	p := got(d.open(ctx, database, true))
	f := &fixture{&Store{conn: conn{q: p.reader, d: d}, pools: p}, t, database}
	t.Cleanup(func() { _ = f.Close() })
	must(t, f.alter(ctx, func(tx *Tx) error { return tx.upgrade(ctx, migrations()[:1]) }))
	must(t, f.alter(ctx, func(tx *Tx) error { return addChildTables(ctx, tx) })) // today's code, which adds the rows, looks at it
	postings := planOf("title text", "structured_by text")
	postings.Table, postings.Source = "job_postings", "posting:"
	f.add(postings, 0, titles("개발자")...)
	f.add(planOf("title text"), 0, titles("kept")...)
	f.run("DROP TABLE sujip_children", "UPDATE shop SET _run = 9",
		`INSERT INTO sujip_runs (uid, source, definition, status, reason, attempts, requests, items, new_rows, updated_rows, unchanged_rows,
			removed_rows, rejected, started_ms, duration_ms, urls, problems) VALUES ('u', 'shop', '', 'ok', '', 1, 1, 1, 1, 0, 0, 0, 0, 1, 1, '[]', '[]')`,
		`INSERT INTO sujip_removals (table_name, source, run, at_ms, row_json) VALUES
			('shop', 'shop', 1, 1, '{"title":"gone","_id":5,"_key":"`+keyOf(5)+`"}'), ('shop', 'shop', 1, 1, 'damaged')`)
	return f
}

// schema describes every table, column and index of sujip's own.
func (f *fixture) schema() map[string]string {
	list := "SELECT table_name FROM information_schema.tables"
	if f.is("sqlite") {
		list = "SELECT name FROM sqlite_master"
	}
	described := map[string]string{}
	for table := range strings.FieldsSeq(got(f.ask(list))) {
		if !strings.HasPrefix(table, "sujip_") {
			continue
		}
		if columns := got(f.columnShapes(f.t.Context(), table)); len(columns) > 0 {
			described[table] = fmt.Sprint(columns, len(got(f.indexShapes(f.t.Context(), table))))
		}
	}
	return described
}

func TestTheFirstFormatIsUpgradedWhereverItsProcessDies(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, fresh func(*testing.T) string) {
		ctx, f := t.Context(), firstFormat(t, fresh(t))
		kills := 0
		for ; ; kills++ {
			death := &dying{left: kills / 2, afterwards: kills%2 == 1, ddlCommits: f.d.ddlCommits}
			if f.d.ddlCommits {
				death.left = 0 // what ran has stayed, so the first statement is always the next
			}
			err := f.alter(ctx, func(tx *Tx) error {
				death.querier, tx.q = tx.q, death
				return tx.upgrade(ctx, migrations())
			})
			if !errors.Is(err, errKilled) {
				must(t, err)
				break
			}
			if kills > 200 {
				t.Fatal("the upgrade makes no progress")
			}
		}
		same(t, "it died at many statements", kills >= 20, true)

		f = openFixture(t, f.database)
		same(t, "the schema, beside a new one", f.schema(), openFixture(t, fresh(t)).schema())
		f.has("SELECT COUNT(*) FROM sujip_schema", fmt.Sprint(len(migrations())))
		f.has("SELECT row_id, row_key FROM sujip_removals ORDER BY id", "5|"+keyOf(5)+" 0|")
		f.has("SELECT uid, undoes FROM sujip_runs", "u|0")
		f.has("SELECT last_number FROM sujip_counters", "9")
		f.has("SELECT title FROM shop", "kept")
		f.has("SELECT title, status, notes FROM job_postings", "개발자|in_progress|")
		same(t, "the columns of postings", got(f.Table(ctx, "job_postings")).Columns,
			planOf("title text", "structured_by text", "status text", "notes text", "corrected list").Columns)
	})
}
