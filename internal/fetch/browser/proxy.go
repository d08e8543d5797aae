package browser

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"time"

	"sujip/internal/fetch/gate"
)

// noBypass takes away Chromium's rule that loopback and link-local addresses go direct.
const noBypass = "<-loopback>"

// proxy carries the connections that Chromium opens itself, to where the address rule allows.
type proxy struct {
	url       string
	gate      *gate.Gate
	server    *http.Server
	transport *http.Transport
	forward   http.Handler
}

// newProxy listens on loopback. Its tunnels end with ctx.
func newProxy(ctx context.Context, g *gate.Gate) (*proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	silent := slog.NewLogLogger(slog.DiscardHandler, slog.LevelDebug)
	p := &proxy{url: "http://" + listener.Addr().String(), gate: g}
	p.transport = &http.Transport{
		DialContext:        func(ctx context.Context, _, hostPort string) (net.Conn, error) { return g.Dial(ctx, hostPort) },
		DisableCompression: true,
		IdleConnTimeout:    30 * time.Second,
	}
	p.forward = &httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, Transport: p.transport, ErrorLog: silent}
	p.server = &http.Server{Handler: p, ErrorLog: silent, BaseContext: func(net.Listener) context.Context { return ctx }}
	go func() { _ = p.server.Serve(listener) }() // it ends with close
	return p, nil
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodConnect:
		p.tunnel(w, r)
	case r.URL.Scheme == "http":
		p.forward.ServeHTTP(w, r)
	default:
		w.WriteHeader(http.StatusBadRequest)
	}
}

func (p *proxy) tunnel(w http.ResponseWriter, r *http.Request) {
	site, err := p.gate.Dial(r.Context(), r.Host)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer site.Close()
	browser, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer browser.Close()
	defer context.AfterFunc(r.Context(), func() { _ = site.Close() })()
	// Whichever side ends, for whatever reason, ends the other.
	_, _ = io.WriteString(browser, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(site, buffered)
		_ = site.Close()
	}()
	_, _ = io.Copy(browser, site)
}

func (p *proxy) close() {
	if p != nil {
		_ = p.server.Close()
		p.transport.CloseIdleConnections()
	}
}
