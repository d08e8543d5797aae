package app

import (
	"context"
	"log/slog"

	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/demo"
	"sujip/internal/model"
)

// CollectDemoHistory gives the demo its past. It logs nothing, since those runs' troubles are not news.
func (a *App) CollectDemoHistory(ctx context.Context, site *demo.Site) error {
	quiet := New(a.Config, a.Options)
	quiet.Log = slog.New(slog.DiscardHandler)
	defer quiet.Close()
	db, err := quiet.store(ctx)
	if err != nil {
		return err
	}
	collector, err := quiet.collector(db)
	if err != nil {
		return err
	}
	return site.Replay(ctx, a.Config, db, func(ctx context.Context, source *config.Source) model.Run {
		return collector.Run(ctx, source, collect.Request{})
	})
}
