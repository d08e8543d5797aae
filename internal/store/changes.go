package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"math"
	"time"

	"sujip/internal/model"
)

// Change is one field of one row taking a new value.
type Change struct {
	ID       int64 // rising
	Source   string
	RowID    int64
	Key      string // the row's _key
	Label    string // the key's values, for people
	Column   model.Column
	Old, New model.Value
	Run      int64
	At       time.Time
}

func nullable(v model.Value) any {
	if !v.IsSet() {
		return nil
	}
	return v.Text
}

// AddChanges records field history. The stamp gives each change its source, run and time.
func (t *Tx) AddChanges(ctx context.Context, stamp Stamp, changes []Change) error {
	rows := make([][]any, len(changes))
	for i, c := range changes {
		rows[i] = []any{stamp.Plan.Table, stamp.Plan.Source, c.RowID, c.Key, stamp.Run, stamp.At.UnixMilli(),
			c.Column.Name, string(c.Column.Type), c.Label, nullable(c.Old), nullable(c.New)}
	}
	return t.insert(ctx, "sujip_changes", []string{"table_name", "source", "row_id", "row_key", "run", "at_ms",
		"field", "field_type", "label", "old_value", "new_value"}, rows)
}

// EachChange streams a table's field history, oldest first.
func (c conn) EachChange(ctx context.Context, table string, fn func(Change) error) error {
	return c.eachChangeWhere(ctx, fn, "table_name = ?", table)
}

// EachRowChange streams one row's field history, newest first. A limit of 0 means all.
func (c conn) EachRowChange(ctx context.Context, table string, rowID int64, limit int, fn func(Change) error) error {
	clauses := "table_name = ? AND row_id = ?" + c.d.inAnyBlock() + c.d.newestChangesFirst()
	if limit > 0 {
		clauses += c.d.limit(limit)
	}
	return c.eachChangeIn(ctx, fn, clauses, table, rowID)
}

// LatestChanges returns a table's history, newest first, from below the cursor if that is not 0. It also gives the next page's cursor, or 0.
func (c conn) LatestChanges(ctx context.Context, table string, cursor int64, limit int) (changes []Change, next int64, err error) {
	size, full := 0, errors.New("there is another page")
	err = c.eachChangeIn(ctx, func(change Change) error {
		if len(changes) == limit || size > pageBytes {
			return full
		}
		changes, size = append(changes, change), size+len(change.Old.Text)+len(change.New.Text)
		return nil
	}, "table_name = ? AND id < ? ORDER BY id DESC"+c.d.limit(limit+1), table, cmp.Or(cursor, math.MaxInt64))
	if errors.Is(err, full) {
		return changes, changes[len(changes)-1].ID, nil
	}
	return changes, 0, err
}

func (c conn) eachChangeWhere(ctx context.Context, fn func(Change) error, where string, args ...any) error {
	return c.eachChangeIn(ctx, fn, where+" ORDER BY id", args...)
}

func (c conn) eachChangeIn(ctx context.Context, fn func(Change) error, clauses string, args ...any) error {
	return c.each(ctx, func(rows *sql.Rows) error {
		var change Change
		var before, after cell
		if err := rows.Scan(&change.ID, &change.Source, &change.RowID, &change.Key, &change.Label, &change.Column.Name, &change.Column.Type,
			&before, &after, &change.Run, instant{&change.At}); err != nil {
			return err
		}
		change.Old, change.New, change.At = before.value, after.value, change.At.Truncate(time.Second)
		return fn(change)
	}, `SELECT id, source, row_id, row_key, label, field, field_type, old_value, new_value, run, at_ms
		FROM sujip_changes WHERE `+clauses, args...)
}
