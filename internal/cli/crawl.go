package cli

import (
	"context"

	"sujip/internal/app"
)

type crawlCmd struct {
	runFlags
	Enqueue bool `help:"Collect nothing here: put a task for each source in crawl:tasks, for the workers."`
}

func (*crawlCmd) Help() string {
	return `Publishes to Redis, from where "sujip load" stores and judges. It goes on while
the database is down. Exits 1 if a page could not be read or published.

Examples:

    sujip crawl
    sujip crawl 'news-*' --enqueue`
}

func (c *crawlCmd) Run(ctx context.Context, e *env) error {
	return c.collect(e, func(a *app.App, in app.RunInput) (app.RunResult, error) {
		return a.Crawl(ctx, app.CrawlInput{RunInput: in, Enqueue: c.Enqueue})
	})
}
