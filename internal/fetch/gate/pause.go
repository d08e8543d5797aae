package gate

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"sujip/internal/model"
)

const (
	// longestPause keeps one wrong header from shutting a host out for years.
	longestPause = 7 * 24 * time.Hour
	// recallEvery is how soon a pause that another process saved is noticed.
	recallEvery = time.Second
	// recallAfterError spares each request the wait for a database that is down.
	recallAfterError = 30 * time.Second
)

// retryAfter returns the wait that a reply asks for. Nonsense is no wait.
func retryAfter(header http.Header, now time.Time) time.Duration {
	text := strings.TrimSpace(header.Get("Retry-After"))
	if strings.Trim(text, "0123456789.") == "" {
		seconds, err := strconv.ParseFloat(text, 64)
		if err != nil && !errors.Is(err, strconv.ErrRange) {
			return 0
		}
		return time.Duration(min(seconds, longestPause.Seconds()) * float64(time.Second))
	}
	until, err := http.ParseTime(text)
	if err != nil {
		if until, err = time.Parse(time.RFC1123Z, text); err != nil {
			return 0
		}
	}
	wait := until.Sub(now)
	if sent, err := http.ParseTime(header.Get("Date")); err == nil && now.Sub(sent).Abs() > 2*time.Second {
		wait = until.Sub(sent) // the clocks differ, and the date is by the server's
	}
	return min(max(wait, 0), longestPause)
}

// pause stops all requests to a host, in this process and in later ones.
func (g *Gate) pause(ctx context.Context, h *host, wait time.Duration) {
	until := time.Now().Add(wait)
	if h.pauseUntil(until) {
		// What the site asked for holds even if the run is being stopped.
		g.useMemory(context.WithoutCancel(ctx), "save a pause", func(ctx context.Context) error {
			return g.memory.Pause(ctx, h.name, until)
		})
	}
}

// recallPause learns of a pause that another process saved.
func (g *Gate) recallPause(ctx context.Context, h *host) {
	if g.memory == nil {
		return
	}
	h.mu.Lock()
	due := !time.Now().Before(h.recallAt)
	h.mu.Unlock()
	if !due {
		return
	}
	next := recallAfterError
	g.useMemory(ctx, "read a pause", func(ctx context.Context) error {
		until, err := g.memory.PausedUntil(ctx, h.name)
		if err != nil {
			return err
		}
		h.pauseUntil(until)
		if next = recallEvery; g.shared != nil {
			next = 0
		}
		return nil
	})
	if ctx.Err() == nil {
		h.mu.Lock()
		h.recallAt = time.Now().Add(next)
		h.mu.Unlock()
	}
}

// useMemory runs one call to Memory, if there is one, and only logs its failure.
func (g *Gate) useMemory(ctx context.Context, doing string, use func(context.Context) error) {
	if g.memory == nil {
		return
	}
	bounded, cancel := context.WithTimeout(ctx, memoryTimeout)
	defer cancel()
	if err := use(bounded); err != nil && ctx.Err() == nil {
		g.log.Debug("going on without the database", "doing", doing, "error", err)
	}
}

// pauseUntil reports whether it made the pause longer.
func (h *host) pauseUntil(until time.Time) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !until.After(h.paused) {
		return false
	}
	h.paused = until
	h.wakeFirst()
	return true
}

func (h *host) pausedUntil() time.Time {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.paused
}

func pausedFault(host string, until time.Time) *model.Fault {
	fault := model.Faultf(model.RateLimited, "%s is left alone until %s, because it answered 429 or 503, or sent Retry-After: run again after that, and consider a longer `network.delay`",
		host, until.UTC().Format(time.RFC3339))
	fault.Temporary = true
	return fault
}
