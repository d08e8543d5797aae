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
	// longestPause keeps one wrong header or clock from shutting a host out for years.
	longestPause = 7 * 24 * time.Hour
	// reloadEvery is how soon a pause that another process saved is noticed.
	reloadEvery = 200 * time.Millisecond
	// reloadAfterError spares each request the wait for a database that is down.
	reloadAfterError = 30 * time.Second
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
	until := time.Now().Add(min(wait, longestPause))
	if h.pauseUntil(until) {
		// What the site asked for holds even if the run is being stopped.
		g.useStore(context.WithoutCancel(ctx), "save a pause", func(ctx context.Context) error {
			return g.store.Pause(ctx, h.name, until)
		})
	}
}

// loadPause learns of a pause that another process saved.
func (g *Gate) loadPause(ctx context.Context, h *host) {
	if g.store == nil {
		return
	}
	h.mu.Lock()
	due := !time.Now().Before(h.reloadAt)
	h.mu.Unlock()
	if !due {
		return
	}
	next := reloadAfterError
	g.useStore(ctx, "read a pause", func(ctx context.Context) error {
		until, err := g.store.PausedUntil(ctx, h.name)
		if err != nil {
			return err
		}
		if wait := time.Until(until); wait > 0 {
			h.pauseUntil(time.Now().Add(min(wait, longestPause)))
		}
		if next = reloadEvery; g.shared != nil {
			next = 0
		}
		return nil
	})
	if ctx.Err() == nil {
		h.mu.Lock()
		h.reloadAt = time.Now().Add(next)
		h.mu.Unlock()
	}
}

// useStore runs one call to the store, if there is one, and reports whether it worked. A failure is only logged.
func (g *Gate) useStore(ctx context.Context, doing string, use func(context.Context) error) bool {
	if g.store == nil {
		return false
	}
	bounded, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	err := use(bounded)
	if err != nil && ctx.Err() == nil {
		g.log.Debug("going on without the database", "doing", doing, "error", err)
	}
	return err == nil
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
