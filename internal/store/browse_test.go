package store_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"sujip/internal/model"
	"sujip/internal/store"
	"sujip/internal/testkit"
)

// onShelf gives a test each kind of database, with a row of the table `goods` for each title.
// The rows belong to the sources a and b in turn.
func onShelf(t *testing.T, titles []string, test func(*testing.T, *store.Store, store.Table)) {
	testkit.EachDatabase(t, func(t *testing.T, fresh func(*testing.T) string) {
		ctx := t.Context()
		db, err := store.Open(ctx, fresh(t))
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		table := store.Table{Name: "goods", Columns: []model.Column{{Name: "title", Type: model.Text}, {Name: "order", Type: model.Int}}}
		for i, title := range titles {
			plan := &model.Plan{Source: "ab"[i%2:][:1], Table: table.Name, Columns: table.Columns}
			record := model.Record{Key: model.Key(fmt.Sprint(i)), Item: model.Item{"title": model.Of(title)}}
			if err := errors.Join(db.Prepare(ctx, plan), db.Write(ctx, func(tx *store.Tx) error {
				return tx.Insert(ctx, store.Stamp{Plan: plan, Run: 1, At: time.Now()}, []model.Record{record}, false)
			})); err != nil {
				t.Fatal(err)
			}
		}
		test(t, db, table)
	})
}

func TestRowsByCursorSourceAndSearch(t *testing.T) {
	titles := []string{"Ripe Quince", "100% 사과 🍎", "a_b", "axb", `[a] c:\dir!`, "Éclair"}
	onShelf(t, titles, func(t *testing.T, db *store.Store, table store.Table) {
		for query, want := range map[store.RowQuery]string{
			{}:                          "123456",
			{Newest: true}:              "654321",
			{Source: "b"}:               "246",
			{Source: "a", Newest: true}: "531",
			{Search: "qUINCE e"}:        "1",
			{Search: "%"}:               "2",
			{Search: "사과 🍎"}:            "2",
			{Search: "a_b"}:             "3",
			{Search: "[a]"}:             "5",
			{Search: `\dir!`}:           "5",
			{Search: "Éc"}:              "6",
			{Search: "a", Source: "b"}:  "46",
			{Search: "' OR 1=1 --?"}:    "",
		} {
			got, page := "", query
			for page.Limit = 2; ; {
				rows, next, err := db.Rows(t.Context(), table, page)
				if err != nil {
					t.Fatal(err)
				}
				for _, row := range rows {
					got += row["_id"].Text
				}
				if page.Cursor = next; next == 0 {
					break
				}
			}
			if got != want {
				t.Errorf("%+v: rows %q, want %q", query, got, want)
			}
		}
		if row, err := db.Row(t.Context(), table, 2); err != nil || row["title"].Text != titles[1] {
			t.Errorf("row 2: %v, %v", row, err)
		}
		if _, err := db.Row(t.Context(), table, 7); !errors.Is(err, store.ErrNoRow) {
			t.Errorf("row 7: %v", err)
		}
	})
}

func TestAPageOfLongRowsEndsEarly(t *testing.T) {
	long := strings.Repeat("x", 3<<20)
	onShelf(t, []string{long, long, long, "short"}, func(t *testing.T, db *store.Store, table store.Table) {
		if rows, next, err := db.Rows(t.Context(), table, store.RowQuery{Limit: 100}); err != nil || len(rows) != 3 || next != 3 {
			t.Errorf("%d rows, next %d, %v", len(rows), next, err)
		}
	})
}

func TestHeadsRecentRunsAndTasks(t *testing.T) {
	onShelf(t, nil, func(t *testing.T, db *store.Store, _ store.Table) {
		ctx, now := t.Context(), time.Now()
		err := db.AddSource(ctx, "a")
		for i, run := range []model.Run{{Source: "a"}, {Source: "stateless"}, {Source: "a"}, {Source: "a", Reason: model.AlreadyRunning}} {
			err = errors.Join(err, db.Write(ctx, func(tx *store.Tx) (err error) {
				run.ID, err = tx.AddRun(ctx, &model.Start{UID: fmt.Sprint(i), Plan: model.Plan{Source: run.Source}, Started: now})
				return errors.Join(err, tx.CloseRun(ctx, &run))
			}))
		}
		heads, headsErr := db.Heads(ctx, []string{"a", "stateless", "new"})
		recent, recentErr := db.RecentRuns(ctx, "a", 5)
		runs, next, runsErr := db.Runs(ctx, "a", 4, 1)
		if err := errors.Join(err, headsErr, recentErr, runsErr); err != nil {
			t.Fatal(err)
		}
		if heads["a"].NewestRun != 4 || heads["stateless"].NewestRun != 2 || len(heads) != 2 {
			t.Errorf("heads: %+v", heads)
		}
		if len(recent) != 2 || recent[0].ID != 3 || len(runs) != 1 || runs[0].ID != 3 || next != 3 {
			t.Errorf("recent: %+v; a page: %+v, next %d", recent, runs, next)
		}

		due := now.Add(time.Minute)
		_, newErr := db.TaskTime(ctx, "report:morning", now)
		first, firstErr := db.ClaimTask(ctx, "report:morning", due, due)
		second, secondErr := db.ClaimTask(ctx, "report:morning", due, due)
		last, lastErr := db.TaskTime(ctx, "report:morning", now)
		if err := errors.Join(newErr, firstErr, secondErr, lastErr); err != nil || !first || second || last.UnixMilli() != due.UnixMilli() {
			t.Errorf("claims: %v, %v, at %v: %v", first, second, last, err)
		}
	})
}
