package archive

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"sujip/internal/blob"
)

const (
	// sourcesAtOnce bounds the uploads, each of which holds a part of every format in memory.
	sourcesAtOnce            = 4
	firstRetry, longestRetry = 5 * time.Second, 5 * time.Minute
)

// round is one try at sending all that waits. Its results may be read once done is closed.
type round struct {
	done     chan struct{}
	outage   error            // what stopped it
	refusals map[string]error // by source. One source's refusal holds up no other.
}

func newRound() *round { return &round{done: make(chan struct{}), refusals: map[string]error{}} }

func (r *round) wait(ctx context.Context) bool {
	select {
	case <-r.done:
		return true
	case <-ctx.Done():
		return false
	}
}

// keepSending makes a round for each request, and after a pause while rounds fail.
func (a *Archive) keepSending(ctx context.Context, r *round) {
	defer close(a.stopped)
	for pause := time.Duration(0); ; {
		r.outage = a.sendAll(ctx, r)
		a.mu.Lock()
		a.outage, a.slow = r.outage, false
		a.mu.Unlock()
		close(r.done)

		var retry <-chan time.Time
		if err := cmp.Or(r.outage, cmp.Or(slices.Collect(maps.Values(r.refusals))...)); err == nil {
			pause = 0
		} else if ctx.Err() == nil {
			if pause == 0 {
				a.log.Warn("the archive cannot be written: runs are kept, and will be sent later", "spool", a.spool.dir, "error", err)
			}
			pause = min(max(2*pause, firstRetry), longestRetry)
			retry = time.After(pause)
		}
		select {
		case <-ctx.Done():
			return
		case <-a.wake:
		case <-retry:
		}
		a.mu.Lock()
		r, a.current, a.next = a.next, a.next, newRound()
		a.mu.Unlock()
	}
}

func (a *Archive) sendAll(ctx context.Context, r *round) error {
	err := os.MkdirAll(a.spool.dir, 0o700)
	if err == nil {
		_, err = a.spool.lock.TryLockContext(ctx, 50*time.Millisecond)
	}
	if err != nil {
		return err
	}
	defer func() { _ = a.spool.lock.Unlock() }()
	files, err := a.spool.list()
	if err != nil {
		return err
	}
	defer a.share(ctx, files)
	if a.store == nil {
		at := a.config.Archive
		if a.store, err = blob.Open(blob.Location{URL: at.URL, Endpoint: at.Endpoint, Region: at.Region, Key: "archive"}, &a.config.Network); err != nil {
			return err
		}
	}
	if err := a.sendSpooled(ctx, r, files); err != nil || a.shared == nil {
		return err
	}
	var outage error
	if err := a.shared.DrainBacklog(ctx, func(name string, data []byte) (done bool, _ error) {
		done, outage = a.send(ctx, r, name, bytes.NewReader(data))
		return done, outage
	}); err != nil && outage == nil {
		a.log.Debug("the archive's backlog in Redis is out of reach", "error", err)
	}
	return outage
}

// sendSpooled sends each source's runs in order, so that two of the same second take different folders.
func (a *Archive) sendSpooled(ctx context.Context, r *round, files []fs.FileInfo) error {
	bySource := map[string][]string{}
	for _, file := range files {
		bySource[sourceOf(file.Name())] = append(bySource[sourceOf(file.Name())], a.spool.path(file))
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(sourcesAtOnce)
	for _, paths := range bySource {
		group.Go(func() error {
			for _, path := range paths {
				file, err := os.Open(path)
				if errors.Is(err, fs.ErrNotExist) {
					continue // it made room for a later one
				} else if err != nil {
					return err
				}
				done, err := a.send(ctx, r, filepath.Base(path), file)
				if _ = file.Close(); done {
					err = os.Remove(path)
				}
				if err != nil || !done {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// send reports whether a spooled run is needed no more. Its error is one that ends the round.
func (a *Archive) send(ctx context.Context, r *round, name string, file io.Reader) (done bool, err error) {
	source := sourceOf(name)
	a.mu.Lock()
	err = cmp.Or(ctx.Err(), r.refusals[source])
	a.mu.Unlock()
	if err == nil {
		err = upload(ctx, a.store, a.config.Archive.Formats, file)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case err == nil:
		a.outage = nil
	case errors.Is(err, errDamaged):
		a.log.Error("a run that the archive missed cannot be read, and is dropped", "source", source, "error", err)
	case blob.Refused(err):
		r.refusals[source] = err
		return false, nil
	default:
		return false, err
	}
	return true, nil
}

// share moves those of the files that are still in the spool to Redis, as far as they fit.
func (a *Archive) share(ctx context.Context, files []fs.FileInfo) {
	files = slices.DeleteFunc(slices.Clone(files), func(file fs.FileInfo) bool {
		_, err := os.Stat(a.spool.path(file))
		return err != nil
	})
	if a.shared == nil || len(files) == 0 {
		return
	}
	room, err := a.shared.BacklogRoom(ctx)
	for _, file := range files {
		if err != nil || file.Size() > room {
			continue
		}
		var data []byte
		if data, err = os.ReadFile(a.spool.path(file)); err == nil {
			err = a.shared.AddToBacklog(ctx, file.Name(), data)
		}
		if err == nil {
			room, err = room-file.Size(), os.Remove(a.spool.path(file))
		}
	}
	if err != nil {
		a.log.Debug("what the archive missed stays on this machine", "error", err)
	}
}
