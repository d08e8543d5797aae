package collect_test

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"path/filepath"
	"strings"
	"testing"

	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/fetch/gate"
	"sujip/internal/ingest"
	"sujip/internal/model"
	"sujip/internal/store"
	"sujip/internal/testkit"
)

// rig is the whole pipeline round one source. Every host name leads to its site, through pipes
// and not sockets, so that it also works in virtual time.
type rig struct {
	*testkit.Site
	t       *testing.T
	db      *store.Store
	cfg     *config.Config
	gate    *gate.Gate
	options collect.Options
	// wrap, if set, stands between the collector and the database.
	wrap func(collect.Sink) collect.Sink
}

func newRig(t *testing.T, source string) *rig {
	return newRigOn(t, filepath.Join(t.TempDir(), "sujip.db"), source)
}

func newRigOn(t *testing.T, database, source string) *rig {
	t.Helper()
	r := &rig{Site: new(testkit.Site), t: t}
	var err error
	if r.db, err = store.Open(t.Context(), database); err != nil {
		t.Fatal(err)
	}
	r.define(source)
	pipes := &pipeListener{conns: make(chan net.Conn), closed: make(chan struct{})}
	server := &http.Server{Handler: r.Site}
	go func() { _ = server.Serve(pipes) }()
	r.gate, err = gate.New(gate.Options{Network: r.cfg.Network, Store: r.db, Dial: pipes.dial,
		Resolve: func(context.Context, string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
		}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		r.gate.Close()
		server.Close()
		r.db.Close()
	})
	return r
}

// define sets the source, given as the inside of a flow mapping. SHOP stands for testkit.ShopFields.
func (r *rig) define(source string) {
	r.t.Helper()
	text := "network: {allow: [127.0.0.1], delay: 0s, retries: 0, backoff: 1ms, cooldown: 0s}\nalerts: {webhook: http://127.0.0.1:9/}\nfiles: {url: files}\n" +
		"sources: [{name: shop, " + strings.ReplaceAll(source, "SHOP", testkit.ShopFields) + "}]"
	var err error
	if r.cfg, err = config.Parse(filepath.Join(r.t.TempDir(), "sujip.yaml"), []byte(text)); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) ingester() *ingest.Ingester {
	return ingest.New(r.db, r.cfg, slog.New(slog.DiscardHandler))
}

func (r *rig) collector() *collect.Collector {
	options := r.options
	options.Config, options.Gate, options.Lookup, options.Sink = r.cfg, r.gate, ingest.Lookup{Store: r.db}, r.ingester().Local()
	options.Sites = r.db
	if r.wrap != nil {
		options.Sink = r.wrap(options.Sink)
	}
	return collect.New(options)
}

func (r *rig) runWith(request collect.Request) model.Run {
	r.Forget()
	return r.collector().Run(r.t.Context(), r.cfg.Sources[0], request)
}

// run runs the source, and requires a verdict such as "ok" or "partial http_error".
func (r *rig) run(verdict string) model.Run {
	r.t.Helper()
	return r.expect(r.runWith(collect.Request{}), verdict)
}

func (r *rig) expect(run model.Run, verdict string) model.Run {
	r.t.Helper()
	if got := strings.TrimSpace(string(run.Status) + " " + string(run.Reason)); got != verdict {
		r.t.Fatalf("got %s, want %s: %+v", got, verdict, run)
	}
	return run
}

// rows returns a query's rows, each with | between its values.
func (r *rig) rows(query string) []string {
	r.t.Helper()
	var rows []string
	_, err := r.db.Query(r.t.Context(), query, func(_ []string, values []model.Value) error {
		texts := make([]string, len(values))
		for i, v := range values {
			texts[i] = v.Text
		}
		rows = append(rows, strings.Join(texts, "|"))
		return nil
	})
	if err != nil {
		r.t.Fatalf("%s: %v", query, err)
	}
	return rows
}

// has requires a query's rows, given with a space between them.
func (r *rig) has(query, want string) {
	r.t.Helper()
	same(r.t, query, strings.Join(r.rows(query), " "), want)
}

// asked requires the last run's requests, given with a space between them.
func (r *rig) asked(want string) {
	r.t.Helper()
	same(r.t, "requests", strings.Join(r.Requests(), " "), want)
}

func (r *rig) exec(statements ...string) {
	r.t.Helper()
	if err := r.db.Write(r.t.Context(), func(tx *store.Tx) error { return tx.AfterSQL(r.t.Context(), statements, "", 0) }); err != nil {
		r.t.Fatal(err)
	}
}

func same[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// says requires that some problem of the run holds the text.
func says(t *testing.T, run model.Run, text string) {
	t.Helper()
	for _, problem := range run.Problems {
		if strings.Contains(problem.Message, text) {
			return
		}
	}
	t.Errorf("no problem says %q: %+v", text, run.Problems)
}

type pipeListener struct {
	conns  chan net.Conn
	closed chan struct{}
}

func (l *pipeListener) dial(ctx context.Context, _ netip.AddrPort) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case l.conns <- far:
		return near, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error   { close(l.closed); return nil }
func (l *pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

const (
	shellPage     = `<!doctype html><html><body><div id="app"></div><script src="/bundle.js"></script></body></html>`
	challengePage = `<html><head><title>Just a moment...</title></head><body><h1>Verify you are human</h1></body></html>`
	loginPage     = `<html><title>Sign in</title><body><form><input name="id"><input type="password"><button>Sign in</button></form></body></html>`
)

// onPage answers one page of a list in another way.
func onPage(page string, odd, usual http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("page") == page {
			odd(w, r)
		} else {
			usual(w, r)
		}
	}
}

// goodPage is any good's own page.
func goodPage(w http.ResponseWriter, r *http.Request) {
	testkit.Body("<h1>A good</h1><p>About "+r.URL.Path+"</p>")(w, r)
}
