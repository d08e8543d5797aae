package app

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/schedule"
	"sujip/internal/store"
)

// RecentRuns is how many runs a SourceState lists.
const RecentRuns = 30

// SourceState is a source as it stands. What it points at is shared, and read-only.
type SourceState struct {
	*config.Source
	// Running is true while any process has a run under way, or this one has a run Waiting for a slot.
	Running, Waiting bool
	// Progress is nil unless this process is collecting the source.
	Progress *collect.Progress
	// LastRun is the newest run that has ended and is no undo or replay, or nil.
	LastRun *model.Run
	// Recent is the last runs, newest first, with one that is under way.
	Recent []store.RunMark
	// LastOK is when a run last ended `ok`, and NextRun is in the config's zone. Either may be zero.
	LastOK, NextRun time.Time
	// Overdue says that a scheduled time has long gone by, and that no run is making up for it.
	Overdue bool
	// KeepsStopping says that the last runs that ended were all interrupted.
	KeepsStopping bool

	reads  []store.RunMark // Recent, less the undos and replays
	queued bool            // it is with the workers
}

// interruptions is how many runs in a row must be interrupted for that to be no accident.
const interruptions = 3

// lastStart returns when the source last ran, or zero. The runs of one that has long been idle may have passed their retention.
func (s SourceState) lastStart() time.Time {
	if len(s.reads) > 0 {
		return s.reads[0].Started
	}
	return s.LastOK
}

// Sources returns every source, in the config's order.
func (d *Daemon) Sources(ctx context.Context) ([]SourceState, error) {
	g := d.generation()
	return d.states(ctx, g, g.Config.Sources)
}

// Source returns one source, or ErrNoSource.
func (d *Daemon) Source(ctx context.Context, name string) (SourceState, error) {
	g := d.generation()
	source := g.Config.Source(name)
	if source == nil {
		return SourceState{}, ErrNoSource
	}
	states, err := d.states(ctx, g, []*config.Source{source})
	if err != nil {
		return SourceState{}, err
	}
	return states[0], nil
}

func (d *Daemon) states(ctx context.Context, g *generation, sources []*config.Source) ([]SourceState, error) {
	health := d.Health()
	if store.OutageOf(health.Database) == store.Down {
		return nil, health.Database // asked again, it might hang
	}
	// Read before the database, so that a run which no longer counts as running has its result there.
	d.mu.Lock()
	active := maps.Clone(d.active)
	d.mu.Unlock()
	states, err := g.sourceStates(ctx, d.db, &d.history, sources)
	for i := range states {
		state := &states[i]
		state.NextRun = d.scheduler.Next(state.Name)
		switch run := active[state.Name]; {
		case state.queued && health.Workers != nil:
			state.Overdue = schedule.Overdue(state.Schedule, g.Config.Timezone, state.lastStart(), time.Now())
		case run == nil:
		case run.collecting.Load():
			state.Running, state.Overdue, state.Progress = true, false, &run.progress
		default:
			state.Running, state.Overdue, state.Waiting = true, false, true
		}
	}
	return states, err
}

// sourceStates returns what the database and Redis know of some sources.
func (a *App) sourceStates(ctx context.Context, db *store.Store, history *history, sources []*config.Source) ([]SourceState, error) {
	withWorkers, _ := a.withWorkers(ctx) // an overview is worth having while Redis is down
	names := make([]string, len(sources))
	for i, source := range sources {
		names[i] = source.Name
	}
	heads, err := db.Heads(ctx, names)
	if err != nil {
		return nil, err
	}
	leases, states := a.ingester(db), make([]SourceState, len(sources))
	for i, source := range sources {
		head := heads[source.Name]
		past, err := history.of(ctx, db, head)
		if err != nil {
			return nil, err
		}
		state := SourceState{Source: source, LastRun: past.last, Recent: past.recent, reads: past.reads, LastOK: head.LastOK, queued: withWorkers[source.Name]}
		state.Running = state.queued || head.Lease != "" && leases.Alive(head.SourceState)
		state.Overdue = !state.Running && schedule.Overdue(source.Schedule, a.Config.Timezone, state.lastStart(), time.Now())
		state.KeepsStopping = keepsStopping(past.reads)
		states[i] = state
	}
	return states, nil
}

// siteReads leaves the runs that read the site. An undo or a replay says nothing of a source's health or schedule.
func siteReads(runs []store.RunMark) []store.RunMark {
	return slices.DeleteFunc(slices.Clone(runs), func(run store.RunMark) bool { return !run.ReadSite() })
}

func keepsStopping(recent []store.RunMark) bool {
	count := 0
	for _, run := range recent {
		if run.Status == model.Interrupted {
			count++
		} else if run.Ended() {
			break
		}
	}
	return count >= interruptions
}

// history remembers each source's last runs, and reads them again only when its head has moved.
// That keeps an overview of hundreds of sources at one query, whichever process ran them.
type history struct {
	mu       sync.Mutex
	bySource map[string]past
}

type past struct {
	newest        int64
	lease         string
	recent, reads []store.RunMark
	last          *model.Run
}

func (h *history) forget() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.bySource = nil
}

func (h *history) of(ctx context.Context, db *store.Store, head store.Head) (past, error) {
	h.mu.Lock()
	known := h.bySource[head.Source]
	h.mu.Unlock()
	if known.newest == head.NewestRun && known.lease == head.Lease {
		return known, nil
	}
	recent, err := db.RecentRuns(ctx, head.Source, RecentRuns)
	if err != nil {
		return past{}, err
	}
	fresh := past{newest: head.NewestRun, lease: head.Lease, recent: recent, reads: siteReads(recent)}
	if i := slices.IndexFunc(fresh.reads, store.RunMark.Ended); i >= 0 {
		run, err := db.Run(ctx, fresh.reads[i].ID)
		if err == nil {
			fresh.last = &run
		} else if !errors.Is(err, store.ErrNoRun) { // it may just have passed its retention
			return past{}, err
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.bySource == nil {
		h.bySource = map[string]past{}
	}
	h.bySource[head.Source] = fresh
	return fresh, nil
}
