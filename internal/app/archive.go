package app

import (
	"context"

	"sujip/internal/archive"
	"sujip/internal/collect"
	"sujip/internal/model"
)

// archive returns what takes a copy of a run's items, or nil if the config has no archive.
func (a *App) archive() func(context.Context, *model.Start) collect.Copy {
	if a.Config.Archive == nil {
		return nil
	}
	files := a.openArchive()
	return func(ctx context.Context, start *model.Start) collect.Copy { return files.Begin(ctx, start) }
}

// flushArchive lets the uploads of a command's last runs finish.
func (a *App) flushArchive(ctx context.Context) {
	if a.Config.Archive != nil {
		a.openArchive().Flush(ctx)
	}
}

func (a *App) openArchive() *archive.Archive {
	files, _ := a.files.get(func() (*archive.Archive, error) {
		var shared archive.Shared
		if client := a.redis(); client != nil {
			shared = client
		}
		files := archive.New(a.Config, shared, a.Log)
		a.onClose(files.Close)
		return files, nil
	})
	return files
}
