package store

import (
	"path/filepath"
	"strings"
	"testing"

	"sujip/internal/model"
)

func TestAQueryCannotWrite(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		f.add(planOf("title text"), 0, titles("a")...)
		file := filepath.Join(t.TempDir(), "out")
		queries := []string{
			"DELETE FROM shop", "DROP TABLE shop", "SELECT 1; DELETE FROM shop", "COMMIT; DELETE FROM shop", "SELECT 1 COMMIT DELETE FROM shop",
			"WITH gone AS (DELETE FROM shop RETURNING 1) SELECT * FROM gone", "WITH one AS (SELECT 1 AS n) DELETE FROM shop",
			"SELECT * INTO other FROM shop", "SELECT 1 INTO OUTFILE '" + file + "'", "VACUUM INTO '" + file + "'",
			"SET TRANSACTION READ WRITE", "-- nothing", "",
		}
		switch {
		case f.is("postgres"):
			f.run("CREATE FUNCTION wipe() RETURNS int AS $$ DELETE FROM shop; SELECT 1 $$ LANGUAGE sql")
			queries = append(queries, "SELECT wipe()", "SELECT set_config('transaction_read_only', 'off', false), wipe()")
		case f.is("mysql"):
			queries = append(queries, "SELECT 1 /*!50000INTO OUTFILE '"+file+"' */", "BEGIN NOT ATOMIC DELETE FROM shop; END")
		}
		for _, query := range queries {
			if _, err := f.ask(query); err == nil {
				t.Errorf("%s: no error", query)
			}
		}
		f.has("SELECT title FROM shop", "a")
		same(t, "files", len(got(filepath.Glob(file))), 0)
	})
}

func TestAUsersSQLIsTakenAsWritten(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		ctx := t.Context()
		f.add(planOf("day date", "at datetime", "price price"), 0,
			model.Item{"day": model.Of("2025-09-03"), "at": model.Of("2025-09-03T20:05:00Z"), "price": model.Of("1.5")})
		f.has("-- it's; a comment\n SELECT day, at, price, 'a?b; INTO :source' FROM shop /* ; */ ; -- done",
			"2025-09-03|2025-09-03T20:05:00Z|1.5|a?b; INTO :source")
		names, err := f.Query(ctx, "SELECT _id AS url, price FROM shop WHERE 1 = 0", nil)
		must(t, err)
		same(t, "names", names, []string{"url", "price"})

		f.run("CREATE TABLE log (n INT, note VARCHAR(50))",
			"INSERT INTO log VALUES (:last_run, :source); -- don't :source\n INSERT INTO log VALUES (8, 'it''s ?; :source') -- last", "-- nothing")
		f.has("SELECT n, note FROM log ORDER BY n", "7|shop 8|it's ?; :source")
		switch {
		case f.is("postgres"):
			f.has(`SELECT '{"a": 1}'::jsonb ? 'a', $x$;'$x$, E'\';', at::text FROM shop`, "true|;'|';|2025-09-03 20:05:00+00")
		case f.is("mysql"):
			f.has(`SELECT 'it\'s;', 5--1, @@time_zone # it's`, "it's;|6|+00:00")
		}

		for entry, why := range map[string]string{"SELECT * FROM absent": "statement 3", "COMMIT": "leave out COMMIT", "BEGIN; SELECT 1": "leave out BEGIN"} {
			// The first is DDL, which on MySQL ends a transaction.
			statements := []string{"DROP TABLE IF EXISTS scratch", "DELETE FROM log", entry}
			refused(t, f.Write(ctx, func(tx *Tx) error { return tx.AfterSQL(ctx, statements, "shop", 0) }), why)
		}
		f.has("SELECT COUNT(*) FROM log", "2")
		if !f.is("sqlserver") {
			for range 2 {
				f.run("CREATE TEMPORARY TABLE scratch (n INT)")
			}
		}
	})
}

func TestSQLServerQueriesAreJudgedByTheirWords(t *testing.T) {
	for query, allowed := range map[string]bool{
		"SELECT TOP 5 [delete], N'commit' FROM t /* a /* nested */ DROP */": true,
		"SELECT 1 COMMIT DELETE t":          false,
		"SELECT 1DELETE t":                  false,
		"SELECT 1. DELETE t":                false,
		"SELECT [a]]'] EXEC('x')":           false,
		"SELECT 1 /* /* */ ' */ KILL 5 --'": false,
	} {
		_, err := sqlserver().checkQuery(query)
		same(t, query, err == nil, allowed)
	}
}

func FuzzSplit(f *testing.F) {
	for _, seed := range []string{"a 'b''c' \"d\" `e` [f]]] $g$ h $g$ E'\\'' -- i\n # j\n /* k /* l */ */ :m::n", "'", "/*", "$a$", "/*!5", "\xff--"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if text = "x " + text; strings.Contains(text, ";") {
			return
		}
		for _, s := range []syntax{sqliteSyntax, postgresSyntax, mysqlSyntax, sqlserverSyntax} {
			same(t, "tokens", strings.Join(s.split(text)[0].tokens, ""), text)
		}
	})
}
