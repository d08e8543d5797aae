package gate

import (
	"context"
	"io"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
)

// watch ends one request when it is silent for too long, or takes too long in all.
type watch struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	whole   *time.Timer
	silence *time.Timer
	limit   time.Duration // of silence
	sent    atomic.Bool   // the request has been written once
	body    io.Reader
}

type watchKey struct{}

func newWatch(ctx context.Context, n *config.Network) *watch {
	w := &watch{limit: n.ReadTimeout}
	ctx, w.cancel = context.WithCancelCause(ctx)
	w.whole = time.AfterFunc(n.PageTimeout, func() {
		w.cancel(model.Faultf(model.Timeout, "the response was not complete after %s: for a slow site, raise `network.page_timeout`", n.PageTimeout))
	})
	w.silence = time.AfterFunc(n.PageTimeout, func() {
		w.cancel(model.Faultf(model.Timeout, "the site sent nothing for %s: for a slow site, raise `network.read_timeout`", n.ReadTimeout))
	})
	w.silence.Stop() // until there is a connection, which has a timeout of its own
	w.ctx = httptrace.WithClientTrace(context.WithValue(ctx, watchKey{}, w), &httptrace.ClientTrace{
		GotConn:              func(httptrace.GotConnInfo) { w.heard() },
		WroteHeaders:         func() { w.sent.Store(true) },
		GotFirstResponseByte: w.heard,
	})
	return w
}

func (w *watch) heard() { w.silence.Reset(w.limit) }

// Read reads the body, for which any progress ends a silence.
func (w *watch) Read(p []byte) (int, error) {
	w.heard()
	return w.body.Read(p)
}

// discard reads a short unwanted body, so that the connection can be used again.
func (w *watch) discard() {
	w.silence.Reset(min(w.limit, 250*time.Millisecond))
	_, _ = io.CopyN(io.Discard, w.body, 64<<10) // a failure only costs the connection
}

func (w *watch) stop() {
	w.whole.Stop()
	w.silence.Stop()
	w.cancel(nil)
}
