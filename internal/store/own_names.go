package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
)

// renameInOwnTables has all that names a table follow it to a new name. What is left of an earlier table of that name goes.
func (t *Tx) renameInOwnTables(ctx context.Context, from, to string) error {
	for _, own := range ownTables() {
		for i, column := range own.tables {
			if i == 0 { // the table that the row is about
				if err := t.do(ctx, "DELETE FROM "+own.name+" WHERE "+column+" = ?", to); err != nil {
					return err
				}
			}
			if err := t.do(ctx, "UPDATE "+own.name+" SET "+column+" = ? WHERE "+column+" = ?", to, from); err != nil {
				return err
			}
		}
	}
	return t.rewriteNotices(ctx, func(alert *Alert) bool {
		if alert.Table == from {
			alert.Table = to
		}
		return true
	})
}

// moveInOwnTables is renameInOwnTables for one source's share of a table.
func (t *Tx) moveInOwnTables(ctx context.Context, source, from, to string) error {
	for _, own := range ownTables() {
		if own.source == "" {
			continue
		}
		for _, column := range own.tables {
			if err := t.do(ctx, "UPDATE "+own.name+" SET "+column+" = ? WHERE "+own.source+" = ? AND "+column+" = ?", to, source, from); err != nil {
				return err
			}
		}
	}
	return t.rewriteNotices(ctx, func(alert *Alert) bool {
		if alert.Run.Source == source && alert.Table == from {
			alert.Table = to
		}
		return true
	})
}

// renameSource gives a source its new name in sujip's own tables. Both names may have run. Their runs and journals are
// then joined, and of what a source has only once, the old name's stays unless the new one has rows of its own.
func (t *Tx) renameSource(ctx context.Context, name rename, newHasRows bool) error {
	held, err := t.SourceState(ctx, name.to)
	if err != nil {
		return err
	}
	loser := name.to
	if newHasRows {
		loser = name.from
	}
	for _, own := range ownTables() {
		if own.source == "" {
			continue
		}
		single, err := t.isUniqueBy(ctx, own.name, own.source)
		switch {
		case own.name == "sujip_keys": // the keys of tables that exist have been recorded anew
			err = t.do(ctx, "DELETE FROM sujip_keys WHERE source = ?", name.from)
		case single && err == nil:
			err = t.do(ctx, "DELETE FROM "+own.name+" WHERE "+own.source+" = ?", loser)
		}
		if err == nil {
			err = t.do(ctx, "UPDATE "+own.name+" SET "+own.source+" = ? WHERE "+own.source+" = ?", name.to, name.from)
		}
		if err != nil {
			return err
		}
	}
	if err := t.do(ctx, "UPDATE sujip_sources SET lease = ?, lease_until_ms = ? WHERE source = ?", held.Lease, held.LeaseUntil.UnixMilli(), name.to); err != nil {
		return err
	}
	return t.rewriteNotices(ctx, func(alert *Alert) bool {
		if alert.Run.Source == name.from {
			alert.Run.Source = name.to
		}
		return true
	})
}

// isUniqueBy reports whether a column is part of one of a table's unique keys.
func (c conn) isUniqueBy(ctx context.Context, table, column string) (bool, error) {
	indexes, err := c.indexShapes(ctx, table)
	for _, index := range indexes {
		if index.unique && slices.Contains(index.columns, column) {
			return true, err
		}
	}
	return false, err
}

// rewriteNotices lets edit change each alert that waits in the outbox, and deletes those that it does not keep.
func (t *Tx) rewriteNotices(ctx context.Context, edit func(*Alert) (keep bool)) error {
	var alerts []*Alert
	if err := t.each(ctx, func(rows *sql.Rows) error {
		alert := new(Alert)
		alerts = append(alerts, alert)
		return rows.Scan(&alert.ID, asJSON(alert))
	}, "SELECT id, notice FROM sujip_outbox"); err != nil {
		return err
	}
	for _, alert := range alerts {
		source, table := alert.Run.Source, alert.Table
		var err error
		if !edit(alert) {
			err = t.do(ctx, "DELETE FROM sujip_outbox WHERE id = ?", alert.ID)
		} else if alert.Run.Source != source || alert.Table != table {
			var text []byte
			if text, err = json.Marshal(alert); err == nil {
				err = t.do(ctx, "UPDATE sujip_outbox SET notice = ? WHERE id = ?", string(text), alert.ID)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
