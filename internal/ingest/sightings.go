package ingest

import (
	"context"
	"slices"

	"sujip/internal/model"
	"sujip/internal/verdict"
)

// noteSightings records which stored rows the run has found again. Only `upsert` and `snapshot` look at an item twice.
func (s *settlement) noteSightings(ctx context.Context, ids []int64) error {
	if mode := s.stamp.Plan.Mode; !mode.FindsRows() || mode.SkipsKnown() || len(s.cases) == 0 || s.result.Run.Replay {
		return nil
	}
	if slices.ContainsFunc(s.cases, func(c verdict.Case) bool { return c.Read.Ending != model.NotModified }) {
		return s.tx.AddSightings(ctx, s.stamp, ids)
	}
	return s.tx.RepeatSightings(ctx, s.stamp)
}
