package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// listSize is the most values in one IN list. Every database takes that many parameters.
const listSize = 1000

type querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// conn runs portable SQL. Reads are its methods, so that they work both in and out of a transaction.
type conn struct {
	q querier
	d *dialect
	// confirmedEarly is the run whose new rows this transaction has written as confirmed before the verdict, or 0.
	confirmedEarly int64
}

// exec returns how many rows the statement matched.
func (c conn) exec(ctx context.Context, query string, args ...any) (int64, error) {
	result, err := c.q.ExecContext(ctx, c.d.rebind(query), storableArgs(args)...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// do is exec where the count does not matter.
func (c conn) do(ctx context.Context, query string, args ...any) error {
	_, err := c.q.ExecContext(ctx, c.d.rebind(query), storableArgs(args)...)
	return err
}

// oneRow is a query for one row, which runs when it is scanned.
type oneRow func(targets ...any) error

// Scan reads the first row, or returns sql.ErrNoRows.
func (r oneRow) Scan(targets ...any) error { return r(targets...) }

// row reads its result to the end, which QueryRow does not. SQL Server's driver cancels a statement
// whose result is closed early, and that rolls back the transaction.
func (c conn) row(ctx context.Context, query string, args ...any) oneRow {
	return func(targets ...any) error {
		scanned := false
		err := c.each(ctx, func(rows *sql.Rows) error {
			if scanned {
				return nil
			}
			scanned = true
			return rows.Scan(targets...)
		}, query, args...)
		if err == nil && !scanned {
			return sql.ErrNoRows
		}
		return err
	}
}

// beginRead starts a transaction that cannot write, where the database has those. The caller rolls it back.
func (d *dialect) beginRead(ctx context.Context, db *sql.DB) (*sql.Tx, error) {
	tx, err := db.BeginTx(ctx, &sql.TxOptions{ReadOnly: d.writeWords == nil})
	if err != nil || d.settingsSQL == "" {
		return tx, err
	}
	if _, err := tx.ExecContext(ctx, d.settingsSQL); err != nil {
		return nil, errors.Join(err, tx.Rollback())
	}
	return tx, nil
}

// explain adds the next step to the error of a read. In a transaction, Write does so.
func (c conn) explain(err error) error {
	if _, inTx := c.q.(*sql.Tx); err == nil || inTx || c.d.diagnose(err) == "" {
		return err
	}
	return c.d.fault(err)
}

// each calls scan for every row. In a transaction, scan must run no other statement.
func (c conn) each(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	q := c.q
	if db, ok := q.(*sql.DB); ok && c.d.settingsSQL != "" {
		tx, err := c.d.beginRead(ctx, db)
		if err != nil {
			return c.explain(err)
		}
		defer tx.Rollback() //nolint:errcheck // nothing was written
		q = tx
	}
	rows, err := q.QueryContext(ctx, c.d.rebind(query), storableArgs(args)...)
	if err != nil {
		return c.explain(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return c.explain(rows.Err())
}

// found turns a missing row into false.
func found(err error) (bool, error) {
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

// inLists calls fn with a list of marks and its parameters, after the leading ones, until values are used up.
func inLists[T any](values []T, leading []any, fn func(list string, args []any) error) error {
	for chunk := range slices.Chunk(values, listSize) {
		args := slices.Grow(slices.Clone(leading), len(chunk))
		for _, value := range chunk {
			args = append(args, value)
		}
		if err := fn(marks(len(chunk)), args); err != nil {
			return err
		}
	}
	return nil
}

func marks(n int) string { return "(?" + strings.Repeat(", ?", n-1) + ")" }

// keyIndex is a unique index on a source and a key. The table is already quoted.
type keyIndex struct {
	table, source, key string
	id                 string // the table's own single-column key, if it has one
}

// withKeys calls fn with a condition that selects a source's rows by their keys, until the keys are used up.
func (c conn) withKeys(index keyIndex, source string, keys []string, fn func(condition string, args []any) error) error {
	if c.d.keyed == nil {
		return inLists(keys, []any{source}, func(list string, args []any) error {
			return fn(index.source+" = ? AND "+index.key+" IN "+list, args)
		})
	}
	for chunk := range slices.Chunk(keys, listSize) {
		if err := fn(c.d.keyed(index, source, chunk)); err != nil {
			return err
		}
	}
	return nil
}

// storable replaces what some databases refuse in a text, a NUL or a byte that is not UTF-8, so that all hold the same.
func storable(text string) string {
	if utf8.ValidString(text) && strings.IndexByte(text, 0) < 0 {
		return text
	}
	return strings.Map(func(r rune) rune { return cmp.Or(r, utf8.RuneError) }, text)
}

func storableArgs(args []any) []any {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			if replaced := storable(text); replaced != text {
				args[i] = replaced
			}
		}
	}
	return args
}

// instant scans bookkeeping's times, which are Unix milliseconds in every database. 0 is no time.
type instant struct{ to *time.Time }

func (i instant) Scan(src any) error {
	var ms sql.NullInt64
	err := ms.Scan(src)
	if *i.to = (time.Time{}); ms.Int64 != 0 {
		*i.to = time.UnixMilli(ms.Int64).UTC()
	}
	return err
}

// flag is a boolean as bookkeeping stores it.
func flag(on bool) int {
	if on {
		return 1
	}
	return 0
}
