package cli

import (
	"context"
	"errors"
	"slices"
	"time"

	"sujip/internal/config"
	"sujip/internal/daemon"
	"sujip/internal/notify/report"
	"sujip/internal/store"
)

type reportCmd struct {
	Name string `arg:"" name:"report" help:"The report's name."`
	Send bool   `help:"Mail it, and print nothing."`
}

func (*reportCmd) Help() string {
	return `A report with a query that failed is still printed or sent, and the exit status is 1.

Examples:

    sujip report morning > morning.html
    sujip report morning --send`
}

func (c *reportCmd) Run(ctx context.Context, a *app) error {
	cfg, err := a.loadConfig()
	if err != nil {
		return err
	}
	definition, err := c.find(cfg)
	if err != nil {
		return err
	}
	db, err := a.openStore(ctx, cfg)
	if err != nil {
		return err
	}
	built, err := report.Build(ctx, cfg, db, definition)
	if err != nil {
		return err
	}
	if !c.Send {
		return errors.Join(built.WriteHTML(a.out), built.Err())
	}
	if err := built.Send(ctx); err != nil {
		return err
	}
	a.say("Sent to %s.", list(definition.To))
	return built.Err()
}

func (c *reportCmd) find(cfg *config.Config) (*config.Report, error) {
	names := make([]string, len(cfg.Reports))
	for i, definition := range cfg.Reports {
		names[i] = definition.Name
	}
	switch at := slices.Index(names, c.Name); {
	case len(names) == 0:
		return nil, usagef("the config has no `reports`: add one with a `name` and `queries`")
	case at < 0:
		return nil, usagef("there is no report %q: the reports are %s", c.Name, list(names))
	case c.Send && len(cfg.Reports[at].To) == 0:
		return nil, usagef("the report %s goes to nobody: give it `to`", c.Name)
	default:
		return cfg.Reports[at], nil
	}
}

// reportTasks returns the reports that `serve` sends on a schedule.
func (a *app) reportTasks(cfg *config.Config, db *store.Store) []daemon.Task {
	var tasks []daemon.Task
	for _, definition := range cfg.Reports {
		if definition.Schedule != "" && len(definition.To) > 0 {
			tasks = append(tasks, daemon.Task{Name: "report:" + definition.Name, Schedule: definition.Schedule,
				Run: func(ctx context.Context) error { return a.sendReport(ctx, cfg, db, definition) }})
		}
	}
	return tasks
}

// sendReport outlasts a short outage of the database or the mail server, since nobody is there to try again.
func (a *app) sendReport(ctx context.Context, cfg *config.Config, db *store.Store, definition *config.Report) error {
	for pause := 5 * time.Second; ; pause *= 4 {
		built, err := report.Build(ctx, cfg, db, definition)
		if err == nil {
			if err = built.Send(ctx); err == nil {
				a.log.Info("report sent", "report", definition.Name)
				return built.Err()
			}
		}
		if pause > time.Hour || ctx.Err() != nil {
			return err
		}
		a.log.Warn("a report was not sent, and will be tried again", "report", definition.Name, "in", pause.String(), "error", err)
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}
