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
	if err != nil || r.Own.Get("Upgrade-Insecure-Requests") == "" { // only a link's download lacks that header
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
		n.Prompt = slices.Contains(tr.hosts, address.Hostname())
		tr.hosts = append(tr.hosts, address.Hostname())
	} else {
		if tr.framed++; tr.framed > maxFrames {
			tr.frames[ev.FrameID] = model.Faultf(model.TooLarge, "the page loads more than %d frames: use the frame's own URL", maxFrames)
			return false
		}
		n.Prompt, n.Once = true, tr.request.Recipe.Frame == ""
	}
	// The navigation takes a turn of its own, and might wait for ever for the one that its tab holds.
	tr.endTurn()
	tr.fetching++
	tr.clock.pause()
	done := tr.calls.begin(ev.ResourceType, r, tr.address)
	tr.handlers.Go(func() {
		defer done(nil)
		reply, turn, err := tr.session.Navigate(tr.ctx, n)
		tr.clock.resume()
		tr.mu.Lock()
		tr.fetching--
		tr.keepTurn(turn)
		if top {
			reply = tr.arrive(address, reply, err)
		} else if tr.frames[ev.FrameID] = err; err == nil {
			tr.declare(reply)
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

// arrive returns the reply to the page's navigation, or nil if the browser is not to have it. tr.mu is held.
func (tr *traffic) arrive(address *url.URL, reply *gate.Reply, err error) *gate.Reply {
	switch {
	case err != nil:
		tr.fail(err)
		return nil
	case reply.Redirects():
		return reply
	case reply.IsDownload():
		if tr.asked {
			tr.fail(model.Faultf(model.Unreadable, "the URL starts a download, which the browser does not open: leave `browser` out"))
		}
		return nil
	}
	asked := tr.asked
	tr.asked = false
	page := &model.Page{URL: address, ContentType: reply.Header.Get("Content-Type"), Body: reply.Body, Fetched: time.Now()}
	if !tr.declare(reply) {
		if asked { // JSON or a feed is read as it came
			tr.unrendered = page
		}
		return nil
	}
	// A challenge's script is not run: passing it would be working round a block.
	if doc, err := dom.Parse(page, tr.request.Encoding); err == nil && doc.Wall() == model.Challenge {
		tr.fail(model.Faultf(model.AccessDenied, "%s", model.Challenge.Advice()))
		return nil
	}
	tr.address = address
	return reply
}

// declare gives a reply that is HTML the type and charset that sujip would read it by, and reports whether it is.
func (tr *traffic) declare(reply *gate.Reply) bool {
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
	tr.endTurn()
	tr.requests, tr.framed, tr.hosts, tr.hops, tr.asked, tr.unrendered = 0, 0, nil, 0, opening, nil
	tr.calls.beginAction()
}

// takeTurn waits for the host's turn, for something done on the page.
func (tr *traffic) takeTurn() error {
	tr.beginAction(false)
	address := tr.location()
	tr.clock.pause()
	defer tr.clock.resume()
	turn, err := tr.session.Hold(tr.ctx, address.String())
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.hosts = append(tr.hosts, address.Hostname())
	tr.keepTurn(turn)
	return err
}

// attend says whether the tab is being worked on. One that is not holds no turn.
func (tr *traffic) attend(attended bool) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.attended = attended
	tr.endTurn()
}

// keepTurn holds a turn until the action ends, unless another navigation is waiting. tr.mu is held.
func (tr *traffic) keepTurn(turn *gate.Turn) {
	tr.endTurn()
	if tr.turn = turn; tr.fetching > 0 || !tr.attended {
		tr.endTurn()
	}
}

func (tr *traffic) endTurn() {
	tr.turn.End()
	tr.turn = nil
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

// askedMore reports whether the action has made a request.
func (tr *traffic) askedMore() bool {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return tr.requests > 0
}
