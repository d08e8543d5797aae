package app

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"sujip/internal/collect"
	"sujip/internal/model"
)

// The reasons for which a run is not started.
var (
	ErrNoSource = errors.New("no such source")
	ErrRunning  = errors.New("a run of this source is under way")
	ErrExternal = errors.New("this source's rows come from another program, so sujip cannot run it")
	ErrStopping = errors.New("sujip is stopping")
)

// activeRun is a run of this process, from when it is asked for.
type activeRun struct {
	progress   collect.Progress
	collecting atomic.Bool // it has its slot
	accept     bool
	scheduled  bool // nobody asked for it
	ended      chan struct{}
}

// RunNow starts a run of a source in the background. It gives ErrRunning also if another process holds the source.
func (d *Daemon) RunNow(ctx context.Context, name string) error {
	return d.request(ctx, name, &activeRun{})
}

func (d *Daemon) request(ctx context.Context, name string, run *activeRun) error {
	g := d.generation()
	switch source := g.Config.Source(name); {
	case source == nil:
		return ErrNoSource
	case source.External:
		return ErrExternal
	}
	held, err := d.held(ctx, g, name)
	if err != nil {
		return err
	}
	if held {
		return ErrRunning
	}
	return d.start(name, nil, run)
}

// held reports whether a live run of any process has the source.
func (d *Daemon) held(ctx context.Context, g *generation, name string) (bool, error) {
	withWorkers, err := g.withWorkers(ctx)
	if err != nil || withWorkers[name] {
		return withWorkers[name], err
	}
	state, err := d.db.SourceState(ctx, name)
	// A loader's run has been collected already, and the next can queue behind it.
	return state.Lease != "" && !model.IsStreamed(state.Lease) && g.leases.Alive(state), err
}

// withWorkers returns the sources that wait for a worker, or are being crawled by one.
func (a *App) withWorkers(ctx context.Context) (map[string]bool, error) {
	if client := a.redis(); client != nil {
		return client.Busy(ctx)
	}
	return nil, nil
}

// launch starts a run that is due by the schedule, or with a nil due one that makes up for an outage.
func (d *Daemon) launch(name string, due *time.Time) error {
	return d.start(name, due, &activeRun{scheduled: true})
}

func (d *Daemon) start(name string, due *time.Time, run *activeRun) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.life.Err() != nil:
		return ErrStopping
	case d.active[name] != nil:
		return ErrRunning
	}
	ahead, behind := d.queue, make(chan struct{})
	run.ended = make(chan struct{})
	after, ends := d.runsAhead(name)
	// A run that follows others stays out of the queue, where it would hold up all behind it.
	if d.active[name] = run; len(after) == 0 {
		d.queue = behind
	}
	d.work.Go(func() {
		defer close(run.ended)
		d.awaitOthers(d.life, after, ends)
		if ahead != nil {
			<-ahead
		}
		d.slots <- struct{}{} // when the daemon stops, the runs that hold them end
		close(behind)
		d.collect(d.life, name, due, run)
		<-d.slots
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.active, name)
	})
	return nil
}

// collect goes by the config that is in force when the run gets its slot.
func (d *Daemon) collect(ctx context.Context, name string, due *time.Time, run *activeRun) {
	g, done := d.use()
	defer done()
	source := g.Config.Source(name)
	if source == nil || source.External || due != nil && d.taken(ctx, g, name, *due) || ctx.Err() != nil {
		return
	}
	run.collecting.Store(true)
	g.collect(ctx, source, collect.Request{Accept: run.accept, Scheduled: run.scheduled, Progress: &run.progress})
}

// taken reports whether another process is running the source, or has run it since it was due.
// If the database cannot say, the run goes ahead, and reports that fault itself.
func (d *Daemon) taken(ctx context.Context, g *generation, name string, due time.Time) bool {
	held, err := d.held(ctx, g, name)
	if held || err != nil {
		return held
	}
	recent, _ := d.db.RecentRuns(ctx, name, RecentRuns)
	if recent = siteReads(recent); len(recent) == 0 || !recent[0].Ended() {
		return false
	}
	// A start in the future was recorded under a wrong clock.
	last := lastStart(recent[:1])
	return !last.IsZero() && !last.Before(due) && !last.After(time.Now())
}
