package gate

import (
	"context"
	"time"
)

// SharedPace shares hosts' budgets between processes. It is used in addition to the local pace,
// which holds alone if it fails. Pauses are shared through Memory, which a gate with a SharedPace
// asks before every request.
type SharedPace interface {
	// Take waits until the turn may start. The gate then calls release once, with the delay that
	// must pass before the host's next page. A release never shortens a delay that is running.
	Take(ctx context.Context, turn SharedTurn) (release func(delay time.Duration), err error)
}

// SharedTurn is what a request asks of a SharedPace.
type SharedTurn struct {
	Host   string
	Limit  int           // requests in flight to the host, over all processes
	Prompt bool          // it needs a free place, but need not wait out the last delay
	Delay  time.Duration // the longest that may follow it, for a turn that is never released
	Lease  time.Duration // how long the request may take; a dead process's turn is free after that
}

// turn is the right to send one request to a host.
type turn struct {
	gate       *Gate
	host       *host
	release    func(time.Duration) // of the shared turn, or nil
	slots      int                 // 1 with the domain's slot, 2 with the gate's too
	robots     bool
	crawlDelay time.Duration
}

// takeTurn waits for the host, the other processes, the domain and the gate, in that order, so that
// a request which waits for its host holds nothing that another host needs.
func (s *Session) takeTurn(ctx context.Context, h *host, c *call) (*turn, error) {
	g := s.gate
	for {
		ticket := s.ticket(ctx, c)
		if err := h.enter(ctx, ticket); err != nil {
			return nil, err
		}
		t := &turn{gate: g, host: h, robots: c.robots, crawlDelay: c.crawlDelay}
		t.share(ctx, ticket)
		g.recallPause(ctx, h)
		if !t.takeSlot(ctx, h.domain.slots) || !t.takeSlot(ctx, g.slots) {
			t.end(false)
			return nil, ctx.Err()
		}
		if !time.Now().Before(h.pausedUntil()) {
			s.noteVisit(h.name)
			return t, nil
		}
		t.end(false) // a pause came to light meanwhile
	}
}

func (s *Session) ticket(ctx context.Context, c *call) *ticket {
	t := &ticket{prompt: c.prompt || c.robots, urgent: s.visit.Urgent, crawlDelay: c.crawlDelay, patience: s.gate.network.MaxWait}
	if !t.urgent {
		return t
	}
	if deadline, ok := ctx.Deadline(); ok {
		t.patience = min(t.patience, time.Until(deadline))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.visited[c.url.host] {
		t.prompt, t.crawlDelay = true, 0
	}
	return t
}

func (s *Session) noteVisit(host string) {
	if s.visit.Urgent {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.visited[host] = true
	}
}

func (t *turn) share(ctx context.Context, ticket *ticket) {
	g := t.gate
	if g.shared == nil {
		return
	}
	release, err := g.shared.Take(ctx, SharedTurn{
		Host:   t.host.name,
		Limit:  t.host.limit(ticket),
		Prompt: ticket.prompt && ticket.crawlDelay == 0,
		Delay:  max(t.host.pace.Load().Delay.Max, ticket.crawlDelay),
		Lease:  g.network.PageTimeout,
	})
	if err == nil {
		t.release = release
	} else if ctx.Err() == nil {
		g.log.Warn("the shared pace is out of reach: keeping this process's own", "host", t.host.name, "error", err)
	}
}

func (t *turn) takeSlot(ctx context.Context, slots chan struct{}) bool {
	select {
	case slots <- struct{}{}:
		t.slots++
		return true
	case <-ctx.Done():
		return false
	}
}

func (t *turn) freeSlots() {
	if t.slots > 1 {
		<-t.gate.slots
	}
	if t.slots > 0 {
		<-t.host.domain.slots
	}
	t.slots = 0
}

// end gives everything back. A turn that never reached the host costs no delay.
func (t *turn) end(used bool) {
	t.freeSlots()
	var delay time.Duration
	if used && !t.robots {
		delay = max(t.host.delay(), t.crawlDelay)
	}
	if t.release != nil {
		t.release(delay)
	}
	t.host.leave(used, delay)
}
