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

// host is the queue and the pace of one host name.
type host struct {
	name   string
	pace   atomic.Pointer[config.Host]
	domain *domain
	users  int // under hosts.mu

	mu       sync.Mutex
	queue    []*waiter // only the first may start
	busy     int
	lastEnd  time.Time // of any request: Crawl-delay runs from here
	nextPage time.Time // the last page's end, plus its delay
	paused   time.Time // by Retry-After or a cooldown
	reloadAt time.Time // when the store is next asked about a pause
}

// waiter is a request in a host's queue.
type waiter struct {
	skipDelay  bool // it need not wait out the last page's delay
	urgent     bool
	crawlDelay time.Duration
	maxPause   time.Duration // the longest pause that it waits out
	wake       chan struct{}
}

// rank orders the queue; equals are served as they came.
func (w *waiter) rank() int {
	switch {
	case w.skipDelay:
		return 0
	case w.urgent:
		return 1
	default:
		return 2
	}
}

// limit returns how many requests may be in flight. Crawl-delay asks for one at a time.
func (h *host) limit(w *waiter) int {
	if w.crawlDelay > 0 {
		return 1
	}
	return h.pace.Load().PerHost
}

// acquire waits until w may start. Unless it fails, release must follow.
func (h *host) acquire(ctx context.Context, w *waiter) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	place := len(h.queue)
	for place > 0 && h.queue[place-1].rank() > w.rank() {
		place--
	}
	h.queue = slices.Insert(h.queue, place, w)
	defer func() {
		i := slices.Index(h.queue, w)
		h.queue = slices.Delete(h.queue, i, i+1)
		h.wakeFirst()
	}()
	for ctx.Err() == nil {
		if time.Until(h.paused) > w.maxPause {
			return pausedFault(h.name, h.paused)
		}
		var due <-chan time.Time
		if h.queue[0] == w && h.busy < h.limit(w) {
			wait := time.Until(h.start(w))
			if wait <= 0 {
				h.busy++
				return nil
			}
			due = time.After(wait)
		}
		if w.wake == nil {
			w.wake = make(chan struct{}, 1)
		}
		h.mu.Unlock()
		select {
		case <-w.wake:
		case <-due:
		case <-ctx.Done():
		}
		h.mu.Lock()
	}
	return ctx.Err()
}

// start returns the earliest time for w.
func (h *host) start(w *waiter) time.Time {
	start := later(h.paused, h.lastEnd.Add(w.crawlDelay))
	if !w.skipDelay {
		start = later(start, h.nextPage)
	}
	return start
}

// release frees a slot. If it was used, the next page waits for delay.
func (h *host) release(used bool, delay time.Duration) {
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

// idle reports whether forgetting the host would let no request start sooner.
func (h *host) idle(now time.Time, longestCrawlDelay time.Duration) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.busy == 0 && now.After(h.start(&waiter{crawlDelay: longestCrawlDelay}))
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
