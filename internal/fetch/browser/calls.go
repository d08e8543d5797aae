package browser

import (
	"errors"
	"hash/maphash"
	"net/http"
	"net/url"
	"regexp"
	"sync"

	"github.com/chromedp/cdproto/network"
	"golang.org/x/net/publicsuffix"

	"sujip/internal/fetch/gate"
	"sujip/internal/model"
)

// pollAfter is how often a request may repeat in one action before it is taken for polling,
// which a page is not waited for.
const pollAfter = 2

var (
	cacheBusters = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[?&](t|_|ts|r)=[^&]*|\d{10,}`) })
	digits       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+`) })
)

// calls follows a page's requests: whether any is under way, and whether its calls for data fail.
type calls struct {
	mu        sync.Mutex
	underWay  int
	events    int // requests that began or ended
	seed      maphash.Seed
	repeats   map[uint64]int
	endpoints map[string]*endpoint
}

// endpoint is a URL that scripts call, whatever its query and its numbers.
type endpoint struct {
	worked   bool         // it has answered well
	unneeded bool         // it never has, and the list grew all the same
	fault    *model.Fault // of its last call
}

func newCalls() *calls {
	return &calls{seed: maphash.MakeSeed(), repeats: map[uint64]int{}, endpoints: map[string]*endpoint{}}
}

func (c *calls) beginAction() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.repeats)
}

// begin notes a request of the page at an address. done takes its fault.
func (c *calls) begin(kind network.ResourceType, r gate.Relayed, page *url.URL) (done func(error)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	same := maphash.String(c.seed, cacheBusters().ReplaceAllString(r.URL+"&"+string(r.Body[:min(len(r.Body), 64<<10)]), ""))
	c.repeats[same]++
	awaited := kind == network.ResourceTypeDocument || kind != network.ResourceTypePing && c.repeats[same] <= pollAfter
	if awaited {
		c.underWay++
		c.events++
	}
	return func(err error) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if awaited {
			c.underWay--
			c.events++
		}
		// The browser's own question before a call to another origin says nothing about the call.
		if (kind == network.ResourceTypeXHR || kind == network.ResourceTypeFetch) && (r.Method != http.MethodOptions || err != nil) {
			c.note(r.URL, page, err)
		}
	}
}

// note keeps a failure that may have cut the list short: one of the site's own, or of an endpoint
// that has worked. The gate's refusals are no fault, and a 404 is how many lists end.
func (c *calls) note(called string, page *url.URL, err error) {
	u, parseErr := url.Parse(called)
	if parseErr != nil {
		return
	}
	name := u.Host + digits().ReplaceAllString(u.Path, "0")
	e := c.endpoints[name]
	if e == nil {
		e = &endpoint{}
		c.endpoints[name] = e
	}
	fault, failed := errors.AsType[*model.Fault](err)
	if !failed {
		e.worked, e.fault = true, nil
		return
	}
	switch status := fault.HTTPStatus; {
	case fault.Reason == model.AddressDenied, errors.Is(fault, gate.ErrUnknownHost):
	case !e.worked && (e.unneeded || status == http.StatusUnauthorized || site(u) != site(page)):
	case fault.Reason == model.HTTPError && status < http.StatusInternalServerError && status != http.StatusRequestTimeout:
	default:
		// It is not the page's own status, by which a caller would take the page for gone.
		e.fault = &model.Fault{Reason: fault.Reason, Temporary: true, Message: "the page's call to " + u.Host + u.Path + " failed: " + fault.Message}
	}
}

func site(u *url.URL) string {
	if name, err := publicsuffix.EffectiveTLDPlusOne(u.Hostname()); err == nil { // which an IP address has not
		return name
	}
	return u.Hostname()
}

// activity returns a number that changes with every request that is waited for, and whether one is under way.
func (c *calls) activity() (events int, busy bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.events, c.underWay > 0
}

// ignoreUnneeded is called when the list has grown: it does not need the endpoints that have only failed.
func (c *calls) ignoreUnneeded() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.endpoints {
		if e.fault != nil && !e.worked {
			e.unneeded, e.fault = true, nil
		}
	}
}

// failure returns the fault of a call that the list may have needed, or nil.
func (c *calls) failure() *model.Fault {
	c.mu.Lock()
	defer c.mu.Unlock()
	var first *model.Fault
	for _, e := range c.endpoints {
		if e.fault != nil && (first == nil || e.fault.Message < first.Message) {
			first = e.fault
		}
	}
	return first
}
