package ingest

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"sujip/internal/model"
	"sujip/internal/store"
)

const renewEvery = leaseLife / 4

// Local is the sink for runs that this process collects. It shows that each is alive: to this
// machine by a file lock, which the system frees at death, and to others by renewing the lease.
type Local struct {
	*Ingester
	mu     sync.Mutex
	owners map[string]*owner
}

type owner struct {
	lock *flock.Flock
	stop func()
}

// Local returns a sink for this process's own runs.
func (in *Ingester) Local() *Local { return &Local{Ingester: in, owners: map[string]*owner{}} }

func (in *Ingester) lockPath(uid string) string {
	return filepath.Join(in.store.LockDir(), model.Key(uid)[:32])
}

// Begin is Ingester.Begin for a run that stays alive until Release.
func (l *Local) Begin(ctx context.Context, start *model.Start) error {
	l.mu.Lock()
	if l.owners[start.UID] == nil {
		l.owners[start.UID] = l.own(ctx, start)
	}
	l.mu.Unlock()
	return l.Ingester.Begin(ctx, start)
}

func (l *Local) own(ctx context.Context, start *model.Start) *owner {
	lock := flock.New(l.lockPath(start.UID))
	err := os.MkdirAll(l.store.LockDir(), 0o700)
	if err == nil {
		_, err = lock.TryLock()
	}
	if err != nil {
		l.log.Debug("no file lock: if this run dies, its lease must expire first", "source", start.Plan.Source, "error", err)
	}

	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan struct{})
	// Most runs end before their first renewal, and so need no goroutine.
	first := time.AfterFunc(renewEvery, func() {
		defer close(stopped)
		l.keepRenewing(ctx, start)
	})
	return &owner{lock: lock, stop: func() {
		if cancel(); !first.Stop() {
			<-stopped
		}
	}}
}

func (l *Local) keepRenewing(ctx context.Context, start *model.Start) {
	ticker := time.NewTicker(renewEvery)
	defer ticker.Stop()
	for ctx.Err() == nil {
		// A renewal that waited for the run's own end finds it closed, which is no news.
		if err := l.Renew(ctx, start); err != nil && ctx.Err() == nil && !errors.Is(err, ErrClosed) {
			l.log.Warn("the lease was not renewed", "source", start.Plan.Source, "error", err)
		}
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
	}
}

// Release stops vouching for a run. If it could not be ended, its lock file stays behind
// unlocked, which tells the next run that it is dead.
func (l *Local) Release(start *model.Start, ended bool) {
	l.mu.Lock()
	owner := l.owners[start.UID]
	delete(l.owners, start.UID)
	l.mu.Unlock()
	if owner == nil {
		return
	}
	owner.stop()
	_ = owner.lock.Close()
	if ended {
		_ = os.Remove(owner.lock.Path())
	}
}

// Recover closes every run whose process has died, as interrupted.
func (in *Ingester) Recover(ctx context.Context) error {
	states, err := in.store.LeasedSources(ctx)
	for _, state := range states {
		err = errors.Join(err, in.recoverIfDead(ctx, state))
	}
	return err
}

func (in *Ingester) recoverIfDead(ctx context.Context, state store.SourceState) error {
	if state.Lease == "" || in.Alive(state) {
		return nil
	}
	_, err := in.Abandon(ctx, state.Lease)
	if errors.Is(err, store.ErrNoRun) {
		// Someone has emptied the table of runs, so there is no run to close, only its lease.
		err = in.store.Write(ctx, func(tx *store.Tx) error {
			_, err := tx.PassLease(ctx, state.Source, state.Lease, "", time.Now())
			return err
		})
	}
	if err != nil {
		return err
	}
	_ = os.Remove(in.lockPath(state.Lease))
	return nil
}

// Alive reports whether the holder of a source's lease lives. It trusts the file lock where there
// is one, since that tells a dead owner from a slow one.
func (in *Ingester) Alive(state store.SourceState) bool {
	if model.IsStreamed(state.Lease) && in.config.Redis != "" {
		return true // the rest of it may be waiting in Redis, which only a loader can tell
	}
	lock := flock.New(in.lockPath(state.Lease), flock.SetFlag(os.O_RDONLY))
	// The probe is a shared lock, so that two who probe at once do not take each other for the owner.
	free, err := lock.TryRLock()
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			in.log.Debug("a run's file lock cannot be read", "source", state.Source, "error", err)
		}
		return time.Now().Before(state.LeaseUntil)
	}
	_ = lock.Close()
	return !free
}
