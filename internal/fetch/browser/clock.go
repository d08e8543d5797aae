package browser

import (
	"sync"
	"time"
)

// clock is a page's time. It stands still while the page waits for its host, and while nobody reads it.
type clock struct {
	mu     sync.Mutex
	timer  *time.Timer
	limit  time.Duration
	left   time.Duration // as of since
	since  time.Time
	pauses int
}

// newClock returns a clock that is paused once.
func newClock(limit time.Duration, expire func()) *clock {
	c := &clock{timer: time.AfterFunc(limit, expire), limit: limit, left: limit, pauses: 1}
	c.timer.Stop()
	return c
}

func (c *clock) pause() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pauses++; c.pauses == 1 {
		c.timer.Stop()
		c.left -= time.Since(c.since)
	}
}

func (c *clock) resume() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pauses--; c.pauses == 0 {
		c.since = time.Now()
		c.timer.Reset(c.left)
	}
}

// reset gives the whole time again.
func (c *clock) reset() {
	c.pause()
	c.mu.Lock()
	c.left = c.limit
	c.mu.Unlock()
	c.resume()
}
