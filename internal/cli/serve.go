package cli

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"

	"sujip/internal/app"
	"sujip/internal/config"
	"sujip/internal/mcp"
	"sujip/internal/web"
	"sujip/internal/web/api"
	"sujip/internal/web/dashboard"
)

type serveCmd struct {
	Listen      string `placeholder:"ADDR" help:"The host and port to listen on. Overrides server.listen (default: 127.0.0.1:8080)."`
	Concurrency int    `placeholder:"N" default:"64" help:"How many sources run at once (default: ${default})."`

	samples []string // the demo's practice postings
}

func (*serveCmd) Help() string {
	return `Runs each source at its schedule, and reloads the config when it changes.
Off loopback it needs server.token.

Examples:

    sujip serve
    sujip serve --listen 0.0.0.0:8080`
}

func (c *serveCmd) Run(ctx context.Context, e *env) error {
	if c.Concurrency < 1 {
		return app.Invalidf("--concurrency must be 1 or more")
	}
	a, err := e.load()
	if err != nil {
		return err
	}
	listener, err := c.listen(a.Config)
	if err != nil {
		return err
	}
	defer listener.Close()
	return c.serve(ctx, e, a, listener)
}

// listen opens no port that the config does not protect.
func (c *serveCmd) listen(cfg *config.Config) (*net.TCPListener, error) {
	text := cmp.Or(c.Listen, cfg.Server.Listen)
	address, err := net.ResolveTCPAddr("tcp", text)
	if err != nil {
		return nil, app.Invalidf("cannot listen on %q (%w): give a host and a port, such as 127.0.0.1:8080", text, err)
	}
	if err := protects(cfg, address); err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w: choose another address with --listen", err)
	}
	return listener, nil
}

func protects(cfg *config.Config, address *net.TCPAddr) error {
	if strings.TrimSpace(cfg.Server.Token.Reveal()) == "" && !address.IP.IsLoopback() {
		return app.Refused(fmt.Errorf("%s can be reached from other machines, so it needs a token: "+
			"set `server: {token: \"${SUJIP_TOKEN}\"}` to a long random text, or listen on 127.0.0.1", address))
	}
	return nil
}

// serve runs the daemon and answers on the listener until ctx ends.
func (c *serveCmd) serve(ctx context.Context, e *env, a *app.App, listener *net.TCPListener) error {
	address := listener.Addr().(*net.TCPAddr)
	d, err := a.StartDaemon(ctx, app.DaemonInput{Concurrency: c.Concurrency, Check: func(next *config.Config) error {
		if c.Listen == "" && next.Server.Listen != a.Config.Server.Listen {
			a.Log.Warn("`server.listen` has changed, which takes a restart", "listening", address.String())
		}
		return protects(next, address)
	}})
	if err != nil {
		return err
	}
	defer d.Stop()

	guard := web.NewGuard(func() config.Secret { return d.Config().Server.Token }, d)
	pages := dashboard.New(dashboard.Options{Daemon: d, Guard: guard, Version: a.Version, Command: e.command, Samples: c.samples})
	a.Log.Info("serving", "url", "http://"+address.String(), "sources", len(a.Config.Sources))
	routes := http.NewServeMux()
	routes.Handle("/mcp", mcp.Handler(d, a.Version))
	routes.Handle("/", api.New(d, a.Version, pages))
	return web.Serve(ctx, listener, guard.Protect(routes), a.Log)
}
