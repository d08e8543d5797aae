package store

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"sujip/internal/model"
)

const sqliteReaders = 8

func sqlite() *dialect {
	return &dialect{
		open:     openSQLite,
		ddlRules: sqliteDDL(),
		classify: sqliteErrorKind,
		syntax:   sqliteSyntax,
		quote:    doubleQuote,
		limit:    limitClause,
		// There is no round trip to save, and for a statement of several rows SQLite copies each page that it changes.
		insertParams:    1,
		preparesInserts: true,
		countersSQL:     "SELECT 1 FROM sqlite_sequence WHERE rowid > ? LIMIT 1",
		changesInBlocks: true,
		// Each CREATE reads the whole catalogue, and each connection parses every statement in it.
		inlineIndexes: true,
		ddl: strings.NewReplacer("{id}", "INTEGER PRIMARY KEY AUTOINCREMENT", "{int}", "INTEGER",
			"{name}", "TEXT", "{key}", "TEXT", "{text}", "TEXT", "{blob}", "BLOB", "{options}", ""),
		columnTypes: map[model.Type]string{model.Int: "INTEGER", model.Number: "NUMERIC", model.Price: "NUMERIC",
			model.Date: "DATE", model.DateTime: "DATETIME", model.Bool: "BOOLEAN"},
		columnsSQL: "SELECT name, type, pk = 1 AND MAX(pk) OVER () = 1 AND type LIKE 'INTEGER' FROM pragma_table_info(?)",
		indexesSQL: `SELECT i.name, c.name, i."unique" AND NOT i.partial FROM pragma_index_list(?) i, pragma_index_info(i.name) c`,
		bindTime:   func(_ time.Time, text string) any { return text },
		round:      sqliteDecimal,

		asking:         sqliteAsking(),
		idNeedsNoIndex: true,
		rowidNames:     []string{"rowid", "oid"},
		untyped:        true,
	}
}

func openSQLite(ctx context.Context, path string, create bool) (pools, error) {
	if _, err := os.Stat(path); !create && errors.Is(err, fs.ErrNotExist) {
		return pools{}, ErrNoDatabase
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return pools{}, err
	}
	if err := createPrivate(path); err != nil {
		return pools{}, err
	}
	p := pools{lockDir: path + ".locks", file: &sqliteFile{path: path}, group: &writeGroup{leading: make(chan struct{}, 1)}, room: new(usualRoom)}
	if err := p.file.identify(); err != nil {
		return p, err
	}
	p.writer, err = openCaching(sqliteName(path, "rw")+"&_txlock=immediate&_pragma=synchronous(NORMAL)&_pragma=foreign_keys(1)"+
		"&_pragma="+strings.Join(usualRoom.pragmas(), "&_pragma="), p.file, true)
	if err != nil {
		return p, err
	}
	// Writers of this process queue here, in order, and not in SQLite's sleep-and-retry loop.
	p.writer.SetMaxOpenConns(1)
	if err := useWAL(ctx, p); err != nil {
		return p, errors.Join(err, p.writer.Close())
	}
	// Any write makes the readers' page caches useless, and at the usual size they would hold 30 MB.
	p.reader, err = openCaching(sqliteName(path, "ro")+"&_pragma=cache_size(-256)", p.file, false)
	if err != nil {
		return p, errors.Join(err, p.writer.Close())
	}
	p.reader.SetMaxOpenConns(sqliteReaders)
	p.reader.SetMaxIdleConns(sqliteReaders)
	return p, nil
}

// sqliteName returns the driver's name for an absolute path. Neither "ro" nor "rw" creates a file.
func sqliteName(path, mode string) string {
	file := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	return file.String() + "?mode=" + mode + "&_pragma=busy_timeout(30000)"
}

// useWAL switches a new file to WAL under a file lock: two processes that do so at once get
// "database is locked" straight away, whatever the busy timeout.
func useWAL(ctx context.Context, p pools) error {
	var mode string
	if err := p.writer.QueryRowContext(ctx, "PRAGMA journal_mode").Scan(&mode); err != nil || mode == "wal" {
		return err
	}
	if err := os.MkdirAll(p.lockDir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(p.lockDir, "setup"))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	_, err := p.writer.ExecContext(ctx, "PRAGMA journal_mode = WAL")
	return errors.Join(err, lock.Unlock())
}

func sqliteErrorKind(err error) errorKind {
	cause, ok := errors.AsType[*driver.Error](err)
	if !ok {
		switch {
		case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
			return unwritableFile
		case errors.Is(err, syscall.ENOSPC):
			return full
		}
		return ""
	}
	switch cause.Code() & 0xff {
	case codes.SQLITE_FULL, codes.SQLITE_IOERR:
		return full
	case codes.SQLITE_READONLY, codes.SQLITE_CANTOPEN, codes.SQLITE_PERM:
		return unwritableFile
	case codes.SQLITE_BUSY, codes.SQLITE_LOCKED:
		return busy
	case codes.SQLITE_NOTADB, codes.SQLITE_CORRUPT:
		return damagedFile
	}
	return ""
}

// sqliteDecimal keeps what a NUMERIC column does: whole numbers of 64 bits, else 15 digits.
func sqliteDecimal(text string) string {
	if _, err := strconv.ParseInt(text, 10, 64); err == nil {
		return text
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsInf(number, 0) {
		return text
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'g', 15, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
