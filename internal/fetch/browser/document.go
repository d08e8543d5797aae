package browser

import (
	"cmp"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"

	"sujip/internal/fetch/gate"
	"sujip/internal/html/dom"
	"sujip/internal/model"
)

// takeDocument starts a navigation of the page or of a frame. tr.mu is held.
func (tr *traffic) takeDocument(ev *fetch.EventRequestPaused, r gate.Relayed) bool {
	address, err := url.Parse(r.URL)
	if err != nil || r.BrowserHeader.Get("Upgrade-Insecure-Requests") == "" { // only a link's download lacks that header
		return false
	}
	n := gate.Navigation{Relayed: r}
	top := ev.FrameID == tr.window.top
	if top {
		// A script that sends the page elsewhere is a redirect like any other.
		if tr.hops++; tr.hops > 1+gate.MaxRedirects {
			tr.fail(gate.TooManyRedirects())
			return false
		}
		n.SkipDelay = slices.Contains(tr.hosts, address.Hostname())
		tr.hosts = append(tr.hosts, address.Hostname())
	} else {
		if tr.framed++; tr.framed > maxFrames {
			tr.frames[ev.FrameID] = model.Faultf(model.TooLarge, "the page loads more than %d frames: use the frame's own URL", maxFrames)
			return false
		}
		n.SkipDelay, n.Once = true, tr.request.Recipe.Frame == ""
	}
	n.Once = n.Once || tr.request.LoggingIn && r.Method != http.MethodGet // a retry would be another try of the password
	// The navigation takes a slot of its own, and might wait for ever for the one that its tab holds.
	tr.releaseSlot()
	tr.fetching++
	tr.clock.pause()
	done := tr.calls.begin(ev.ResourceType, r, tr.address)
	tr.handlers.Go(func() {
		defer done(nil)
		reply, slot, err := tr.session.Navigate(tr.ctx, n)
		defer reply.Release()
		tr.clock.resume()
		tr.mu.Lock()
		tr.fetching--
		tr.keepSlot(slot)
		if top {
			reply = tr.handlePage(address, reply, err)
		} else if tr.frames[ev.FrameID] = err; err == nil {
			tr.setHTMLType(reply)
		}
		tr.mu.Unlock()
		if reply == nil || reply.IsDownload() {
			refuse(tr.ctx, tr.window.cdp, ev.RequestID)
		} else {
			tr.fulfil(ev.RequestID, reply)
		}
	})
	return true
}

// handlePage returns the reply to the page's navigation, or nil if the browser is not to have it. tr.mu is held.
func (tr *traffic) handlePage(address *url.URL, reply *gate.Reply, err error) *gate.Reply {
	switch {
	case err != nil:
		tr.fail(err)
		return nil
	case reply.Redirects():
		return reply
	case reply.IsDownload():
		if tr.opening {
			tr.fail(errDownload)
		}
		return nil
	}
	opening := tr.opening
	tr.opening = false
	page := &model.Page{URL: address, ContentType: reply.Header.Get("Content-Type"), Body: reply.Body, Fetched: time.Now()}
	if !tr.setHTMLType(reply) {
		if opening { // JSON or a feed is read as it came
			tr.unrendered = page
		}
		return nil
	}
	if err := tr.inspect(page); err != nil {
		tr.fail(err)
		return nil
	}
	tr.address = address
	return reply
}

// inspect returns why the browser is not to have a page, or nil. tr.mu is held.
func (tr *traffic) inspect(page *model.Page) error {
	doc, err := dom.Parse(page, tr.request.Encoding)
	if err != nil {
		return nil // the browser may make more of it
	}
	interstitial := doc.Interstitial()
	// A challenge's script is not run: passing it would be working round a block.
	if interstitial == model.Challenge {
		return &model.Fault{Reason: model.AccessDenied, Message: interstitial.Advice(), Cause: model.ErrChallenge}
	}
	if tr.atLogin = interstitial == model.Login; tr.request.Inspect != nil {
		return tr.request.Inspect(doc)
	}
	return nil
}

func (tr *traffic) showsLogin() bool {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return tr.atLogin
}

// setHTMLType gives a reply that is HTML the type and charset that sujip would read it by, and reports whether it is.
func (tr *traffic) setHTMLType(reply *gate.Reply) bool {
	given, params, _ := mime.ParseMediaType(reply.Header.Get("Content-Type"))
	if given != "text/html" && given != "application/xhtml+xml" && !strings.HasPrefix(http.DetectContentType(reply.Body), "text/html") {
		return false
	}
	charset := cmp.Or(tr.request.Encoding, params["charset"])
	// Left to itself, the browser takes UTF-8 that is not declared for a legacy charset.
	if charset == "" && utf8.Valid(reply.Body) && utf8.RuneCount(reply.Body) < len(reply.Body) {
		charset = "utf-8"
	}
	if given != "application/xhtml+xml" {
		given = "text/html"
	}
	if charset != "" {
		given += "; charset=" + charset
	}
	reply.Header.Set("Content-Type", given)
	return true
}

// beginAction starts the counts again, for a page that sujip opens or for something done on the page.
func (tr *traffic) beginAction(opening bool) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.releaseSlot()
	tr.requests, tr.framed, tr.hosts, tr.hops, tr.opening, tr.unrendered = 0, 0, nil, 0, opening, nil
	tr.calls.beginAction()
}

// acquireSlot waits for the host's slot, for something done on the page.
func (tr *traffic) acquireSlot() error {
	tr.beginAction(false)
	address := tr.location()
	tr.clock.pause()
	defer tr.clock.resume()
	slot, err := tr.session.AcquireSlot(tr.ctx, address.String())
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.hosts = append(tr.hosts, address.Hostname())
	tr.keepSlot(slot)
	return err
}

// setActive says whether the tab is being worked on. One that is not holds no slot.
func (tr *traffic) setActive(active bool) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.active = active
	tr.releaseSlot()
}

// keepSlot holds a slot until the action ends, unless another navigation is waiting. tr.mu is held.
func (tr *traffic) keepSlot(slot *gate.Slot) {
	tr.releaseSlot()
	if tr.slot = slot; tr.fetching > 0 || !tr.active {
		tr.releaseSlot()
	}
}

func (tr *traffic) releaseSlot() {
	tr.slot.Release()
	tr.slot = nil
}

func (tr *traffic) location() *url.URL {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return tr.address
}

// frameFault returns what kept a frame from its last document, or nil.
func (tr *traffic) frameFault(frame cdp.FrameID) error {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return tr.frames[frame]
}

// asSent returns the page that sujip opened, if it was not HTML.
func (tr *traffic) asSent() *model.Page {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return tr.unrendered
}

// madeRequest reports whether the action has made a request.
func (tr *traffic) madeRequest() bool {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return tr.requests > 0
}
