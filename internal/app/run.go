package app

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/notify/alert"
	"sujip/internal/notify/outage"
	"sujip/internal/store"
	"sujip/internal/stream/crawler"
)

// RunInput is the sources to collect, and how.
type RunInput struct {
	Sources, Exclude []string // names or globs; no Sources means all
	Concurrency      int      // sources at once; 0 chooses by their hosts
	collect.Request
	Watch Watch
}

// Watch is called as a source starts, and what it returns as the source ends. Calls may overlap.
type Watch func(source string, progress *collect.Progress) (ended func(model.Run))

// RunResult is the runs that were started, in the config's order.
type RunResult struct {
	Runs []model.Run
	Good bool // every source was started, and none fell short
}

type collectFunc = func(context.Context, *config.Source, collect.Request) model.Run

// Run collects sources into the database.
func (a *App) Run(ctx context.Context, in RunInput) (RunResult, error) {
	sources, err := a.collectable(in)
	if err != nil {
		return RunResult{}, err
	}
	a.warn()
	m := a.monitor("run")
	m.noteDeletion(ctx, a)
	defer a.flushArchive(ctx)
	db, dbErr := a.store(ctx)
	if dbErr != nil {
		defer m.report(ctx, a, outage.Database, dbErr)
		return collectAll(ctx, in, sources, func(_ context.Context, source *config.Source, _ collect.Request) model.Run {
			return collect.Unstarted(a.Config, source, dbErr)
		}), nil
	}
	collector, err := a.collector(db)
	if err != nil {
		return RunResult{}, err
	}
	// Interruptions are announced first, because whatever killed the last processes may kill this one too.
	before := outage.Findings{Checked: []outage.Kind{outage.Config}}
	m.checkStored(ctx, a, &before, false)
	notifier := a.notifier(db)
	if len(before.Outages) > 0 {
		notifier.Deliver(ctx)
	}
	m.Report(ctx, a.Config, before)

	a.prepareNew(ctx, db, sources)
	result := collectAll(ctx, in, sources, func(ctx context.Context, source *config.Source, request collect.Request) model.Run {
		defer notifier.Deliver(ctx)
		return collector.Run(ctx, source, request)
	})
	a.concludeRun(ctx, m, db, result)
	return result, nil
}

// prepareNew makes together the tables of those sources that are about to run for the first time.
func (a *App) prepareNew(ctx context.Context, db *store.Store, sources []*config.Source) {
	var plans []*model.Plan
	for _, source := range sources {
		// The columns of `url_sql` are only known once it has run.
		if source.URLSQL == "" && !source.External && (source.Terms == nil || source.Terms.Allowed) {
			plans = append(plans, new(collect.PlanOf(source)))
		}
	}
	if err := db.PrepareNew(ctx, plans); err != nil {
		a.Log.Debug("each run makes its own table", "error", a.hidden(err))
	}
}

// concludeRun announces what the runs found out about sujip itself, and sends the heartbeat if they were good.
func (a *App) concludeRun(ctx context.Context, m *monitor, db *store.Store, result RunResult) {
	if ctx.Err() != nil { // a process that is told to stop has a moment left, and this may be its third time
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
	}
	var failure error
	if at := slices.IndexFunc(result.Runs, func(run model.Run) bool { return run.Reason == model.Database }); at >= 0 && len(alert.Channels(a.Config)) > 0 {
		failure = db.Probe(ctx)
		// A failure that was not recorded has no alert of its own.
		if run := result.Runs[at]; failure == nil && run.ID == 0 && len(run.Problems) > 0 {
			failure = errors.New(run.Problems[0].Message)
		}
	}
	var findings outage.Findings
	if findings.Check(outage.Database, "", failure); failure == nil {
		m.checkStored(ctx, a, &findings, true)
	}
	if m.conclude(ctx, a, findings); result.Good {
		a.heartbeat(ctx)
	}
}

func (a *App) collectable(in RunInput) ([]*config.Source, error) {
	sources, err := a.Config.Select(in.Sources, in.Exclude)
	if err != nil && len(a.Config.Sources) == 0 {
		return nil, Refused(err)
	} else if err != nil {
		return nil, Invalid(err)
	}
	sources = slices.DeleteFunc(slices.Clone(sources), func(source *config.Source) bool { return source.External })
	if len(sources) == 0 {
		return nil, Invalidf("there is nothing to collect: an external source's rows come from another program, through `sujip load`, which has --accept too")
	}
	return sources, nil
}

// collectAll runs the sources side by side. Once ctx has ended it starts no more.
func collectAll(ctx context.Context, in RunInput, sources []*config.Source, collectOne collectFunc) RunResult {
	runs := make([]model.Run, len(sources))
	in.Asked = time.Now()
	done := make(map[string]chan struct{}, len(sources))
	places := make(map[string]int, len(sources))
	for i, source := range sources {
		done[source.Name], places[source.Name] = make(chan struct{}), i
	}
	// A source waits in its place, which holds up no other: those that it follows have theirs already.
	run := func(source *config.Source) {
		defer close(done[source.Name])
		for _, name := range source.After {
			if other, together := done[name]; together {
				<-other
			}
		}
		if i := places[source.Name]; ctx.Err() == nil {
			request := in.Request
			request.Progress = new(collect.Progress)
			ended := in.Watch(source.Name, request.Progress)
			runs[i] = collectOne(ctx, source, request)
			ended(runs[i])
		}
	}
	// A goroutine serves one source after another, since growing a new stack is a good part of a short run.
	var group sync.WaitGroup
	next := make(chan *config.Source)
	for range min(cmp.Or(in.Concurrency, collect.SideBySide(sources)), len(sources)) {
		group.Go(func() {
			for source := range next {
				run(source)
			}
		})
	}
	for _, source := range config.InOrder(sources) {
		next <- source
	}
	close(next)
	group.Wait()
	good := !slices.ContainsFunc(runs, func(run model.Run) bool { return run.Source == "" || !goodSoFar(run.Status) })
	return RunResult{Runs: slices.DeleteFunc(runs, func(run model.Run) bool { return run.Source == "" }), Good: good}
}

// goodSoFar is Status.Good, and also true of a run whose verdict is left to a worker or a loader.
func goodSoFar(status model.Status) bool {
	return status.Good() || status == crawler.Published || status == crawler.Queued
}

// LogRun logs a run that nobody waits for.
func (a *App) LogRun(ctx context.Context, run model.Run) {
	level, attrs := slog.LevelInfo, []slog.Attr{
		slog.String("source", run.Source), slog.Int64("run", run.ID), slog.String("status", string(run.Status)),
		slog.Int("items", run.Items), slog.Int("new", run.New), slog.Int("updated", run.Updated), slog.Int64("duration_ms", run.DurationMS),
	}
	if !goodSoFar(run.Status) {
		level, attrs = slog.LevelWarn, append(attrs, slog.String("reason", string(run.Reason)))
		if len(run.Problems) > 0 {
			attrs = append(attrs, slog.String("problem", run.Problems[0].Message))
		}
	} else if warning := run.Warning(); warning != nil {
		level, attrs = slog.LevelWarn, append(attrs, slog.String("warning", string(warning.Reason)), slog.String("problem", warning.Message))
	}
	a.Log.LogAttrs(ctx, level, "run", attrs...)
}
