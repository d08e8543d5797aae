package collect

import (
	"context"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
)

// TryPage is Try for a first page that has been fetched already. It makes no request.
func (c *Collector) TryPage(ctx context.Context, source *config.Source, fetched *model.Page) (*Trial, error) {
	j, err := c.prepare(ctx, source, Request{Progress: new(Progress)}, &model.Start{Started: time.Now()})
	if err != nil {
		return nil, err
	}
	l := newListReader(j.startURL(0, nil))
	list, err := l.reader.List(fetched, nil)
	if err != nil {
		return nil, err
	}
	return l.try(ctx, &listPage{address: l.from.URL, page: fetched, parsed: list.Page, items: list.Items}, false), nil
}
