package app

import (
	"context"
	"errors"

	"sujip/internal/model"
	"sujip/internal/store"
)

// EachRun gives past runs, newest first. An empty source means all, and so does a limit of 0.
func (a *App) EachRun(ctx context.Context, source string, limit int, each func(model.Run) error) error {
	found := false
	db, err := a.existingStore(ctx)
	if err == nil {
		// A run whose process has died must not be listed as running.
		if err := a.ingester(db).Recover(ctx); err != nil {
			a.Log.Warn("a dead run could not be closed", "error", err)
		}
		err = db.EachRun(ctx, source, limit, func(run model.Run) error {
			found = true
			return each(run)
		})
	}
	if err != nil && !errors.Is(err, store.ErrNoDatabase) {
		return err
	}
	if found || source == "" {
		return nil
	}
	// The name is judged only now, since a source that has left the config still has its runs.
	_, err = a.Source(source)
	return err
}

// Runs returns a page of runs, newest first, and the next page's cursor or 0. It may give ErrNoSource.
func (a *App) Runs(ctx context.Context, source string, cursor int64, limit int) (runs []model.Run, next int64, err error) {
	db, err := a.existingStore(ctx)
	if err == nil {
		err = a.checkSourceFilter(ctx, db, source)
	}
	if err != nil {
		return nil, 0, err
	}
	return db.Runs(ctx, source, cursor, limit)
}

// PastRun returns the run of that number, or store.ErrNoRun.
func (a *App) PastRun(ctx context.Context, id int64) (model.Run, error) {
	db, err := a.existingStore(ctx)
	if err != nil {
		return model.Run{}, err
	}
	return db.Run(ctx, id)
}

// Evidence returns the text of the pages that raised doubt in a run, and the repairs that it proposed.
func (a *App) Evidence(ctx context.Context, run int64) ([]model.Evidence, error) {
	db, err := a.existingStore(ctx)
	if err != nil {
		return nil, err
	}
	return db.Evidence(ctx, run)
}
