package store

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
)

const (
	robotsLife = 48 * time.Hour
	// markLife only has to outlast the weekly retry of a gone detail: a lost mark costs one request.
	markLife = 90 * 24 * time.Hour
	// siteLife drops the crawls of start URLs that have left the config. Every crawl saves all its pages again.
	siteLife = 90 * 24 * time.Hour
	// unwatchedLife drops the rows that wait for a start URL which is never read whole again.
	unwatchedLife = 90 * 24 * time.Hour
	// urlLife lets a start URL that is read once a year keep its baseline.
	urlLife = 400 * 24 * time.Hour
)

// Prune drops a source's bookkeeping that is past its retention. The run just ended and any under way always stay.
func (s *Store) Prune(ctx context.Context, source string, lastRun int64, keep config.Retention, now time.Time) error {
	return s.expire(ctx, now, sourceExpiries(source, lastRun, keep))
}

// PruneShared drops what has expired and belongs to no one source.
func (s *Store) PruneShared(ctx context.Context, now time.Time) error {
	return s.expire(ctx, now, []expiry{
		{evidenceLife, "sujip_evidence WHERE at_ms", nil},
		{receiptLife, "sujip_receipts WHERE at_ms", nil},
		{robotsLife, "sujip_robots WHERE fetched_ms", nil},
		{time.Hour, "sujip_hosts WHERE paused_until_ms", nil},
	})
}

// PruneDeparted is Prune for a source that is not in the config. It may be in another config that shares the
// database and keeps more, so each kind of bookkeeping goes only once the source has not run for that kind's whole life.
func (s *Store) PruneDeparted(ctx context.Context, source string, keep config.Retention, now time.Time) error {
	recent, err := s.RecentRuns(ctx, source, 1)
	if err != nil {
		return err
	}
	return s.expire(ctx, now, slices.DeleteFunc(sourceExpiries(source, math.MaxInt64, keep), func(rule expiry) bool {
		return len(recent) > 0 && now.Sub(recent[0].Started) < rule.life
	}))
}

// expiry drops the rows whose time, the last word of where, is longer ago than life. A life of 0 is for ever.
type expiry struct {
	life  time.Duration
	where string
	args  []any
}

func sourceExpiries(source string, lastRun int64, keep config.Retention) []expiry {
	return []expiry{
		{keep.Runs, "sujip_runs WHERE source = ? AND id < ? AND status <> ? AND started_ms", []any{source, lastRun, string(model.Running)}},
		{keep.Runs, "sujip_moves WHERE source = ? AND at_ms", []any{source}},
		{keep.Changes, "sujip_removals WHERE source = ? AND at_ms", []any{source}},
		{keep.Changes, "sujip_changes WHERE source = ? AND at_ms", []any{source}},
		{keep.Changes, "sujip_sightings WHERE source = ? AND at_ms", []any{source}},
		{markLife, "sujip_marks WHERE source = ? AND kind <> ? AND at_ms", []any{source, string(model.Flawed)}},
		{unwatchedLife, "sujip_unwatched WHERE source = ? AND at_ms", []any{source}},
		{siteLife, "sujip_site_entries WHERE source = ? AND at_ms", []any{source}},
		{urlLife, "sujip_urls WHERE source = ? AND read_ms", []any{source}},
	}
}

func (s *Store) expire(ctx context.Context, now time.Time, rules []expiry) error {
	return s.WriteTogether(ctx, func(tx *Tx) error {
		for _, rule := range rules {
			if rule.life == 0 {
				continue
			}
			if err := tx.do(ctx, "DELETE FROM "+rule.where+" < ?", append(rule.args, now.Add(-rule.life).UnixMilli())...); err != nil {
				return fmt.Errorf("prune bookkeeping: %w", err)
			}
		}
		return nil
	})
}
