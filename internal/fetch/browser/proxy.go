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

// proxy carries the connections that Chromium opens itself for one profile, to where the address rule allows.
type proxy struct {
	url        string
	gate       *gate.Gate
	allowances *allowances
	forward    http.Handler
	close      context.CancelFunc
}

// newProxy listens on loopback, until ctx ends or the proxy is closed.
func newProxy(ctx context.Context, g *gate.Gate, a *allowances) (*proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	silent := slog.NewLogLogger(slog.DiscardHandler, slog.LevelDebug)
	p := &proxy{url: "http://" + listener.Addr().String(), gate: g, allowances: a}
	ctx, p.close = context.WithCancel(ctx)
	transport := &http.Transport{
		DialContext:        func(ctx context.Context, _, hostPort string) (net.Conn, error) { return p.dial(ctx, hostPort) },
		DisableCompression: true,
		IdleConnTimeout:    30 * time.Second,
	}
	p.forward = &httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, Transport: transport, ErrorLog: silent}
	server := &http.Server{Handler: p, ErrorLog: silent, BaseContext: func(net.Listener) context.Context { return ctx }}
	go func() { _ = server.Serve(listener) }() // it ends with Close
	context.AfterFunc(ctx, func() {
		_ = server.Close()
		transport.CloseIdleConnections()
	})
	return p, nil
}

func (p *proxy) dial(ctx context.Context, hostPort string) (net.Conn, error) {
	conn, err := p.gate.Dial(ctx, hostPort)
	if err != nil {
		return nil, err
	}
	return limitedConn{conn, p.allowances}, nil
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
	site, err := p.dial(r.Context(), r.Host)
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
