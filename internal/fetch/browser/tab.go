package browser

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"

	"sujip/internal/config"
	"sujip/internal/fetch/gate"
	"sujip/internal/html/dom"
	"sujip/internal/model"
)

// Request is one page to render.
type Request struct {
	URL string
	// Origin is the start URL, which decides where secrets may go. Empty means URL.
	Origin   string
	Header   http.Header
	Recipe   config.Browser
	Items    string         // the selector of the list's items, which tells what to scroll; may be empty
	Encoding string         // overrides the charset that the page declares
	Zone     *time.Location // of the page's clock; nil is UTC
	// MayLackFrame has the page itself read if, once it is quiet, it has no Recipe.Frame.
	MayLackFrame bool
	// Lacking, which may be nil, reports whether a page that is read with no List lacks something. If it
	// does and one of its calls for data has failed, that failure is the page's.
	Lacking func(*model.Page) bool
	// LoggingIn marks the page of a login, whose forms are sent once and which must not be kept.
	LoggingIn bool
	// Inspect, which may be nil, gets each document of the page before its scripts run, and BeforeFill the page
	// that is about to be typed into. An error of either is the page's.
	Inspect    func(*dom.Document) error
	BeforeFill func(*model.Page) error
	// Paged says that the tab stays open, for Next, while other pages are rendered.
	Paged bool
	// Screenshot, if not nil, gets a PNG of the page as it stands at the end, whether or not it could be read.
	Screenshot func(png []byte, err error)
}

// Tab is one page in the browser. It is for one goroutine.
type Tab struct {
	browser *Browser
	group   string // in the tabLimit
	process *process
	window  *window
	traffic *traffic
	clock   *clock
	request Request
	limits  config.Network
	opened  time.Time

	ctx  context.Context
	fail context.CancelCauseFunc // the first cause is the page's fault

	frame    cdp.FrameID // the one that `frame` names, once found
	awaited  string      // the selector that is being waited for
	answered time.Time   // when the page last answered a probe
	list     List
	last     *model.Page // the last that the list got
	capped   bool
	clicked  bool // since the last fill
}

var errOutOfTime = errors.New("out of time")

// Open waits for a free tab. Close must follow, unless it fails.
func (b *Browser) Open(ctx context.Context, session *gate.Session, r Request) (*Tab, error) {
	address, err := webURL(nil, r.URL)
	if err != nil {
		return nil, err
	}
	r.Origin = cmp.Or(r.Origin, r.URL)
	// A page that may not be fetched needs no browser.
	if permission := session.Check(ctx, r.URL); !permission.Allowed {
		return nil, cmp.Or(ctx.Err(), error(permission.Why))
	}
	t := &Tab{browser: b, request: r, limits: b.gate.Network(), opened: time.Now()}
	if !r.Paged {
		t.group = strings.ToLower(address.Hostname())
	}
	if err := b.tabLimit.acquire(ctx, t.group); err != nil {
		return nil, err
	}
	if err := t.takeWindow(ctx, session); err != nil {
		b.tabLimit.release(t.group)
		return nil, err
	}
	t.ctx, t.fail = context.WithCancelCause(t.window.ctx)
	t.clock = newClock(t.limits.PageTimeout, func() { t.fail(errOutOfTime) })
	t.traffic = newTraffic(t, session, address)
	t.window.traffic.Store(t.traffic)
	return t, nil
}

// takeWindow tries twice, since a browser that has just died looks alive until it is asked.
func (t *Tab) takeWindow(ctx context.Context, session *gate.Session) error {
	for try := 1; ; try++ {
		p, err := t.browser.use(ctx)
		if err != nil {
			return err
		}
		if t.window, err = p.readyWindow(ctx, session, t.request.Zone); err == nil {
			t.process = p
			return nil
		}
		if ctx.Err() == nil {
			p.stop()
		}
		t.browser.release(p)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if try == 2 {
			return model.Faultf(model.Browser, "the browser opened no tab (%v): check that the machine has memory to spare, and that the browser is up to date", err)
		}
	}
}

func (p *process) readyWindow(ctx context.Context, session *gate.Session, zone *time.Location) (*window, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	w, err := p.window(ctx, session)
	if err != nil {
		return nil, err
	}
	// Times that a script writes are then in the zone that they will be read in. With a zone that
	// the browser does not know, the machine's stays.
	_ = send(ctx, w.cdp, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone.String()})
	return w, nil
}

// Close gives the tab back.
func (t *Tab) Close() {
	if t.request.Screenshot != nil {
		t.request.Screenshot(t.window.screenshot())
	}
	reusable := t.ctx.Err() == nil
	t.fail(nil)
	t.window.traffic.Store(nil)
	t.traffic.close()
	if reusable {
		t.process.keep(t.window)
	} else {
		t.process.discard(t.window)
	}
	t.browser.release(t.process)
	t.browser.tabLimit.release(t.group)
}

// work runs something that the caller asked for, on the page's time, and explains its failure.
func (t *Tab) work(ctx context.Context, do func() error) error {
	defer context.AfterFunc(ctx, func() { t.fail(nil) })()
	t.answered = time.Now()
	t.traffic.setActive(true)
	t.clock.reset()
	t.clock.resume()
	err := t.syncCookies()
	if err == nil {
		err = do()
	}
	if err == nil {
		err = t.syncCookies()
	}
	t.clock.pause()
	t.traffic.setActive(false)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil:
		return nil
	default:
		fault := t.explain(err)
		t.fail(fault)
		return fault
	}
}

func (t *Tab) syncCookies() error { return t.window.profile.syncCookies(t.ctx, t.process.cdp) }

func (t *Tab) explain(err error) *model.Fault {
	cause := context.Cause(t.ctx)
	if fault, ok := errors.AsType[*model.Fault](cause); ok {
		return fault
	}
	if fault, ok := errors.AsType[*model.Fault](err); ok {
		return fault
	}
	switch limit := t.limits.PageTimeout; {
	case errors.Is(cause, errOutOfTime) && time.Since(t.answered) > min(limit/2, 5*time.Second):
		return model.Faultf(model.Timeout, "the page's script was still running after %s, and may never end: read the JSON behind the page, or raise `network.page_timeout`", limit)
	case errors.Is(cause, errOutOfTime) && t.awaited != "":
		if failure := t.traffic.calls.failure(); failure != nil {
			return failure
		}
		if t.traffic.showsLogin() && !t.request.LoggingIn {
			return model.Faultf(model.AccessDenied, "`%s` did not appear, because %s", t.awaited, model.Login.Advice())
		}
		return model.Faultf(model.Timeout, "`%s` did not appear within %s: see the page with `sujip try --screenshot`, then correct the selector or raise `network.page_timeout`", t.awaited, limit)
	case errors.Is(cause, errOutOfTime):
		return model.Faultf(model.Timeout, "the page was still changing or loading after %s: name what to wait for in `browser.wait`, or raise `network.page_timeout`", limit)
	case t.process.ctx.Err() != nil || errors.Is(err, context.Canceled) && t.window.ctx.Err() == nil:
		return model.Faultf(model.Browser, "the browser stopped, and is started again for the next page: check that the machine has memory to spare")
	case t.window.ctx.Err() != nil:
		return model.Faultf(model.Browser, "the page crashed its tab, or took more than %d MB of memory: scroll or click fewer times, or read the JSON behind the page", pageMemory>>20)
	default:
		return model.Faultf(model.Browser, "the browser failed (%.300v): check that it is up to date", err)
	}
}

// webURL keeps the browser from files and from its own pages, which it would open without a request.
func webURL(base *url.URL, text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err == nil && base != nil {
		u = base.ResolveReference(u)
	}
	if err != nil || !isWeb(u) {
		return nil, model.Faultf(model.AddressDenied, "only URLs that start with http:// or https:// and name a host are opened")
	}
	return u, nil
}
