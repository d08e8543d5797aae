package store

import (
	"context"
	"slices"
	"sync"
	"time"
)

// A group takes no more writes once it has so many, or has been open for so long.
const (
	groupWrites = 256
	groupTime   = 100 * time.Millisecond
)

// writeGroup lets the writes that wait for SQLite's one writer share a transaction. Small ones change the same few pages,
// which are then written once. And after each commit that changes the schema, every connection parses all of it again.
type writeGroup struct {
	leading chan struct{} // held by the one who writes for all

	mu      sync.Mutex
	waiting []*groupedWrite
}

type groupedWrite struct {
	fn        func(*Tx) error
	committed chan bool
}

// WriteTogether is Write for work that may share its transaction with that of other callers. If any of them fails,
// nothing is committed, and each fn is called again in a transaction of its own. It must not run a user's SQL.
func (s *Store) WriteTogether(ctx context.Context, fn func(*Tx) error) error {
	return s.together(ctx, fn, s.Write)
}

// together runs fn in a shared transaction, or failing that through alone.
func (s *Store) together(ctx context.Context, fn func(*Tx) error, alone func(context.Context, func(*Tx) error) error) error {
	if done, err := s.writeInGroup(ctx, fn); done {
		return err
	}
	return alone(ctx, fn)
}

// writeInGroup reports whether it has the result of the write. If not, nothing was written.
func (s *Store) writeInGroup(ctx context.Context, fn func(*Tx) error) (done bool, err error) {
	if s.group == nil {
		return false, nil
	}
	g, own := s.group, &groupedWrite{fn: fn, committed: make(chan bool, 1)}
	g.mu.Lock()
	g.waiting = append(g.waiting, own)
	g.mu.Unlock()
	select {
	case committed := <-own.committed:
		return committed, nil
	case <-ctx.Done():
		return !g.withdraw(own) && <-own.committed, nil
	case g.leading <- struct{}{}:
		defer func() { <-g.leading }()
	}
	if !g.withdraw(own) {
		return <-own.committed, nil
	}
	var others []*groupedWrite
	err = s.Write(ctx, func(tx *Tx) error {
		began, err := time.Now(), fn(tx)
		for err == nil && len(others) < groupWrites && time.Since(began) < groupTime {
			next := g.takeNext()
			if next == nil {
				break
			}
			others, err = append(others, next), next.fn(tx)
		}
		return err
	})
	for _, other := range others {
		other.committed <- err == nil
	}
	return err == nil || len(others) == 0, err
}

// withdraw reports whether the write was still waiting.
func (g *writeGroup) withdraw(write *groupedWrite) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	at := slices.Index(g.waiting, write)
	if at >= 0 {
		g.waiting = slices.Delete(g.waiting, at, at+1)
	}
	return at >= 0
}

func (g *writeGroup) takeNext() (next *groupedWrite) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.waiting) > 0 {
		next = g.waiting[0]
		g.waiting = slices.Delete(g.waiting, 0, 1)
	}
	return next
}
