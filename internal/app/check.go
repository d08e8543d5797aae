package app

import (
	"context"

	"sujip/internal/collect"
)

// CheckInput chooses what Check asks about.
type CheckInput struct {
	Sources []string // names or globs; none means all
	Offline bool
}

// Check validates what loading the config could not, and returns the pre-flight list, for which it
// reads only robots.txt. The list is nil offline, and for a config with no sources.
func (a *App) Check(ctx context.Context, in CheckInput) (lines []collect.Clearance, err error) {
	sources := a.Config.Sources
	if len(in.Sources) > 0 {
		if sources, err = a.Config.Select(in.Sources, nil); err != nil {
			return nil, Invalid(err)
		}
	}
	a.warn()
	if in.Offline || len(sources) == 0 {
		_, err := a.gate(nil)
		return nil, err
	}
	collector, err := a.previewer(ctx)
	if err != nil {
		return nil, err
	}
	return append([]collect.Clearance{}, collector.Preflight(ctx, sources)...), ctx.Err()
}
