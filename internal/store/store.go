// Package store holds all of sujip's SQL. Statements are written once, with ? for a parameter;
// what differs between databases is in a dialect.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
)

// ErrNoDatabase is OpenExisting's answer before the first run.
var ErrNoDatabase = errors.New("nothing is stored yet: collect something with `sujip run`")

// Store is an open database. Its own methods read; Write gives a transaction.
type Store struct {
	conn
	pools

	// These tell Probe how this process's own writes fare.
	writing atomic.Int32
	commits atomic.Int64
	wasFull atomic.Bool

	swapping  sync.Mutex                 // held while the connections to a file that has gone are closed
	inspected atomic.Pointer[inspection] // the latest
	narrowed  sync.Map                   // a table's and a source's names to their map[string]columnLimit
}

// pools are a database's connections.
type pools struct {
	reader, writer *sql.DB
	// lockDir is where the processes of this machine keep the file locks of their runs.
	lockDir string
	// file, group and room are nil for a server. Room belongs to whoever has the writer.
	file  *sqliteFile
	group *writeGroup
	room  *sqliteRoom
	// settingsSQL is the dialect's, which only the URL can give.
	settingsSQL string
}

// Open opens a SQLite file or a server's URL, and brings sujip's own tables up to date.
func Open(ctx context.Context, database string) (*Store, error) {
	return open(ctx, database, true)
}

// OpenExisting is Open for a command that only reads: it creates no SQLite file, and needs no right to write.
func OpenExisting(ctx context.Context, database string) (*Store, error) {
	return open(ctx, database, false)
}

func open(ctx context.Context, database string, create bool) (*Store, error) {
	d, err := dialectOf(database)
	if err != nil {
		return nil, err
	}
	p, err := d.open(ctx, database, create)
	if err != nil {
		return nil, d.fault(fmt.Errorf("open the database: %w", err))
	}
	d.settingsSQL = p.settingsSQL
	s := &Store{conn: conn{q: p.reader, d: d}, pools: p}
	if err := s.migrate(ctx); err != nil {
		_ = s.Close()
		if kind := d.diagnose(err); !create && errors.Is(err, errNoSchema) && (kind == denied || kind == readOnly) {
			return nil, ErrNoDatabase
		}
		return nil, d.fault(fmt.Errorf("open the database: %w", err))
	}
	return s, nil
}

// Close closes the database. The writer goes last, since it is the one that tidies SQLite's log.
func (s *Store) Close() error {
	return errors.Join(s.reader.Close(), s.writer.Close())
}

// LockDir returns the folder for the file locks of this machine's runs.
func (s *Store) LockDir() string { return s.lockDir }
