package app

import (
	"context"

	"sujip/internal/collect"
	"sujip/internal/config"
)

// TryInput is a source to read without storing it.
type TryInput struct {
	Source *config.Source
	Saved  []byte // if not nil, it stands for the first start URL's body, and no request is made
	// Screenshot, if set, is given a PNG of what the browser saw, even if the page could not be read.
	Screenshot func(png []byte, err error)
}

// Try reads a source's first page and a few details.
func (a *App) Try(ctx context.Context, in TryInput) (*collect.Trial, error) {
	if in.Saved == nil {
		a.warn()
	}
	collector, err := a.previewer(ctx)
	if err != nil {
		return nil, err
	}
	collector.Screenshot = in.Screenshot
	return collector.Try(ctx, in.Source, in.Saved)
}
