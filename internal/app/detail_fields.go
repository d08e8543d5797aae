package app

import (
	"context"

	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/posting"
)

// postingFields returns what reads the fields of `detail: {posting: true}`, or nil for a source without it.
func (a *App) postingFields(source *config.Source) collect.DetailReader {
	if !source.Detail.Posting {
		return nil
	}
	return func(ctx context.Context, page *model.Page, fetch func(context.Context, string) (*model.Page, error)) (model.Item, model.Interstitial, error) {
		return posting.Detail{MinChars: a.Config.Postings.MinChars, Encoding: source.Encoding, Zone: source.Timezone, Fetch: fetch}.Item(ctx, page)
	}
}
