package store

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

func TestAChangeToATableQueuesNobodyAndEndsWithItsRun(t *testing.T) {
	testkit.EachServer(t, func(t *testing.T, server *testkit.Database) {
		f := openFixture(t, server.Fresh(t))
		if f.is("sqlserver") {
			t.Skip("its readers keep no lock")
		}
		t.Parallel()
		f.add(planOf("title text"), 0, titles("a")...)
		holder := got(f.other().Begin())
		must(t, holder.QueryRow("SELECT COUNT(*) FROM shop").Scan(new(int)))
		wider := planOf("title text", "n int")

		short, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		same(t, "at the deadline", model.AsFault(f.Prepare(model.Detach(short), wider), "").Reason, model.Timeout)

		done := make(chan error, 1)
		go func() { done <- f.Prepare(t.Context(), wider) }()
		time.Sleep(alterWait / 4)
		f.has("SELECT title FROM shop", "a") // it would wait for the holder if the change kept its place in the queue
		same(t, "the change has ended", len(done), 0)
		must(t, holder.Commit())
		must(t, <-done)
		f.has("SELECT COUNT(n) FROM shop", "0")
	})
}

func TestRunNumbersNeverRepeat(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		ctx, plan := t.Context(), planOf("title text")
		next := func() (id int64) {
			f.write(func(tx *Tx) (err error) {
				id, err = tx.nextRun(ctx)
				return err
			})
			return id
		}
		empty := map[bool]string{true: "DELETE FROM ", false: "TRUNCATE TABLE "}[f.is("sqlite")]
		same(t, "the first two", []int64{next(), next()}, []int64{1, 2})
		f.run(empty + "sujip_runs")
		same(t, "without the runs", next(), 3)

		f.add(plan, 0, titles("a")...)
		f.run("UPDATE shop SET _run = 40", empty+"sujip_counters")
		numbers := make([]int64, 4)
		together(t, len(numbers), func(n int) error { numbers[n] = next(); return nil })
		same(t, "without the counter", numbers[0]+numbers[1]+numbers[2]+numbers[3], 41+42+43+44)

		// The migration counts on from what a database whose runs were emptied still refers to.
		must(t, f.AddSource(ctx, "shop"))
		f.run("UPDATE sujip_sources SET watermark = 70", "DROP TABLE sujip_counters")
		for range 2 {
			must(t, f.alter(ctx, func(tx *Tx) error { return addRunNumbers(ctx, tx) }))
		}
		same(t, "after the migration", next(), 71)
	})
}

func TestATableThatLostItsKeysIsRefused(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		if f.is("sqlserver") {
			t.Skip("the statements are written for the others")
		}
		ctx, plan := t.Context(), planOf("title text")
		f.d.inlineIndexes = false // as the release made its tables, whose indexes can be dropped
		f.add(plan, 0, titles("a", "b")...)
		for name, index := range got(f.indexShapes(ctx, "shop")) {
			if index.unique && len(index.columns) == 2 {
				f.run("DROP INDEX " + name + map[bool]string{true: " ON shop"}[f.is("mysql")])
			}
		}
		f.run("CREATE UNIQUE INDEX wider ON shop (_source, _key, _run)")
		err := f.Prepare(ctx, planOf("title text", "n int"))
		refused(t, err, "table `shop` has lost its unique key")
		same(t, "a column was added", got(f.physicalColumns(ctx, "shop"))["n"], false)
		_, advice, _ := strings.Cut(err.Error(), "run `")
		advice, _, _ = strings.Cut(advice, "`, or")
		f.run(advice)
		must(t, f.Prepare(ctx, plan))

		f.run("CREATE TABLE copy AS SELECT * FROM shop", "DROP TABLE shop", "ALTER TABLE copy RENAME TO shop",
			"CREATE UNIQUE INDEX mine ON shop (_key, _source)")
		refused(t, f.Prepare(ctx, plan), "`_id` of table `shop`")
		f.run("ALTER TABLE shop DROP COLUMN _id")
		refused(t, f.Prepare(ctx, plan), "table `shop` has lost its column `_id`")
	})
}

func TestWhatWasDroppedComesBackForEverySourceToFill(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		ctx, plan, other := t.Context(), planOf("title text", "n int"), planOf("title text")
		other.Source = "other"
		f.add(other, 0, titles("b")...)
		f.add(plan, 0, titles("a")...)
		same(t, "at first", got(f.Restored(ctx, plan)), Restored{})
		f.run("ALTER TABLE shop DROP COLUMN title")
		must(t, f.Prepare(ctx, plan))
		same(t, "columns", got(f.Table(ctx, "shop")).Columns, plan.Columns)
		f.write(func(tx *Tx) error { return tx.ForgetRestored(ctx, plan) })
		same(t, "the other source", got(f.Restored(ctx, other)), Restored{Columns: []string{"title"}})
		f.run("DROP TABLE shop")
		must(t, f.Prepare(ctx, other))
		same(t, "after the table", got(f.Restored(ctx, plan)), Restored{Table: true})
	})
}

func TestAKeyMayChangeWhileAllRowsAreProvisional(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		plan := planOf("title text")
		f.add(plan, 0, titles("a", "b")...)
		f.run("UPDATE shop SET _first_run = NULL WHERE _id = 1")
		plan.Key = []string{"title"}
		refused(t, f.Prepare(t.Context(), plan), "put the key back")
		f.run("UPDATE shop SET _first_run = NULL")
		must(t, f.Prepare(t.Context(), plan))
		f.has("SELECT COUNT(*) FROM shop", "0")
	})
}

func TestNamesThatADatabaseKeepsForItself(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		plan := planOf("title text")
		for i, name := range []string{"rowid", "oid", "rownum", "DB_Row_ID", "db_trx_id", "fts_doc_id"} {
			plan.Columns = append(plan.Columns[:1], model.Column{Name: name, Type: model.Text})
			if f.is("mysql") && strings.Contains(name, "_") || f.is("sqlite") && name == "oid" {
				refused(t, f.Prepare(t.Context(), plan), "keeps the name `"+name+"`")
				continue
			}
			keys := f.add(plan, i, model.Item{name: model.Of("x")})
			same(t, name, got(f.Find(t.Context(), plan, plan.Columns, keys))[keys[0]].Values[name].Text, "x")
		}
	})
}

func TestANarrowedColumnTakesOnlyWhatItHolds(t *testing.T) {
	testkit.EachServer(t, func(t *testing.T, server *testkit.Database) {
		f := openFixture(t, server.Fresh(t))
		if f.is("sqlserver") {
			t.Skip("the statements are written for the others")
		}
		cases := [][4]string{ // the field's type, the column's, a value that fits, and one that does not
			{"price", "INT", "1200", "19.99"}, {"number", "FLOAT4", "37.5", "37.566535"}, {"text", "VARCHAR(3)", "가나다", "abcd"},
			{"datetime", "DATE", "2025-09-03T00:00:00Z", "2025-09-03T05:05:00Z"},
		}
		if f.is("postgres") {
			cases = append(cases, [4]string{"price", "NUMERIC(10, 1)", "19.9", "19.99"}, [4]string{"text", "CHAR(3)", "abc", "ab"})
		}
		for i, c := range cases {
			name := fmt.Sprint("c", i)
			plan := planOf(name + " " + c[0])
			must(t, f.Prepare(t.Context(), plan))
			f.run(fmt.Sprintf(map[bool]string{true: "ALTER TABLE shop ALTER %s TYPE %s", false: "ALTER TABLE shop MODIFY %s %s"}[f.is("postgres")], name, c[1]))
			batch := func(text string) []model.Batch {
				return []model.Batch{{Records: []model.Record{{Item: model.Item{name: model.Of(text)}}}}}
			}
			keys := f.add(plan, i, batch(c[2])[0].Records[0].Item)
			must(t, f.checkNarrowed(plan, batch(c[2])))
			same(t, c[1], got(f.Find(t.Context(), plan, plan.Columns, keys))[keys[0]].Values[name].Text, c[2])
			refused(t, f.checkNarrowed(plan, batch(c[3])), "column `"+name+"` of table `shop` was changed")
		}
	})
}

func TestAfterSQLWritesToNoTableThatCannotRollBack(t *testing.T) {
	f := openFixture(t, testkit.MariaDB(t).Fresh(t))
	schema := got(f.ask("SELECT DATABASE()"))
	f.run("CREATE TABLE 2old (n INT) ENGINE=MyISAM; CREATE TABLE old (n INT) ENGINE=Aria; CREATE TABLE new (n INT) ENGINE=InnoDB")
	for _, entry := range []string{"INSERT INTO old VALUES (1)", "insert ignore `old`(n) select 1", "REPLACE /* x */ " + schema + " . old SET n = 1",
		"UPDATE new JOIN old o SET o.n = 1", "DELETE FROM old", "INSERT INTO 2old VALUES (1)"} {
		refused(t, f.Write(t.Context(), func(tx *Tx) error { return tx.AfterSQL(t.Context(), []string{entry}, "shop", 0) }), "old ENGINE=InnoDB")
	}
	f.run("INSERT INTO new SELECT COUNT(*) FROM old", "CREATE TEMPORARY TABLE scratch (n INT) ENGINE=MEMORY; INSERT INTO scratch VALUES (1)")
	f.has("SELECT n FROM new", "0")

	for entry, want := range map[string]bool{"TRUNCATE new": true, "DELETE FROM new; CREATE TABLE t (n INT)": true,
		"CREATE TEMPORARY TABLE t (n INT); INSERT INTO t VALUES (1)": false} {
		same(t, entry, f.CommitsEarly([]string{entry}), want)
	}
}

func TestAfterSQLCannotEndItsTransaction(t *testing.T) {
	for _, c := range []struct {
		d           *dialect
		entry, want string
	}{
		{sqlserver(), "DELETE t BEGIN TRAN DELETE u", "BEGIN"},
		{sqlserver(), "IF 1 = 1 BEGIN DELETE t COMMIT END", "COMMIT"},
		{sqlserver(), "BEGIN TRY DELETE [commit]; END TRY BEGIN CATCH SELECT CASE WHEN 1 = 1 THEN 1 END END CATCH", ""},
		{postgres(), "DELETE FROM t; END", "END"},
		{postgres(), "BEGIN ISOLATION LEVEL SERIALIZABLE", "BEGIN"},
		{postgres(), "SAVEPOINT a; ROLLBACK TO a; DO $$ BEGIN PERFORM 1; END $$", ""},
		{sqlite(), "CREATE TRIGGER g AFTER INSERT ON t BEGIN DELETE FROM u; END", ""},
		{mysql(), "SET @@autocommit = 1", "SET autocommit"},
		{mysql(), "BEGIN; DELETE FROM t", "BEGIN"},
	} {
		same(t, c.entry, c.d.transactionControl(c.d.syntax.split(c.entry)), c.want)
	}
}

func TestAQuerysBinaryValuesAreReadable(t *testing.T) {
	f := openFixture(t, testkit.MariaDB(t).Fresh(t))
	f.run("CREATE TABLE ids (id BINARY(4), flag BIT(1), bits BIT(16), raw VARBINARY(9), url VARBINARY(99))",
		"INSERT INTO ids VALUES (x'41424344', 1, 300, x'00ff', 'https://a.example/가')")
	f.has("SELECT * FROM ids", "41424344|1|300|00ff|https://a.example/가")
	f = openFixture(t, testkit.Postgres(t).Fresh(t))
	f.has(`SELECT '\x0001'::bytea, B'101', '00112233-4455-6677-8899-aabbccddeeff'::uuid`, "0001|101|00112233-4455-6677-8899-aabbccddeeff")
	same(t, "SQL Server's id", binaryText("UNIQUEIDENTIFIER", []byte("\x33\x22\x11\x00\x55\x44\x77\x66\x88\x99\xaa\xbb\xcc\xdd\xee\xff")),
		"00112233-4455-6677-8899-AABBCCDDEEFF")
}
