package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"

	"sujip/internal/model"
)

// replayUID scans a run's UID into whether it is a replay.
type replayUID struct{ to *bool }

func (r replayUID) Scan(src any) error {
	var uid sql.NullString
	err := uid.Scan(src)
	*r.to = model.IsReplay(uid.String)
	return err
}

// PastRun is what a replay needs to know of a run.
type PastRun struct {
	RunMark
	Definition string
	New        int
	// These say whether it doubted the site's values or its keys.
	ValuesChanged, KeysChanged bool
}

// PastRuns returns all the source's runs that are still recorded, the oldest first.
func (c conn) PastRuns(ctx context.Context, source string) (runs []PastRun, err error) {
	const lists = "CASE WHEN problems LIKE ? THEN 1 ELSE 0 END"
	err = c.each(ctx, func(rows *sql.Rows) error {
		var r PastRun
		err := rows.Scan(&r.ID, &r.Status, instant{&r.Started}, &r.Undoes, replayUID{&r.Replay}, &r.Definition, &r.New, &r.ValuesChanged, &r.KeysChanged)
		runs = append(runs, r)
		return err
	}, "SELECT id, status, started_ms, undoes, uid, definition, new_rows, "+lists+", "+lists+" FROM sujip_runs WHERE source = ? ORDER BY id",
		`%"reason":"`+string(model.ValuesChanged)+`"%`, `%"reason":"`+string(model.KeysChanged)+`"%`, source)
	return runs, err
}

// StoredRows returns so many of the source's rows that are not provisional, after an _id. A column that the table lacks is null.
func (c conn) StoredRows(ctx context.Context, plan *model.Plan, after int64, limit int) (stored []model.StoredRow, err error) {
	table, err := c.Table(ctx, plan.Table)
	if errors.Is(err, ErrNoTable) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	columns := slices.DeleteFunc(slices.Clone(plan.Columns), func(column model.Column) bool { return !slices.Contains(table.Columns, column) })
	var row model.StoredRow
	scan := itemScanner(columns, &row.ID, &row.Key)
	err = c.each(ctx, func(rows *sql.Rows) (err error) {
		row.Values, err = scan(rows)
		stored = append(stored, row)
		return err
	}, "SELECT "+strings.Join(append([]string{"_id", "_key"}, c.d.names(columns)...), ", ")+" FROM "+c.d.quote(plan.Table)+
		" WHERE _source = ? AND _first_run IS NOT NULL AND _id > ? ORDER BY _id"+c.d.limit(limit), plan.Source, after)
	return stored, err
}

// SetFirstSeen dates rows that the run has added by when their pages were fetched.
func (t *Tx) SetFirstSeen(ctx context.Context, stamp Stamp, keys []string, at time.Time) error {
	return t.withKeys(t.d.rowKeys(stamp.Plan), stamp.Plan.Source, keys, func(condition string, args []any) error {
		return t.do(ctx, "UPDATE "+t.d.quote(stamp.Plan.Table)+" SET _first_seen = ? WHERE "+condition, append([]any{t.d.moment(at)}, args...)...)
	})
}
