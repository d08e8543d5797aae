package app

import (
	"context"
	"errors"

	"sujip/internal/fetch/access"
	"sujip/internal/model"
	"sujip/internal/store"
	"sujip/internal/stream/pace"
)

// loginMemory returns where refused passwords are noted: in Redis if there is one, since a crawler cannot
// write to the database. The database may be nil.
func (a *App) loginMemory(db *store.Store) access.Memory {
	if client := a.redis(); client != nil {
		return pace.Pace{Client: client}
	}
	if db != nil {
		return db
	}
	return unopenedMemory{a}
}

// unopenedMemory creates the database when there is something to note. A wrong password is most often met
// in `try`, before any run.
type unopenedMemory struct{ app *App }

func (m unopenedMemory) LoginTries(ctx context.Context, id string) (model.LoginTries, error) {
	db, err := m.app.existingStore(ctx)
	if errors.Is(err, store.ErrNoDatabase) {
		return model.LoginTries{}, nil
	} else if err != nil {
		return model.LoginTries{}, err
	}
	return db.LoginTries(ctx, id)
}

func (m unopenedMemory) SwapLoginTries(ctx context.Context, id string, old, next model.LoginTries) (bool, error) {
	db, err := m.app.store(ctx)
	if err != nil {
		return false, err
	}
	return db.SwapLoginTries(ctx, id, old, next)
}
