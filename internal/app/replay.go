package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/ingest"
	"sujip/internal/model"
	"sujip/internal/store"
	"sujip/internal/stream/crawler"
)

// ReplayInput is the kept pages to read again.
type ReplayInput struct {
	Source   *config.Source
	Since    time.Time // zero is all
	Write    bool      // without it, the result is a preview
	Accept   bool
	Progress *collect.Progress // may be nil
}

// ReplayResult is what a replay read, and what it did or would do.
type ReplayResult struct {
	ingest.Replayed
	// Pages were read, of which Empty were lists that gave no item. Runs kept them, from First to Last.
	Pages, Empty, Runs int
	First, Last        time.Time
}

// Replay reads a source's kept pages under today's fields, with no request.
func (a *App) Replay(ctx context.Context, in ReplayInput) (result ReplayResult, err error) {
	kept, err := a.keptPages()
	if err != nil {
		return result, Refused(err)
	} else if kept == nil {
		return result, Invalidf("no pages are kept, so there is nothing to replay: add `warc: {url: pages}` to the config for the future, " +
			"and fetch the details of stored rows again with `sujip run --refresh`")
	}
	if err := replayable(in.Source); err != nil {
		return result, err
	}
	if in.Source.Format == config.WholeSite && !in.Source.Mode.FindsRows() {
		return result, Invalidf("a replay cannot tell which row of `mode: append` a site's page gave: use `mode: upsert`, which keeps each page's history")
	}
	db, err := a.existingStore(ctx)
	if errors.Is(err, store.ErrNoDatabase) && in.Write {
		db, err = a.store(ctx)
	}
	if err != nil {
		return result, err
	}
	if err := db.CheckMigrated(ctx, new(collect.PlanOf(in.Source))); err != nil {
		return result, err
	}
	collector := collect.New(collect.Options{Config: a.Config, Log: a.Log, Kept: kept, DetailReader: a.postingFields,
		Lookup: ingest.Lookup{Store: db}, StoredRows: db.StoredRows})
	replay, err := collector.Replay(ctx, in.Source, in.Since, collect.Request{Accept: in.Accept, Progress: in.Progress})
	if err != nil {
		return result, err
	}
	if len(replay.Runs()) == 0 {
		return result, a.nothingKept(in)
	}
	if !in.Write {
		return a.replay(ctx, db, replay, false)
	}

	var sink collect.Sink = a.ingester(db).Local()
	if client := a.redis(); client != nil {
		sink = crawler.Exclusive(client, sink)
	}
	if err = sink.Begin(ctx, replay.Start); err == nil {
		err = replay.List(ctx)
	}
	if err == nil {
		result, err = a.replay(ctx, db, replay, true)
	}
	ended := err == nil
	if !ended {
		var problem *model.Problem
		if fault := model.AsFault(err, model.Database); ctx.Err() == nil {
			problem = &model.Problem{Reason: fault.Reason, Message: a.Config.Hide(fault.Message)}
		}
		_, closing := a.ingester(db).AbortReplay(context.WithoutCancel(ctx), replay.Start, problem)
		ended = closing == nil
	}
	sink.Release(replay.Start, ended)
	return result, err
}

func (a *App) replay(ctx context.Context, db *store.Store, replay *collect.Replay, write bool) (result ReplayResult, err error) {
	runs := replay.Runs()
	rows, err := a.ingester(db).Replay(ctx, ingest.ReplayInput{Start: replay.Start, Write: write, Kept: runs, InDetail: replay.InDetail})
	if err != nil {
		return result, err
	}
	defer rows.Close()
	read, err := replay.Read(ctx, func(items []model.Replayed) error { return rows.Put(ctx, items) })
	if err != nil {
		return result, err
	}
	result = ReplayResult{Pages: replay.Pages, Empty: replay.Empty, Runs: len(runs)}
	if len(runs) > 0 {
		result.First, result.Last = runs[len(runs)-1].Started, runs[0].Started
	}
	result.Replayed, err = rows.End(ctx, read)
	return result, err
}

// replayable refuses a source whose rows do not come from pages.
func replayable(source *config.Source) error {
	if len(source.Command) > 0 || source.External {
		return Invalidf("the rows of %s come from another program, and not from pages", source.Name)
	}
	return nil
}

func (a *App) nothingKept(in ReplayInput) error {
	name := in.Source.Name
	switch {
	case !in.Since.IsZero():
		return fmt.Errorf("no page of %s has been kept since %s: give an earlier day, or leave out --since", name, in.Since.Format(time.DateOnly))
	case !a.Config.KeepsPages(in.Source):
		return fmt.Errorf("%s keeps no pages, since it has `warc: false` or a `redact` field: fetch its details again with `%s`", name, a.Command("run", "--refresh", name))
	}
	return fmt.Errorf("no page of %s has been kept yet: check `warc.url`, or fetch its details again with `%s`", name, a.Command("run", "--refresh", name))
}

// MissedDays returns when the runs began to fall short, or zero if the last was ok, and whether the source has kept pages.
func (a *App) MissedDays(ctx context.Context, source *config.Source) (since time.Time, kept bool) {
	db, err := a.existingStore(ctx)
	if err != nil || !a.Config.KeepsPages(source) {
		return since, false
	}
	runs, _ := db.PastRuns(ctx, source.Name) // an offer can be done without
	for _, run := range runs {
		switch {
		case !run.ReadSite() || run.Status == model.Skipped:
		case run.Status == model.OK:
			since = time.Time{}
		case since.IsZero():
			since = run.Started
		}
	}
	usage, err := a.keptUsage(ctx, source.Name)
	return since, err == nil && usage.Files > 0
}
