package gate

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"sujip/internal/model"
)

// longestBackoff is where doubling stops.
const longestBackoff = 10 * time.Minute

// retry fetches one URL, again after a backoff for as long as the failure may pass.
func (s *Session) retry(ctx context.Context, c *call) (*Reply, error) {
	g := s.gate
	h := g.hosts.use(c.url.host)
	defer g.hosts.done(h)
	backoff := g.network.Backoff
	for try := 0; ; try++ {
		last := s.visit.Urgent || c.once || try >= g.network.Retries
		a, err := s.attempt(ctx, h, c, last && !c.once)
		switch {
		case err != nil:
			return nil, err
		case a.fault == nil:
			return &a.Reply, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case last || !a.passing():
			if try > 0 {
				a.fault.Message += fmt.Sprintf(" (tried %d times)", try+1)
			}
			return nil, a.fault
		}
		select {
		case <-time.After(max(backoff+rand.N(backoff/4+1), h.pace.Load().Delay.Min)):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if backoff < longestBackoff {
			backoff *= 2
		}
		c.prompt = false
	}
}

// attempt sends c once, in its turn. An error means that no turn was given.
func (s *Session) attempt(ctx context.Context, h *host, c *call, last bool) (*answer, error) {
	t, err := s.takeTurn(ctx, h, c)
	if err != nil {
		return nil, err
	}
	began := time.Now()
	a := s.exchange(ctx, c)
	latency := time.Since(began)
	// The pause comes before the turn ends, or the next in the queue would slip through.
	s.heed(ctx, h, a, last)
	if c.hold && a.fault == nil && !a.Redirects() {
		t.freeSlots()
		c.held = t
	} else {
		t.end(a.sent())
	}
	seated := c.seat != nil && a.fault == nil && len(a.Body) > 0
	if seated {
		c.seat.Take(ctx)
	}
	if s.gate.unpack(c, a); seated && a.fault != nil {
		c.seat.Leave()
	}
	s.record(ctx, c, a, latency)
	return a, nil
}

// record counts and logs an attempt.
func (s *Session) record(ctx context.Context, c *call, a *answer, latency time.Duration) {
	if a.sent() {
		s.requests.Add(1)
	}
	s.logFetch(ctx, c, a, latency)
}

// sent reports whether the attempt may have reached the host.
func (a *answer) sent() bool {
	return a.fault == nil || a.fault.Reason != model.AddressDenied && !errors.Is(a.fault, ErrUnknownHost)
}

// heed pauses the host if its answer calls for it.
func (s *Session) heed(ctx context.Context, h *host, a *answer, last bool) {
	if !passingStatus(a.Status) {
		return
	}
	n := &s.gate.network
	wait := retryAfter(a.Header, time.Now())
	switch {
	case wait > n.MaxWait:
		a.final = true
		a.fault.Reason = model.RateLimited
		a.fault.Message = fmt.Sprintf("the site answered %s and asks for a wait of %s (Retry-After), which is longer than `network.max_wait` (%s): it is left alone until then",
			statusText(a.Status), wait.Round(time.Second), n.MaxWait)
	case last && !s.visit.Urgent && n.Cooldown > wait && (a.Status == http.StatusTooManyRequests || a.Status == http.StatusServiceUnavailable):
		// An urgent request had no retries, and one refusal is too little to shut out every source.
		wait = n.Cooldown
		a.fault.Message += fmt.Sprintf("; it is left alone for %s (`network.cooldown`)", wait)
	}
	if wait > 0 {
		s.gate.pause(ctx, h, wait)
	}
}

// passing reports whether a failed attempt is worth another.
func (a *answer) passing() bool {
	if a.final || errors.Is(a.fault, ErrUnknownHost) {
		return false
	}
	return a.fault.Reason == model.Network || a.fault.Reason == model.Timeout || passingStatus(a.fault.HTTPStatus)
}

func passingStatus(status int) bool {
	switch status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	default:
		return false
	}
}
