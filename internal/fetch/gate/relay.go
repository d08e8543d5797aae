package gate

import (
	"context"
	"net/http"
	"time"

	"sujip/internal/fetch"
)

// Relayed is a request that a browser wants sent. The browser keeps the cookies and follows the
// redirects, each of which comes back as a request of its own.
type Relayed struct {
	fetch.Request             // its Header is the source's
	BrowserHeader http.Header // with canonical names
}

// Navigation is a request for the document of a tab or of a frame.
type Navigation struct {
	Relayed
	SkipDelay bool // it continues a page whose delay has been waited out
	Once      bool // no retries
}

// Slot is a host's slot, held while a browser works on a page.
type Slot struct{ slot *slot }

// Release starts the host's delay. It must be called once; on a nil Slot it does nothing.
func (s *Slot) Release() {
	if s != nil {
		s.slot.release(true)
	}
}

func (s *Session) relayedCall(r Relayed) (*call, error) {
	c, err := s.newCall(r.Request)
	if err != nil {
		return nil, err
	}
	if c.browserHeader = r.BrowserHeader; c.browserHeader == nil {
		c.browserHeader = http.Header{}
	}
	return c, nil
}

// Navigate fetches one URL as Fetch does, but returns a redirect as it is, and a download without
// its body. Unless it is a redirect, the host's slot is still held, since the page has yet to load.
// The caller releases both the reply and the slot.
func (s *Session) Navigate(ctx context.Context, n Navigation) (*Reply, *Slot, error) {
	c, err := s.relayedCall(n.Relayed)
	if err != nil {
		return nil, nil, err
	}
	c.skipDelay, c.once, c.keepSlot = n.SkipDelay, n.Once, true
	reply, err := s.hop(ctx, c)
	switch {
	case err != nil:
		return nil, nil, err
	case !reply.Redirects():
		return reply, &Slot{c.kept}, nil
	}
	if err := c.redirect(reply); err != nil { // a browser would also follow it to other schemes
		return nil, nil, explain(err, "after a redirect, ")
	}
	return reply, nil, nil
}

// AcquireSlot waits for a slot at a page's host, for something done on the page that may make requests.
func (s *Session) AcquireSlot(ctx context.Context, pageURL string) (*Slot, error) {
	c, err := s.newCall(fetch.Request{URL: pageURL})
	if err != nil {
		return nil, err
	}
	if err := s.checkRobots(ctx, c); err != nil {
		return nil, err
	}
	h := s.gate.hosts.use(c.url.host)
	defer s.gate.hosts.done(h)
	sl, err := s.acquireSlot(ctx, h, c)
	if err != nil {
		return nil, err
	}
	sl.endInFlight() // the room is for the page's subresources
	return &Slot{sl}, nil
}

// Subresource fetches a script, a style sheet or a script's request, once and within its page's slot.
// A reply of any status is returned, and one that is an error comes with its fault. The caller releases it.
func (s *Session) Subresource(ctx context.Context, r Relayed) (*Reply, error) {
	c, err := s.relayedCall(r)
	if err != nil {
		return nil, err
	}
	c.subresource = true
	g := s.gate
	if err := c.checkBody(); err != nil {
		// The page goes on without it, so this is the only trace of a login that cannot work.
		g.log.Warn("a request of the page was refused", "source", s.options.Source, "error", err)
		return nil, err
	}
	h := g.hosts.use(c.url.host)
	defer g.hosts.done(h)
	if err := g.waitOutPause(ctx, h); err != nil {
		return nil, err
	}
	sl := &slot{gate: g, host: h}
	if err := sl.beginInFlight(ctx); err != nil {
		sl.endInFlight()
		return nil, err
	}
	began := time.Now()
	res := s.exchange(ctx, c)
	sl.endInFlight()
	g.decodeBody(ctx, c, res)
	whole := res.fault == nil
	if whole && res.Status >= http.StatusBadRequest {
		res.fault = statusFault(&res.Reply)
		c.explainWithheld(res.fault)
		s.pauseIfAsked(ctx, h, res, false)
	}
	s.record(ctx, c, res, time.Since(began))
	switch {
	case res.fault == nil:
		return &res.Reply, nil
	case whole:
		return &res.Reply, res.fault
	default:
		return nil, res.fault
	}
}

// waitOutPause waits for a short pause to end. A page has no time for a long one.
func (g *Gate) waitOutPause(ctx context.Context, h *host) error {
	g.loadPause(ctx, h)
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
