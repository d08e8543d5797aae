package cli

import (
	"context"

	"sujip/internal/app"
)

type workerCmd struct {
	Concurrency int `placeholder:"N" default:"16" help:"How many sources run at once (default: ${default})."`
}

func (*workerCmd) Help() string {
	return `Stays up, and crawls the sources that "sujip serve" and "sujip crawl --enqueue"
put in crawl:tasks. If it dies or is stopped, its tasks go to another worker.

Example:

    sujip worker --concurrency 64`
}

func (c *workerCmd) Run(ctx context.Context, e *env) error {
	if c.Concurrency < 1 {
		return app.Invalidf("--concurrency must be 1 or more")
	}
	a, err := e.load()
	if err != nil {
		return err
	}
	return a.Work(ctx, c.Concurrency)
}
