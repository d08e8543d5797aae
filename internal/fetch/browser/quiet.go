package browser

import (
	"fmt"
	"time"

	"github.com/chromedp/cdproto/cdp"
)

const (
	pollEvery = 30 * time.Millisecond
	// quietTime is how long a page that has nothing under way must stay unchanged to be quiet.
	quietTime = 100 * time.Millisecond
	// longQuietTime is asked for before the conclusion that nothing more will come.
	longQuietTime = time.Second
	// untilTimeout lets a wait take the rest of the page's time.
	untilTimeout = time.Duration(1<<63 - 1)
)

// pendingTimeout is how long an unchanging page is given for its timers, workers and sockets.
func (t *Tab) pendingTimeout() time.Duration { return min(3*time.Second, t.limits.PageTimeout/4) }

// pageState is the state of a page at one moment.
type pageState struct {
	TooLarge bool
	Version  string // changes with the DOM
	Parsing  bool
	Pending  bool // its scripts have put work off
}

func (t *Tab) probe() (all pageState, err error) {
	err = t.retryOnNavigation(func() error {
		all = pageState{}
		frames, err := t.frames()
		for _, frame := range frames {
			var one pageState
			if err := t.window.call(t.ctx, frame, &one, "probe", t.limits.MaxBody); err != nil {
				return err
			}
			if one.TooLarge {
				return t.tooLarge()
			}
			all = pageState{Version: all.Version + one.Version, Parsing: all.Parsing || one.Parsing, Pending: all.Pending || one.Pending}
		}
		return err
	})
	if err == nil {
		t.answered = time.Now()
	}
	return all, err
}

// settle waits until the page has been quiet for so long, and reports false if it gave up at the limit.
func (t *Tab) settle(quiet, limit time.Duration) (bool, error) {
	var last string
	began, changed := time.Now(), time.Now()
	for {
		probed := time.Now() // on a slow machine, the answer may be old by the time that it comes
		p, err := t.probe()
		if err != nil {
			return false, err
		}
		events, busy := t.traffic.calls.activity()
		if state := fmt.Sprint(p.Version, " ", events); state != last || busy || p.Parsing {
			last, changed = state, time.Now()
		}
		if still := probed.Sub(changed); still >= quiet && (!p.Pending || still >= t.pendingTimeout()) {
			return true, nil
		}
		if time.Since(began) >= limit {
			return false, nil
		}
		if err := t.sleep(pollEvery); err != nil {
			return false, err
		}
	}
}

// await waits for an element, and returns its frame.
func (t *Tab) await(selector string, k kind) (frame cdp.FrameID, err error) {
	err = t.poll(selector, func() (bool, error) {
		frame, err = t.find(selector, k)
		return frame != "", err
	})
	return frame, err
}

// poll searches until something is found. If the page's time runs out, the fault names the selector.
func (t *Tab) poll(selector string, search func() (bool, error)) error {
	t.awaited = selector
	for {
		began := time.Now()
		found, err := search()
		if err != nil {
			return err
		}
		if t.answered = time.Now(); found {
			t.awaited = ""
			return nil
		}
		// A large page is slow to search, and needs time of its own.
		if err := t.sleep(max(2*pollEvery, min(time.Since(began), time.Second))); err != nil {
			return err
		}
	}
}
