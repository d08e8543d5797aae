package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"

	"sujip/internal/app"
	"sujip/internal/config"
	"sujip/internal/demo"
)

// demoRows is how many rows of each table the demo shows.
const demoRows = 3

type demoCmd struct {
	Once   bool    `xor:"part" help:"Exit after the summary."`
	Site   *string `xor:"part" placeholder:"VERSION" enum:"old,new" help:"Only serve the practice site, before (old) or after (new) its redesign, for you to collect."`
	Listen string  `placeholder:"ADDR" help:"The loopback address of the dashboard (default: 127.0.0.1:8080, or a free port), or with --site of the site (default: 127.0.0.1:8081)."`
}

func (*demoCmd) Help() string {
	return `Starts a practice site on loopback, collects a month of it into a scratch SQLite file,
and serves the dashboard until you stop it.

Examples:

    sujip demo
    sujip demo --site old`
}

func (c *demoCmd) Run(ctx context.Context, e *env) error {
	if address, err := net.ResolveTCPAddr("tcp", c.Listen); c.Listen != "" && err == nil && !address.IP.IsLoopback() {
		return app.Invalidf("the demo has no token, so it listens only on loopback: give an address such as 127.0.0.1:9000")
	}
	if c.Site != nil {
		return c.serveSite(ctx, e)
	}
	site, err := demo.Start("127.0.0.1:0", true)
	if err != nil {
		return err
	}
	defer site.Close()
	dir, err := os.MkdirTemp("", "sujip-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	defer e.close() // Windows removes no file that is open
	if e.Config, err = site.WriteConfig(dir); err != nil {
		return err
	}
	a, err := e.load()
	if err != nil {
		return err
	}
	var listener *net.TCPListener
	if !c.Once {
		if listener, err = c.listen(a.Config); err != nil {
			return err
		}
		defer listener.Close()
	}
	fmt.Fprintf(e.out, "Collecting the practice site at %s: its past month, then today\n\n", site.URL)
	if err := errors.Join(e.out.Flush(), a.CollectDemoHistory(ctx, site)); err != nil {
		return err
	}
	if _, err := e.showRuns(false, func(watch app.Watch) (app.RunResult, error) { return a.Run(ctx, app.RunInput{Watch: watch}) }); err != nil {
		return err
	}
	if err := e.showFirstRows(ctx, a); err != nil {
		return err
	}
	fmt.Fprint(e.out, "\nThe concert list was redesigned yesterday, on purpose. Its run is suspect, and its rows are safe.\n")
	if c.Once {
		return nil
	}
	fmt.Fprintf(e.out, "\nThe dashboard is at http://%s (Ctrl+C stops it, and removes the demo's files)\n", listener.Addr())
	if err := e.out.Flush(); err != nil {
		return err
	}
	site.SlowDown()
	return (&serveCmd{Concurrency: len(a.Config.Sources), samples: site.Postings()}).serve(ctx, e, a, listener)
}

func (c *demoCmd) serveSite(ctx context.Context, e *env) error {
	site, err := demo.Start(cmp.Or(c.Listen, "127.0.0.1:8081"), *c.Site == "new")
	if err != nil {
		return fmt.Errorf("%w: stop what is using the address, or choose another with --listen", err)
	}
	defer site.Close()
	fmt.Fprintf(e.out, "The practice site is at %s (Ctrl+C stops it)\n", site.URL)
	if err := e.out.Flush(); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

// listen takes any free port if the usual one is taken, but never in place of one that was asked for.
func (c *demoCmd) listen(cfg *config.Config) (*net.TCPListener, error) {
	listener, err := (&serveCmd{Listen: c.Listen}).listen(cfg)
	if err != nil && c.Listen == "" {
		return (&serveCmd{Listen: "127.0.0.1:0"}).listen(cfg)
	}
	return listener, err
}

func (e *env) showFirstRows(ctx context.Context, a *app.App) error {
	for _, source := range a.Config.Sources {
		page, err := a.Ask(ctx, source.Table, app.Question{Limit: demoRows})
		if err != nil {
			return err
		}
		fmt.Fprintf(e.out, "\nSELECT * FROM %s LIMIT %d\n", source.Table, demoRows)
		itemTable(page.Table.Columns[:min(len(page.Table.Columns), 4)], page.Rows).print(e.out)
	}
	return nil
}
