package browser

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"sujip/internal/fetch/gate"
)

const (
	screenWidth, screenHeight = 1280, 900
	// maxSpare is how many empty windows are kept. A page costs a third as much in one of them as in a new one.
	maxSpare = 4
	// blankTimeout is how long a page gets to leave before its window is given up.
	blankTimeout = 2 * time.Second
)

// window is a browser tab, which shows one Tab's page after another.
type window struct {
	ctx     context.Context // it ends when the window crashes or is closed
	crash   context.CancelFunc
	shut    context.CancelFunc
	cdp     *chromedp.Target
	top     cdp.FrameID
	profile *profile
	traffic atomic.Pointer[traffic] // nil between pages
}

// window returns an empty window in the session's profile.
func (p *process) window(ctx context.Context, session *gate.Session) (*window, error) {
	p.mu.Lock()
	if i := slices.IndexFunc(p.spare, func(w *window) bool { return w.profile.session == session && w.ctx.Err() == nil }); i >= 0 {
		defer p.mu.Unlock()
		w := p.spare[i]
		p.spare = slices.Delete(p.spare, i, i+1)
		return w, nil
	}
	p.mu.Unlock()
	profile, err := p.acquireProfile(ctx, session)
	if err != nil {
		return nil, err
	}
	w := &window{profile: profile}
	w.ctx, w.crash = context.WithCancel(p.ctx)
	var tab context.Context
	tab, w.shut = chromedp.NewContext(p.ctx, chromedp.WithExistingBrowserContext(profile.id), chromedp.WithRuntimeDisabled(), chromedp.WithListener(w.listen))
	defer context.AfterFunc(ctx, w.shut)()
	if _, err = chromedp.Run(tab, w.prepare); err != nil {
		p.discard(w)
		return nil, err
	}
	return w, nil
}

func (w *window) prepare(ctx context.Context, t *chromedp.Target) (chromedp.Void, error) {
	w.cdp, w.top = t, cdp.FrameID(t.TargetID)
	return chromedp.Void{}, errors.Join(
		// chromedp turns these on, and a page could flood sujip through each.
		send(ctx, t, css.Disable, cdp.Empty{}), send(ctx, t, dom.Disable, cdp.Empty{}),
		send(ctx, t, log.Disable, cdp.Empty{}), send(ctx, t, network.Disable, cdp.Empty{}),
		send(ctx, t, target.SetDiscoverTargets, target.SetDiscoverTargetsParams{}),
		send(ctx, t, target.SetAutoAttach, target.SetAutoAttachParams{Flatten: new(true)}),
		send(ctx, t, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: screenWidth, Height: screenHeight, DeviceScaleFactor: 1}),
		send(ctx, t, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}),
		send(ctx, t, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: pendingScript}),
		send(ctx, t, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: agentScript, WorldName: agentWorld, RunImmediately: new(true)}),
		send(ctx, t, fetch.Enable, fetch.EnableParams{}),
	)
}

// listen runs on the goroutine that also delivers replies, so it must not wait for one.
func (w *window) listen(event any) {
	switch ev := event.(type) {
	case *fetch.EventRequestPaused:
		if traffic := w.traffic.Load(); traffic == nil || !traffic.take(ev) {
			go refuse(w.ctx, w.cdp, ev.RequestID)
		}
	case *page.EventJavascriptDialogOpening:
		// To dismiss "leave this page?" is to stay.
		answer := page.HandleJavaScriptDialogParams{Accept: ev.Type == page.DialogTypeBeforeunload}
		go func() { _ = send(w.ctx, w.cdp, page.HandleJavaScriptDialog, answer) }() // it may be gone
	case *inspector.EventTargetCrashed, *inspector.EventDetached:
		w.crash()
	}
}

// keep empties a window, which stops its page's scripts, and keeps it for the run's next page.
func (p *process) keep(w *window) {
	ctx, cancel := context.WithTimeout(w.ctx, blankTimeout)
	defer cancel()
	if err := send(ctx, w.cdp, page.Navigate, page.NavigateParams{URL: "about:blank"}); err != nil || w.call(ctx, w.top, nil, "probe", 0) != nil {
		p.discard(w)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.spare = append(p.spare, w); len(p.spare) > maxSpare {
		p.discard(p.spare[0])
		p.spare = slices.Delete(p.spare, 0, 1)
	}
}

// discard closes a window in the background, since a page that hangs is slow to go.
func (p *process) discard(w *window) {
	w.crash()
	go func() {
		w.shut()
		p.releaseProfile(w.profile)
	}()
}

// send is cdp.Call for a command whose result is not needed.
func send[P, R any](ctx context.Context, to cdp.Session, command cdp.Command[P, R], params P) error {
	_, err := cdp.Call(ctx, to, command, params)
	return err
}

// refuse ends a request as if the user had. A navigation so ended leaves the page as it is.
func refuse(ctx context.Context, to cdp.Session, id fetch.RequestID) {
	_ = send(ctx, to, fetch.FailRequest, fetch.FailRequestParams{RequestID: id, ErrorReason: network.ErrorReasonAborted}) // it may be gone
}
