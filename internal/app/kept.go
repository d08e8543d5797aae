package app

import (
	"context"

	"sujip/internal/fetch/warc"
)

// keptPages returns the archive of `warc`, or nil if the config has none.
func (a *App) keptPages() (*warc.Archive, error) {
	if a.Config.WARC == nil {
		return nil, nil
	}
	return warc.Open(a.Config, "sujip/"+a.Version)
}

// keptUsage returns what a source's kept pages take.
func (a *App) keptUsage(ctx context.Context, source string) (warc.Usage, error) {
	kept, err := a.keptPages()
	if kept == nil || err != nil {
		return warc.Usage{}, err
	}
	return kept.Usage(ctx, source)
}

// forgetKept removes a source's kept pages. It can be repeated after a kill.
func (a *App) forgetKept(ctx context.Context, source string) error {
	kept, err := a.keptPages()
	if kept == nil || err != nil {
		return err
	}
	return kept.Remove(ctx, source)
}

// renameKept gives a source's kept pages to its new name. It can be repeated after a kill.
func (a *App) renameKept(ctx context.Context, from, to string) error {
	kept, err := a.keptPages()
	if kept == nil || err != nil {
		return err
	}
	return kept.Rename(ctx, from, to)
}
