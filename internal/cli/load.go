package cli

import (
	"context"
	"fmt"
	"time"

	"sujip/internal/app"
	"sujip/internal/model"
)

type loadCmd struct {
	Idle       time.Duration `placeholder:"D" default:"120s" help:"Exit once all is stored and nothing has come for this long (default: ${default})."`
	MaxRun     time.Duration `placeholder:"D" default:"30m" help:"Exit after this long, done or not (default: ${default})."`
	Follow     bool          `help:"Stay until stopped."`
	ClaimAfter time.Duration `placeholder:"D" default:"60s" help:"Take over what a silent loader has held for this long (default: ${default})."`
	Accept     []string      `placeholder:"SOURCE" sep:"none" help:"Take this external source's batches as the new normal. May be repeated."`
	JSON       bool          `help:"Print a line of JSON for each run."`
}

func (*loadCmd) Help() string {
	return `Stores and judges what crawlers, workers and other programs have published to
Redis. Several may run at once. Exits 1 if a run is not ok or is incomplete, or if
an entry went to crawl:dlq.

Examples:

    sujip crawl && sujip load --idle 1s
    sujip load --follow --json`
}

func (c *loadCmd) Run(ctx context.Context, e *env) error {
	a, err := e.load()
	if err != nil {
		return err
	}
	if c.Idle < 0 || c.MaxRun <= 0 || c.ClaimAfter < 0 {
		return app.Invalidf("--idle, --max-run and --claim-after must be durations such as 90s")
	}
	var runs []model.Run
	result, err := a.Load(ctx, app.LoadInput{Idle: c.Idle, MaxRun: c.MaxRun, ClaimAfter: c.ClaimAfter, Follow: c.Follow, Accept: c.Accept,
		Closed: func(run model.Run) {
			switch {
			case c.JSON:
				e.printRunNow(run)
			case c.Follow:
				a.LogRun(ctx, run)
			default:
				e.printing.Lock()
				defer e.printing.Unlock()
				runs = append(runs, run)
			}
		}})
	if err != nil {
		return err
	}
	if len(runs) > 0 {
		printSummary(e.out, runs)
	}
	if result.Dead > 0 {
		e.say("sujip: %s could not be loaded: `redis-cli XRANGE crawl:dlq - +` shows each, with its reason", counted(result.Dead, "message"))
	}
	if len(result.Incomplete) > 0 {
		e.say("sujip: a run is announced and not yet complete for %s: what has come is kept, and the next `sujip load` goes on with it",
			app.List(result.Incomplete))
	}
	switch {
	case result.Err != nil:
		return fmt.Errorf("loading could not go on: %w", result.Err)
	case !result.Good:
		return errShort
	}
	return nil
}
