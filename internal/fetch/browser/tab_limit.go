package browser

import (
	"context"
	"sync"
)

const (
	maxTabs = 8
	// maxPerGroup bounds the tabs of one host, so that a slow host holds up no other. It also bounds the
	// lists that stay open while their details are read, which could otherwise leave those no tab.
	maxPerGroup = 4
)

// tabLimit bounds the tabs that are in use.
type tabLimit struct {
	mu     sync.Mutex
	taken  int
	groups map[string]int // by host; the lists that stay open are under ""
	freed  chan struct{}  // closed when a tab is given back
}

func (s *tabLimit) acquire(ctx context.Context, group string) error {
	s.mu.Lock()
	for s.taken == maxTabs || s.groups[group] == maxPerGroup {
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
	if s.groups == nil {
		s.groups, s.freed = map[string]int{}, make(chan struct{})
	}
	s.taken++
	s.groups[group]++
	return nil
}

func (s *tabLimit) release(group string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.taken--
	if s.groups[group]--; s.groups[group] == 0 {
		delete(s.groups, group)
	}
	close(s.freed)
	s.freed = make(chan struct{})
}
