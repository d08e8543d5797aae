package browser

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"sujip/internal/fetch/gate"
	"sujip/internal/model"
)

// What one action (opening the page, a click, a scroll) may ask of the web.
const (
	maxRequests = 1000
	maxFrames   = 30
	maxInFlight = 16
)

// blankImage is a clear GIF of one pixel. Images are answered with it and not refused, because many
// pages put a placeholder in the src of one that fails.
const blankImage = "GIF89a\x01\x00\x01\x00\x80\x00\x00\x00\x00\x00\x00\x00\x00!\xf9\x04\x01\x00\x00\x00\x00,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;"

// traffic answers a tab's requests through the gate.
type traffic struct {
	ctx       context.Context
	fail      context.CancelCauseFunc
	window    *window
	clock     *clock
	request   *Request
	session   *gate.Session
	calls     *calls
	inFlight  chan struct{}
	handlers  sync.WaitGroup
	maxSent   int64
	allowance allowance

	mu       sync.Mutex
	closed   bool
	active   bool // the tab is being worked on, and so may hold a slot
	slot     *gate.Slot
	address  *url.URL // of the last page
	atLogin  bool     // that page is a login page
	fetching int      // documents that are in the gate
	frames   map[cdp.FrameID]error

	// These start again with each action.
	requests, framed int
	hosts            []string // that the action has had a slot at
	hops             int
	opening          bool // sujip itself is opening a page
	unrendered       *model.Page
}

func newTraffic(t *Tab, session *gate.Session, address *url.URL) *traffic {
	tr := &traffic{
		ctx: t.ctx, fail: t.fail, window: t.window, clock: t.clock, request: &t.request, session: session,
		calls: newCalls(), inFlight: make(chan struct{}, maxInFlight), address: address, frames: map[cdp.FrameID]error{},
		maxSent: int64(t.limits.MaxBody),
	}
	tr.window.profile.allowances.add(&tr.allowance)
	return tr
}

// beginPage gives a new page its whole allowance.
func (tr *traffic) beginPage() { tr.allowance.left.Store(tr.maxSent) }

// take starts to answer a request, and reports false for one that is to be refused.
func (tr *traffic) take(ev *fetch.EventRequestPaused) bool {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	if tr.closed {
		return false
	}
	r := tr.relayed(ev.Request)
	switch ev.ResourceType {
	case network.ResourceTypeFont, network.ResourceTypeMedia, network.ResourceTypeTextTrack, network.ResourceTypeManifest,
		network.ResourceTypePrefetch, network.ResourceTypeCSPViolationReport:
		return false
	case network.ResourceTypeImage:
		tr.handlers.Go(func() {
			tr.fulfil(ev.RequestID, &gate.Reply{Status: http.StatusOK, Body: []byte(blankImage), Header: http.Header{
				"Content-Type": {"image/gif"}, "Access-Control-Allow-Origin": {"*"},
			}})
		})
		return true
	}
	if strings.HasPrefix(r.BrowserHeader.Get("Accept"), "image/") || r.BrowserHeader.Get("Sec-Purpose") != "" || r.BrowserHeader.Get("Service-Worker") != "" {
		return false // a tab's icon, a guess at the next page, or a worker that would answer for the site
	}
	if tr.requests++; tr.requests > maxRequests {
		tr.fail(model.Faultf(model.TooLarge, "the page made more than %d requests at once: read the JSON behind it", maxRequests))
		return false
	}
	if r.URL == "" || !tr.allowance.spend(sentSize(r)) { // copyMessages takes the URL out of one that is far too large
		fault := model.Faultf(model.TooLarge, "the page would send more than %d bytes: if that is expected, raise `network.max_body`", tr.maxSent)
		switch {
		case ev.ResourceType != network.ResourceTypeDocument:
			r.URL = cmp.Or(r.URL, tr.address.String())
			tr.calls.begin(ev.ResourceType, r, tr.address)(fault) // it matters only if the list needed it
		case ev.FrameID == tr.window.top:
			tr.fail(fault)
		default:
			tr.frames[ev.FrameID] = fault
		}
		return false
	}
	switch ev.ResourceType {
	case network.ResourceTypeDocument:
		return tr.takeDocument(ev, r)
	case network.ResourceTypeEventSource: // it never ends, so it goes by the proxy
		tr.handlers.Go(func() {
			_ = send(tr.ctx, tr.window.cdp, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: ev.RequestID}) // it may be gone
		})
	default:
		done := tr.calls.begin(ev.ResourceType, r, tr.address)
		tr.handlers.Go(func() { done(tr.subresource(ev, r)) })
	}
	return true
}

func (tr *traffic) relayed(r *network.Request) gate.Relayed {
	relayed := gate.Relayed{BrowserHeader: make(http.Header, len(r.Headers))}
	relayed.Method, relayed.URL, relayed.Header, relayed.Origin = r.Method, r.URL, tr.request.Header, tr.request.Origin
	for name, value := range r.Headers {
		relayed.BrowserHeader.Set(name, fmt.Sprint(value))
	}
	for _, entry := range r.PostDataEntries {
		relayed.Body = append(relayed.Body, entry.Bytes...)
	}
	return relayed
}

// subresource answers a request that is no navigation, and returns its fault.
func (tr *traffic) subresource(ev *fetch.EventRequestPaused, r gate.Relayed) error {
	cache := &tr.window.profile.scripts
	static := ev.ResourceType == network.ResourceTypeScript || ev.ResourceType == network.ResourceTypeStylesheet
	if reply := cache.get(r.URL); static && reply != nil {
		tr.fulfil(ev.RequestID, reply)
		return nil
	}
	select {
	case tr.inFlight <- struct{}{}:
		defer func() { <-tr.inFlight }()
	case <-tr.ctx.Done():
		return tr.ctx.Err()
	}
	reply, err := tr.session.Subresource(tr.ctx, r)
	if reply == nil {
		_ = send(tr.ctx, tr.window.cdp, fetch.FailRequest, fetch.FailRequestParams{RequestID: ev.RequestID, ErrorReason: network.ErrorReasonFailed}) // it may be gone
		return err
	}
	defer reply.Release()
	if static {
		cache.put(r.URL, reply)
	}
	tr.fulfil(ev.RequestID, reply)
	return err
}

func (tr *traffic) fulfil(id fetch.RequestID, reply *gate.Reply) {
	// As bytes, because a header such as Location need not be UTF-8.
	header := []byte("Content-Length: " + fmt.Sprint(len(reply.Body)))
	for name, values := range reply.Header {
		switch name {
		case "Content-Encoding", "Content-Length", "Alt-Svc", "Report-To", "Reporting-Endpoints", "Nel":
			continue // the body is decoded, and the rest would have the browser connect on its own
		}
		for _, value := range values {
			header = fmt.Appendf(header, "\x00%s: %s", name, value)
		}
	}
	err := send(tr.ctx, tr.window.cdp, fetch.FulfillRequest, fetch.FulfillRequestParams{
		RequestID: id, ResponseCode: int64(reply.Status), ResponsePhrase: http.StatusText(reply.Status) + " ",
		BinaryResponseHeaders: header, Body: reply.Body,
	})
	if err != nil { // so that a reply which the browser will not take leaves no request waiting
		refuse(tr.ctx, tr.window.cdp, id)
	}
}

// close waits for the handlers, which end with the tab's context.
func (tr *traffic) close() {
	tr.mu.Lock()
	tr.closed = true
	tr.mu.Unlock()
	tr.window.profile.allowances.remove(&tr.allowance)
	tr.handlers.Wait()
}
