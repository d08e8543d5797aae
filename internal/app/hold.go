package app

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"

	"sujip/internal/ingest"
	"sujip/internal/model"
	"sujip/internal/store"
	"sujip/internal/stream"
)

// hold keeps every run off some sources until release is called, in the database and in Redis. It refuses while
// Redis has a run of theirs that is outdated, which is one that would put back what the caller is about to change.
func (a *App) hold(ctx context.Context, db *store.Store, sources []string, outdated func(model.Plan) bool) (held *ingest.Hold, release func(), err error) {
	var crawling []stream.Lease
	release = func() {
		if held != nil {
			held.Release(ctx)
		}
		for _, lease := range crawling {
			lease.Free(context.WithoutCancel(ctx))
		}
	}
	if client := a.redis(); client != nil && len(sources) > 0 {
		crawling, err = holdInRedis(ctx, client, sources, outdated)
	}
	if err == nil {
		held, err = a.ingester(db).Hold(ctx, sources)
	}
	if err != nil {
		release()
		return nil, nil, err
	}
	return held, release, nil
}

func holdInRedis(ctx context.Context, client *stream.Client, sources []string, outdated func(model.Plan) bool) (taken []stream.Lease, err error) {
	if err := client.Ping(ctx); err != nil {
		return nil, err
	}
	for _, source := range sources {
		lease := client.CrawlLease(source, rand.Text())
		if err := lease.Take(ctx); err != nil {
			return taken, fmt.Errorf("source %s: %w, so nothing was changed", source, err)
		}
		taken = append(taken, lease)
	}
	waiting, err := client.WaitingPlans(ctx)
	for _, plan := range waiting {
		if slices.Contains(sources, plan.Source) && outdated(plan) {
			return taken, fmt.Errorf("a run of %s still waits in Redis, so nothing was changed: "+
				"store it first with `sujip load`, under the config that it was collected with", plan.Source)
		}
	}
	return taken, err
}
