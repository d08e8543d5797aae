package app

import (
	"context"

	"sujip/internal/config"
	"sujip/internal/ingest"
)

// UndoInput is the runs to take back.
type UndoInput struct {
	Source *config.Source
	Run    int64 // this run and all later ones; 0 is the latest that changed rows
	Write  bool  // without it, the result is a preview
}

// Undo takes back what runs did to a source's rows. What `after_sql` did with them stays.
func (a *App) Undo(ctx context.Context, in UndoInput) (ingest.Undone, error) {
	db, err := a.existingStore(ctx)
	if err != nil {
		return ingest.Undone{}, err
	}
	return a.ingester(db).Undo(ctx, in.Source.Name, in.Source.Table, in.Run, in.Write)
}
