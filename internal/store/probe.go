package store

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"sujip/internal/model"
)

// Outage says why a database cannot be written.
type Outage string

// The kinds of outage.
const (
	Down     Outage = "down"
	Locked   Outage = "locked"
	Full     Outage = "full"
	ReadOnly Outage = "read-only"
	Deleted  Outage = "deleted"
)

const (
	probeWait = 10 * time.Second
	// roomMB is how much a database that was full must take before it counts as well again.
	// A small write proves nothing: it fits into the space that a failed large one gave back.
	roomMB = 8
)

// outageError marks an error's cause with its kind of outage.
type outageError struct {
	error
	outage Outage
}

func (e outageError) Unwrap() error { return e.error }

// OutageOf returns the outage behind an error of this package, or "" if the database's state did not cause it.
func OutageOf(err error) Outage {
	marked, _ := errors.AsType[outageError](err)
	return marked.outage
}

// Probe commits a small write. If it cannot, OutageOf its error says why. Once a SQLite file that was
// deleted or replaced has been reported, a later Probe opens the file that is at its path.
func (s *Store) Probe(ctx context.Context) error {
	err := s.reopenFile(ctx)
	if err == nil {
		err = s.probe(ctx, probeWait)
	}
	if err == nil || OutageOf(err) != "" {
		return err
	}
	if columns, failed := s.physicalColumns(ctx, "sujip_probe"); failed == nil && len(columns) == 0 {
		return s.d.fault(errTablesDropped)
	}
	return &model.Fault{Reason: model.Database, Message: err.Error(), Cause: outageError{err, Down}}
}

func (s *Store) probe(ctx context.Context, wait time.Duration) error {
	commits := s.commits.Load()
	limited, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	var err error
	if s.wasFull.Load() {
		if err = s.writeFiller(limited, roomMB, 1<<20); err == nil {
			s.wasFull.Store(false)
		}
	}
	if err == nil {
		err = s.writeFiller(limited, 1, 1)
	}
	if err == nil || limited.Err() == nil || ctx.Err() != nil {
		return err
	}
	// The probe may only have queued behind this process's own writes, of which SQLite takes one at a time.
	if !s.wasFull.Load() && (s.commits.Load() > commits || s.file != nil && s.writing.Load() > 0) {
		return nil
	}
	limited, cancel = context.WithTimeout(ctx, probeWait/5)
	defer cancel()
	if s.reader.PingContext(limited) != nil {
		return s.d.fault(errNoAnswer)
	}
	return s.d.fault(errLockWait)
}

// writeFiller replaces the rows of sujip_probe. Their bytes are random, so that no database can compress them.
func (s *Store) writeFiller(ctx context.Context, rows, size int) error {
	filler := make([]byte, size)
	_, _ = rand.Read(filler)
	return s.Write(ctx, func(tx *Tx) error {
		err := tx.do(ctx, "DELETE FROM sujip_probe")
		for n := 0; n < rows && err == nil; n++ {
			err = tx.do(ctx, "INSERT INTO sujip_probe (filler) VALUES (?)", filler)
		}
		return err
	})
}
