package app

import (
	"context"
	"errors"

	"sujip/internal/store"
)

// Backup writes a whole, checked copy of the SQLite database to a new file, while other processes use it.
func (a *App) Backup(ctx context.Context, file string) error {
	err := store.Backup(ctx, a.Config.Database.Reveal(), file)
	if errors.Is(err, store.ErrServerBackup) {
		return Invalid(err)
	}
	return err
}
