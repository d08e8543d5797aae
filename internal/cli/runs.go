package cli

import (
	"context"

	"sujip/internal/model"
)

// listedRuns is how many runs are shown to people, unless they ask for more.
const listedRuns = 30

type runsCmd struct {
	Source string `arg:"" optional:"" help:"Only this source's runs."`
	Limit  *uint  `placeholder:"N" help:"At most this many; 0 is all (default: 30, and all with --json)."`
	JSON   bool   `help:"Print a line of JSON for each run."`
}

func (*runsCmd) Help() string {
	return `Examples:

    sujip runs
    sujip runs prices --limit 1 --json`
}

func (c *runsCmd) Run(ctx context.Context, e *env) error {
	a, err := e.load()
	if err != nil {
		return err
	}
	var runs []model.Run
	found := false
	err = a.EachRun(ctx, c.Source, c.limit(), func(run model.Run) error {
		if found = true; c.JSON {
			return printJSON(e.out, run)
		}
		runs = append(runs, run)
		return nil
	})
	if err == nil && !found {
		e.say("No runs yet: start one with `sujip run`.")
	} else if err == nil && !c.JSON {
		printRuns(e.out, runs, a.Config.Timezone)
		printLatestProblems(e, runs)
	}
	return err
}

func (c *runsCmd) limit() int {
	switch {
	case c.Limit != nil:
		return int(min(*c.Limit, 1<<30))
	case c.JSON:
		return 0
	}
	return listedRuns
}

// printLatestProblems prints the problems of each source's newest read: those that still hold.
func printLatestProblems(e *env, runs []model.Run) {
	seen := map[string]bool{}
	for _, run := range runs {
		if !seen[run.Source] && run.ReadSite() {
			seen[run.Source] = true
			printProblems(e.out, run)
		}
	}
}
