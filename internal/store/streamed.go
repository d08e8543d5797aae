package store

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"sujip/internal/model"
)

// receiptLife is how long a message from another program is known again if it comes twice.
const receiptLife = 7 * 24 * time.Hour

// StreamedRuns returns the uid of each source's open run that came through Redis.
func (c conn) StreamedRuns(ctx context.Context) (map[string]string, error) {
	open := map[string]string{}
	err := c.each(ctx, func(rows *sql.Rows) error {
		var source, uid string
		err := rows.Scan(&source, &uid)
		open[source] = uid
		return err
	}, "SELECT r.source, r.uid FROM sujip_open_runs o JOIN sujip_runs r ON r.id = o.run WHERE r.uid LIKE ?", model.StreamedPrefix+"%")
	if err != nil {
		return nil, err
	}
	return open, nil
}

// StagedCount returns how many batches a run has staged.
func (c conn) StagedCount(ctx context.Context, uid string) (count int, err error) {
	err = c.row(ctx, "SELECT COUNT(*) FROM sujip_batches b JOIN sujip_runs r ON r.id = b.run WHERE r.uid = ?", uid).Scan(&count)
	return count, err
}

// RanDirectlySince reports whether a run that did not come through Redis started after a time, and stored what it read.
func (c conn) RanDirectlySince(ctx context.Context, source string, since time.Time) (bool, error) {
	var count int
	err := c.row(ctx, "SELECT COUNT(*) FROM sujip_runs WHERE source = ? AND started_ms > ? AND uid NOT LIKE ? AND uid NOT LIKE ? "+
		"AND (status IN (?, ?) OR reason IN (?, ?) OR updated_rows > 0 OR removed_rows > 0)", source, since.UnixMilli(), model.StreamedPrefix+"%",
		model.ReplayPrefix+"%", string(model.OK), string(model.Partial), string(model.Archive), string(model.AfterSQL)).Scan(&count)
	return count > 0, err
}

// AddReceipts notes which messages a run was given. They count once it has stored them.
func (s *Store) AddReceipts(ctx context.Context, uid string, ids []string, now time.Time) error {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	rows := make([][]any, len(ids))
	for i, id := range ids {
		rows[i] = []any{id, uid, now.UnixMilli()}
	}
	return s.upsert(ctx, func(tx *Tx) error {
		err := inLists(ids, nil, func(list string, args []any) error {
			return tx.do(ctx, "DELETE FROM sujip_receipts WHERE message_id IN "+list, args...)
		})
		if err != nil {
			return err
		}
		return tx.insert(ctx, "sujip_receipts", []string{"message_id", "uid", "at_ms"}, rows)
	})
}

// Received returns which of the messages have been stored.
func (c conn) Received(ctx context.Context, ids []string) (map[string]bool, error) {
	had := map[string]bool{}
	return had, inLists(ids, []any{string(model.Running), string(model.Interrupted), string(model.Database)}, func(list string, args []any) error {
		return c.each(ctx, func(rows *sql.Rows) error {
			var id string
			err := rows.Scan(&id)
			had[id] = true
			return err
		}, "SELECT m.message_id FROM sujip_receipts m JOIN sujip_runs r ON r.uid = m.uid "+
			"WHERE r.status NOT IN (?, ?) AND r.reason <> ? AND m.message_id IN "+list, args...)
	})
}

// Unavailable reports whether an error came of the database's own state, and not of what it was given:
// it is out of reach, full, locked or read-only.
func (s *Store) Unavailable(ctx context.Context, err error) bool {
	if kind := s.d.diagnose(err); kind != "" && !kind.ofData() {
		return true
	}
	return s.Write(ctx, func(tx *Tx) error { return tx.do(ctx, "DELETE FROM sujip_receipts WHERE message_id = ''") }) != nil
}
