package app

import (
	"cmp"
	"context"
	"time"

	"sujip/internal/fetch"
	"sujip/internal/fetch/browser"
	"sujip/internal/fetch/gate"
	"sujip/internal/model"
	"sujip/internal/posting"
	"sujip/internal/store"
)

// RegisterPosting reads a job posting, and stores it unless the request is a dry run.
func (a *App) RegisterPosting(ctx context.Context, request posting.Request) (result *posting.Result, err error) {
	fetches := request.URL != "" && request.Saved == nil && request.Text == ""
	if fetches {
		a.warn()
	}
	var db *store.Store
	if !request.DryRun {
		if db, err = a.store(ctx); err != nil {
			return nil, err
		}
	} else if fetches {
		db, _ = a.optionalStore(ctx)
	}
	service, err := a.postingService(db)
	if err != nil {
		return nil, err
	}
	return service.Register(ctx, request)
}

// RegisterPosting is App.RegisterPosting under the config in force. It may also give ErrBusy.
func (d *Daemon) RegisterPosting(ctx context.Context, request posting.Request) (*posting.Result, error) {
	return forCaller(ctx, d, func(a *App) (*posting.Result, error) { return a.RegisterPosting(ctx, request) })
}

// Posting returns a workspace's posting.
func (a *App) Posting(ctx context.Context, workspace string, id int64) (*posting.Posting, error) {
	db, err := a.store(ctx)
	if err != nil {
		return nil, err
	}
	return posting.Store{DB: db}.Get(ctx, workspace, id)
}

// EachPosting calls fn with the postings that a query chooses, and returns the After of the next page or 0.
// Deadlines are counted from today in the config's zone.
func (a *App) EachPosting(ctx context.Context, q posting.Query, fn func(*posting.Posting)) (next int64, err error) {
	db, err := a.store(ctx)
	if err != nil {
		return 0, err
	}
	q.Now = time.Now().In(cmp.Or(a.Config.Timezone, time.UTC))
	return posting.Store{DB: db}.List(ctx, q, fn)
}

// ChangePosting sets a posting's status or notes, or corrects its fields.
func (a *App) ChangePosting(ctx context.Context, workspace string, id int64, patch posting.Patch) (*posting.Posting, error) {
	db, err := a.store(ctx)
	if err != nil {
		return nil, err
	}
	return posting.Store{DB: db}.Change(ctx, workspace, id, patch)
}

// DeletePosting removes a posting for good.
func (a *App) DeletePosting(ctx context.Context, workspace string, id int64) error {
	db, err := a.store(ctx)
	if err != nil {
		return err
	}
	return posting.Store{DB: db}.Delete(ctx, workspace, id)
}

// postingService returns the one pipeline of the config. The database may be nil for a dry run.
func (a *App) postingService(db *store.Store) (*posting.Service, error) {
	return a.postings.get(func() (*posting.Service, error) {
		g, err := a.gate(db)
		if err != nil {
			return nil, err
		}
		options := posting.Options{Config: a.Config.Postings, Zone: a.Config.Timezone, Gate: g, Network: a.Config.Network, DB: db}
		options.Render = func(ctx context.Context, session *gate.Session, url string) (*model.Page, error) {
			return fetch.Page(ctx, browser.Renderer{Browser: a.browser(g), Session: session, Template: browser.Request{Zone: a.Config.Timezone}}, fetch.Request{URL: url})
		}
		service, err := posting.New(options)
		if err != nil {
			return nil, Invalid(err)
		}
		return service, nil
	})
}
