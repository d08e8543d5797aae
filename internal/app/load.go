package app

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"sujip/internal/model"
	"sujip/internal/notify/alert"
	"sujip/internal/notify/outage"
	"sujip/internal/store"
	"sujip/internal/stream/loader"
)

// LoadInput says how long to load, and what to do with the runs.
type LoadInput struct {
	Idle, MaxRun, ClaimAfter time.Duration
	Follow                   bool     // stay until ctx ends
	Accept                   []string // external sources whose batches are the new normal
	// Closed is given each run with its verdict. Calls may overlap.
	Closed func(model.Run)
}

// LoadResult is what a loader left behind.
type LoadResult struct {
	loader.Report
	Good bool // every run was whole and good, and every message could be loaded
}

// Load stores and judges what has been published to Redis.
func (a *App) Load(ctx context.Context, in LoadInput) (LoadResult, error) {
	for _, name := range in.Accept {
		source, err := a.Source(name)
		if err != nil {
			return LoadResult{}, err
		}
		if !source.External {
			return LoadResult{}, Invalidf("%[1]s is not an external source: use `sujip crawl --accept %[1]s`", name)
		}
	}
	m := a.monitor("load")
	client, err := a.needRedis(ctx, m)
	if err != nil {
		return LoadResult{}, err
	}
	m.report(ctx, a, outage.Config, nil)
	m.noteDeletion(ctx, a)
	stopWatching := a.watchLoading(ctx, m, in.Follow)
	loading := ctx
	if !in.Follow {
		var cancel context.CancelFunc
		loading, cancel = context.WithTimeout(ctx, in.MaxRun)
		defer cancel()
	}
	var fellShort atomic.Bool
	deliver := func(context.Context) {}
	report := loader.Run(loading, client, loader.Options{
		Config: a.Config, Idle: in.Idle, Follow: in.Follow, ClaimAfter: in.ClaimAfter, Accept: in.Accept, Archive: a.archive(),
		Open: func(opening context.Context) (*store.Store, error) {
			db, err := a.store(opening)
			if err == nil {
				deliver = a.followAlerts(ctx, db)
			}
			return db, err
		},
		Closed: func(run model.Run) {
			fellShort.CompareAndSwap(false, !run.Status.Good())
			in.Closed(run)
		},
	})
	deliver(ctx)
	stopWatching()
	a.flushArchive(ctx)
	if in.Follow { // a loader that stays is always stopped in the middle of something
		report.Incomplete = nil
	}
	return LoadResult{report, !fellShort.Load() && report.Err == nil && report.Dead == 0 && len(report.Incomplete) == 0}, nil
}

// watchLoading announces the outages that a loader waits through in silence. It returns what takes the last look.
func (a *App) watchLoading(ctx context.Context, m *monitor, follow bool) (stop func()) {
	if len(alert.Channels(a.Config)) == 0 {
		return func() {}
	}
	look := func(ctx context.Context, last bool) {
		findings := m.look(ctx, a, !last)
		// A source whose run still waits to be loaded is not overdue.
		m.checkStored(ctx, a, &findings, last || follow)
		if follow {
			m.Report(ctx, a.Config, findings)
		} else {
			m.conclude(ctx, a, findings)
		}
	}
	if follow {
		m.catchUp = time.Now().Add(catchUpTime)
	}
	watching, cancel := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for pause(watching, checkEvery) {
			look(ctx, false)
		}
	})
	return func() {
		cancel()
		watcher.Wait()
		look(ctx, true)
	}
}

// followAlerts sends alerts beside the loading, which a slow mail server must not hold up.
// It returns what sends the last of them.
func (a *App) followAlerts(ctx context.Context, db *store.Store) func(context.Context) {
	notifier := a.notifier(db)
	ctx, stop := context.WithCancel(ctx)
	var following sync.WaitGroup
	following.Go(func() { notifier.Follow(ctx) })
	a.onClose(func() {
		stop()
		following.Wait()
	})
	return notifier.Deliver
}
