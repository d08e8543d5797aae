package gate

import (
	"context"
	"maps"
	"sync"
	"time"

	"sujip/internal/fetch/robots"
)

// robotsLife is how long an answer holds (RFC 9309, 2.4).
const robotsLife = 24 * time.Hour

// isFresh distrusts a time well in the future: it would never expire once the clock is put right.
func isFresh(fetched time.Time) bool {
	age := time.Since(fetched.Round(0)) // by the wall clock, which goes on while the machine sleeps
	return age > -time.Hour && age < robotsLife
}

// robotsCache holds each origin's rules, and lets one caller load them while the others wait.
type robotsCache struct {
	mu      sync.Mutex
	entries map[string]*cachedRobots
	swept   time.Time
}

// cachedRobots is written by its loader until done is closed.
type cachedRobots struct {
	done    chan struct{}
	rules   robots.Rules
	fetched time.Time // under robotsCache.mu; zero while loading
	err     error
	binding bool // err also stands for those who waited
}

func (e *cachedRobots) expired() bool { return !e.fetched.IsZero() && !isFresh(e.fetched) }

// get returns the origin's rules. A failure is shared with those who waited for it, but not kept.
func (c *robotsCache) get(ctx context.Context, origin string, urgent bool, load func() (robots.Rules, time.Time, error)) (robots.Rules, error) {
	for {
		entry, mine := c.entry(origin)
		if mine {
			rules, fetched, err := load()
			c.mu.Lock()
			// A loader that was stopped, or had no retries, has not shown that the file is out of reach.
			entry.rules, entry.fetched, entry.err, entry.binding = rules, fetched, err, ctx.Err() == nil && !urgent
			if err != nil {
				delete(c.entries, origin)
			}
			c.mu.Unlock()
			close(entry.done)
			return rules, err
		}
		select {
		case <-entry.done:
			if entry.err == nil || entry.binding {
				return entry.rules, entry.err
			}
		case <-ctx.Done():
			return robots.Rules{}, ctx.Err()
		}
	}
}

// entry returns the origin's entry, and whether it is new and the caller must load it.
func (c *robotsCache) entry(origin string) (*cachedRobots, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry := c.entries[origin]; entry != nil && !entry.expired() {
		return entry, false
	}
	if c.entries == nil {
		c.entries = map[string]*cachedRobots{}
	}
	if time.Since(c.swept) > sweepEvery {
		c.swept = time.Now()
		maps.DeleteFunc(c.entries, func(_ string, e *cachedRobots) bool { return e.expired() })
	}
	entry := &cachedRobots{done: make(chan struct{})}
	c.entries[origin] = entry
	return entry, true
}
