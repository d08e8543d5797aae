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

// timeouts ends one request when it is silent for too long, or takes too long in all.
type timeouts struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	whole   *time.Timer
	silence *time.Timer
	limit   time.Duration // of silence
	allowed time.Duration // the whole time
	left    time.Duration // of the whole time, as of since
	since   time.Time
	sent    atomic.Bool // the request has been written once
	body    io.Reader
}

type timeoutsKey struct{}

func newTimeouts(ctx context.Context, n *config.Network) *timeouts {
	t := &timeouts{limit: n.ReadTimeout, allowed: n.PageTimeout, left: n.PageTimeout, since: time.Now()}
	ctx, t.cancel = context.WithCancelCause(ctx)
	t.whole = time.AfterFunc(n.PageTimeout, func() {
		t.cancel(model.Faultf(model.Timeout, "the response was not complete after %s: for a slow site, raise `network.page_timeout`", n.PageTimeout))
	})
	t.silence = time.AfterFunc(n.PageTimeout, func() {
		t.cancel(model.Faultf(model.Timeout, "the site sent nothing for %s: for a slow site, raise `network.read_timeout`", n.ReadTimeout))
	})
	t.silence.Stop() // until there is a connection, which has a timeout of its own
	t.ctx = httptrace.WithClientTrace(context.WithValue(ctx, timeoutsKey{}, t), &httptrace.ClientTrace{
		GotConn: func(got httptrace.GotConnInfo) {
			expectHead(got.Conn)
			t.progressed()
		},
		WroteHeaders:         func() { t.sent.Store(true) },
		GotFirstResponseByte: t.progressed,
	})
	return t
}

func (t *timeouts) progressed() { t.silence.Reset(t.limit) }

// pause stops both timeouts until resume.
func (t *timeouts) pause() {
	t.whole.Stop()
	t.silence.Stop()
	t.left -= time.Since(t.since)
}

func (t *timeouts) resume() {
	t.since = time.Now()
	t.whole.Reset(t.left)
}

// Read reads the body, for which any progress ends a silence.
func (t *timeouts) Read(p []byte) (int, error) {
	t.progressed()
	return t.body.Read(p)
}

// discard reads a short unwanted body, so that the connection can be used again.
func (t *timeouts) discard() { t.copyShort(io.Discard) }

// copyShort copies as much of a body as comes at once, up to shortBody.
func (t *timeouts) copyShort(to io.Writer) {
	t.silence.Reset(min(t.limit, 250*time.Millisecond))
	_, _ = io.CopyN(to, t.body, shortBody) // a failure only costs the connection
}

func (t *timeouts) stop() {
	t.whole.Stop()
	t.silence.Stop()
	t.cancel(nil)
}
