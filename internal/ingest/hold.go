package ingest

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"sujip/internal/model"
	"sujip/internal/store"
)

// Hold is the leases of some sources, for work that is no run. Like a run's, they are free again once their process has died.
type Hold struct {
	local  *Local
	starts map[string]*model.Start
}

// Hold takes the leases of the sources, after closing any run of theirs that died. The caller must Release them.
func (in *Ingester) Hold(ctx context.Context, sources []string) (*Hold, error) {
	h := &Hold{local: in.Local(), starts: map[string]*model.Start{}}
	for _, source := range sources {
		if err := h.take(ctx, source); err != nil {
			h.Release(ctx)
			return nil, err
		}
	}
	return h, nil
}

func (h *Hold) take(ctx context.Context, source string) error {
	l := h.local
	state, err := l.store.SourceState(ctx, source)
	if err != nil {
		return err
	}
	if state.Source == "" {
		err = l.store.AddSource(ctx, source)
	} else {
		err = l.recoverIfDead(ctx, state)
	}
	if err != nil {
		return err
	}
	start := &model.Start{UID: rand.Text(), Plan: model.Plan{Source: source}}
	h.starts[source], l.owners[start.UID] = start, l.own(ctx, start)
	return l.store.Write(ctx, func(tx *store.Tx) error {
		taken, err := tx.PassLease(ctx, source, "", start.UID, time.Now().Add(leaseLife))
		if err == nil && !taken {
			err = model.Faultf(model.AlreadyRunning, "a run of %s is under way, so nothing was changed: wait for its end, or stop it", source)
		}
		return err
	})
}

// Confirm fails unless these sources are held still. They then stay so until the transaction ends.
func (h *Hold) Confirm(ctx context.Context, tx *store.Tx, sources []string) (err error) {
	for _, source := range sources {
		held := false
		if start := h.starts[source]; start != nil {
			held, err = renew(ctx, tx, start)
		}
		if err != nil {
			return err
		}
		if !held {
			return fmt.Errorf("a run of %s came in between, so nothing was changed: try again", source)
		}
	}
	return nil
}

// Release frees the sources. A lease that cannot be given back is found dead by the next run.
func (h *Hold) Release(ctx context.Context) {
	if len(h.starts) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	err := h.local.store.Write(ctx, func(tx *store.Tx) error {
		for source, start := range h.starts {
			if _, err := tx.PassLease(ctx, source, start.UID, "", time.UnixMilli(0)); err != nil {
				return err
			}
		}
		return nil
	})
	for _, start := range h.starts {
		h.local.Release(start, err == nil)
	}
}
