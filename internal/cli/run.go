package cli

import (
	"context"
	"time"

	"sujip/internal/app"
	"sujip/internal/collect"
	"sujip/internal/model"
)

// runFlags are those of every command that collects sources.
type runFlags struct {
	Sources     []string       `arg:"" optional:"" name:"source" help:"Names or globs. None means all."`
	Exclude     []string       `placeholder:"GLOB" sep:"none" help:"Leave these sources out. May be repeated."`
	Concurrency *int           `placeholder:"N" help:"How many sources run at once (default: one for each of their hosts, from 64 to 256)."`
	Timeout     *time.Duration `placeholder:"D" help:"The longest time for one source, such as 10m. Overrides timeout."`
	Retries     *int           `placeholder:"N" help:"Further tries of a failed source. Overrides run_retries."`
	Backfill    bool           `help:"Read the whole list: ignore since and every early stop."`
	Accept      bool           `help:"Take what is read as the new normal, after a change that you have checked."`
	Refresh     bool           `help:"Also fetch the details of stored rows again, listed or not. It goes on where an earlier refresh stopped."`
	JSON        bool           `help:"Print a line of JSON for each source."`
}

type runCmd struct {
	runFlags
}

func (*runCmd) Help() string {
	return `Exits 0 only if every source is ok or skipped.

Examples:

    sujip run
    sujip run 'news-*' --exclude news-old --json
    sujip run --accept prices`
}

func (c *runCmd) Run(ctx context.Context, e *env) error {
	return c.collect(e, func(a *app.App, in app.RunInput) (app.RunResult, error) { return a.Run(ctx, in) })
}

// collect loads the config, and calls a use case that collects sources.
func (f *runFlags) collect(e *env, call func(*app.App, app.RunInput) (app.RunResult, error)) error {
	a, err := e.load()
	if err != nil {
		return err
	}
	switch {
	case f.Concurrency != nil && *f.Concurrency < 1:
		return app.Invalidf("--concurrency must be 1 or more")
	case f.Timeout != nil && *f.Timeout <= 0:
		return app.Invalidf("--timeout must be a duration such as 10m")
	case f.Retries != nil && *f.Retries < 0:
		return app.Invalidf("--retries must be 0 or more")
	}
	in := app.RunInput{Sources: f.Sources, Exclude: f.Exclude, Concurrency: orZero(f.Concurrency),
		Request: collect.Request{Timeout: orZero(f.Timeout), Retries: f.Retries, Backfill: f.Backfill, Accept: f.Accept, Refresh: f.Refresh}}
	result, err := e.showRuns(f.JSON, func(watch app.Watch) (app.RunResult, error) {
		in.Watch = watch
		return call(a, in)
	})
	if err == nil && !result.Good {
		return errShort
	}
	return err
}

// showRuns shows runs as they go and sums them up, or prints each as JSON when it ends.
func (e *env) showRuns(asJSON bool, start func(app.Watch) (app.RunResult, error)) (app.RunResult, error) {
	if asJSON {
		return start(func(string, *collect.Progress) func(model.Run) { return e.printRunNow })
	}
	progress := e.newBars()
	result, err := start(progress.watch)
	progress.close()
	if err == nil {
		printSummary(e.out, result.Runs)
	}
	return result, err
}

// printRunNow is safe for concurrent use. The writer keeps a failed write, for the command's last flush to report.
func (e *env) printRunNow(run model.Run) {
	e.printing.Lock()
	defer e.printing.Unlock()
	_ = printJSON(e.out, run)
	_ = e.out.Flush()
}

func orZero[T any](flag *T) (value T) {
	if flag != nil {
		return *flag
	}
	return value
}
