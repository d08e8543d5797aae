package gate

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"sujip/internal/model"
)

// Reply is one whole response. Its body is decoded, whatever its header says.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// IsDownload reports whether a browser would save the reply and not show it.
func (r *Reply) IsDownload() bool {
	return strings.HasPrefix(strings.ToLower(r.Header.Get("Content-Disposition")), "attachment")
}

// answer is the outcome of one attempt.
type answer struct {
	Reply
	fault *model.Fault
	final bool // no retry, whatever the fault

	raw     *buffer // the pooled buffer that Body lies in until it is unpacked, or nil
	framed  bool    // the protocol vouches that the body is whole
	clipped bool    // the rest of a long robots.txt was left unread
}

// exchange sends one request and reads its body as it comes. Decoding waits until the turn is over.
func (s *Session) exchange(ctx context.Context, c *call) *answer {
	g := s.gate
	w := newWatch(ctx, &g.network)
	defer w.stop()
	resp, err := g.transport.RoundTrip(c.request(w.ctx, g.userAgent))
	if err != nil {
		return &answer{fault: g.transportFault(w.ctx, err)}
	}
	defer resp.Body.Close()
	w.body = resp.Body
	if c.jar != nil && len(resp.Header["Set-Cookie"]) > 0 {
		c.jar.SetCookies(c.url.URL, resp.Cookies())
	}
	a := &answer{Reply: Reply{Status: resp.StatusCode, Header: resp.Header}}
	switch {
	case c.own != nil && !c.part && a.Status/100 == 2 && a.IsDownload():
	case c.part && a.Status >= http.StatusOK, a.Status/100 == 2 && (a.Status != http.StatusPartialContent || c.header.Get("Range") != ""):
		if err := g.readBody(c, a, resp, w); err != nil {
			a.fault = g.transportFault(w.ctx, err)
		}
		return a
	case a.Redirects(), a.Status == http.StatusNotModified && c.validators != model.Validators{}:
	default:
		a.fault = statusFault(&a.Reply)
	}
	if a.Status != http.StatusSwitchingProtocols { // whose body no timeout can interrupt
		w.discard()
	}
	return a
}

// logFetch writes the one line of a request. Only a page's failure shows at the usual level:
// most sites have no robots.txt, and most rendered pages have a part that fails.
func (s *Session) logFetch(ctx context.Context, c *call, a *answer, latency time.Duration) {
	level, kind := slog.LevelDebug, ""
	if a.fault != nil {
		kind = string(a.fault.Reason)
		if ctx.Err() != nil {
			kind = string(model.Interrupted)
		} else if !c.part && (!c.robots || a.Status/100 != 4) {
			level = slog.LevelInfo
		}
	}
	if !s.gate.log.Enabled(ctx, level) {
		return
	}
	s.gate.log.LogAttrs(ctx, level, "fetch",
		slog.String("source", s.visit.Source),
		slog.String("url", c.url.String()),
		slog.Bool("success", a.fault == nil),
		slog.Int("status", a.Status),
		slog.Int64("latency_ms", latency.Milliseconds()),
		slog.Int("body_length", len(a.Body)),
		slog.String("error_kind", kind))
}
