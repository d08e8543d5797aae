package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/schedule"
	"sujip/internal/store"
)

// task is scheduled work other than a source, such as a report. It waits for its first time, makes up
// once for a time that it missed, and of several processes on one database only one runs it.
type task struct {
	name     string // unique and stored, with its kind first: "report:morning"
	schedule string
	run      func(ctx context.Context) error // an error is logged
}

// jobs returns a generation's schedule. A source's job has its name, in which there is no colon.
func (d *Daemon) jobs(ctx context.Context, g *generation) ([]schedule.Job, error) {
	states, err := d.states(ctx, g, config.InOrder(g.Config.Sources))
	if err != nil {
		return nil, err
	}
	var jobs []schedule.Job
	for _, state := range states {
		if state.Schedule == "" || state.External {
			continue
		}
		name, last := state.Name, state.reads
		if !state.Running {
			last = slices.DeleteFunc(slices.Clone(last), func(run store.RunMark) bool { return !run.Ended() })
		}
		jobs = append(jobs, schedule.Job{
			Name: name, Spec: state.Schedule, Zone: g.Config.Timezone, Last: lastStart(last), CatchUp: state.CatchUp,
			Start: func(due time.Time) {
				if err := d.launch(name, &due); errors.Is(err, ErrRunning) {
					d.Log.Info("a scheduled run is left out, because the last is still under way", "source", name)
				}
			},
		})
	}
	for _, task := range g.tasks {
		last, err := d.db.TaskTime(ctx, task.name, time.Now())
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, schedule.Job{
			Name: task.name, Spec: task.schedule, Zone: g.Config.Timezone, Last: last, CatchUp: true,
			Start: func(due time.Time) { d.Go(func(ctx context.Context) { d.runTask(ctx, task.name, due) }) },
		})
	}
	return jobs, nil
}

// lastStart returns when the newest run began, or zero. An interrupted run has not done its work, and does not count.
func lastStart(recent []store.RunMark) time.Time {
	for _, run := range recent {
		if run.Status != model.Interrupted {
			return run.Started
		}
	}
	return time.Time{}
}

func (d *Daemon) runTask(ctx context.Context, name string, due time.Time) {
	g, done := d.use()
	defer done()
	i := slices.IndexFunc(g.tasks, func(t task) bool { return t.name == name })
	if i < 0 {
		return
	}
	first, err := d.db.ClaimTask(ctx, name, due, time.Now())
	if first && err == nil {
		err = g.tasks[i].run(ctx)
	}
	if err != nil {
		d.Log.Error("a scheduled task failed", "task", name, "error", g.Config.Hide(err.Error()))
	}
}
