package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

func TestChangesThatWouldMisreadRowsAreRefused(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		ctx := t.Context()
		f.add(planOf("title text"), 0, titles("a")...)
		must(t, f.Prepare(ctx, planOf("price price", "Seen date")))
		same(t, "columns", got(f.Table(ctx, "shop")).Columns, planOf("title text", "price price", "Seen date").Columns)
		same(t, "tables", got(f.TableNames(ctx)), []string{"shop"})

		refused(t, f.Prepare(ctx, planOf("title int")), "put the type back")
		refused(t, f.Prepare(ctx, planOf("seen date")), "give the field another name")
		rekeyed := planOf("title text")
		rekeyed.Key = []string{"title"}
		refused(t, f.Prepare(ctx, rekeyed), "put the key back")
		f.run("DELETE FROM shop")
		must(t, f.Prepare(ctx, rekeyed))

		f.run("CREATE TABLE mine (title VARCHAR(9))")
		foreign := planOf("title text", "more text")
		foreign.Table = "mine"
		refused(t, f.Prepare(ctx, foreign), "`after_sql`")
		same(t, "a foreign table's columns", len(got(f.physicalColumns(ctx, "mine"))), 1)
		_, err := f.Table(ctx, "mine")
		same(t, "it is not listed", errors.Is(err, ErrNoTable), true)

		f.run(fmt.Sprintf("INSERT INTO sujip_schema (version) VALUES (%d)", len(migrations())+1))
		_, err = Open(ctx, f.database)
		refused(t, err, "upgrade sujip")
	})
}

func TestATableThatItsUserPutAsideIsMadeAgain(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		rename := "ALTER TABLE shop RENAME TO shop_old"
		if f.is("sqlserver") {
			rename = "EXEC sp_rename 'shop', 'shop_old'"
		}
		f.add(planOf("title text"), 0, titles("first")...)
		f.run(rename)
		f.add(planOf("title int"), 0, titles("2")...)
		f.has("SELECT title FROM shop", "2")
		f.run("DROP TABLE shop")
		f.add(planOf("title text"), 0, titles("third")...)
		f.has("SELECT a.title, b.title FROM shop_old a, shop b", "first|third")
	})
}

// MySQL commits each DDL statement, so a kill can leave any first part of a change behind.
func TestHalfMadeSchemasAreFinished(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		ctx, plan := t.Context(), planOf("title text", "price price")
		tables := firstTables()
		unindexed := tables[4]
		f.run("DELETE FROM sujip_schema", "DROP TABLE "+unindexed.name, "DROP TABLE "+tables[len(tables)-1].name)
		bare := f.d.rowsTable("shop")
		unindexed.indexes, bare.indexes = nil, bare.indexes[:1]
		f.write(func(tx *Tx) error {
			return errors.Join(tx.create(ctx, unindexed), tx.do(ctx, "INSERT INTO sujip_tables (table_name) VALUES ('shop')"), tx.create(ctx, bare),
				tx.do(ctx, "INSERT INTO sujip_columns (table_name, column_name, column_type, ordinal) VALUES ('shop', 'title', 'int', 1)"))
		})

		f = openFixture(t, f.database)
		f.add(plan, 0, titles("a")...)
		for _, def := range append(tables, f.d.rowsTable("shop")) {
			def.indexes = slices.DeleteFunc(def.indexes, func(index indexDef) bool { return index.name == "sujip_changes_row" && f.d.changesInBlocks })
			same(t, def.name+" exists", len(got(f.physicalColumns(ctx, def.name))) > 0, true)
			same(t, def.name+" lacks indexes", len(got(f.missingIndexes(ctx, def))), 0)
		}
		same(t, "columns", got(f.Table(ctx, "shop")).Columns, plan.Columns)
	})
}

func TestProcessesThatStartTogetherMakeOneSchema(t *testing.T) {
	testkit.EachDatabaseAndPooler(t, func(t *testing.T, fresh func(*testing.T) string) {
		ctx, database := t.Context(), fresh(t)
		together(t, 5, func(n int) error {
			s, err := Open(ctx, database)
			if err != nil {
				return err
			}
			defer s.Close()
			plan := planOf("title text", fmt.Sprintf("c%d int", n))
			plan.Source = fmt.Sprint("shop", n)
			return errors.Join(s.AddSource(ctx, "shop"), s.Prepare(ctx, plan))
		})
		f := openFixture(t, database)
		same(t, "columns", len(got(f.Table(ctx, "shop")).Columns), 6)
		f.has("SELECT COUNT(*), COUNT(DISTINCT ordinal) FROM sujip_columns", "6|6")

		// A change that is cancelled must not keep the lock.
		cancelled, cancel := context.WithCancel(ctx)
		_ = f.alter(cancelled, func(*Tx) error { cancel(); return nil })
		must(t, openFixture(t, database).Prepare(ctx, planOf("last "+string(model.Bool))))
	})
}

func TestAMissingOrWrongFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a #1?.db")
	_, err := OpenExisting(t.Context(), path)
	same(t, "before the first run", errors.Is(err, ErrNoDatabase), true)
	must(t, os.WriteFile(path, []byte("these are my notes, and not a database"), 0o600))
	_, err = Open(t.Context(), path)
	refused(t, err, "point `database` at a SQLite file")
}

func TestOneRefusedPlanCostsThoseBesideItNothing(t *testing.T) {
	f, ctx := sqliteFixture(t), t.Context()
	f.run("CREATE TABLE t7 (n INT)")
	together(t, 30, func(n int) error {
		plan := planOf("title text")
		plan.Table = fmt.Sprint("t", n)
		err := f.Prepare(ctx, plan)
		if n == 7 {
			refused(t, err, "sujip did not create it")
			return nil
		}
		_, missing := f.Table(ctx, plan.Table)
		return errors.Join(err, missing)
	})
}

func TestRunsShareOnlyALookThatCameAfterTheirLease(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		ctx, plan := t.Context(), planOf("title text")
		must(t, f.Prepare(ctx, plan))
		leased := time.Now().Add(-time.Millisecond)
		must(t, f.PrepareRun(ctx, plan, leased))
		first := f.inspected.Load()
		must(t, f.PrepareRun(ctx, plan, leased))
		same(t, "the look was shared", f.inspected.Load() == first, true)

		f.run("UPDATE sujip_columns SET column_type = 'int'") // as `migrate` would
		refused(t, f.PrepareRun(ctx, plan, time.Now()), "put the type back")
	})
}
