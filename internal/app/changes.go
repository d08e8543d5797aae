package app

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"sujip/internal/store"
)

// EachChange gives a table's field history, oldest first.
func (a *App) EachChange(ctx context.Context, name string, each func(store.Change) error) error {
	db, table, err := a.storedTable(ctx, name)
	if err != nil {
		return err
	}
	return db.EachChange(ctx, table.Name, each)
}

// EachRowChange gives one row's field history, newest first. A limit of 0 means all.
func (a *App) EachRowChange(ctx context.Context, name string, row int64, limit int, each func(store.Change) error) error {
	db, table, err := a.storedTable(ctx, name)
	if err != nil {
		return err
	}
	return db.EachRowChange(ctx, table.Name, row, limit, each)
}

// Change is a field's new value in a stored row, as JSON shows it.
type Change struct {
	Source string          `json:"source"`
	Key    string          `json:"key"`
	Label  string          `json:"label"`
	Field  string          `json:"field"`
	Old    json.RawMessage `json:"old"`
	New    json.RawMessage `json:"new"`
	Run    int64           `json:"run"`
	At     time.Time       `json:"at"`
}

// ChangeOf gives a stored change's values their JSON types.
func ChangeOf(c store.Change) Change {
	return Change{
		Source: c.Source, Key: c.Key, Label: c.Label, Field: c.Column.Name,
		Old: c.Old.JSON(c.Column.Type), New: c.New.JSON(c.Column.Type), Run: c.Run, At: c.At,
	}
}

// LatestChanges returns a page of a table's field history, newest first, and the cursor of the next page or 0.
// Its errors include store.ErrNoTable.
func (a *App) LatestChanges(ctx context.Context, name string, cursor int64, limit int) ([]Change, int64, error) {
	db, table, err := a.table(ctx, name)
	if errors.Is(err, store.ErrNoTable) && a.fills(name) {
		return []Change{}, 0, nil
	} else if err != nil {
		return nil, 0, err
	}
	stored, next, err := db.LatestChanges(ctx, table.Name, cursor, limit)
	changes := make([]Change, len(stored))
	for i, change := range stored {
		changes[i] = ChangeOf(change)
	}
	return changes, next, err
}
