package gate

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"sujip/internal/config"
)

// host is the budget of one host name.
type host struct {
	name   string
	pace   atomic.Pointer[config.Host]
	domain *domain
	users  int // under hosts.mu

	mu       sync.Mutex
	queue    []*ticket // only the first may start
	busy     int
	lastEnd  time.Time // of any request: Crawl-delay runs from here
	nextPage time.Time // the last page's end, plus its delay
	paused   time.Time // by Retry-After or a cooldown
	recallAt time.Time // when Memory is next asked about a pause
}

// ticket is a place in a host's queue.
type ticket struct {
	prompt     bool // it need not wait out the last page's delay
	urgent     bool
	crawlDelay time.Duration
	patience   time.Duration // the longest pause that it sits out
	wake       chan struct{}
}

// rank orders the queue; equals are served as they came.
func (t *ticket) rank() int {
	switch {
	case t.prompt:
		return 0
	case t.urgent:
		return 1
	default:
		return 2
	}
}

// limit returns how many requests may be in flight. Crawl-delay asks for one at a time.
func (h *host) limit(t *ticket) int {
	if t.crawlDelay > 0 {
		return 1
	}
	return h.pace.Load().PerHost
}

// enter waits until t may start. Unless it fails, leave must follow.
func (h *host) enter(ctx context.Context, t *ticket) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	place := len(h.queue)
	for place > 0 && h.queue[place-1].rank() > t.rank() {
		place--
	}
	h.queue = slices.Insert(h.queue, place, t)
	defer func() {
		i := slices.Index(h.queue, t)
		h.queue = slices.Delete(h.queue, i, i+1)
		h.wakeFirst()
	}()
	for ctx.Err() == nil {
		if time.Until(h.paused) > t.patience {
			return pausedFault(h.name, h.paused)
		}
		var due <-chan time.Time
		if h.queue[0] == t && h.busy < h.limit(t) {
			wait := time.Until(h.start(t))
			if wait <= 0 {
				h.busy++
				return nil
			}
			due = time.After(wait)
		}
		if t.wake == nil {
			t.wake = make(chan struct{}, 1)
		}
		h.mu.Unlock()
		select {
		case <-t.wake:
		case <-due:
		case <-ctx.Done():
		}
		h.mu.Lock()
	}
	return ctx.Err()
}

// start returns the earliest time for t.
func (h *host) start(t *ticket) time.Time {
	start := later(h.paused, h.lastEnd.Add(t.crawlDelay))
	if !t.prompt {
		start = later(start, h.nextPage)
	}
	return start
}

// leave ends a turn. If it was used, the next page waits for delay.
func (h *host) leave(used bool, delay time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.busy--
	if used {
		h.lastEnd = time.Now()
		h.nextPage = later(h.nextPage, h.lastEnd.Add(delay))
	}
	h.wakeFirst()
}

func (h *host) wakeFirst() {
	if len(h.queue) > 0 {
		select {
		case h.queue[0].wake <- struct{}{}:
		default:
		}
	}
}

// delay draws the delay that follows a page.
func (h *host) delay() time.Duration {
	d := h.pace.Load().Delay
	return d.Min + rand.N(max(d.Max-d.Min, 0)+1)
}

// rested reports whether forgetting the host would let no request start sooner.
func (h *host) rested(now time.Time, longestCrawlDelay time.Duration) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.busy == 0 && now.After(h.start(&ticket{crawlDelay: longestCrawlDelay}))
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
