package browser

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdpdom "github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"sujip/internal/html/dom"
	"sujip/internal/html/selector"
	"sujip/internal/model"
)

var (
	//go:embed agent.js
	agentScript string
	//go:embed pending.js
	pendingScript string
)

const (
	agentWorld      = "sujip"
	numberAttribute = "data-sujip-number"
)

// errNoDocument means that a frame had no document to ask, as happens while it navigates.
var errNoDocument = errors.New("the page keeps changing its document")

// evaluate runs an expression in a frame's agent world.
func (w *window) evaluate(ctx context.Context, frame cdp.FrameID, expression string, byValue bool) (*runtime.RemoteObject, error) {
	world, err := cdp.Call(ctx, w.cdp, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: frame, WorldName: agentWorld})
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNoDocument, err)
	}
	params := runtime.EvaluateParams{Expression: expression, ContextID: world.ExecutionContextID, ReturnByValue: &byValue, AwaitPromise: new(true)}
	out, err := cdp.Call(ctx, w.cdp, runtime.Evaluate, params)
	if err == nil && out.Result.ClassName == "ReferenceError" { // a frame's first, empty document gets no agent
		params.Expression = agentScript + expression
		out, err = cdp.Call(ctx, w.cdp, runtime.Evaluate, params)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: %w", errNoDocument, err)
	case out.ExceptionDetails != nil:
		return nil, errors.New(cmp.Or(out.Result.Description, out.ExceptionDetails.Text))
	default:
		return out.Result, nil
	}
}

// call runs a function of agent.js, and decodes what it returns into result, which may be nil.
func (w *window) call(ctx context.Context, frame cdp.FrameID, result any, function string, args ...any) error {
	list, err := json.Marshal(append([]any{}, args...))
	if err != nil {
		return err
	}
	out, err := w.evaluate(ctx, frame, fmt.Sprintf("sujip.%s(...%s)", function, list), true)
	if err != nil || result == nil {
		return err
	}
	return json.Unmarshal(out.Value, result)
}

// serialized is a document as text.
type serialized struct {
	TooLarge bool
	URL      string
	HTML     string
	Charset  string // that the page came in
}

// serialize returns a frame's document through one of the agent's functions that take the size limit first.
func (t *Tab) serialize(frame cdp.FrameID, function string, option any) (*model.Page, error) {
	var w serialized
	if err := t.window.call(t.ctx, frame, &w, function, t.limits.MaxBody, option); err != nil {
		return nil, err
	}
	if w.TooLarge {
		return nil, t.tooLarge()
	}
	address, err := url.Parse(w.URL)
	switch {
	case err == nil && address.Scheme == "chrome-error":
		return nil, model.Faultf(model.Browser, "the browser would not show the page, as when a site forbids framing: use the page's own URL")
	case err != nil || !isWeb(address): // a frame that a script has written
		address = t.traffic.location()
	}
	return &model.Page{URL: address, ContentType: "text/html; charset=utf-8", Body: []byte(w.HTML + dom.CharsetMark(w.Charset)), Fetched: t.opened, Rendered: true}, nil
}

func (t *Tab) tooLarge() *model.Fault {
	return model.Faultf(model.TooLarge, "the rendered page has grown past %d bytes: scroll or click fewer times, or raise `network.max_body`", t.limits.MaxBody)
}

// kind is what an element must be for the agent to choose it.
type kind string

const (
	anyElement kind = "any"
	frameOwner kind = "frame"
	control    kind = "control" // shown and enabled
)

// choose has the agent pick the first match of its kind in a frame, for the next call to act on.
func (t *Tab) choose(frame cdp.FrameID, text string, k kind) (found bool, err error) {
	numbers := []int{}
	if text != "" {
		if numbers, err = t.match(frame, text); err != nil {
			return false, err
		}
	}
	err = t.window.call(t.ctx, frame, &found, "choose", numbers, k)
	return found, err
}

func (t *Tab) match(frame cdp.FrameID, text string) ([]int, error) {
	sel, err := selector.Parse(text)
	if err != nil {
		return nil, err
	}
	numbered, err := t.serialize(frame, "numbered", numberAttribute)
	if err != nil {
		return nil, err
	}
	doc, err := dom.Parse(numbered, "")
	if err != nil {
		return nil, err
	}
	numbers := []int{}
	for _, n := range sel.All(doc.Root) {
		// A text node, or an element that only the parser made, stands for what is round it.
		for ; n != nil; n = n.Parent {
			if number, err := strconv.Atoi(dom.Attr(n, numberAttribute)); err == nil {
				numbers = append(numbers, number)
				break
			}
		}
	}
	return numbers, nil
}

// find chooses an element in the frame that is read or, failing that, in the page round it.
// It returns the element's frame, or "".
func (t *Tab) find(text string, k kind) (frame cdp.FrameID, err error) {
	err = t.retryOnNavigation(func() error {
		frames, err := t.frames()
		for _, in := range frames {
			if found, err := t.choose(in, text, k); err != nil {
				return err
			} else if found {
				frame = in
				break
			}
		}
		return err
	})
	return frame, err
}

// frames returns the frame that `frame` names, if it is there, and then the page's own.
func (t *Tab) frames() ([]cdp.FrameID, error) {
	top := t.window.top
	if t.request.Recipe.Frame == "" {
		return []cdp.FrameID{top}, nil
	}
	if t.frame == "" {
		found, err := t.choose(top, t.request.Recipe.Frame, frameOwner)
		if err != nil {
			return nil, err
		}
		if !found {
			return []cdp.FrameID{top}, nil
		}
		owner, err := t.window.evaluate(t.ctx, top, "sujip.chosen()", false)
		if err != nil {
			return nil, err
		}
		described, err := cdp.Call(t.ctx, t.window.cdp, cdpdom.DescribeNode, cdpdom.DescribeNodeParams{ObjectID: owner.ObjectID})
		if err != nil || described.Node.FrameID == "" {
			return nil, errNoDocument
		}
		t.frame = described.Node.FrameID
	}
	if err := t.traffic.frameFault(t.frame); err != nil {
		return nil, err
	}
	return []cdp.FrameID{t.frame, top}, nil
}

// retryOnNavigation asks again for as long as a navigation takes the document away. The page's time bounds it.
func (t *Tab) retryOnNavigation(ask func() error) error {
	for {
		err := ask()
		if !errors.Is(err, errNoDocument) {
			return err
		}
		t.frame = ""
		if err := t.sleep(pollEvery); err != nil {
			return err
		}
	}
}

func (t *Tab) sleep(d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-t.ctx.Done():
		return t.ctx.Err()
	}
}

func isWeb(u *url.URL) bool { return (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" }
