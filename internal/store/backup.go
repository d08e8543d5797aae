package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// ErrServerBackup is Backup's answer for a database on a server.
var ErrServerBackup = errors.New("`database` is on a server, which has its own tool for backups")

// Backup writes a whole, checked copy of a SQLite database to a new file, while others go on using it.
// It does not bring the database up to date, so a backup made before an upgrade opens in the older version.
func Backup(ctx context.Context, database, file string) error {
	d, err := dialectOf(database)
	if err != nil {
		return err
	}
	if d.backupTool != "" {
		return fmt.Errorf("%w: use %s", ErrServerBackup, d.backupTool)
	}
	if info, err := os.Stat(database); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return ErrNoDatabase
	}
	// SQLite would apply a log that another database left behind to the copy.
	for _, taken := range []string{file, file + "-wal", file + "-journal"} {
		if _, err := os.Lstat(taken); err == nil {
			return fmt.Errorf("%s exists, and a backup replaces nothing: name a new file, or remove that one first", taken)
		}
	}
	if err := writeBackup(ctx, database, file); err != nil {
		return fmt.Errorf("back up to %s: %w", file, err)
	}
	return nil
}

// writeBackup gives the copy its name last, so that a backup which is cut short is never taken for one.
func writeBackup(ctx context.Context, database, file string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(file), "."+filepath.Base(file)+".partial-")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	defer partial.Close()
	path, err := filepath.Abs(partial.Name())
	if err != nil {
		return err
	}
	err = reading(database, func(db *sql.DB) error {
		// It copies what one read transaction sees, and so holds up no writer.
		_, err := db.ExecContext(ctx, "VACUUM INTO ?", path)
		return err
	})
	if err != nil {
		return err
	}
	if err := reading(path, func(db *sql.DB) error { return checkIntegrity(ctx, db) }); err != nil {
		return err
	}
	if err := errors.Join(partial.Sync(), partial.Close()); err != nil {
		return err
	}
	// A rename replaces whatever has the name, so the name is claimed first.
	claim, err := os.OpenFile(file, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(claim.Close(), os.Rename(path, file)); err != nil {
		return errors.Join(err, os.Remove(file))
	}
	return nil
}

func reading(path string, fn func(*sql.DB) error) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	db, err := sql.Open("sqlite", sqliteName(path, "ro"))
	if err != nil {
		return err
	}
	return errors.Join(fn(db), db.Close())
}

func checkIntegrity(ctx context.Context, db *sql.DB) error {
	var result string
	if err := db.QueryRowContext(ctx, "PRAGMA integrity_check(1)").Scan(&result); err != nil {
		return err
	}
	if result != "ok" {
		return fmt.Errorf("the database is damaged (%s): keep your earlier backups, and restore the newest", result)
	}
	return nil
}
