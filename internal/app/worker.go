package app

import (
	"context"

	"sujip/internal/model"
	"sujip/internal/notify/outage"
)

// Work crawls the sources that are queued in Redis, so many at once, until ctx ends.
func (a *App) Work(ctx context.Context, concurrency int) error {
	m := a.monitor("worker")
	client, err := a.needRedis(ctx, m)
	if err != nil {
		return err
	}
	a.warn()
	crawler, err := a.crawler(client)
	if err != nil {
		return err
	}
	m.report(ctx, a, outage.Config, nil)
	a.Log.Info("waiting for tasks", "sources", len(a.Config.Sources))
	crawler.Work(ctx, concurrency, func(run model.Run) { a.LogRun(ctx, run) })
	return nil
}
