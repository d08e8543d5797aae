package store

import (
	"context"
	"slices"
	"sync"

	"sujip/internal/model"
)

// prepareGroup lets the sources that wait to prepare their tables share a transaction. After each commit that changes
// the schema, every SQLite connection parses all of it again, so a commit for each of n tables costs n squared.
type prepareGroup struct {
	leading sync.Mutex // held by the one who writes for all

	mu      sync.Mutex
	waiting []*prepareRequest
}

type prepareRequest struct {
	plan *model.Plan
	// These are guarded by leading.
	taken, done bool
}

// prepareInGroup reports whether the plan's table was prepared. If one plan of a group fails, none is, and each must go alone.
func (s *Store) prepareInGroup(ctx context.Context, plan *model.Plan) (done bool, err error) {
	g, own := &s.group, &prepareRequest{plan: plan}
	g.mu.Lock()
	g.waiting = append(g.waiting, own)
	g.mu.Unlock()
	g.leading.Lock()
	defer g.leading.Unlock()
	if own.taken {
		return own.done, nil
	}
	var group []*prepareRequest
	err = s.Write(ctx, func(tx *Tx) error {
		g.mu.Lock()
		group, g.waiting = append(group, g.waiting...), nil
		g.mu.Unlock()
		for _, request := range group {
			if err := s.prepareIn(ctx, tx, request.plan); err != nil {
				return err
			}
		}
		return nil
	})
	if group == nil { // the transaction did not begin
		g.mu.Lock()
		defer g.mu.Unlock()
		g.waiting = slices.DeleteFunc(g.waiting, func(request *prepareRequest) bool { return request == own })
		return false, err
	}
	for _, request := range group {
		request.taken, request.done = true, err == nil
	}
	return own.done, nil
}
