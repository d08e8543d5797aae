package store

import (
	"context"
	"database/sql"
	"encoding/json"

	"sujip/internal/model"
)

// addUnwatched adds the table of rows that wait for an ok read before watches look at them.
func addUnwatched(ctx context.Context, tx *Tx) error {
	return tx.create(ctx, tableDef{name: "sujip_unwatched", columns: `source {name} NOT NULL, row_key {key} NOT NULL,
		url_id {key} NOT NULL, at_ms {int} NOT NULL, old_values {text} NOT NULL, PRIMARY KEY (source, row_key)`})
}

var unwatchedKeys = keyIndex{table: "sujip_unwatched", source: "source", key: "row_key"}

// Unwatched is a row that was added or changed, and that its source's watches have not looked at yet.
type Unwatched struct {
	Key   string
	URLID string // the start URL that lists it
	// Before holds the watched fields as they were. It is nil for a new row.
	Before model.Item
}

// AddUnwatched stores entries for rows that have none.
func (t *Tx) AddUnwatched(ctx context.Context, stamp Stamp, entries []Unwatched) error {
	rows := make([][]any, len(entries))
	for i, entry := range entries {
		text, err := json.Marshal(entry.Before)
		if err != nil {
			return err
		}
		rows[i] = []any{stamp.Plan.Source, entry.Key, entry.URLID, stamp.At.UnixMilli(), string(text)}
	}
	return t.insert(ctx, "sujip_unwatched", []string{"source", "row_key", "url_id", "at_ms", "old_values"}, rows)
}

// FindUnwatched returns the entries that have these keys.
func (t *Tx) FindUnwatched(ctx context.Context, source string, keys []string) (entries []Unwatched, err error) {
	err = t.withKeys(unwatchedKeys, source, keys, func(condition string, args []any) error {
		found, err := t.unwatchedWhere(ctx, condition, args...)
		entries = append(entries, found...)
		return err
	})
	return entries, err
}

// UnwatchedAfter returns a source's next few entries, in the order of their keys.
func (t *Tx) UnwatchedAfter(ctx context.Context, source, key string) ([]Unwatched, error) {
	return t.unwatchedWhere(ctx, "source = ? AND row_key > ? ORDER BY row_key"+t.d.limit(listSize), source, key)
}

func (t *Tx) unwatchedWhere(ctx context.Context, clauses string, args ...any) (entries []Unwatched, err error) {
	err = t.each(ctx, func(rows *sql.Rows) error {
		var entry Unwatched
		err := rows.Scan(&entry.Key, &entry.URLID, asJSON(&entry.Before))
		entries = append(entries, entry)
		return err
	}, "SELECT row_key, url_id, old_values FROM sujip_unwatched WHERE "+clauses, args...)
	return entries, err
}

// ForgetUnwatched deletes the entries that have these keys.
func (t *Tx) ForgetUnwatched(ctx context.Context, source string, keys []string) error {
	return t.forget(ctx, unwatchedKeys, source, keys)
}

// EachWithID streams the rows that have these ids, with the plan's columns.
func (t *Tx) EachWithID(ctx context.Context, plan *model.Plan, ids []int64, fn func(model.Item)) error {
	return inLists(ids, nil, func(list string, args []any) error {
		return t.eachItem(ctx, plan.Table, plan.Columns, func(row model.Item) error {
			fn(row)
			return nil
		}, " WHERE _id IN "+list+" ORDER BY _id", args...)
	})
}
