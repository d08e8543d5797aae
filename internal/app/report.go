package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"sujip/internal/config"
	"sujip/internal/notify/mail"
	"sujip/internal/notify/report"
)

// FindReport returns the report of a name that the user gave.
func (a *App) FindReport(name string) (*config.Report, error) {
	var names []string
	for _, definition := range a.Config.Reports {
		names = append(names, definition.Name)
	}
	switch at := slices.Index(names, name); {
	case len(names) == 0:
		return nil, Invalidf("the config has no `reports`: add one with a `name` and `queries`")
	case at < 0:
		return nil, Invalidf("there is no report %q: the reports are %s", name, List(names))
	default:
		return a.Config.Reports[at], nil
	}
}

// Report runs a report's queries. The result can be shown or sent.
func (a *App) Report(ctx context.Context, definition *config.Report) (*report.Report, error) {
	db, err := a.store(ctx)
	if err != nil {
		return nil, err
	}
	return report.Build(ctx, a.Config, db, definition)
}

// NextReport returns when a report is next sent, or zero if it has no schedule.
func (d *Daemon) NextReport(name string) time.Time { return d.scheduler.Next(reportTaskPrefix + name) }

const reportTaskPrefix = "report:"

// reportTasks returns the reports that are sent on a schedule.
func (a *App) reportTasks() (tasks []task) {
	for _, definition := range a.Config.Reports {
		if definition.Schedule != "" && len(definition.To) > 0 {
			tasks = append(tasks, task{name: reportTaskPrefix + definition.Name, schedule: definition.Schedule,
				run: func(ctx context.Context) error { return a.sendReport(ctx, definition) }})
		}
	}
	return tasks
}

// sendReport outlasts a short outage of the database or the mail server, since nobody is there to try again.
func (a *App) sendReport(ctx context.Context, definition *config.Report) error {
	for wait := 5 * time.Second; ; wait *= 4 {
		built, err := a.Report(ctx, definition)
		if err == nil {
			if err = built.Send(ctx); errors.Is(err, mail.ErrPartly) {
				return errors.Join(err, built.Err()) // sent again, it would reach the others twice
			} else if err == nil {
				a.Log.Info("report sent", "report", definition.Name)
				return built.Err()
			}
		}
		if wait > time.Hour || ctx.Err() != nil {
			return err
		}
		a.Log.Warn("a report was not sent, and will be tried again", "report", definition.Name, "in", wait.String(), "error", err)
		pause(ctx, wait)
	}
}
