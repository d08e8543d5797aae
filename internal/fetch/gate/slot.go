package gate

import (
	"context"
	"time"
)

// SharedPace shares hosts' limits between processes. It is used in addition to the local pace,
// which holds alone if it fails. Pauses are shared through the store, which a gate with a SharedPace
// asks before every request.
type SharedPace interface {
	// Take waits until the request may start. The gate then calls release once, with the delay that
	// must pass before the host's next page. A release never shortens a delay that is running.
	Take(ctx context.Context, request SlotRequest) (release func(delay time.Duration), err error)
}

// SlotRequest is what a request asks of a SharedPace.
type SlotRequest struct {
	Host      string
	Limit     int           // requests in flight to the host, over all processes
	SkipDelay bool          // it needs a free slot, but need not wait out the last delay
	Delay     time.Duration // the longest that may follow it, for a slot that is never released
	Lease     time.Duration // how long the request may take; a dead process's slot is free after that
}

// slot is the right to send one request to a host.
type slot struct {
	gate       *Gate
	host       *host
	robots     bool
	crawlDelay time.Duration

	// What is held. The functions release what was taken among all processes, and may be nil.
	releaseHost, releaseDomain func(delay time.Duration)
	inDomain, inGate           bool
}

// acquireSlot waits for the host, the other processes, the domain and the gate, in that order, so that
// a request which waits for its host holds nothing that another host needs.
func (s *Session) acquireSlot(ctx context.Context, h *host, c *call) (*slot, error) {
	g := s.gate
	for {
		w := s.waiter(ctx, c)
		if err := h.acquire(ctx, w); err != nil {
			return nil, err
		}
		sl := &slot{gate: g, host: h, robots: c.robots, crawlDelay: c.crawlDelay}
		err := s.checkRefusals(h.name) // the host may have been left while this request was in its queue
		if err == nil {
			sl.acquireShared(ctx, w)
			g.loadPause(ctx, h)
			err = sl.beginInFlight(ctx)
		}
		if err != nil {
			sl.release(false)
			return nil, err
		}
		if !time.Now().Before(h.pausedUntil()) {
			s.noteVisit(h.name)
			return sl, nil
		}
		sl.release(false) // a pause began meanwhile
	}
}

func (s *Session) waiter(ctx context.Context, c *call) *waiter {
	w := &waiter{skipDelay: c.skipDelay || c.robots, urgent: s.options.Urgent, crawlDelay: c.crawlDelay, maxPause: s.gate.network.MaxWait}
	if !w.urgent {
		return w
	}
	if deadline, ok := ctx.Deadline(); ok {
		w.maxPause = min(w.maxPause, time.Until(deadline))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.visited[c.url.host] {
		w.skipDelay, w.crawlDelay = true, 0
	}
	return w
}

func (s *Session) noteVisit(host string) {
	if s.options.Urgent {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.visited[host] = true
	}
}

// acquireShared waits for the host among all processes.
func (sl *slot) acquireShared(ctx context.Context, w *waiter) {
	switch g := sl.gate; {
	case g.shared != nil:
		sl.releaseHost = g.takeShared(ctx, SlotRequest{
			Host:      sl.host.name,
			Limit:     sl.host.limit(w),
			SkipDelay: w.skipDelay && w.crawlDelay == 0,
			Delay:     max(sl.host.pace.Load().Delay.Max, w.crawlDelay),
			Lease:     g.network.PageTimeout,
		})
	case w.crawlDelay > 0:
		sl.releaseHost = g.claimHost(ctx, sl.host.name, w.crawlDelay)
	}
}

// takeShared returns nil if the shared pace cannot be reached.
func (g *Gate) takeShared(ctx context.Context, request SlotRequest) (release func(delay time.Duration)) {
	release, err := g.shared.Take(ctx, request)
	if err == nil {
		g.sharedDown.Store(false)
		return release
	}
	if ctx.Err() == nil {
		g.sharedDown.Store(true)
		g.log.Warn("the shared pace is out of reach: keeping this process's own", "host", request.Host, "error", err)
	}
	return nil
}

// beginInFlight waits until the domain and the gate have room for another request. endInFlight must follow, even if it fails.
func (sl *slot) beginInFlight(ctx context.Context) error {
	g, domain := sl.gate, sl.host.domain
	if sl.inDomain = acquire(ctx, domain.inFlight); !sl.inDomain {
		return ctx.Err()
	}
	if g.shared != nil && !g.sharedDown.Load() { // an outage is waited for once, at the host
		sl.releaseDomain = g.takeShared(ctx, SlotRequest{Host: "*." + domain.name, Limit: perDomain, Lease: g.network.PageTimeout})
	}
	if sl.inGate = acquire(ctx, g.inFlight); !sl.inGate {
		return ctx.Err()
	}
	return nil
}

func acquire(ctx context.Context, semaphore chan<- struct{}) bool {
	select {
	case semaphore <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (sl *slot) endInFlight() {
	if sl.inGate {
		<-sl.gate.inFlight
	}
	if sl.releaseDomain != nil {
		sl.releaseDomain(0)
	}
	if sl.inDomain {
		<-sl.host.domain.inFlight
	}
	sl.inGate, sl.releaseDomain, sl.inDomain = false, nil, false
}

// release gives everything back. A slot whose request never reached the host costs no delay.
func (sl *slot) release(used bool) {
	sl.endInFlight()
	var delay time.Duration
	if used && !sl.robots {
		delay = max(sl.host.delay(), sl.crawlDelay)
	}
	if sl.releaseHost != nil {
		sl.releaseHost(delay)
	}
	sl.host.release(used, delay)
}
