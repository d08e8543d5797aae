package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"sujip/internal/config"
	"sujip/internal/notify/alert"
	"sujip/internal/notify/outage"
	"sujip/internal/store"
)

const (
	checkEvery = 5 * time.Second
	// workerWait is how long a task may wait while no worker is at work. It outlasts a worker's restart.
	workerWait = 45 * time.Second
	// catchUpTime is how long sources get to catch up after an outage, before any counts as overdue.
	catchUpTime = time.Minute
	// lookLimit keeps a server that hangs from holding up the word that it does.
	lookLimit = 20 * time.Second
)

var errDeleted = errors.New("the SQLite file was deleted, and sujip goes on with a new, empty one: to get the rows back, stop sujip and restore a backup")

// Health is how sujip itself stands, as of the last look. The errors hold no secret.
type Health struct {
	Database, Redis, Workers error
}

// Well reports whether nothing keeps sujip from its work.
func (h Health) Well() bool { return h == Health{} }

// monitor looks after sujip's own health, in the commands that run with nobody watching.
type monitor struct {
	*outage.Announcer
	command string
	// recovered, if set, is called when the database or Redis works again.
	recovered func(context.Context)

	catchUp  time.Time // until when no source counts as overdue
	history  history
	deletion bool // this process found the database deleted

	mu     sync.Mutex // only health is read by others than the goroutine that looks
	health Health
}

func (a *App) monitor(command string) *monitor {
	return &monitor{Announcer: outage.NewAnnouncer(a.Config.Path, command, a.Log), command: command}
}

// AnnounceRefusal sends the alert of a command that cannot start with its config.
func AnnounceRefusal(ctx context.Context, configPath, command string, why error, o Options) {
	outage.NewAnnouncer(configPath, command, o.Logger(new(config.Config))).Refuse(ctx, why)
}

// noteDeletion announces a SQLite file that has gone since the last process. It comes before the file is made anew.
func (m *monitor) noteDeletion(ctx context.Context, a *App) {
	if m.deletion = m.DatabaseDeleted(a.Config); m.deletion {
		a.Log.Warn(errDeleted.Error())
		m.report(ctx, a, outage.Database, errDeleted)
	}
}

// report announces one kind of outage, or with a nil error its end.
func (m *monitor) report(ctx context.Context, a *App, kind outage.Kind, err error) {
	var findings outage.Findings
	findings.Check(kind, "", err)
	m.Report(ctx, a.Config, findings)
}

// probe asks the database and Redis how they are.
func (a *App) probe(ctx context.Context) (h Health) {
	var asking sync.WaitGroup
	ctx, cancel := context.WithTimeout(ctx, lookLimit)
	defer cancel()
	if client := a.redis(); client != nil {
		asking.Go(func() {
			var stuck []string
			if stuck, h.Redis = client.StuckTasks(ctx, workerWait); len(stuck) > 0 {
				h.Workers = fmt.Errorf("tasks for %s wait in crawl:tasks, and no worker takes them: start `sujip worker`", List(stuck))
			}
		})
	}
	db, err := a.store(ctx)
	if err == nil {
		err = db.Probe(ctx)
	}
	asking.Wait()
	return Health{Database: a.hidden(err), Redis: a.hidden(h.Redis), Workers: h.Workers}
}

// look probes, and returns what is to be announced. With patience, a change counts only once it has
// been seen twice, so that a server's restart or another process's long transaction wakes nobody.
func (m *monitor) look(ctx context.Context, a *App, patient bool) (findings outage.Findings) {
	now := a.probe(ctx)
	if ctx.Err() != nil {
		return findings
	}
	m.mu.Lock()
	before := m.health
	if now.Redis != nil { // nothing new is known of the workers
		now.Workers = before.Workers
	}
	m.health = now
	m.mu.Unlock()
	for _, part := range []struct {
		kind        outage.Kind
		before, now error
	}{{outage.Database, before.Database, now.Database}, {outage.Redis, before.Redis, now.Redis}, {outage.Workers, before.Workers, now.Workers}} {
		if part.kind == outage.Workers && now.Redis != nil {
			continue
		}
		changed := (part.before == nil) != (part.now == nil)
		switch {
		case changed && part.now != nil:
			a.Log.Error("sujip cannot do its work", "because_of", string(part.kind), "error", part.now)
		case changed:
			a.Log.Info("sujip can do its work again", "because_of", string(part.kind))
			if m.catchUp = time.Now().Add(catchUpTime); m.recovered != nil {
				m.recovered(ctx)
			}
		}
		// A file that was replaced is reported by one probe only.
		if !changed || !patient || store.OutageOf(part.now) == store.Deleted {
			findings.Check(part.kind, "", part.now)
		}
	}
	return findings
}

func (m *monitor) current() Health {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.health
}

// checkSources adds the sources that keep being interrupted, and if asked those that are overdue.
// During another outage it adds nothing, since they would only be its echo.
func (m *monitor) checkSources(findings *outage.Findings, overdue bool, read func() ([]SourceState, error)) {
	if !m.current().Well() {
		return
	}
	states, err := read()
	if err != nil {
		return // the next probe says why
	}
	overdue = overdue && time.Now().After(m.catchUp)
	if findings.Checked = append(findings.Checked, outage.Interrupted); overdue {
		findings.Checked = append(findings.Checked, outage.Overdue)
	}
	for _, state := range states {
		if state.KeepsStopping {
			findings.Outages = append(findings.Outages, outage.Outage{Kind: outage.Interrupted, Subject: state.Name, Detail: fmt.Sprintf(
				"Its last %d runs were stopped before their end: look for what ends the process, such as a limit on memory or time.", interruptions)})
		}
		if state.Overdue && overdue {
			findings.Outages = append(findings.Outages, outage.Outage{Kind: outage.Overdue, Subject: state.Name, Detail: fmt.Sprintf(
				"Its schedule is `%s`, and it last ran at %s: check what should start it, or start it with `sujip run %s`.",
				state.Schedule, state.lastStart().UTC().Format(time.RFC3339), state.Name)})
		}
	}
}

// checkStored is checkSources for a process that is no daemon. It reads nothing if nobody would be told.
func (m *monitor) checkStored(ctx context.Context, a *App, findings *outage.Findings, overdue bool) {
	if len(alert.Channels(a.Config)) == 0 {
		return
	}
	m.checkSources(findings, overdue, func() ([]SourceState, error) {
		db, err := a.store(ctx)
		if err != nil {
			return nil, err
		}
		if err := a.ingester(db).Recover(ctx); err != nil { // a killed run counts only once it is closed
			return nil, err
		}
		return a.sourceStates(ctx, db, &m.history, a.Config.Sources)
	})
}

// conclude is the last report of a process that exits. A deletion stays open for the next one to
// end, since a recovery in the same minute would read as if the rows were back.
func (m *monitor) conclude(ctx context.Context, a *App, findings outage.Findings) {
	if m.deletion {
		findings.Checked = slices.DeleteFunc(findings.Checked, func(kind outage.Kind) bool { return kind == outage.Database })
	}
	m.Report(ctx, a.Config, findings)
}

func (a *App) heartbeat(ctx context.Context) {
	if err := outage.Heartbeat(ctx, a.Config); err != nil && ctx.Err() == nil {
		a.Log.Warn("the heartbeat was not sent", "error", err)
	}
}

// hidden returns an error whose text has none of the config's secrets.
func (a *App) hidden(err error) error {
	if err == nil {
		return nil
	}
	return &hiddenError{a.Config.Hide(err.Error()), err}
}

type hiddenError struct {
	text  string
	cause error
}

func (e *hiddenError) Error() string { return e.text }
func (e *hiddenError) Unwrap() error { return e.cause }
