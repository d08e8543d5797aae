package gate

import (
	"context"
	"net/http"
	"time"
)

// Relayed is a request that a browser wants sent. The browser keeps the cookies and follows the
// redirects, each of which comes back as a request of its own.
type Relayed struct {
	Request             // its Header is the source's
	Own     http.Header // the browser's, with canonical names
}

// Navigation is a request for the document of a tab or of a frame.
type Navigation struct {
	Relayed
	Prompt bool // it continues a page whose delay has been waited out
	Once   bool // no retries
}

// Turn is a host's turn, held while a browser works on a page.
type Turn struct{ turn *turn }

// End starts the host's delay. It must be called once; on a nil Turn it does nothing.
func (t *Turn) End() {
	if t != nil {
		t.turn.end(true)
	}
}

func (r Relayed) call() (*call, error) {
	c, err := newCall(r.Request)
	if err != nil {
		return nil, err
	}
	if c.own = r.Own; c.own == nil {
		c.own = http.Header{}
	}
	return c, nil
}

// Navigate fetches one URL as Fetch does, but returns a redirect as it is, and a download without
// its body. Unless it is a redirect, the host's turn is still held, since the page has yet to load.
func (s *Session) Navigate(ctx context.Context, n Navigation) (*Reply, *Turn, error) {
	c, err := n.call()
	if err != nil {
		return nil, nil, err
	}
	c.prompt, c.once, c.hold = n.Prompt, n.Once, true
	reply, err := s.hop(ctx, c)
	var held *Turn
	if c.held != nil {
		held = &Turn{c.held}
	}
	if err == nil && reply.Redirects() {
		if err = c.redirect(reply); err != nil { // a browser would also follow it to other schemes
			err = explain(err, "after a redirect, ")
		}
	}
	if err != nil {
		held.End()
		return nil, nil, err
	}
	return reply, held, nil
}

// Hold waits for the turn of a page's host, for something done on the page that may make requests.
func (s *Session) Hold(ctx context.Context, pageURL string) (*Turn, error) {
	c, err := newCall(Request{URL: pageURL})
	if err != nil {
		return nil, err
	}
	if err := s.admit(ctx, c); err != nil {
		return nil, err
	}
	h := s.gate.hosts.use(c.url.host)
	defer s.gate.hosts.done(h)
	t, err := s.takeTurn(ctx, h, c)
	if err != nil {
		return nil, err
	}
	t.freeSlots() // they are for the page's parts
	return &Turn{t}, nil
}

// Part fetches a script, a style sheet or a script's request, once and within its page's turn.
// A reply of any status is returned, and one that is an error comes with its fault.
func (s *Session) Part(ctx context.Context, r Relayed) (*Reply, error) {
	c, err := r.call()
	if err != nil {
		return nil, err
	}
	c.part = true
	g := s.gate
	h := g.hosts.use(c.url.host)
	defer g.hosts.done(h)
	if err := g.sitOutPause(ctx, h); err != nil {
		return nil, err
	}
	t := &turn{gate: g, host: h}
	if !t.takeSlot(ctx, h.domain.slots) || !t.takeSlot(ctx, g.slots) {
		t.freeSlots()
		return nil, ctx.Err()
	}
	began := time.Now()
	a := s.exchange(ctx, c)
	t.freeSlots()
	s.gate.unpack(c, a)
	whole := a.fault == nil
	if whole && a.Status >= http.StatusBadRequest {
		a.fault = statusFault(&a.Reply)
		s.heed(ctx, h, a, false)
	}
	s.record(ctx, c, a, time.Since(began))
	switch {
	case a.fault == nil:
		return &a.Reply, nil
	case whole:
		return &a.Reply, a.fault
	default:
		return nil, a.fault
	}
}

// sitOutPause waits for a short pause to end. A page has no time for a long one.
func (g *Gate) sitOutPause(ctx context.Context, h *host) error {
	g.recallPause(ctx, h)
	until := h.pausedUntil()
	wait := time.Until(until)
	if wait > min(g.network.ReadTimeout, g.network.MaxWait) {
		return pausedFault(h.name, until)
	}
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
