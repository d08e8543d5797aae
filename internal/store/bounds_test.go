package store

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"sujip/internal/model"
)

func TestAPageOfRunsIsBoundedAndSkipsNone(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		urls := slices.Repeat([]model.URLRun{{URL: "https://blog.example/authors/someone/feed.xml", Status: model.OK}}, 5000)
		var want []int64
		for i := range 3 * runsPerQuery {
			run := model.Run{ID: f.startRun(strconv.Itoa(i), noon), Status: model.OK}
			if i < 12 {
				run.URLs = urls
			}
			f.write(func(tx *Tx) error { return tx.CloseRun(t.Context(), &run) })
			want = slices.Insert(want, 0, run.ID)
		}
		for limit, wantPages := range map[int]int{1000: 2, runsPerQuery: 4} {
			var ids []int64
			pages := 0
			for cursor := int64(0); pages == 0 || cursor != 0; pages++ {
				runs, next, err := f.Runs(t.Context(), "shop", cursor, limit)
				must(t, err)
				if size := len(got(json.Marshal(runs))); size > runPageBytes*5/4 || len(runs) > limit {
					t.Errorf("a page of %d runs has %d bytes", len(runs), size)
				}
				for _, run := range runs {
					ids = append(ids, run.ID)
				}
				cursor = next
			}
			same(t, "runs", ids, want)
			same(t, "pages", pages, wantPages)
		}
	})
}

func TestTheLogShrinksAfterASlowReader(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "sujip.db")
	f := openFixture(t, path)
	walLimit := int64(usualRoom.logBytes)
	size := func() int64 { return got(os.Stat(path + "-wal")).Size() }
	must(t, f.Probe(ctx))
	_, err := f.Query(ctx, "SELECT 1 FROM sujip_schema UNION ALL SELECT 2 FROM sujip_probe", func([]string, []model.Value) (err error) {
		for i := 0; i < 10 && size() < 2*walLimit && err == nil; i++ {
			err = f.writeFiller(ctx, 4, 1<<20)
		}
		return err
	})
	must(t, err)
	same(t, "it grew", size() >= 2*walLimit, true)
	for range 3 {
		must(t, f.Probe(ctx))
	}
	same(t, "it shrank", size() <= walLimit, true)
}

func TestManyNewTablesAreMadeTogetherAndNoOtherIsTouched(t *testing.T) {
	f, ctx := openFixture(t, filepath.Join(t.TempDir(), "sujip.db")), t.Context()
	var plans []*model.Plan
	for i := range 2 * fewTables {
		plan := planOf("url url")
		plan.Source, plan.Table = "s"+strconv.Itoa(i), "t"+strconv.Itoa(i)
		plans = append(plans, plan)
	}
	f.run("CREATE TABLE t0 (mine TEXT)")
	plans[1].Was = "earlier"
	must(t, f.AddSource(ctx, "s2"))
	before := f.commits.Load()
	must(t, f.PrepareNew(ctx, plans))
	same(t, "tables", len(got(f.TableNames(ctx))), len(plans)-3)
	for _, plan := range plans[3:] {
		must(t, f.Prepare(ctx, plan))
	}
	same(t, "commits", f.commits.Load()-before, 1)
	refused(t, f.Prepare(ctx, plans[0]), "sujip did not create it")
}

func TestUndoCountsARowOnceAndGoesBackNoFurther(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		const rows = listSize / 2
		ctx, plan := t.Context(), planOf("a int", "b int", "c int")
		valued := func(n int64) model.Item {
			v := model.Of(strconv.FormatInt(n, 10))
			return model.Item{"a": v, "b": v, "c": v}
		}
		f.add(plan, 0, slices.Repeat([]model.Item{valued(1)}, rows)...)
		for run := int64(2); run <= 4; run++ {
			var changes []Change
			for id := int64(1); id <= rows; id++ {
				for _, column := range plan.Columns {
					changes = append(changes, Change{RowID: id, Column: column, Old: valued(run - 1)["a"], New: valued(run)["a"]})
				}
			}
			f.write(func(tx *Tx) error { return tx.AddChanges(ctx, Stamp{Plan: plan, Run: run, At: noon}, changes) })
		}
		f.run("UPDATE shop SET a = 4, b = 4, c = 4, _first_run = 1")
		f.write(func(tx *Tx) error {
			undone, err := tx.Undo(ctx, Stamp{Plan: plan, Run: 5, At: noon}, 3, noon)
			same(t, "rows", undone.Reverted, rows)
			return err
		})
		f.has("SELECT COUNT(*) FROM shop WHERE a = 2 AND b = 2 AND c = 2", strconv.Itoa(rows))
	})
}

func TestRowsAreAddedInOrderAmongManyTables(t *testing.T) {
	f, ctx := openFixture(t, filepath.Join(t.TempDir(), "sujip.db")), t.Context()
	params := func() (n int) {
		f.write(func(tx *Tx) (err error) {
			n, err = tx.insertParams(ctx, 100)
			return err
		})
		return n
	}
	alone := params()
	f.run("WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300) INSERT INTO sqlite_sequence SELECT 'table' || i, 1 FROM n")
	same(t, "rows share statements", params() > 100*alone, true)
	var numbers []string
	for i := range 100 {
		numbers = append(numbers, strconv.Itoa(i+1))
	}
	f.add(planOf("title text"), 0, titles(numbers...)...)
	f.has("SELECT COUNT(*), SUM(_id = title) FROM shop", "100|100")
}

func TestTheWriterGivesBackItsRoom(t *testing.T) {
	f, ctx := openFixture(t, filepath.Join(t.TempDir(), "sujip.db")), t.Context()
	cacheKB := func() (size int) {
		must(t, f.writer.QueryRowContext(ctx, "PRAGMA cache_size").Scan(&size))
		return -size
	}
	f.write(func(tx *Tx) error { return tx.MakeRoom(ctx) })
	same(t, "after a large write", cacheKB(), largeRoom.cacheKB)
	must(t, f.AddSource(ctx, "shop"))
	same(t, "after a small one", cacheKB(), usualRoom.cacheKB)
}
