package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"strings"

	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/daemon"
	"sujip/internal/model"
	"sujip/internal/notify/alert"
	"sujip/internal/posting"
	"sujip/internal/store"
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

func (c *serveCmd) Run(ctx context.Context, a *app) error {
	if c.Concurrency < 1 {
		return usagef("--concurrency must be 1 or more")
	}
	cfg, err := a.loadConfig()
	if err != nil {
		return err
	}
	listener, err := c.listen(cfg)
	if err != nil {
		return err
	}
	defer listener.Close()
	return c.serve(ctx, a, cfg, listener)
}

// listen opens no port that the config does not protect.
func (c *serveCmd) listen(cfg *config.Config) (*net.TCPListener, error) {
	text := cmp.Or(c.Listen, cfg.Server.Listen)
	address, err := net.ResolveTCPAddr("tcp", text)
	if err != nil {
		return nil, usagef("cannot listen on %q (%w): give a host and a port, such as 127.0.0.1:8080", text, err)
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
		return usagef("%s can be reached from other machines, so it needs a token: "+
			"set `server: {token: \"${SUJIP_TOKEN}\"}` to a long random text, or listen on 127.0.0.1", address)
	}
	return nil
}

// serve runs the daemon and answers on the listener until ctx ends.
func (c *serveCmd) serve(ctx context.Context, a *app, cfg *config.Config, listener *net.TCPListener) error {
	db, err := a.openStore(ctx, cfg)
	if err != nil {
		return err
	}
	address := listener.Addr().(*net.TCPAddr)
	d, err := daemon.Start(ctx, daemon.Options{Config: cfg, Store: db, Log: a.log, Concurrency: c.Concurrency,
		Build: func(next *config.Config, previous *daemon.Parts) (*daemon.Parts, error) {
			if err := protects(next, address); err != nil {
				return nil, err
			}
			if c.Listen == "" && next.Server.Listen != cfg.Server.Listen {
				a.log.Warn("`server.listen` has changed, which takes a restart", "listening", address.String())
			}
			return a.newParts(next, db, previous)
		},
	})
	if err != nil {
		return err
	}
	defer d.Stop()
	d.Go(alert.New(d.Config, db, a.log).Follow)

	guard := web.Guard{Token: func() config.Secret { return d.Config().Server.Token }}
	pages := dashboard.New(dashboard.Options{Daemon: d, Guard: guard, Version: currentVersion(), Command: a.command, Samples: c.samples})
	a.log.Info("serving", "url", "http://"+address.String(), "sources", len(cfg.Sources))
	return web.Serve(ctx, listener, guard.Protect(api.New(d, currentVersion(), pages)), a.log)
}

// under returns an app for the life of one config. It hides that config's secrets, whatever comes after it, and has its own closers.
func (a *app) under(cfg *config.Config) *app {
	child := newApp(a.globals)
	child.console.to = a.console
	child.console.config.Store(cfg)
	return child
}

// newParts makes all that the daemon needs of one config.
func (a *app) newParts(cfg *config.Config, db *store.Store, previous *daemon.Parts) (parts *daemon.Parts, err error) {
	a = a.under(cfg)
	defer func() {
		if err != nil {
			a.close()
		}
	}()
	parts = &daemon.Parts{Close: a.close, Tasks: a.reportTasks(cfg, db)}
	if parts.Gate, err = a.newGate(a.gateOptions(cfg, db)); err != nil {
		return nil, err
	}
	parts.Postings, err = posting.New(a.postingOptions(cfg, parts.Gate, db))
	if err != nil {
		return nil, usageError{err}
	}
	collectOne := a.newCollector(cfg, parts.Gate, db).Run
	if client := a.redis(cfg); client != nil {
		collectOne, parts.HandedOn = enqueuer(cfg, client), client.Busy
	}
	parts.Run = func(ctx context.Context, source *config.Source, progress *collect.Progress) {
		a.logRun(ctx, collectOne(ctx, source, collect.Request{Progress: progress}))
	}
	if previous != nil {
		parts.Gate.Succeed(previous.Gate)
	}
	a.warn(cfg)
	return parts, nil
}

func (a *app) logRun(ctx context.Context, run model.Run) {
	level, attrs := slog.LevelInfo, []slog.Attr{
		slog.String("source", run.Source), slog.Int64("run", run.ID), slog.String("status", string(run.Status)),
		slog.Int("items", run.Items), slog.Int("new", run.New), slog.Int("updated", run.Updated), slog.Int64("duration_ms", run.DurationMS),
	}
	if !handedOn(run.Status) {
		level, attrs = slog.LevelWarn, append(attrs, slog.String("reason", string(run.Reason)))
		if len(run.Problems) > 0 {
			attrs = append(attrs, slog.String("problem", run.Problems[0].Message))
		}
	}
	a.log.LogAttrs(ctx, level, "run", attrs...)
}
