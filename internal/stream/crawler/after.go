package crawler

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"sujip/internal/config"
	"sujip/internal/stream"
)

const (
	// lookAgain is how often a source that waits for others asks whether they have ended.
	lookAgain = 100 * time.Millisecond
	// loaderWait is how long a source waits for a loader to take up the runs that it follows.
	loaderWait = time.Minute
)

// awaitTasks holds a task back while a source that it follows is ahead of it. Meanwhile its slot is free,
// since this worker may have to take that source over from one that has died.
func (c *Crawler) awaitTasks(ctx context.Context, task *stream.Message, slots *semaphore.Weighted) {
	source := stream.SourceNamed(c.config, task.Fields[stream.FieldSource])
	if source == nil || len(source.After) == 0 {
		return
	}
	waits := func() bool {
		ahead, err := c.client.Ahead(ctx, source.After, task.ID)
		return ahead || err != nil
	}
	if !waits() {
		return
	}
	slots.Release(1)
	for stream.Sleep(ctx, lookAgain) && waits() {
	}
	_ = slots.Acquire(context.WithoutCancel(ctx), 1) // when the worker stops, the runs that hold them end
}

// awaitRows waits until the runs that a source follows are stored, if its `url_sql` is to read their rows.
func (c *Crawler) awaitRows(ctx context.Context, source *config.Source) {
	if len(source.After) == 0 || source.URLSQL == "" {
		return
	}
	began := time.Now()
	for active := began; ; {
		unloaded, loading, err := c.client.Unloaded(ctx, source.After)
		if !unloaded && err == nil {
			return
		}
		if loading {
			active = time.Now()
		}
		if time.Since(active) > loaderWait || time.Since(began) > source.Timeout {
			c.client.Log.Warn("no loader has stored the sources in `after`, so `url_sql` sees their earlier rows: run `sujip load` beside the crawl", "source", source.Name)
			return
		}
		if !stream.Sleep(ctx, lookAgain) {
			return
		}
	}
}
