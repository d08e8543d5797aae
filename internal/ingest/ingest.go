// Package ingest stages a run's batches, judges the run, and applies what the verdict allows.
// It never touches the web. Every step can be repeated, by any process, with no further effect.
package ingest

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/store"
)

// leaseLife is how long a run on another machine may be silent before it is taken for dead.
const leaseLife = 45 * time.Second

// ErrClosed is the answer to a batch whose run has ended, or has lost its source to another.
var ErrClosed = errors.New("the run was taken for dead and has been closed")

// Ingester stores runs.
type Ingester struct {
	store  *store.Store
	config *config.Config
	log    *slog.Logger

	departed     departed
	sharedPruned atomic.Pointer[time.Time]
}

// New returns an Ingester. The config gives it `after_sql`, alerts and retention; all else comes with each run.
func New(s *store.Store, cfg *config.Config, log *slog.Logger) *Ingester {
	return &Ingester{store: s, config: cfg, log: log}
}

// Begin takes the source's lease, records the run, and prepares its table. If the source is held
// by a live run, the fault's reason is AlreadyRunning. After any error, End records the run.
func (in *Ingester) Begin(ctx context.Context, start *model.Start) error {
	var leased time.Time
	// Nearly every source has run before, and is free.
	err := in.store.WriteTogether(ctx, func(tx *store.Tx) error {
		taken, err := takeFree(ctx, tx, start)
		if leased = (time.Time{}); taken {
			leased = time.Now()
		}
		return err
	})
	if err == nil && leased.IsZero() {
		err = in.takeAny(ctx, start)
		leased = time.Now()
	}
	if err != nil {
		return err
	}
	return in.store.PrepareRun(ctx, &start.Plan, leased)
}

// takeAny is take for a source that may be new, or held by a run that has died.
func (in *Ingester) takeAny(ctx context.Context, start *model.Start) error {
	state, err := in.store.SourceState(ctx, start.Plan.Source)
	if err != nil {
		return err
	}
	if state.Source == "" {
		err = in.store.AddSource(ctx, start.Plan.Source)
	} else if state.Lease != start.UID {
		err = in.recoverIfDead(ctx, state)
	}
	if err != nil {
		return err
	}
	return in.store.WriteTogether(ctx, func(tx *store.Tx) error { return take(ctx, tx, start) })
}

// take gives a run its source's lease and its record, unless it has them already.
func take(ctx context.Context, tx *store.Tx, start *model.Start) error {
	if held, err := renew(ctx, tx, start); err != nil || held {
		return err
	}
	if taken, err := takeFree(ctx, tx, start); err != nil || taken {
		return err
	}
	if err := refuseClosed(ctx, tx, start); err != nil {
		return err
	}
	return model.Faultf(model.AlreadyRunning, "another run of this source is under way")
}

// takeFree is take for a source that nobody holds, and reports whether that was so.
func takeFree(ctx context.Context, tx *store.Tx, start *model.Start) (bool, error) {
	if taken, err := tx.PassLease(ctx, start.Plan.Source, "", start.UID, time.Now().Add(leaseLife)); err != nil || !taken {
		return false, err
	}
	if err := refuseClosed(ctx, tx, start); err != nil {
		return false, err
	}
	_, err := tx.AddRun(ctx, start)
	return true, err
}

// refuseClosed is for a run that does not hold its source, which has ended if it has a record.
func refuseClosed(ctx context.Context, tx *store.Tx, start *model.Start) error {
	recorded, err := tx.HasRun(ctx, start.UID)
	if recorded {
		return ErrClosed
	}
	return err
}

// renew extends the run's lease, and reports whether it still holds it. Every write starts with it.
func renew(ctx context.Context, tx *store.Tx, start *model.Start) (bool, error) {
	return tx.PassLease(ctx, start.Plan.Source, start.UID, start.UID, time.Now().Add(leaseLife))
}

// Renew keeps a run that has nothing to store from being taken for dead.
func (in *Ingester) Renew(ctx context.Context, start *model.Start) error {
	return in.store.Write(ctx, func(tx *store.Tx) error {
		held, err := renew(ctx, tx, start)
		if err == nil && !held {
			return ErrClosed
		}
		return err
	})
}
