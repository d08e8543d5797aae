package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"sujip/internal/model"
)

// Alert is a notice that waits in the outbox. Its JSON is the stored form.
type Alert struct {
	model.Notice
	// Done lists the recipients that have it, or have refused it for good.
	Done []string `json:"done,omitempty"`

	ID       int64     `json:"-"`
	Created  time.Time `json:"-"`
	attempts int64
}

// Enqueue puts a notice in the outbox. It shares the run's transaction, so that no verdict goes untold.
func (t *Tx) Enqueue(ctx context.Context, channel model.Channel, notice *model.Notice, now time.Time) error {
	text, err := json.Marshal(notice)
	if err != nil {
		return err
	}
	return t.do(ctx, "INSERT INTO sujip_outbox (channel, created_ms, attempts, next_try_ms, notice) VALUES (?, ?, 0, 0, ?)",
		string(channel), now.UnixMilli(), string(text))
}

// Alerts returns the next few alerts of a channel, oldest first.
func (s *Store) Alerts(ctx context.Context, channel model.Channel, after int64) (alerts []*Alert, err error) {
	err = s.each(ctx, func(rows *sql.Rows) error {
		alert := new(Alert)
		alerts = append(alerts, alert)
		return rows.Scan(&alert.ID, instant{&alert.Created}, &alert.attempts, asJSON(alert))
	}, "SELECT id, created_ms, attempts, notice FROM sujip_outbox WHERE channel = ? AND id > ? ORDER BY id"+s.d.limit(20), string(channel), after)
	return alerts, err
}

// ClaimAlert keeps other processes from an alert for a while. It reports false if another has it, or has had it
// since it was read. A claim far in the future was made under a wrong clock, and does not count.
func (s *Store) ClaimAlert(ctx context.Context, alert *Alert, hold time.Duration) (bool, error) {
	var claimed int64
	err := s.Write(ctx, func(tx *Tx) (err error) {
		now := time.Now()
		claimed, err = tx.exec(ctx, "UPDATE sujip_outbox SET next_try_ms = ?, attempts = attempts + 1 "+
			"WHERE id = ? AND attempts = ? AND (next_try_ms <= ? OR next_try_ms > ?)",
			now.Add(hold).UnixMilli(), alert.ID, alert.attempts, now.UnixMilli(), now.Add(time.Hour).UnixMilli())
		return err
	})
	return err == nil && claimed > 0, err
}

// ReleaseAlert ends a claim. It deletes an alert that is finished, and otherwise saves who is done with it.
func (s *Store) ReleaseAlert(ctx context.Context, alert *Alert, finished bool) error {
	text, err := json.Marshal(alert)
	if err != nil {
		return err
	}
	return s.Write(ctx, func(tx *Tx) error {
		if finished {
			return tx.do(ctx, "DELETE FROM sujip_outbox WHERE id = ?", alert.ID)
		}
		// Counting it as an attempt turns away a process that read the alert during the claim.
		return tx.do(ctx, "UPDATE sujip_outbox SET next_try_ms = 0, attempts = attempts + 1, notice = ? WHERE id = ?", string(text), alert.ID)
	})
}

// AddedRows returns the first of the rows that a run added, with the table's own columns.
func (c conn) AddedRows(ctx context.Context, table Table, run *model.Run, limit int) ([]model.Item, error) {
	var rows []model.Item
	err := c.eachItem(ctx, table.Name, table.Columns, func(row model.Item) error {
		rows = append(rows, row)
		return nil
	}, " WHERE _source = ? AND _run >= ? AND _first_run = ? ORDER BY _id"+c.d.limit(limit), run.Source, run.ID, run.ID)
	return rows, err
}

// RunChanges returns the first of the changes that a run made: their labels, fields and values.
func (c conn) RunChanges(ctx context.Context, run *model.Run, limit int) ([]Change, error) {
	var changes []Change
	// The time is there for the index. A loader's clock may be behind the crawler's.
	err := c.each(ctx, func(rows *sql.Rows) error {
		var change Change
		var before, after cell
		err := rows.Scan(&change.Label, &change.Column.Name, &before, &after)
		change.Old, change.New = before.value, after.value
		changes = append(changes, change)
		return err
	}, "SELECT label, field, old_value, new_value FROM sujip_changes WHERE source = ? AND at_ms >= ? AND run = ? ORDER BY id"+c.d.limit(limit),
		run.Source, run.Started.Add(-time.Hour).UnixMilli(), run.ID)
	return changes, err
}
