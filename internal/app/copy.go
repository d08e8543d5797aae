package app

import (
	"context"
	"fmt"
	"strings"

	"sujip/internal/model"
	"sujip/internal/store"
)

// Copy puts all that the database holds into an empty one, given as `database` would give it.
func (a *App) Copy(ctx context.Context, database string) (store.Copied, error) {
	if err := store.CheckDatabase(database); err != nil || strings.TrimSpace(database) == "" {
		return store.Copied{}, Invalidf("the copy goes into a SQLite file, or a postgres://, mysql:// or sqlserver:// URL")
	}
	db, err := a.existingStore(ctx)
	if err != nil {
		return store.Copied{}, err
	}
	states, err := db.SourceStates(ctx)
	if err != nil {
		return store.Copied{}, err
	}
	var sources []string
	for _, state := range states {
		sources = append(sources, state.Source)
	}
	// A run that waits in Redis can be stored in either database.
	held, release, err := a.hold(ctx, db, sources, func(model.Plan) bool { return false })
	if err != nil {
		return store.Copied{}, err
	}
	defer release()
	to, err := store.Open(ctx, database)
	if err != nil {
		return store.Copied{}, fmt.Errorf("the other database: %w", err)
	}
	defer to.Close()
	return db.Copy(ctx, to, func(ctx context.Context) error {
		return db.Write(ctx, func(tx *store.Tx) error { return held.Confirm(ctx, tx, sources) })
	})
}
