package store

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
)

func TestCachedStatements(t *testing.T) {
	file := &sqliteFile{path: filepath.Join(t.TempDir(), "cache.db")}
	if err := errors.Join(createPrivate(file.path), file.identify()); err != nil {
		t.Fatal(err)
	}
	db, err := openCaching(file.path, file, true)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	session, err := db.Conn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	c := conn{q: session, d: sqlite()}
	do := func(query string, args ...any) {
		t.Helper()
		if err := c.do(t.Context(), query, args...); err != nil {
			t.Fatal(err)
		}
	}
	// above requires the numbers above a limit, and calls meanwhile after each.
	above := func(limit int, meanwhile func(), want ...int) {
		t.Helper()
		var got []int
		err := c.each(t.Context(), func(rows *sql.Rows) error {
			got = append(got, 0)
			defer meanwhile()
			return rows.Scan(&got[len(got)-1])
		}, "SELECT n FROM numbers WHERE n > ? ORDER BY n", limit)
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("above %d: got %v, %v, want %v", limit, got, err, want)
		}
	}
	const insert = "INSERT INTO numbers (n) VALUES (?)"
	do("CREATE TABLE numbers (n INTEGER UNIQUE)")
	do(insert, 1)
	if c.do(t.Context(), insert, 1) == nil {
		t.Error("a duplicate was taken")
	}
	do(insert, 2)
	above(0, func() { above(1, func() {}, 2) }, 1, 2)
	above(0, func() {
		for i := range 2 * maxCached {
			do(fmt.Sprint("SELECT ?, ", i), i)
		}
	}, 1, 2)

	do(insert, 3)
	do("DROP TABLE numbers")
	do("CREATE TABLE numbers (other TEXT, n INTEGER)")
	do(insert, 7)
	above(0, func() {}, 7)
}
