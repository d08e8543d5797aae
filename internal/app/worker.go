package app

import (
	"context"

	"sujip/internal/model"
)

// Work crawls the sources that are queued in Redis, so many at once, until ctx ends.
func (a *App) Work(ctx context.Context, concurrency int) error {
	client, err := a.needRedis(ctx, "worker")
	if err != nil {
		return err
	}
	a.warn()
	crawler, err := a.crawler(client)
	if err != nil {
		return err
	}
	a.Log.Info("waiting for tasks", "sources", len(a.Config.Sources))
	crawler.Work(ctx, concurrency, func(run model.Run) { a.LogRun(ctx, run) })
	return nil
}
