package store

import (
	"context"
	"slices"
	"time"
)

// A row that a run finds unchanged is not written, so the time at which it was last seen is kept apart from it.
// A run's rows mostly have neighbouring ids, and one sighting stands for a whole span of them.

// AddSightings records that a run has found the items of these stored rows on the site.
func (t *Tx) AddSightings(ctx context.Context, stamp Stamp, ids []int64) error {
	slices.Sort(ids)
	// The zero span marks the run as the latest that read items, even if none of them had a row.
	spans := []span{{}}
	for _, id := range slices.Compact(ids) {
		if last := &spans[len(spans)-1]; id == last.last+1 {
			last.last = id
		} else {
			spans = append(spans, span{id, id})
		}
	}
	rows := make([][]any, len(spans))
	for i, s := range spans {
		err := t.do(ctx, "DELETE FROM sujip_sightings WHERE source = ? AND table_name = ? AND first_id BETWEEN ? AND ? AND last_id <= ?",
			stamp.Plan.Source, stamp.Plan.Table, s.first, s.last, s.last)
		if err != nil {
			return err
		}
		rows[i] = []any{stamp.Plan.Source, stamp.Plan.Table, s.first, s.last, stamp.At.UnixMilli()}
	}
	return t.insert(ctx, "sujip_sightings", []string{"source", "table_name", "first_id", "last_id", "at_ms"}, rows)
}

// RepeatSightings is for a run whose site said that nothing has changed: what was seen last is still there.
func (t *Tx) RepeatSightings(ctx context.Context, stamp Stamp) error {
	const ofSource = " WHERE source = ? AND table_name = ?"
	source, table := stamp.Plan.Source, stamp.Plan.Table
	var latest int64
	if err := t.row(ctx, "SELECT COALESCE(MAX(at_ms), 0) FROM sujip_sightings"+ofSource+" AND first_id = 0", source, table).Scan(&latest); err != nil {
		return err
	}
	return t.do(ctx, "UPDATE sujip_sightings SET at_ms = ?"+ofSource+" AND at_ms = ?", stamp.At.UnixMilli(), source, table, latest)
}

// LastSeen returns when a run last found the item of a row that was stored already, or zero.
func (c conn) LastSeen(ctx context.Context, table, source string, id int64) (at time.Time, err error) {
	err = c.row(ctx, "SELECT MAX(at_ms) FROM sujip_sightings WHERE source = ? AND table_name = ? AND first_id <= ? AND last_id >= ?",
		source, table, id, id).Scan(instant{&at})
	return at, err
}
