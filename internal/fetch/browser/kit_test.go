package browser

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"sujip/internal/config"
	"sujip/internal/fetch"
	"sujip/internal/fetch/gate"
	"sujip/internal/model"
	"sujip/internal/testkit"
)

// shared is the browser of every test that needs no limits of its own.
var shared *rig

func TestMain(m *testing.M) {
	shared = newRig(config.Network{})
	defer shared.close()
	m.Run()
}

// rig is a browser that may reach 127.0.0.1 and nothing else. Names that end in .test are that
// address, but for trap.test, which is 127.0.0.2.
type rig struct {
	*Browser

	mu      sync.Mutex
	unknown []string // the other names that were asked for
}

func newRig(n config.Network) *rig {
	r := &rig{}
	n.Allow, n.MaxWait = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}, time.Minute
	if n.PerHost == 0 {
		n.PerHost = 8
	}
	if n.PageTimeout == 0 {
		n.PageTimeout = 2 * time.Minute
	}
	g, err := gate.New(gate.Options{Version: "1", Network: n, Resolve: r.resolve})
	if err != nil {
		panic(err)
	}
	r.Browser = New(g, nil)
	return r
}

// ownRig returns a browser for one test.
func ownRig(t testing.TB, n config.Network) *rig {
	r := newRig(n)
	t.Cleanup(r.close)
	return r
}

func (r *rig) close() {
	r.Close()
	r.gate.Close()
}

func (r *rig) resolve(_ context.Context, host string) ([]netip.Addr, error) {
	switch {
	case host == "trap.test":
		return []netip.Addr{netip.MustParseAddr("127.0.0.2")}, nil
	case strings.HasSuffix(host, ".test"):
		return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unknown = append(r.unknown, host)
	return nil, &net.DNSError{IsNotFound: true}
}

func (r *rig) session() *gate.Session { return r.gate.Session(gate.SessionOptions{}) }

// needBrowser lets the test run beside others, if there is a Chromium.
func needBrowser(t *testing.T) {
	testkit.Program(t, "chromium")
	t.Parallel()
}

// texts gathers the text of each <li>, once.
type texts struct{ all, shown []string }

var listItem = regexp.MustCompile(`<li[^>]*>([^<$]+)</li>`)

func (l *texts) Reset()      { *l = texts{} }
func (l *texts) Empty() bool { return len(l.all) == 0 }

func (l *texts) Add(page *model.Page) (Change, error) {
	before, had := l.shown, len(l.all)
	l.shown = nil
	for _, match := range listItem.FindAllSubmatch(page.Body, -1) {
		if l.shown = append(l.shown, string(match[1])); !slices.Contains(l.all, string(match[1])) {
			l.all = append(l.all, string(match[1]))
		}
	}
	switch {
	case len(l.all) == had:
		return Nothing, nil
	case len(before) > 0 && slices.Contains(l.shown, before[0]):
		return Longer, nil
	default:
		return Replaced, nil
	}
}

// reading is what came of a request.
type reading struct {
	items  string // with a space between them
	page   *model.Page
	capped bool
	err    error
}

func (r *rig) read(t testing.TB, session *gate.Session, request Request) reading {
	request.Items = "li"
	tab, err := r.Open(t.Context(), session, request)
	if err != nil {
		return reading{err: err}
	}
	defer tab.Close()
	var list texts
	page, err := tab.Read(t.Context(), &list)
	return reading{items: strings.Join(list.all, " "), page: page, capped: tab.Capped(), err: err}
}

// steps reads a page in the shared browser, as a run of its own.
func steps(t *testing.T, url string, steps ...config.Step) reading {
	return shared.read(t, shared.session(), Request{URL: url, Recipe: config.Browser{Steps: steps}})
}

func (r reading) gives(t testing.TB, items string) reading {
	t.Helper()
	if r.err != nil || r.items != items {
		t.Errorf("got items %q and error %v, want %q", r.items, r.err, items)
	}
	return r
}

func (r reading) fails(t testing.TB, reason model.Reason, words string) reading {
	t.Helper()
	if fault, ok := errors.AsType[*model.Fault](r.err); !ok || fault.Reason != reason || !strings.Contains(fault.Message, words) {
		t.Errorf("got items %q and error %#v, want %s with %q", r.items, r.err, reason, words)
	}
	return r
}

// app returns a page with an empty list, to which its script can add(text).
func app(html, script string) string {
	return `<!doctype html><body style="margin:0"><ul id=list style="margin:0"></ul>` + html + `<script>
		const add = text => list.append(Object.assign(document.createElement('li'), {textContent: text, style: 'height:300px'}));
		` + script + `</script>`
}

// serve returns the URL of a site that has one page.
func serve(t testing.TB, html, script string) string {
	return testkit.NewSite(t).Page("/", app(html, script)).URL + "/"
}

// count returns "0 1 2 ..." up to n, less one.
func count(n int) string {
	return strings.Trim(fmt.Sprint(testkit.Span(0, n-1)), "[]")
}

func named(url, host string) string { return strings.Replace(url, "127.0.0.1", host, 1) }

func same[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (r *rig) render(ctx context.Context, session *gate.Session, request Request) (*model.Page, error) {
	return fetch.Page(ctx, Renderer{r.Browser, session, request}, fetch.Request{URL: request.URL, Origin: request.Origin, Header: request.Header})
}
