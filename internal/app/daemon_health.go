package app

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/notify/outage"
	"sujip/internal/store"
)

const (
	heartbeatEvery = time.Minute
	// restPerSource spaces out the looks at the sources where there are thousands, so that an idle daemon stays cheap.
	restPerSource = 5 * time.Millisecond
)

// Health returns how sujip itself stood at the last look, a few seconds ago.
func (d *Daemon) Health() Health { return d.monitor.current() }

// Ready returns why the database cannot be written, or nil. It waits for the first look.
func (d *Daemon) Ready(ctx context.Context) error {
	select {
	case <-d.looked:
		return d.Health().Database
	case <-ctx.Done():
		return ctx.Err()
	}
}

// watchHealth announces the daemon's own outages, and sends the heartbeat while it has none.
func (d *Daemon) watchHealth(ctx context.Context) {
	looked := sync.OnceFunc(func() { close(d.looked) })
	var beat, nextSources time.Time
	for troubled := false; ctx.Err() == nil; {
		g, done := d.use()
		findings := d.monitor.look(ctx, g.App, true)
		looked()
		if !time.Now().Before(nextSources) {
			d.monitor.checkSources(&findings, true, func() ([]SourceState, error) { return d.Sources(ctx) })
			nextSources, troubled = time.Now().Add(time.Duration(len(g.Config.Sources))*restPerSource), len(findings.Outages) > 0
		}
		done()

		g, done = d.use() // a reload may have come meanwhile, with other recipients
		findings.Check(outage.Config, d.monitor.command, d.ReloadError())
		d.monitor.Report(ctx, g.Config, findings)
		if len(findings.Outages) == 0 && !troubled && d.Health().Well() && time.Since(beat) >= heartbeatEvery && g.Config.Alerts.Heartbeat != "" {
			beat = time.Now()
			g.heartbeat(ctx)
		}
		done()
		select {
		case <-time.After(checkEvery):
		case <-d.reloaded:
			nextSources = time.Time{}
		case <-ctx.Done():
		}
	}
}

// catchUp starts the scheduled sources whose time came while they could not be stored or queued.
func (d *Daemon) catchUp(ctx context.Context) {
	g, done := d.use()
	defer done()
	d.history.forget() // the database may be a restored one
	err := g.leases.Recover(ctx)
	states, readErr := d.Sources(ctx)
	if err := errors.Join(err, readErr); err != nil {
		d.Log.Warn("missed runs could not be looked for", "error", err)
	}
	for _, state := range states {
		when, err := config.ParseSchedule(state.Schedule, g.Config.Timezone)
		if err != nil || !state.CatchUp || state.External || state.Running {
			continue
		}
		last := lastStart(slices.DeleteFunc(slices.Clone(state.reads), func(run store.RunMark) bool { return run.Reason == model.Database }))
		if last.IsZero() || !when.Next(last).After(time.Now()) {
			_ = d.launch(state.Name, nil) // it is only refused if it has just started, or sujip is stopping
		}
	}
}
