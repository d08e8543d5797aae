package browser

import (
	"time"

	"sujip/internal/model"
)

// List gathers the items of a page that changes.
type List interface {
	// Add takes the page as it stands now.
	Add(page *model.Page) (Change, error)
	// Reset forgets what has been gathered.
	Reset()
	// Empty reports whether nothing has been gathered.
	Empty() bool
}

// Change is what one more look at a page gave.
type Change int

// The changes.
const (
	Nothing  Change = iota // no new item
	Longer                 // new items, beside all those that were shown before
	Replaced               // new items, in place of some or of none
)

// lengthList stands in for a page without items, which gives more when it grows.
type lengthList struct {
	longest int
}

func (l *lengthList) Reset()      { l.longest = 0 }
func (l *lengthList) Empty() bool { return false }

func (l *lengthList) Add(page *model.Page) (Change, error) {
	before := l.longest
	if l.longest = max(before, len(page.Body)); before == 0 || before == l.longest {
		return Nothing, nil
	}
	return Longer, nil
}

// snapshot returns the page, or the frame that is read. It is nil while that frame is not there.
func (t *Tab) snapshot() (page *model.Page, err error) {
	err = t.retryOnNavigation(func() error {
		frames, err := t.frames()
		if err != nil || t.request.Recipe.Frame != "" && len(frames) == 1 {
			return err
		}
		page, err = t.serialize(frames[0], "snapshot", t.scrolls())
		return err
	})
	return page, err
}

// gather hands the page to the list.
func (t *Tab) gather() (Change, error) {
	page, err := t.snapshot()
	if err != nil || page == nil {
		return Nothing, err
	}
	if len(page.Body) > int(t.limits.MaxBody) { // the agent counts characters
		return Nothing, t.tooLarge()
	}
	t.last = page
	change, err := t.list.Add(page)
	if change != Nothing {
		t.traffic.calls.ignoreUnneeded()
	}
	return change, err
}

// outcome waits for what an action brings. Before it says that this is nothing, it waits for longer.
func (t *Tab) outcome(sure bool) (Change, error) {
	began := time.Now()
	for quiet := quietTime; ; {
		settled, err := t.settle(quiet, t.pendingTimeout()+quiet)
		if err != nil {
			return Nothing, err
		}
		change, err := t.gather()
		if err != nil || change != Nothing {
			return change, err
		}
		// A page that is never quiet has had its chance once a silent request would have timed out.
		_, busy := t.traffic.calls.activity()
		if settled && (quiet == longQuietTime || !sure) || !busy && time.Since(began) > t.limits.ReadTimeout {
			return Nothing, nil
		}
		if settled {
			quiet = longQuietTime
		}
	}
}

// ended returns the fault of a list that seems to have ended, but whose page could not fetch more.
func (t *Tab) ended() error {
	fault := t.traffic.calls.failure()
	if fault == nil {
		return nil
	}
	if _, onePage := t.list.(*lengthList); onePage && (t.request.Lacking == nil || t.last == nil || !t.request.Lacking(t.last)) {
		return nil
	}
	return fault
}
