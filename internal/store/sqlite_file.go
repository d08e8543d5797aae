package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// sqliteFile notices when an open database's path stops leading to it. SQLite does not:
// it goes on committing to a file that has no name, and all of that is lost when the process ends.
type sqliteFile struct {
	path string

	mu      sync.Mutex
	walPath string
	db, wal os.FileInfo // as they were opened; wal is nil until the writer's first commit
	gone    bool
	// closed says that the connections to the file that has gone were told to close.
	closed bool
	// successor is what the last probe found at the path since then.
	successor os.FileInfo
	// connections counts those that were let through. A pool's own count includes the attempts that are about to be refused.
	connections int
}

// creating keeps one Store from closing a new file while another has it open, which would drop that one's POSIX locks.
var creating sync.Mutex

// createPrivate creates a file for its owner alone, unless it exists. SQLite gives its side files the same mode.
func createPrivate(path string) error {
	creating.Lock()
	defer creating.Unlock()
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

// identify takes the file that is now at the path for the database.
func (f *sqliteFile) identify() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	target, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return err
	}
	db, err := os.Stat(target)
	if err != nil {
		return err
	}
	f.db, f.wal, f.walPath, f.gone, f.closed, f.successor = db, nil, target+"-wal", false, false, nil
	return nil
}

// check returns errFileGone if the database's file, or the log that holds its latest commits, was deleted or replaced.
func (f *sqliteFile) check() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	wal, _ := os.Stat(f.walPath)
	if f.wal == nil {
		f.wal = wal
	} else if !os.SameFile(f.wal, wal) {
		f.gone = true
	}
	return f.checkPath()
}

// connecting is check for a connection that is about to be made. If it is allowed, disconnected must follow.
func (f *sqliteFile) connecting(writer bool) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if writer {
		f.wal = nil // SQLite itself deletes the log when the last connection closes
	}
	err := f.checkPath()
	if err == nil {
		f.connections++
	}
	return err
}

func (f *sqliteFile) disconnected() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.connections--
}

func (f *sqliteFile) checkPath() error {
	now, err := os.Stat(f.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if f.gone = f.gone || !os.SameFile(f.db, now); f.gone {
		return errFileGone
	}
	return nil
}

// hasSuccessor reports whether nothing is connected to the old file any more, and the path holds a file
// that has not changed since the last call, as one that is being copied would.
func (f *sqliteFile) hasSuccessor() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	before := f.successor
	f.successor, _ = os.Stat(f.path)
	return f.closed && f.connections == 0 && os.SameFile(before, f.successor) &&
		before.Size() == f.successor.Size() && before.ModTime().Equal(f.successor.ModTime())
}

func (f *sqliteFile) state() (gone, closed bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.gone, f.closed
}

// closeGoneFile closes the connections to a file that has gone. It first moves the log's commits into that file:
// one that was only moved away is then whole, and no log is left to be applied to the next file at the path.
func (s *Store) closeGoneFile(ctx context.Context) {
	s.swapping.Lock()
	defer s.swapping.Unlock()
	if gone, closed := s.file.state(); !gone || closed {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	_, _ = s.writer.ExecContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)")
	s.writer.SetMaxIdleConns(0)
	s.reader.SetMaxIdleConns(0)
	s.file.mu.Lock()
	defer s.file.mu.Unlock()
	s.file.closed = true
}

// reopenFile opens the successor of a file that has gone, once there is one. It never creates one:
// an empty database in the place of a lost one would look healthy.
func (s *Store) reopenFile(ctx context.Context) error {
	if s.file == nil {
		return nil
	}
	if gone, _ := s.file.state(); !gone {
		return nil
	}
	s.closeGoneFile(ctx)
	if !s.file.hasSuccessor() {
		return s.d.fault(errFileGone)
	}
	err := s.file.identify()
	if err == nil {
		s.writer.SetMaxIdleConns(1)
		s.reader.SetMaxIdleConns(sqliteReaders)
		err = useWAL(ctx, s.pools)
	}
	if err == nil {
		err = s.migrate(ctx)
	}
	if err == nil {
		return nil
	}
	s.file.mu.Lock()
	s.file.gone = true
	s.file.mu.Unlock()
	s.closeGoneFile(ctx)
	return s.d.fault(err)
}
