package gate

import (
	"context"
	"time"
)

const (
	// claimLife is how long a process that dies in mid-request keeps others from its host.
	claimLife = time.Minute
	// claimPoll is how soon a process notices that another's request has ended.
	claimPoll = 250 * time.Millisecond
)

// HostClaims is what a store offers if processes can share Crawl-delay through it. A gate uses it when it has no SharedPace.
type HostClaims interface {
	// ClaimHost takes a host until the given time, if it is free. Otherwise it returns when the host is due to be.
	ClaimHost(ctx context.Context, host string, until time.Time) (claimed bool, free time.Time, err error)
	// ReleaseHost moves the end of the claim that was to last until the given time.
	ReleaseHost(ctx context.Context, host string, until, free time.Time) error
}

// claimHost waits until no other process has a request at the host or is waiting out its Crawl-delay.
// It returns what ends the claim, or nil if there is no store to keep one.
func (g *Gate) claimHost(ctx context.Context, host string, crawlDelay time.Duration) (release func(delay time.Duration)) {
	claims, ok := g.store.(HostClaims)
	if !ok {
		return nil
	}
	for {
		until := time.Now().Add(claimLife + crawlDelay)
		var claimed bool
		var free time.Time
		if !g.useStore(ctx, "share Crawl-delay", func(ctx context.Context) (err error) {
			claimed, free, err = claims.ClaimHost(ctx, host, until)
			return err
		}) {
			return nil
		}
		if claimed {
			return func(delay time.Duration) {
				// Others owe the site its Crawl-delay, and not this config's own `delay`.
				free := time.Now().Add(min(delay, crawlDelay))
				g.useStore(context.WithoutCancel(ctx), "share Crawl-delay", func(ctx context.Context) error {
					return claims.ReleaseHost(ctx, host, until, free)
				})
			}
		}
		select {
		case <-time.After(min(time.Until(free), claimPoll)):
		case <-ctx.Done():
			return nil
		}
	}
}
