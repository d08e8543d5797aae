package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"sujip/internal/model"
)

// Row is a stored row, as ingesting needs it.
type Row struct {
	ID          int64
	Run         int64 // the run that last wrote it
	Provisional bool
	Values      model.Item
}

// Stamp says which run writes, and when.
type Stamp struct {
	Plan *model.Plan
	Run  int64
	At   time.Time
}

func (d *dialect) moment(at time.Time) any {
	at = at.UTC().Truncate(time.Second)
	return d.bindTime(at, at.Format(time.RFC3339))
}

func (d *dialect) names(columns []model.Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = d.quote(column.Name)
	}
	return names
}

// itemScanner returns a function that scans the given leading targets, then columns into an item.
func itemScanner(columns []model.Column, leading ...any) func(*sql.Rows) (model.Item, error) {
	cells, targets := make([]cell, len(columns)), leading
	for i, column := range columns {
		cells[i].of = column.Type
		targets = append(targets, &cells[i])
	}
	return func(rows *sql.Rows) (model.Item, error) {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		item := make(model.Item, len(columns))
		for i, column := range columns {
			item[column.Name] = cells[i].value
		}
		return item, nil
	}
}

func (d *dialect) rowKeys(plan *model.Plan) keyIndex {
	return keyIndex{table: d.quote(plan.Table), source: "_source", key: "_key", id: "_id"}
}

// Find returns the source's rows that have these keys, with the given columns.
func (c conn) Find(ctx context.Context, plan *model.Plan, columns []model.Column, keys []string) (map[string]Row, error) {
	var (
		key      string
		row      Row
		firstRun sql.NullInt64
	)
	stored, scan := make(map[string]Row, len(keys)), itemScanner(columns, &key, &row.ID, &row.Run, &firstRun)
	names := append([]string{"_key", "_id", "_run", "_first_run"}, c.d.names(columns)...)
	err := c.withKeys(c.d.rowKeys(plan), plan.Source, keys, func(condition string, args []any) error {
		return c.each(ctx, func(rows *sql.Rows) (err error) {
			row.Values, err = scan(rows)
			row.Provisional = !firstRun.Valid || c.confirmedEarly != 0 && firstRun.Int64 == c.confirmedEarly
			stored[key] = row
			return err
		}, "SELECT "+strings.Join(names, ", ")+" FROM "+c.d.quote(plan.Table)+" WHERE "+condition, args...)
	})
	if err != nil {
		return nil, fmt.Errorf("look up keys in %s: %w", plan.Table, err)
	}
	return stored, nil
}

func (d *dialect) bindAll(args []any, columns []model.Column, item model.Item) ([]any, error) {
	for _, column := range columns {
		arg, err := d.bind(column.Type, item[column.Name])
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", column.Name, err)
		}
		args = append(args, arg)
	}
	return args, nil
}

// Insert adds rows. A provisional one has no first run until Confirm gives it one.
func (t *Tx) Insert(ctx context.Context, stamp Stamp, records []model.Record, provisional bool) error {
	names := append([]string{"_source", "_key", "_first_run", "_run", "_first_seen", "_updated"}, t.d.names(stamp.Plan.Columns)...)
	at, firstRun := t.d.moment(stamp.At), any(stamp.Run)
	if provisional && t.confirmedEarly == 0 {
		firstRun = nil
	}
	rows := make([][]any, len(records))
	for i, record := range records {
		args := append(make([]any, 0, len(names)), stamp.Plan.Source, record.Key, firstRun, stamp.Run, at, at)
		var err error
		if rows[i], err = t.d.bindAll(args, stamp.Plan.Columns, record.Item); err != nil {
			return err
		}
	}
	return t.insert(ctx, t.d.quote(stamp.Plan.Table), names, rows)
}

// Confirm ends the provisional state of rows, which makes them new to `after_sql`.
func (t *Tx) Confirm(ctx context.Context, stamp Stamp, keys []string) error {
	return t.withKeys(t.d.rowKeys(stamp.Plan), stamp.Plan.Source, keys, func(condition string, args []any) error {
		return t.do(ctx, "UPDATE "+t.d.quote(stamp.Plan.Table)+" SET _first_run = ?, _run = ? WHERE "+condition,
			append([]any{stamp.Run, stamp.Run}, args...)...)
	})
}

// ConfirmRun is Confirm for all the provisional rows that the run wrote.
func (t *Tx) ConfirmRun(ctx context.Context, stamp Stamp) error {
	return t.do(ctx, "UPDATE "+t.d.quote(stamp.Plan.Table)+" SET _first_run = _run WHERE _source = ? AND _run = ? AND _first_run IS NULL",
		stamp.Plan.Source, stamp.Run)
}

// Absent returns the ids of the source's rows whose keys are not in the set.
func (t *Tx) Absent(ctx context.Context, plan *model.Plan, keys model.KeySet) ([]int64, error) {
	var ids []int64
	err := t.each(ctx, func(rows *sql.Rows) error {
		var id int64
		var key string
		err := rows.Scan(&id, &key)
		if !keys.Has(key) {
			ids = append(ids, id)
		}
		return err
	}, "SELECT _id, _key FROM "+t.d.quote(plan.Table)+" WHERE _source = ?", plan.Source)
	slices.Sort(ids)
	return ids, err
}

// ConfirmAll is Confirm for all the source's provisional rows. It returns how many there were.
func (t *Tx) ConfirmAll(ctx context.Context, stamp Stamp) (int64, error) {
	return t.exec(ctx, "UPDATE "+t.d.quote(stamp.Plan.Table)+" SET _first_run = ?, _run = ? WHERE _source = ? AND _first_run IS NULL",
		stamp.Run, stamp.Run, stamp.Plan.Source)
}

// Discard deletes those of the rows that are provisional. They were never believed, so no copy is kept.
func (t *Tx) Discard(ctx context.Context, plan *model.Plan, keys []string) error {
	return t.withKeys(t.d.rowKeys(plan), plan.Source, keys, func(condition string, args []any) error {
		return t.do(ctx, "DELETE FROM "+t.d.quote(plan.Table)+" WHERE "+condition+" AND _first_run IS NULL", args...)
	})
}

// DiscardRun deletes all the rows that a run has added.
func (t *Tx) DiscardRun(ctx context.Context, stamp Stamp) error {
	return t.do(ctx, "DELETE FROM "+t.d.quote(stamp.Plan.Table)+" WHERE _source = ? AND _run = ? AND (_first_run IS NULL OR _first_run = _run)",
		stamp.Plan.Source, stamp.Run)
}

// CountRows returns how many rows the source has.
func (c conn) CountRows(ctx context.Context, plan *model.Plan) (count int, err error) {
	err = c.row(ctx, "SELECT COUNT(*) FROM "+c.d.quote(plan.Table)+" WHERE _source = ?", plan.Source).Scan(&count)
	return count, err
}

// HasRows reports whether the source has any row.
func (c conn) HasRows(ctx context.Context, plan *model.Plan) (bool, error) {
	return c.filled(ctx, plan.Table, plan.Source, "_id")
}

// EachBelieved streams the source's rows that are not provisional, the newest first. A limit of 0 means all.
func (c conn) EachBelieved(ctx context.Context, plan *model.Plan, columns []model.Column, limit int, fn func(key string, row Row)) error {
	var key string
	var row Row
	scan := itemScanner(columns, &key, &row.ID)
	query := "SELECT " + strings.Join(append([]string{"_key", "_id"}, c.d.names(columns)...), ", ") + " FROM " + c.d.quote(plan.Table) +
		" WHERE _source = ? AND _first_run <> ? ORDER BY _id DESC"
	if limit > 0 {
		query += c.d.limit(limit)
	}
	return c.each(ctx, func(rows *sql.Rows) (err error) {
		if row.Values, err = scan(rows); err == nil {
			fn(key, row)
		}
		return err
	}, query, plan.Source, cmp.Or(c.confirmedEarly, -1))
}

// eachItem selects columns from a table; rest is what follows the table's name.
func (c conn) eachItem(ctx context.Context, table string, columns []model.Column, fn func(model.Item) error, rest string, args ...any) error {
	scan := itemScanner(columns)
	return c.each(ctx, func(rows *sql.Rows) error {
		item, err := scan(rows)
		if err != nil {
			return err
		}
		return fn(item)
	}, "SELECT "+strings.Join(c.d.names(columns), ", ")+" FROM "+c.d.quote(table)+rest, args...)
}
