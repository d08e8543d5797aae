package browser

import (
	"cmp"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"

	"sujip/internal/config"
	"sujip/internal/fetch"
	"sujip/internal/model"
)

// steps waits for the page, and takes the recipe's steps.
//
// `wait` may name something that the page opens with or something that the steps bring about. So it is
// looked for before each step, and insisted on before one that extends the list, or else at the end.
func (t *Tab) steps() error {
	recipe := t.request.Recipe
	wanted := recipe.Wait
	if wanted == "" || len(recipe.Steps) > 0 {
		if err := t.ready(); err != nil {
			return err
		}
	}
	var before config.Step
	for i, step := range recipe.Steps {
		if wanted != "" {
			seen, err := t.waitBefore(wanted, recipe.Steps[i:])
			if err != nil {
				return err
			}
			if seen {
				wanted = ""
			}
		}
		// What a list has recycled is lost unless it is kept, and a wait for it does not make it another list.
		if !extends(before) || step.Wait == "" && !extends(step) {
			t.list.Reset()
		}
		if err := t.step(step, before.Fill != "", i == len(recipe.Steps)-1); err != nil {
			return err
		}
		before = step
	}
	if wanted != "" {
		return t.wait(wanted)
	}
	return nil
}

// waitBefore waits for `wait`, unless the steps that are left have something to act on without it.
func (t *Tab) waitBefore(wanted string, left []config.Step) (seen bool, err error) {
	err = t.poll(wanted, func() (bool, error) {
		frame, err := t.find(wanted, anyElement)
		if seen = frame != ""; seen || err != nil {
			return seen, err
		}
		for _, step := range left {
			if extends(step) {
				break
			}
			if step.Goto != "" || step.Wait != "" {
				return true, nil
			}
			if frame, err := t.find(step.Click+step.Fill, control); frame != "" || err != nil {
				return true, err
			}
		}
		return false, nil
	})
	if seen && err == nil {
		err = t.wait(wanted)
	}
	return seen, err
}

func extends(step config.Step) bool { return step.Scroll > 0 || step.Times > 1 }

func (t *Tab) scrolls() bool {
	return slices.ContainsFunc(t.request.Recipe.Steps, func(s config.Step) bool { return s.Scroll > 0 })
}

func (t *Tab) step(step config.Step, afterFill, last bool) error {
	t.clock.reset()
	switch {
	case step.Wait != "":
		return t.wait(step.Wait)
	case step.Goto != "":
		if err := t.open(t.traffic.location(), step.Goto); err != nil {
			return err
		}
		if t.traffic.asSent() != nil {
			return model.Faultf(model.Unreadable, "a `goto` step leads to something that is not HTML: check its URL")
		}
		return t.ready()
	case step.Fill != "":
		return t.fill(step.Fill, step.Text)
	case step.Scroll > 0:
		return t.scrollTimes(step.Scroll)
	case afterFill && step.Times <= 1:
		return t.submit(step.Click)
	default:
		return t.clickTimes(step.Click, max(step.Times, 1), last)
	}
}

// wait waits for an element, and a little for what comes with it.
func (t *Tab) wait(selector string) error {
	if _, err := t.await(selector, anyElement); err != nil {
		return err
	}
	t.clock.reset()
	_, err := t.settle(quietTime, t.pendingTimeout())
	return err
}

// beginAction takes the host's slot, and gives the page its whole time again.
func (t *Tab) beginAction() error {
	if err := t.traffic.acquireSlot(); err != nil {
		return err
	}
	t.clock.reset()
	t.answered = time.Now()
	return t.callInFrames("beginAction")
}

// callInFrames calls a function of the agent in the page, and in the frame that is read.
func (t *Tab) callInFrames(function string) error {
	return t.retryOnNavigation(func() error {
		frames, err := t.frames()
		for _, frame := range frames {
			if err := t.window.call(t.ctx, frame, nil, function); err != nil {
				return err
			}
		}
		return err
	})
}

func (t *Tab) fill(input string, text config.Secret) error {
	if err := t.beginAction(); err != nil {
		return err
	}
	frame, err := t.await(input, control)
	if err != nil {
		return err
	}
	if err := t.checkSecret(frame, text); err != nil {
		return err
	}
	var wrong string
	if err := t.window.call(t.ctx, frame, &wrong, "fill", text.Reveal()); err != nil {
		return err
	}
	if wrong != "" {
		return model.Faultf(model.Browser, "`%s` %s: correct the `fill` step", input, wrong)
	}
	_, err = t.settle(quietTime, t.pendingTimeout())
	return err
}

// checkSecret keeps a secret from being typed into a page that a redirect or a frame has put in the site's place.
func (t *Tab) checkSecret(frame cdp.FrameID, text config.Secret) error {
	shown, err := t.serialize(frame, "snapshot", false)
	if err != nil {
		return err
	}
	if t.clicked = false; t.request.BeforeFill != nil {
		if err := t.request.BeforeFill(shown); err != nil {
			return err
		}
	}
	return t.traffic.session.CheckSecret(fetch.Request{URL: shown.URL.String(), Origin: t.request.Origin}, text.Reveal())
}

// submit sends a form. Its button must be there, and what the page showed before is not gathered.
func (t *Tab) submit(button string) error {
	if _, err := t.await(button, control); err != nil {
		return err
	}
	if _, err := t.gather(); err != nil {
		return err
	}
	change, _, err := t.click(button, false)
	if err == nil && change == Nothing && !t.list.Empty() { // the old list must not pass for the results
		err = t.ended()
	}
	t.list.Reset()
	return err
}

// clickTimes clicks until the button is gone or adds nothing.
func (t *Tab) clickTimes(button string, times int, last bool) error {
	if _, err := t.gather(); err != nil {
		return err
	}
	hadItems := !t.list.Empty()
	var change Change
	for range times {
		var clicked bool
		var err error
		if change, clicked, err = t.click(button, times > 1 || last); err != nil {
			return err
		}
		if !clicked && times == 1 {
			t.browser.log.Debug("nothing to click", "selector", button)
		}
		if change == Nothing && t.list.Empty() {
			return nil // the list may come with a later step
		}
		if change == Nothing {
			return t.ended()
		}
	}
	// One click that puts another list in the first one's place is a choice, such as of a tab, and no cap.
	if times == 1 && (!hadItems || change == Replaced && !last) {
		return nil
	}
	frame, err := t.button(button)
	if err != nil || frame == "" {
		return cmp.Or(err, t.ended())
	}
	t.capped = true
	return nil
}

// button looks for a control. One that is not there may be hidden while the page loads, so it looks again later.
func (t *Tab) button(selector string) (cdp.FrameID, error) {
	if frame, err := t.find(selector, control); err != nil || frame != "" {
		return frame, err
	}
	if _, err := t.settle(longQuietTime, t.pendingTimeout()+longQuietTime); err != nil {
		return "", err
	}
	if _, err := t.gather(); err != nil {
		return "", err
	}
	return t.find(selector, control)
}

// click clicks once if the button is there, and gathers what that brings.
func (t *Tab) click(button string, sure bool) (change Change, clicked bool, err error) {
	frame, err := t.button(button)
	if err != nil || frame == "" {
		return Nothing, false, err
	}
	if err := t.beginAction(); err != nil {
		return Nothing, false, err
	}
	for !clicked { // the page may have drawn the button anew while the slot was waited for
		if frame, err = t.find(button, control); err != nil || frame == "" {
			return Nothing, false, err
		}
		// A click that navigates may take its document away before the answer comes.
		if err := t.window.call(t.ctx, frame, &clicked, "click"); err != nil {
			clicked = true
		}
	}
	t.clicked = true
	change, err = t.outcome(sure)
	return change, true, err
}

// scrollTimes scrolls to the end until that adds nothing.
func (t *Tab) scrollTimes(times int) error {
	if _, err := t.gather(); err != nil {
		return err
	}
	for range times {
		added, err := t.scroll()
		if err != nil || !added {
			return cmp.Or(err, t.ended())
		}
	}
	t.capped = true
	return nil
}

// scroll goes to the page's present end, a screen at a time, and reports whether that added items.
func (t *Tab) scroll() (added bool, err error) {
	if err := t.beginAction(); err != nil {
		return false, err
	}
	var frame cdp.FrameID
	err = t.retryOnNavigation(func() error {
		frames, err := t.frames()
		if err != nil {
			return err
		}
		frame = frames[0]
		if _, err := t.choose(frame, t.request.Items, control); err != nil {
			return err
		}
		return t.window.call(t.ctx, frame, nil, "beginScroll")
	})
	for further := true; further && err == nil; {
		if err := t.window.call(t.ctx, frame, &further, "scroll"); err != nil {
			further = false // the document is gone, and the next one is gathered
		}
		var change Change
		if change, err = t.outcome(!further && !added); err != nil || change == Nothing {
			continue
		}
		added = true
		// A list that fetches rows for each screen gets a slot for each.
		if t.clock.reset(); further && t.traffic.madeRequest() {
			err = t.beginAction()
		} else {
			err = t.callInFrames("beginAction")
		}
	}
	return added, err
}
