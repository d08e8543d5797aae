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
		last := s.options.Urgent || c.once || try >= g.network.Retries
		r, err := s.attempt(ctx, h, c, last)
		switch {
		case err != nil:
			return nil, err
		case r.fault == nil:
			return &r.Reply, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case last || !r.retryable():
			if try > 0 {
				r.fault.Message += fmt.Sprintf(" (tried %d times)", try+1)
			}
			return nil, r.fault
		}
		select {
		case <-time.After(max(backoff+rand.N(backoff/4+1), h.pace.Load().Delay.Min)):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if backoff < longestBackoff {
			backoff *= 2
		}
		c.skipDelay = false
	}
}

// attempt waits for a slot and sends c once. An error means that it got no slot.
func (s *Session) attempt(ctx context.Context, h *host, c *call, last bool) (*result, error) {
	sl, err := s.acquireSlot(ctx, h, c)
	if err != nil {
		return nil, err
	}
	began := time.Now()
	r := s.exchange(ctx, c)
	latency := time.Since(began)
	// A pause or a refusal is noted before the slot is released, or the next in the queue would slip through.
	s.pauseIfAsked(ctx, h, r, last && !c.once)
	if ctx.Err() == nil && (r.fault == nil || last || !r.retryable()) {
		s.countRefusal(c, r)
	}
	if c.keepSlot && r.fault == nil && !r.Redirects() {
		sl.endInFlight()
		c.kept = sl
	} else {
		sl.release(r.sent())
	}
	if s.gate.decodeBody(ctx, c, r); r.fault != nil && c.kept != nil {
		c.kept.release(true) // or a retry would wait for its own slot
		c.kept = nil
	}
	s.record(ctx, c, r, latency)
	return r, nil
}

// record counts and logs an attempt.
func (s *Session) record(ctx context.Context, c *call, r *result, latency time.Duration) {
	if r.sent() {
		s.requests.Add(1)
	}
	s.logFetch(ctx, c, r, latency)
}

// sent reports whether the attempt may have reached the host.
func (r *result) sent() bool {
	return r.fault == nil || r.fault.Reason != model.AddressDenied && !errors.Is(r.fault, ErrUnknownHost)
}

// pauseIfAsked pauses the host if its answer calls for it.
func (s *Session) pauseIfAsked(ctx context.Context, h *host, r *result, last bool) {
	if !retryableStatus(r.Status) {
		return
	}
	n := &s.gate.network
	wait := retryAfter(r.Header, time.Now())
	switch {
	case wait > n.MaxWait:
		r.final = true
		r.fault.Reason = model.RateLimited
		r.fault.Message = fmt.Sprintf("the site answered %s and asks for a wait of %s (Retry-After), which is longer than `network.max_wait` (%s): it is left alone until then",
			statusText(r.Status), wait.Round(time.Second), n.MaxWait)
	case last && !s.options.Urgent && n.Cooldown > wait && (r.Status == http.StatusTooManyRequests || r.Status == http.StatusServiceUnavailable):
		// An urgent request had no retries, and one refusal is too little to shut out every source.
		wait = n.Cooldown
		r.fault.Message += fmt.Sprintf("; it is left alone for %s (`network.cooldown`)", wait)
	}
	if wait > 0 {
		s.gate.pause(ctx, h, wait)
	}
}

// retryable reports whether a failed attempt is worth another.
func (r *result) retryable() bool {
	if r.final || errors.Is(r.fault, ErrUnknownHost) || errors.Is(r.fault, errProxyRefused) {
		return false
	}
	return r.fault.Reason == model.Network || r.fault.Reason == model.Timeout || retryableStatus(r.fault.HTTPStatus)
}

func retryableStatus(status int) bool {
	switch status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	default:
		return false
	}
}
