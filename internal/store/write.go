package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

const (
	// writeTries is how often a transaction that lost to another is run.
	writeTries = 5
	// insertBytes keeps a statement well under the 4 MB packet of older MySQL servers.
	insertBytes = 1 << 20
	// bulkRows is where a bulk load starts to make up for its extra round trips.
	bulkRows = 20
)

// Tx is a write transaction.
type Tx struct {
	conn
	tx      *sql.Tx
	session *sql.Conn
	// dirty says that the connection may hold settings, temporary tables or locks which the next user must not meet.
	dirty bool
	// unlock, where set, runs on the connection after the transaction.
	unlock    string
	room      *sqliteRoom
	wantsRoom bool
}

// Write runs fn in a transaction, and commits if it returns nil. If the server
// gives the transaction up to end a deadlock, fn is called again in a new one.
func (s *Store) Write(ctx context.Context, fn func(*Tx) error) error {
	return s.retry(ctx, fn, deadlock)
}

// upsert is Write for a row that is added if it is missing. Of two who add it at once, the second goes again.
func (s *Store) upsert(ctx context.Context, fn func(*Tx) error) error {
	return s.retry(ctx, fn, deadlock, duplicate)
}

// upsertTogether is to upsert what WriteTogether is to Write.
func (s *Store) upsertTogether(ctx context.Context, fn func(*Tx) error) error {
	return s.together(ctx, fn, s.upsert)
}

func (s *Store) retry(ctx context.Context, fn func(*Tx) error, after ...errorKind) error {
	for try := 1; ; try++ {
		err := s.transact(ctx, fn)
		if err == nil {
			return nil
		}
		kind := s.d.diagnose(err)
		switch kind {
		case full:
			s.wasFull.Store(true)
		case fileGone:
			s.closeGoneFile(ctx)
		}
		if try == writeTries || !slices.Contains(after, kind) {
			return s.d.fault(err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(rand.N(10 * time.Millisecond << try)):
		}
	}
}

func (s *Store) transact(ctx context.Context, fn func(*Tx) error) error {
	t, err := s.begin(ctx)
	if err != nil {
		return fmt.Errorf("begin a transaction: %w", err)
	}
	s.writing.Add(1)
	defer s.writing.Add(-1)
	defer t.end(ctx)
	if err := fn(t); err != nil {
		return err
	}
	if !t.wantsRoom {
		if err := t.setRoom(ctx, usualRoom); err != nil {
			return err
		}
	}
	if s.file != nil {
		if err := s.file.check(); err != nil {
			return err
		}
	}
	if err := t.tx.Commit(); err != nil {
		return fmt.Errorf("commit: %w", err)
	}
	s.commits.Add(1)
	return nil
}

func (s *Store) begin(ctx context.Context) (*Tx, error) {
	// After a server's restart, each idle connection fails once.
	for stale := s.writer.Stats().Idle; ; stale-- {
		session, err := s.writer.Conn(ctx)
		if err != nil {
			return nil, err
		}
		t := &Tx{session: session, room: s.room}
		if t.tx, err = session.BeginTx(ctx, nil); err == nil {
			if t.conn = (conn{q: t.tx, d: s.d}); s.d.beginSQL != "" {
				_, err = t.tx.ExecContext(ctx, s.d.beginSQL+s.d.settingsSQL)
			}
		}
		if err == nil {
			return t, nil
		}
		t.dirty = true
		t.end(ctx)
		if stale <= 0 || s.d.diagnose(err) != down {
			return nil, err
		}
	}
}

// end rolls back what was not committed, and gives up the connection.
func (t *Tx) end(ctx context.Context) {
	if t.tx != nil {
		_ = t.tx.Rollback()
	}
	if t.unlock != "" {
		_, err := t.session.ExecContext(ctx, t.unlock)
		t.dirty = t.dirty || err != nil
	}
	// A cancelled transaction is rolled back in the background, and may not be over yet.
	if t.dirty || ctx.Err() != nil {
		_ = t.session.Raw(func(any) error { return driver.ErrBadConn })
	}
	_ = t.session.Close()
}

// insert adds rows in their order, many at a time. The table and columns are already quoted.
func (t *Tx) insert(ctx context.Context, table string, columns []string, rows [][]any) (err error) {
	for _, row := range rows {
		storableArgs(row)
	}
	if t.d.bulk != nil && len(rows) >= bulkRows {
		err = t.d.bulk(ctx, t.session, table, columns, rows)
	} else {
		err = t.insertValues(ctx, table, columns, rows)
	}
	if err != nil {
		return fmt.Errorf("insert into %s: %w", table, err)
	}
	return nil
}

func (t *Tx) insertValues(ctx context.Context, table string, columns []string, rows [][]any) error {
	prepared := map[int]*sql.Stmt{} // by the number of rows
	// For a few rows, the statement that the connection has kept from earlier ones is cheaper than a new one.
	few := len(rows) < bulkRows && len(columns) <= maxCachedParams
	params, err := t.insertParams(ctx, len(rows))
	if err != nil {
		return err
	}
	for most := min(listSize, max(1, params/len(columns))); len(rows) > 0; {
		n := fitting(rows[:min(most, len(rows))])
		args := slices.Concat(rows[:n]...)
		rows = rows[n:]
		if prepared[n] == nil {
			row := marks(len(columns))
			query := "INSERT INTO " + table + " (" + strings.Join(columns, ", ") + ") VALUES " + row + strings.Repeat(", "+row, n-1)
			if !t.d.preparesInserts || few {
				if err := t.do(ctx, query, args...); err != nil {
					return err
				}
				continue
			}
			statement, err := t.tx.PrepareContext(ctx, t.d.rebind(query))
			if err != nil {
				return err
			}
			defer statement.Close()
			prepared[n] = statement
		}
		if _, err := prepared[n].ExecContext(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

// insertParams returns how many parameters a statement should carry, where so many rows are to be added.
func (t *Tx) insertParams(ctx context.Context, rows int) (int, error) {
	// From manyCounters on, the search for a table's counter costs more than a statement of several rows does.
	const fewRows, manyCounters, manyParams = 4, 200, 300
	if t.d.countersSQL == "" || rows < fewRows {
		return t.d.insertParams, nil
	}
	if many, err := found(t.row(ctx, t.d.countersSQL, manyCounters).Scan(new(int))); !many {
		return t.d.insertParams, err
	}
	return manyParams, nil
}

// fitting returns how many of the rows go into one statement.
func fitting(rows [][]any) int {
	size := 0
	for i, row := range rows {
		for _, arg := range row {
			switch arg := arg.(type) {
			case string:
				size += len(arg)
			case []byte:
				size += len(arg)
			}
		}
		if size > insertBytes {
			return max(1, i)
		}
	}
	return len(rows)
}
