package store

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

func sqliteFixture(t *testing.T, stored ...string) *fixture {
	f := openFixture(t, filepath.Join(t.TempDir(), "data", "sujip.db"))
	f.add(planOf("title text"), 0, titles(stored...)...)
	return f
}

// tryAdd is add for a write that may fail.
func (f *fixture) tryAdd(n int, title string) error {
	records := []model.Record{{Key: keyOf(n), Item: titles(title)[0]}}
	return f.Write(f.t.Context(), func(tx *Tx) error {
		return tx.Insert(f.t.Context(), Stamp{Plan: planOf("title text"), Run: 1, At: noon}, records, false)
	})
}

// other connects to the fixture's database as another program would.
func (f *fixture) other() *sql.DB {
	if !f.is("sqlite") {
		return testkit.Connect(f.t, f.database)
	}
	db := got(sql.Open("sqlite", f.database))
	f.t.Cleanup(func() { _ = db.Close() })
	return db
}

func needsUnixFiles(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes, and lets nobody delete an open file")
	}
}

func TestNewFilesAreTheirOwnersAlone(t *testing.T) {
	needsUnixFiles(t)
	f := sqliteFixture(t, "a")
	must(t, Backup(t.Context(), f.database, filepath.Join(filepath.Dir(f.database), "old", "copy.db")))
	modes := map[string]fs.FileMode{}
	must(t, filepath.Walk(filepath.Dir(f.database), func(_ string, info fs.FileInfo, err error) error {
		modes[info.Name()] = info.Mode().Perm()
		return err
	}))
	same(t, "modes", modes, map[string]fs.FileMode{"data": 0o700, "sujip.db": 0o600, "sujip.db-wal": 0o600, "sujip.db-shm": 0o600,
		"sujip.db.locks": 0o700, "setup": 0o600, "old": 0o700, "copy.db": 0o600})

	must(t, errors.Join(f.Close(), os.Chmod(f.database, 0o640)))
	must(t, openFixture(t, f.database).Probe(t.Context()))
	same(t, "the mode of a file that exists", got(os.Stat(f.database)).Mode().Perm(), 0o640)
}

func TestAProbeSaysWhatIsWrong(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		ctx := t.Context()
		must(t, f.Probe(ctx))
		holder := got(f.other().Begin())
		got(holder.Exec("DELETE FROM sujip_probe"))
		same(t, "behind another's transaction", OutageOf(f.probe(ctx, 300*time.Millisecond)), Locked)
		must(t, holder.Rollback())
		must(t, f.Probe(ctx))
		if f.is("sqlite") {
			f.write(func(*Tx) error { return f.probe(ctx, 10*time.Millisecond) }) // its own long write is no outage
		}
		f.run("DROP TABLE sujip_probe")
		same(t, "without its tables", OutageOf(f.Probe(ctx)), Deleted)
	})
}

func TestAFullDatabaseStaysFullUntilItHasRoom(t *testing.T) {
	f, ctx := sqliteFixture(t, "a"), t.Context()
	limit := func(pages int) { got(f.writer.Exec(fmt.Sprint("PRAGMA max_page_count = ", pages))) }
	limit(200)
	must(t, f.Probe(ctx))
	same(t, "a large write", OutageOf(f.tryAdd(1, strings.Repeat("x", 1<<20))), Full)
	must(t, f.tryAdd(1, "b"))
	same(t, "though a small one fits", OutageOf(f.Probe(ctx)), Full)
	limit(1 << 20)
	must(t, f.Probe(ctx))
	f.has("SELECT title, (SELECT SUM(LENGTH(filler)) FROM sujip_probe) FROM shop", "a|1 b|1")
}

func TestAFileThatHasGoneIsNotWrittenTo(t *testing.T) {
	needsUnixFiles(t)
	// Each takes the file away, and returns what brings one back, and the rows that this has.
	for name, lose := range map[string]func(f *fixture, spare string) (restore func(), rows string){
		"deleted": func(f *fixture, spare string) (func(), string) {
			must(f.t, os.RemoveAll(filepath.Dir(f.database)))
			return func() { must(f.t, Backup(f.t.Context(), spare, f.database)) }, "a"
		},
		"moved": func(f *fixture, spare string) (func(), string) {
			must(f.t, os.Rename(f.database, spare+".moved"))
			return func() {
				must(f.t, errors.Join(Backup(f.t.Context(), spare+".moved", spare+"2"), os.Rename(spare+"2", f.database)))
			}, "a b"
		},
		"replaced": func(f *fixture, spare string) (func(), string) {
			must(f.t, os.Rename(spare, f.database))
			return func() {}, "a"
		},
		"only its log": func(f *fixture, _ string) (func(), string) {
			must(f.t, os.Remove(f.database+"-wal"))
			return func() {}, "a b"
		},
	} {
		t.Run(name, func(t *testing.T) {
			f, ctx, spare := sqliteFixture(t, "a"), t.Context(), filepath.Join(t.TempDir(), "spare.db")
			must(t, errors.Join(Backup(ctx, f.database, spare), f.tryAdd(1, "b")))
			restore, rows := lose(f, spare)
			_, before := os.Stat(f.database)
			same(t, "a write", OutageOf(f.tryAdd(2, "lost")), Deleted)
			_, err := f.TableNames(ctx)
			same(t, "a read", OutageOf(err), Deleted)
			same(t, "the probe", OutageOf(f.Probe(ctx)), Deleted)
			if before != nil {
				same(t, "the next probe", OutageOf(f.Probe(ctx)), Deleted)
				_, err = os.Stat(f.database)
				same(t, "no file was made", errors.Is(err, fs.ErrNotExist), true)
			}
			restore()
			_ = f.Probe(ctx) // a file must be seen twice
			must(t, errors.Join(f.Probe(ctx), f.tryAdd(2, "c"), f.Close()))
			f = openFixture(t, f.database)
			f.has("SELECT title FROM shop ORDER BY _id", rows+" c")
			must(t, checkIntegrity(ctx, f.reader))
		})
	}
}

func TestABackupIsWholeWhileOthersWrite(t *testing.T) {
	f, ctx, folder := sqliteFixture(t, "a", "b"), t.Context(), t.TempDir()
	file := filepath.Join(folder, "it's a #1?.db")
	f.write(func(tx *Tx) error { return errors.Join(tx.do(ctx, "DELETE FROM shop"), Backup(ctx, f.database, file)) })
	refused(t, Backup(ctx, f.database, file), "replaces nothing")
	refused(t, Backup(ctx, f.database, f.database), "replaces nothing")
	same(t, "before the first run", Backup(ctx, filepath.Join(folder, "none.db"), file+"2"), ErrNoDatabase)
	notes := filepath.Join(t.TempDir(), "notes")
	must(t, os.WriteFile(notes, []byte(strings.Repeat("not a database ", 100)), 0o600))
	refused(t, Backup(ctx, notes, file+"2"), "not a database")
	same(t, "files", len(got(os.ReadDir(folder))), 1)
	openFixture(t, file).has("SELECT title FROM shop ORDER BY _id", "a b")

	for database, tool := range map[string]string{"postgres://h/a": "pg_dump", "mysql://h/a": "mysqldump", "sqlserver://h": "BACKUP DATABASE"} {
		err := Backup(ctx, database, file+"2")
		refused(t, err, tool)
		same(t, database, errors.Is(err, ErrServerBackup), true)
	}
}
