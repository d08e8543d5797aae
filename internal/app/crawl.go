package app

import (
	"context"
	"time"

	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/notify/outage"
	"sujip/internal/stream/crawler"
)

// CrawlInput is the sources to collect into Redis.
type CrawlInput struct {
	RunInput
	Enqueue bool // leave the collecting to the workers
}

// Crawl collects sources and publishes their rows. The verdicts are a loader's.
func (a *App) Crawl(ctx context.Context, in CrawlInput) (RunResult, error) {
	sources, err := a.collectable(in.RunInput)
	if err != nil {
		return RunResult{}, err
	}
	m := a.monitor("crawl")
	client, err := a.needRedis(ctx, m)
	if err != nil {
		return RunResult{}, err
	}
	a.warn()
	defer a.flushArchive(ctx)
	if in.Enqueue {
		m.report(ctx, a, outage.Config, nil)
		return collectAll(ctx, in.RunInput, sources, a.enqueue), nil
	}
	publisher, err := a.crawler(client)
	if err != nil {
		return RunResult{}, err
	}
	m.report(ctx, a, outage.Config, nil)
	// The loaders hear of every source first, so that they do not leave before the last has started.
	runs, errs := map[string]*crawler.Announced{}, map[string]error{}
	for _, source := range sources {
		runs[source.Name], errs[source.Name] = publisher.Announce(ctx, source)
	}
	return collectAll(ctx, in.RunInput, sources, func(ctx context.Context, source *config.Source, request collect.Request) model.Run {
		if err := errs[source.Name]; err != nil {
			return collect.Unstarted(a.Config, source, err)
		}
		return runs[source.Name].Run(ctx, request)
	}), nil
}

// enqueue leaves a run to the workers.
func (a *App) enqueue(ctx context.Context, source *config.Source, request collect.Request) model.Run {
	if err := crawler.Enqueue(ctx, a.redis(), source.Name, request); err != nil {
		return collect.Unstarted(a.Config, source, err)
	}
	return model.Run{Source: source.Name, Status: crawler.Queued, Started: time.Now().UTC().Truncate(time.Second),
		URLs: []model.URLRun{}, Problems: []model.Problem{}}
}
