package gate

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"sujip/internal/config"
	"sujip/internal/fetch"
	"sujip/internal/model"
)

// web is every site at once, served by a real HTTP server over pipes in memory. No socket is
// opened and no name is resolved, and time is virtual.
type web struct {
	t       *testing.T
	options Options
	mux     *http.ServeMux
	began   time.Time
	conns   chan net.Conn
	closed  chan struct{}

	mu     sync.Mutex
	hits   []hit
	dialed []netip.AddrPort
}

type hit struct {
	*http.Request
	at   time.Duration
	body string
}

// pretendPublic is what every name resolves to. It is never dialled for real.
const pretendPublic = "93.184.216.34"

func onWeb(t *testing.T, test func(t *testing.T, w *web)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &web{t: t, mux: http.NewServeMux(), began: time.Now(), conns: make(chan net.Conn), closed: make(chan struct{})}
		network := config.DefaultNetwork()
		network.Delay = config.Delay{}
		w.options = Options{Version: "1.0", Contact: "ops@example.org", Network: network, Dial: w.dial,
			Resolve: func(context.Context, string) ([]netip.Addr, error) { return addrs(pretendPublic), nil }}
		server := &http.Server{Handler: w, ErrorLog: log.New(io.Discard, "", 0)}
		go server.Serve(w) //nolint:errcheck // it ends with Close
		defer server.Close()
		test(t, w)
	})
}

func addrs(texts ...string) (all []netip.Addr) {
	for _, text := range texts {
		all = append(all, netip.MustParseAddr(text))
	}
	return all
}

func (w *web) dial(_ context.Context, to netip.AddrPort) (net.Conn, error) {
	w.mu.Lock()
	w.dialed = append(w.dialed, to)
	w.mu.Unlock()
	client, server := net.Pipe()
	select {
	case w.conns <- server:
		return client, nil
	case <-w.closed:
		return nil, net.ErrClosed
	}
}

func (w *web) Accept() (net.Conn, error) {
	select {
	case conn := <-w.conns:
		return conn, nil
	case <-w.closed:
		return nil, net.ErrClosed
	}
}

func (w *web) Close() error   { close(w.closed); return nil }
func (w *web) Addr() net.Addr { return &net.TCPAddr{} }

func (w *web) ServeHTTP(rw http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	w.mu.Lock()
	w.hits = append(w.hits, hit{Request: r.Clone(r.Context()), at: time.Since(w.began), body: string(body)})
	w.mu.Unlock()
	w.mux.ServeHTTP(rw, r)
}

// on gives each reply once, then the last for ever.
func (w *web) on(pattern string, replies ...http.HandlerFunc) {
	w.mux.HandleFunc(pattern, func(rw http.ResponseWriter, r *http.Request) {
		w.mu.Lock()
		next := replies[0]
		if len(replies) > 1 {
			replies = replies[1:]
		}
		w.mu.Unlock()
		next(rw, r)
	})
}

func reply(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Add(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func ok(body string, header ...string) http.HandlerFunc { return reply(http.StatusOK, body, header...) }

func moved(to string) http.HandlerFunc { return reply(http.StatusFound, "", "Location", to) }

func slow(d time.Duration) http.HandlerFunc {
	return func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-time.After(d):
		case <-r.Context().Done():
		}
	}
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func (w *web) delay(d time.Duration) { w.options.Network.Delay = config.Delay{Min: d, Max: d} }

// gate starts a gate, as a new process would.
func (w *web) gate() *Gate {
	g, err := New(w.options)
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(g.Close)
	return g
}

func (w *web) session() *Session { return w.gate().Session(SessionOptions{}) }

// seen returns the requests whose host and path contain the text.
func (w *web) seen(text string) []hit {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(w.hits), func(h hit) bool { return !strings.Contains(h.Host+h.URL.Path, text) })
}

// wantTimes checks the seconds at which those requests came.
func (w *web) wantTimes(text string, want ...float64) {
	w.t.Helper()
	var got []float64
	for _, h := range w.seen(text) {
		got = append(got, h.at.Seconds())
	}
	if !slices.Equal(got, want) {
		w.t.Errorf("requests for %q came at %v, want %v", text, got, want)
	}
}

func get(t *testing.T, s *Session, url string) *model.Page {
	t.Helper()
	return mustFetch(t, s, fetch.Request{URL: url})
}

func mustFetch(t *testing.T, s *Session, r fetch.Request) *model.Page {
	t.Helper()
	page, err := fetch.Page(t.Context(), s, r)
	if err != nil {
		t.Errorf("%s: %v", r.URL, err)
		return &model.Page{}
	}
	return page
}

// getAll fetches the URLs side by side, queued in their order.
func getAll(t *testing.T, s *Session, urls ...string) {
	var wg sync.WaitGroup
	for _, url := range urls {
		wg.Go(func() { get(t, s, url) })
		synctest.Wait()
	}
	wg.Wait()
}

func refused(t *testing.T, s *Session, url string, reason model.Reason, words string) model.Fault {
	t.Helper()
	page, err := fetch.Page(t.Context(), s, fetch.Request{URL: url})
	fault, isFault := errors.AsType[*model.Fault](err)
	if !isFault || page != nil {
		t.Fatalf("%.80s: got error %v, want a fault of reason %s", url, err, reason)
	}
	if fault.Reason != reason || !strings.Contains(fault.Message, words) {
		t.Errorf("%.80s: got %s %q, want %s with %q", url, fault.Reason, fault.Message, reason, words)
	}
	return *fault
}

func same[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// fakeStore is a Store. With err set, every call fails.
type fakeStore struct {
	robots, pauses sync.Map
	err            error
}

func (m *fakeStore) Robots(_ context.Context, origin string) (model.Robots, bool, error) {
	value, _ := m.robots.Load(origin)
	file, found := value.(model.Robots)
	return file, found && m.err == nil, m.err
}

func (m *fakeStore) SaveRobots(_ context.Context, origin string, file model.Robots) error {
	m.robots.Store(origin, file)
	return m.err
}

func (m *fakeStore) PausedUntil(_ context.Context, host string) (time.Time, error) {
	value, _ := m.pauses.Load(host)
	until, _ := value.(time.Time)
	return until, m.err
}

func (m *fakeStore) Pause(_ context.Context, host string, until time.Time) error {
	m.pauses.Store(host, until)
	return m.err
}
