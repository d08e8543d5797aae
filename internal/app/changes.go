package app

import (
	"context"

	"sujip/internal/store"
)

// EachChange gives a table's field history, oldest first. A row of 0 means all.
func (a *App) EachChange(ctx context.Context, name string, row int64, each func(store.Change) error) error {
	db, table, err := a.storedTable(ctx, name)
	if err != nil {
		return err
	}
	return db.EachChange(ctx, table.Name, row, each)
}
