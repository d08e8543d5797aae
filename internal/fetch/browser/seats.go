package browser

import (
	"context"
	"sync"
)

const (
	maxTabs = 8
	// maxShare bounds the tabs of one host, so that a slow host holds up no other. It also bounds the
	// lists that stay open while their details are read, which could otherwise leave those no tab.
	maxShare = 4
)

// seats bounds the tabs that are in use.
type seats struct {
	mu     sync.Mutex
	taken  int
	shares map[string]int // by host; the lists that stay open are under ""
	freed  chan struct{}  // closed when a seat is given back
}

func (s *seats) take(ctx context.Context, share string) error {
	s.mu.Lock()
	for s.taken == maxTabs || s.shares[share] == maxShare {
		freed := s.freed
		s.mu.Unlock()
		select {
		case <-freed:
		case <-ctx.Done():
			return ctx.Err()
		}
		s.mu.Lock()
	}
	defer s.mu.Unlock()
	if s.shares == nil {
		s.shares, s.freed = map[string]int{}, make(chan struct{})
	}
	s.taken++
	s.shares[share]++
	return nil
}

func (s *seats) give(share string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.taken--
	if s.shares[share]--; s.shares[share] == 0 {
		delete(s.shares, share)
	}
	close(s.freed)
	s.freed = make(chan struct{})
}
