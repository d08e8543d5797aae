package daemon

import (
	"context"
	"errors"

	"sujip/internal/fetch/gate"
	"sujip/internal/html/content"
	"sujip/internal/model"
	"sujip/internal/posting"
)

// maxWaiting bounds the pages and postings that are being read for callers, each of which may hold a whole body and its tree.
const maxWaiting = 16

// ErrBusy is the answer when too many callers are being served already.
var ErrBusy = errors.New("sujip is busy with other requests of this kind: try again in a moment")

// serving runs fn for a caller who waits. The queue for a place is as short as a caller's patience.
func serving[T any](ctx context.Context, d *Daemon, fn func(*generation) (T, error)) (result T, err error) {
	leave, err := enter(ctx, d.waiting)
	if err != nil {
		return result, err
	}
	defer leave()
	g, done := d.use()
	defer done()
	return fn(g)
}

// enter takes one of the places, or gives ErrBusy.
func enter(ctx context.Context, places chan struct{}) (leave func(), err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, posting.FetchTimeout/2, ErrBusy)
	defer cancel()
	select {
	case places <- struct{}{}:
		return func() { <-places }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// RegisterPosting is posting.Service.Register under the config in force. It may also give ErrBusy.
func (d *Daemon) RegisterPosting(ctx context.Context, request posting.Request) (*posting.Result, error) {
	return serving(ctx, d, func(g *generation) (*posting.Result, error) { return g.Postings.Register(ctx, request) })
}

// Posting is posting.Service.Get.
func (d *Daemon) Posting(ctx context.Context, workspace string, id int64) (*model.Posting, error) {
	return d.generation().Postings.Get(ctx, workspace, id)
}

// Postings is posting.Service.List.
func (d *Daemon) Postings(ctx context.Context, workspace string, before int64, limit int) ([]*model.Posting, error) {
	return d.generation().Postings.List(ctx, workspace, before, limit)
}

// Text returns the main content of the page at a URL. What is the caller's to act on is a *posting.Error.
func (d *Daemon) Text(ctx context.Context, url string) (content.Article, error) {
	return serving(ctx, d, func(g *generation) (content.Article, error) {
		fetching, cancel := context.WithTimeout(ctx, posting.FetchTimeout)
		defer cancel()
		page, err := g.Gate.Session(gate.Visit{Source: "text", Urgent: true}).Fetch(fetching, gate.Request{URL: url})
		if err != nil {
			return content.Article{}, posting.FetchError(err)
		}
		article, err := content.Read(page, content.Hints{Zone: g.config.Timezone})
		if err != nil {
			return article, &posting.Error{Code: posting.FetchFailed, Message: err.Error()}
		}
		return article, nil
	})
}
