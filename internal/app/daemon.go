package app

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/ingest"
	"sujip/internal/notify/alert"
	"sujip/internal/notify/outage"
	"sujip/internal/schedule"
	"sujip/internal/store"
)

// recoverEvery is how often runs whose process has died are closed.
const recoverEvery = 5 * time.Second

// DaemonInput is how a Daemon works.
type DaemonInput struct {
	// Concurrency is how many sources run at once. The others wait in a queue.
	Concurrency int
	// Check is asked about each changed config. Its error refuses the config.
	Check func(*config.Config) error
}

// Daemon is what `sujip serve` keeps alive: the config in force, the schedule and the runs under way.
// The API and the dashboard are two views of it. It is safe for concurrent use.
type Daemon struct {
	Log *slog.Logger

	db        *store.Store
	build     func(cfg *config.Config, previous *generation) (*generation, error)
	scheduler *schedule.Scheduler
	history   history
	editors   editors
	monitor   *monitor
	looked    chan struct{}    // closed once the database has been probed
	reloaded  chan struct{}    // has the monitor look at once
	wanted    chan store.Index // what questions would be quicker with
	// Each of these holds a token for each slot that is taken.
	slots, callers, searches, longReads chan struct{}

	life context.Context // of all background work
	stop func()
	work sync.WaitGroup

	// reloading is held while the config's files are judged or edited, and guards loaded.
	reloading sync.Mutex
	loaded    string // the fingerprint of the files that were last judged

	mu        sync.Mutex
	current   *generation
	reloadErr error
	active    map[string]*activeRun // by source
	queue     chan struct{}         // closed once the last run to be asked for has its slot
}

// generation is all that is made from one config. A reload makes a new one; work under way ends with the old.
type generation struct {
	*App
	// collect runs a source, or leaves it to the workers, and logs the result.
	collect func(ctx context.Context, source *config.Source, request collect.Request)
	tasks   []task
	leases  *ingest.Ingester
	users   sync.WaitGroup
}

// StartDaemon returns a Daemon that works in the background until ctx ends or Stop is called.
// The runs that have to catch up already count as running.
func (a *App) StartDaemon(ctx context.Context, in DaemonInput) (*Daemon, error) {
	m := a.monitor("serve")
	m.noteDeletion(ctx, a)
	db, err := a.store(ctx)
	if err != nil {
		m.report(ctx, a, outage.Database, err)
		return nil, err
	}
	d, err := a.startDaemon(ctx, db, m, in.Concurrency, func(cfg *config.Config, previous *generation) (*generation, error) {
		if err := in.Check(cfg); err != nil {
			return nil, err
		}
		return New(cfg, a.Options).generation(db, previous)
	})
	if err == nil {
		d.Go(alert.New(d.Config, db, a.Log).Follow)
	} else if store.OutageOf(err) != "" {
		m.report(ctx, a, outage.Database, err)
	}
	return d, err
}

// generation opens at once all that a config can be refused for. The database stays the caller's to close.
func (a *App) generation(db *store.Store, previous *generation) (*generation, error) {
	a.db.value = db
	collector, err := a.collector(db)
	if err == nil {
		_, err = a.postingService(db)
	}
	if err != nil {
		a.Close()
		return nil, err
	}
	collectOne := collector.Run
	if a.redis() != nil {
		collectOne = a.enqueue
	}
	if previous != nil {
		a.fetcher.value.ShareLimits(previous.fetcher.value)
	}
	a.warn()
	var prepared sync.Once
	return &generation{App: a, tasks: a.reportTasks(), leases: a.ingester(db),
		collect: func(ctx context.Context, source *config.Source, request collect.Request) {
			prepared.Do(func() {
				a.prepareNew(ctx, db, slices.DeleteFunc(slices.Clone(a.Config.Sources), func(s *config.Source) bool { return s.Schedule == "" || !s.CatchUp }))
			})
			a.LogRun(ctx, collectOne(ctx, source, request))
		}}, nil
}

func (a *App) startDaemon(ctx context.Context, db *store.Store, m *monitor, concurrency int, build func(*config.Config, *generation) (*generation, error)) (*Daemon, error) {
	d := &Daemon{
		db: db, Log: a.Log, build: build, scheduler: schedule.New(), active: map[string]*activeRun{},
		monitor: m, looked: make(chan struct{}), reloaded: make(chan struct{}, 1), wanted: make(chan store.Index, maxWantedIndexes),
		slots: make(chan struct{}, concurrency), callers: make(chan struct{}, maxCallers),
		searches: make(chan struct{}, maxSearches), longReads: make(chan struct{}, maxLongReads),
	}
	d.life, d.stop = context.WithCancel(ctx)
	if err := d.adopt(d.life, a.Config); err != nil {
		d.stop()
		return nil, err
	}
	d.scheduler.StartDue()
	d.Go(d.scheduler.Run)
	d.loaded = loadedFingerprint(a.Config)
	d.Go(d.watch)
	d.Go(d.recoverDead)
	d.Go(d.keepIndexes)
	m.recovered = d.catchUp
	d.Go(d.watchHealth)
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

// App returns the use cases under the config in force, for those that only use the database.
// A request should ask once, since a reload may come at any time.
func (d *Daemon) App() *App { return d.generation().App }

// Config returns the config in force.
func (d *Daemon) Config() *config.Config { return d.App().Config }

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

// use returns the current generation, which stays open until done is called.
func (d *Daemon) use() (g *generation, done func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.current.users.Add(1)
	return d.current, d.current.users.Done
}

func (d *Daemon) recoverDead(ctx context.Context) {
	for failing := false; ; {
		err := d.generation().leases.Recover(ctx)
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
