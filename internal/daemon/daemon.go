// Package daemon is what `sujip serve` keeps alive: the current config, the schedule and the runs
// under way. The API and the dashboard are two views of it.
package daemon

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/fetch/gate"
	"sujip/internal/ingest"
	"sujip/internal/posting"
	"sujip/internal/schedule"
	"sujip/internal/store"
)

// recoverEvery is how often runs whose process has died are closed.
const recoverEvery = 5 * time.Second

// Parts is all that is made from one config. A reload makes new Parts; work under way ends with the old.
type Parts struct {
	Gate     *gate.Gate
	Postings *posting.Service
	// Run collects a source, or hands it to whoever does, and logs the result.
	Run func(ctx context.Context, source *config.Source, progress *collect.Progress)
	// HandedOn, if set, returns the sources that wait for a worker or are being crawled by one.
	HandedOn func(ctx context.Context) (map[string]bool, error)
	// Tasks is the scheduled work other than sources.
	Tasks []Task
	// Close is called when the parts have been replaced and their last user is done.
	Close func()
}

// Options is what a Daemon is made of.
type Options struct {
	Config *config.Config
	Store  *store.Store
	Log    *slog.Logger
	// Build makes a config's parts; previous is nil the first time. Its error refuses the config.
	Build func(cfg *config.Config, previous *Parts) (*Parts, error)
	// Concurrency is how many sources run at once. The others wait their turn.
	Concurrency int
}

// Daemon is safe for concurrent use.
type Daemon struct {
	Store *store.Store
	Log   *slog.Logger

	build     func(*config.Config, *Parts) (*Parts, error)
	scheduler *schedule.Scheduler
	slots     chan struct{} // one for each run that is collecting
	waiting   chan struct{} // one for each fetch that a caller waits for
	searches  chan struct{} // one for each search of a table
	history   history

	life context.Context // of all background work
	stop func()
	work sync.WaitGroup

	mu        sync.Mutex
	current   *generation
	reloadErr error
	active    map[string]*activeRun // by source
	queue     chan struct{}         // closed once the last run to be asked for has its slot
}

// generation is a config with its parts.
type generation struct {
	*Parts
	config   *config.Config
	ingester *ingest.Ingester
	users    sync.WaitGroup
}

// Start returns a Daemon that works in the background until ctx ends or Stop is called.
// The runs that have to catch up already count as running.
func Start(ctx context.Context, o Options) (*Daemon, error) {
	d := &Daemon{
		Store: o.Store, Log: o.Log, build: o.Build, scheduler: schedule.New(), active: map[string]*activeRun{},
		slots: make(chan struct{}, o.Concurrency), waiting: make(chan struct{}, maxWaiting), searches: make(chan struct{}, maxSearches),
	}
	d.life, d.stop = context.WithCancel(ctx)
	if err := d.adopt(d.life, o.Config); err != nil {
		d.stop()
		return nil, err
	}
	d.scheduler.StartDue()
	d.Go(d.scheduler.Run)
	files := loadedFingerprint(o.Config)
	d.Go(func(ctx context.Context) { d.watch(ctx, files) })
	d.Go(d.recoverDead)
	return d, nil
}

// Stop interrupts the background work, and waits until it has stored what it had in hand.
func (d *Daemon) Stop() {
	d.mu.Lock()
	d.stop()
	d.mu.Unlock()
	d.work.Wait()
	d.generation().Close()
}

// Go runs fn in the background. Its context ends when the daemon stops, and Stop waits for it.
func (d *Daemon) Go(fn func(context.Context)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.life.Err() == nil {
		d.work.Go(func() { fn(d.life) })
	}
}

// Config returns the config in force. A request should ask once, since a reload may come at any time.
func (d *Daemon) Config() *config.Config { return d.generation().config }

// ReloadError says why the config on disk is not the one in force, or is nil. It holds no secret.
func (d *Daemon) ReloadError() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.reloadErr
}

func (d *Daemon) generation() *generation {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.current
}

// use returns the current generation, whose parts stay open until done is called.
func (d *Daemon) use() (g *generation, done func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.current.users.Add(1)
	return d.current, d.current.users.Done
}

func (d *Daemon) recoverDead(ctx context.Context) {
	for failing := false; ; {
		err := d.generation().ingester.Recover(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			d.Log.Warn("dead runs could not be closed", "error", err)
		}
		if failing = err != nil; !pause(ctx, recoverEvery) {
			return
		}
	}
}

// pause reports whether the time passed before ctx ended.
func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
		return false
	}
}
