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

	gzip   []byte  // as in fetch.Response
	lent   *buffer // the pooled buffer that Body lies in, or nil
	memory reservation
	unread bool // it is a file, and the caller wants only pages
}

// Release stops counting the body against `network.memory`. On a nil Reply it does nothing.
func (r *Reply) Release() {
	if r != nil {
		r.memory.shrink(0)
	}
}

// IsDownload reports whether a browser would save the reply and not show it.
func (r *Reply) IsDownload() bool {
	return strings.HasPrefix(strings.ToLower(r.Header.Get("Content-Disposition")), "attachment")
}

// result is the outcome of one attempt.
type result struct {
	Reply
	fault *model.Fault
	final bool // no retry, whatever the fault

	raw       *buffer // the pooled buffer that Body lies in until it is decoded, or nil
	framed    bool    // the protocol vouches that the body is whole
	truncated bool    // the rest of a long robots.txt was left unread
	saved     int64   // the bytes of a download
}

// exchange sends one request and reads its body as it comes. Decoding waits until the slot is released.
func (s *Session) exchange(ctx context.Context, c *call) *result {
	g := s.gate
	w := newTimeouts(ctx, &g.network)
	defer w.stop()
	resp, err := g.roundTrip(c.request(w.ctx, g.userAgent))
	if err != nil {
		return &result{fault: g.transportFault(w.ctx, err)}
	}
	defer resp.Body.Close()
	w.body = resp.Body
	if c.jar != nil && len(resp.Header["Set-Cookie"]) > 0 {
		c.jar.SetCookies(c.url.URL, resp.Cookies())
	}
	r := &result{Reply: Reply{Status: resp.StatusCode, Header: resp.Header}}
	switch {
	case c.download != nil && r.Status/100 == 2 && r.Status != http.StatusPartialContent:
		r.fault = g.saveBody(c, r, resp, w)
		return r
	case c.browserHeader != nil && !c.subresource && r.Status/100 == 2 && r.IsDownload():
	case c.skipsBody(&r.Reply):
		r.unread = true
		return r // closing the body ends the download
	case c.subresource && r.Status >= http.StatusOK, r.Status/100 == 2 && (r.Status != http.StatusPartialContent || c.header.Get("Range") != ""):
		if err := g.readBody(c, r, resp, w); err != nil {
			r.fault = g.transportFault(w.ctx, err)
		}
		return r
	case r.Redirects(), r.Status == http.StatusNotModified && c.validators != model.Validators{}:
	default:
		r.fault = statusFault(&r.Reply)
		c.explainWithheld(r.fault)
		if r.Status >= http.StatusBadRequest && strings.Contains(r.Header.Get("Content-Type"), "json") {
			r.fault.Body = g.errorBody(r.Header, w)
			return r
		}
	}
	if r.Status != http.StatusSwitchingProtocols { // whose body no timeout can interrupt
		w.discard()
	}
	return r
}

// logFetch writes the one line of a request. Only a page's failure shows at the usual level:
// most sites have no robots.txt, and most rendered pages have a subresource that fails.
func (s *Session) logFetch(ctx context.Context, c *call, r *result, latency time.Duration) {
	level, kind := slog.LevelDebug, ""
	if r.fault != nil {
		kind = string(r.fault.Reason)
		if ctx.Err() != nil {
			kind = string(model.Interrupted)
		} else if !c.subresource && (!c.robots && !c.guessed || r.Status/100 != 4) {
			level = slog.LevelInfo
		}
	}
	if !s.gate.log.Enabled(ctx, level) {
		return
	}
	s.gate.log.LogAttrs(ctx, level, "fetch",
		slog.String("source", s.options.Source),
		slog.String("url", c.url.String()),
		slog.Bool("success", r.fault == nil),
		slog.Int("status", r.Status),
		slog.Int64("latency_ms", latency.Milliseconds()),
		slog.Int64("body_length", int64(len(r.Body))+r.saved),
		slog.String("error_kind", kind))
}
