package browser

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"sujip/internal/config"
	"sujip/internal/model"
)

// Read opens the page, takes its steps, and returns it as it then stands. The list, which may be nil,
// gets the page throughout the last step, and keeps what it has if Read fails.
func (t *Tab) Read(ctx context.Context, list List) (last *model.Page, err error) {
	t.list = cmp.Or[List](list, &lengthList{})
	err = t.work(ctx, func() error {
		if err := t.open(nil, t.request.URL); err != nil {
			return err
		}
		if last = t.traffic.asSent(); last != nil {
			_, err := t.list.Add(last)
			return err
		}
		if err := t.steps(); err != nil {
			return err
		}
		last, err = t.finish()
		return err
	})
	return last, err
}

// Capped reports whether a step's `times` or `scroll` ran out while the list was still growing.
func (t *Tab) Capped() bool { return t.capped }

// Clicked reports whether a step has clicked since the last one that typed, as one that sends a form does.
func (t *Tab) Clicked() bool { return t.clicked }

// Last returns the page as it was last gathered, or nil. It is still there after a Read that failed.
func (t *Tab) Last() *model.Page { return t.last }

// HasNext reports whether the page has a button that can be clicked.
func (t *Tab) HasNext(ctx context.Context, button string) (found bool, err error) {
	err = t.work(ctx, func() error {
		frame, err := t.button(button)
		found = frame != ""
		return err
	})
	return found, err
}

// Next clicks a button, and hands the list the page until it finds something new there.
// It reports false if the button is gone, or changes nothing.
func (t *Tab) Next(ctx context.Context, button string, list List) (changed bool, err error) {
	t.list = list
	t.traffic.beginPage()
	err = t.work(ctx, func() error {
		change, _, err := t.click(button, true)
		if changed = change != Nothing; err != nil || changed {
			return err
		}
		return t.ended()
	})
	return changed, err
}

// open navigates. It returns once the new document has begun.
func (t *Tab) open(base *url.URL, text string) error {
	address, err := webURL(base, text)
	if err != nil {
		return err
	}
	address.User = nil // the gate sends the start URL's credentials, and a page with them cannot call fetch
	t.traffic.beginPage()
	t.traffic.beginAction(true)
	t.clock.reset()
	t.frame = ""
	opened, err := cdp.Call(t.ctx, t.window.cdp, page.Navigate, page.NavigateParams{URL: address.String()})
	switch {
	case err != nil || t.ctx.Err() != nil:
		return cmp.Or(err, t.ctx.Err())
	case opened.ErrorText != "" && t.traffic.asSent() == nil:
		return model.Faultf(model.Browser, "the browser would not open the page (%s): check the URL", opened.ErrorText)
	default:
		return nil
	}
}

// ready waits for a page that has just been opened. With `wait`, it need not come to rest.
func (t *Tab) ready() error {
	limit := untilTimeout
	if t.request.Recipe.Wait != "" || slices.ContainsFunc(t.request.Recipe.Steps, func(s config.Step) bool { return s.Wait != "" }) {
		limit = t.pendingTimeout()
	}
	_, err := t.settle(quietTime, limit)
	return err
}

// finish gathers the page for the last time.
func (t *Tab) finish() (*model.Page, error) {
	if t.frame == "" && t.request.MayLackFrame {
		t.request.Recipe.Frame = ""
	}
	if frame := t.request.Recipe.Frame; frame != "" && t.frame == "" {
		if _, err := t.await(frame, frameOwner); err != nil {
			return nil, err
		}
		if err := t.ready(); err != nil {
			return nil, err
		}
	}
	if _, err := t.gather(); err != nil {
		return nil, err
	}
	if t.list.Empty() {
		if _, err := t.outcome(true); err != nil {
			return nil, err
		}
	}
	if _, onePage := t.list.(*lengthList); onePage || t.list.Empty() {
		if err := t.ended(); err != nil {
			return nil, err
		}
	}
	if t.last == nil {
		return nil, model.Faultf(model.Browser, "the frame `%s` went away before it was read: name what to wait for in `browser.wait`", t.request.Recipe.Frame)
	}
	return t.last, nil
}
