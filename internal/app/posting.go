package app

import (
	"context"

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

// Posting is posting.Service.Get.
func (d *Daemon) Posting(ctx context.Context, workspace string, id int64) (*model.Posting, error) {
	service, err := d.App().postingService(d.db)
	if err != nil {
		return nil, err
	}
	return service.Get(ctx, workspace, id)
}

// Postings is posting.Service.List.
func (d *Daemon) Postings(ctx context.Context, workspace string, before int64, limit int) ([]*model.Posting, error) {
	service, err := d.App().postingService(d.db)
	if err != nil {
		return nil, err
	}
	return service.List(ctx, workspace, before, limit)
}

// postingService returns the one pipeline of the config. The database may be nil for a dry run.
func (a *App) postingService(db *store.Store) (*posting.Service, error) {
	return a.postings.get(func() (*posting.Service, error) {
		g, err := a.gate(db)
		if err != nil {
			return nil, err
		}
		options := posting.Options{Config: a.Config.Postings, Zone: a.Config.Timezone, Gate: g}
		options.Render = func(ctx context.Context, session *gate.Session, url string) (*model.Page, error) {
			return a.browser(g).Render(ctx, session, browser.Request{URL: url, Zone: a.Config.Timezone})
		}
		if db != nil {
			options.Store = db
		}
		service, err := posting.New(options)
		if err != nil {
			return nil, Invalid(err)
		}
		return service, nil
	})
}
