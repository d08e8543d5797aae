package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"sujip/internal/model"
)

// ErrNoRun is the answer for a run that was never recorded, or is past its retention.
var ErrNoRun = errors.New("no such run")

const runColumns = `id, source, status, reason, attempts, requests, items, new_rows, updated_rows, unchanged_rows,
	removed_rows, rejected, started_ms, duration_ms, urls, problems, undoes, uid`

// wholeSecond scans a moment as runs show it.
type wholeSecond struct{ to *time.Time }

func (w wholeSecond) Scan(src any) error {
	err := instant(w).Scan(src)
	*w.to = w.to.Truncate(time.Second)
	return err
}

// jsonText scans a column of JSON into a value.
type jsonText[T any] struct{ to *T }

func (j jsonText[T]) Scan(src any) error {
	var text sql.NullString
	if err := text.Scan(src); err != nil || !text.Valid {
		return err
	}
	return json.Unmarshal([]byte(text.String), j.to)
}

func asJSON[T any](to *T) jsonText[T] { return jsonText[T]{to} }

func runTargets(run *model.Run) []any {
	return []any{&run.ID, &run.Source, &run.Status, &run.Reason, &run.Attempts, &run.Requests, &run.Items, &run.New, &run.Updated,
		&run.Unchanged, &run.Removed, &run.Rejected, wholeSecond{&run.Started}, &run.DurationMS, asJSON(&run.URLs), asJSON(&run.Problems), &run.Undoes,
		replayUID{&run.Replay}}
}

func (c conn) runWhere(ctx context.Context, where string, args ...any) (run model.Run, err error) {
	err = c.row(ctx, "SELECT "+runColumns+" FROM sujip_runs WHERE "+where, args...).Scan(runTargets(&run)...)
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrNoRun
	}
	return run, err
}

// RunByUID returns the run that its collector gave this id.
func (c conn) RunByUID(ctx context.Context, uid string) (model.Run, error) {
	return c.runWhere(ctx, "uid = ?", uid)
}

// HasRun reports whether RunByUID would find a run.
func (c conn) HasRun(ctx context.Context, uid string) (bool, error) {
	return found(c.row(ctx, "SELECT 1 FROM sujip_runs WHERE uid = ?", uid).Scan(new(int)))
}

// EachRun streams runs, newest first. An empty source means all, and a limit of 0 none.
func (c conn) EachRun(ctx context.Context, source string, limit int, fn func(model.Run) error) error {
	query, args := "SELECT "+runColumns+" FROM sujip_runs", []any(nil)
	if source != "" {
		query, args = query+" WHERE source = ?", append(args, source)
	}
	if query += " ORDER BY id DESC"; limit > 0 {
		query += c.d.limit(limit)
	}
	return c.each(ctx, func(rows *sql.Rows) error {
		var run model.Run
		if err := rows.Scan(runTargets(&run)...); err != nil {
			return err
		}
		return fn(run)
	}, query, args...)
}

const ofOpenRun = " FROM sujip_open_runs o JOIN sujip_runs r ON r.id = o.run WHERE r.uid = ?"

// OpenRun is a run that has not ended.
type OpenRun struct {
	ID int64
	// Applied is the run's result, if its rows were committed before its `after_sql` ended.
	Applied *model.Notice
}

// AddRun records a run as running, and returns its number.
func (t *Tx) AddRun(ctx context.Context, start *model.Start) (id int64, err error) {
	announcement, err := json.Marshal(start)
	if err != nil {
		return 0, err
	}
	// The start is kept to the millisecond, so that the later of two reads in one second can be told.
	id, err = t.insertRun(ctx, `uid, source, definition, status, reason, attempts, requests, items, new_rows,
		updated_rows, unchanged_rows, removed_rows, rejected, started_ms, duration_ms, urls, problems, undoes`,
		`?, ?, ?, ?, '', 1, 0, 0, 0, 0, 0, 0, 0, ?, 0, '[]', '[]', 0`,
		start.UID, start.Plan.Source, start.Plan.Definition, string(model.Running), start.Started.UnixMilli())
	if err != nil {
		return 0, fmt.Errorf("record the run: %w", err)
	}
	return id, t.do(ctx, "INSERT INTO sujip_open_runs (run, announcement) VALUES (?, ?)", id, string(announcement))
}

// OpenRun returns the run with this id, unless it has ended or never began.
func (c conn) OpenRun(ctx context.Context, uid string) (run OpenRun, open bool, err error) {
	open, err = found(c.row(ctx, "SELECT o.run, o.applied"+ofOpenRun, uid).Scan(&run.ID, asJSON(&run.Applied)))
	return run, open, err
}

// OpenStart returns what the run with this id began with, or nil if it has ended or never began.
func (c conn) OpenStart(ctx context.Context, uid string) (start *model.Start, err error) {
	_, err = found(c.row(ctx, "SELECT o.announcement"+ofOpenRun, uid).Scan(asJSON(&start)))
	return start, err
}

// Receiving returns the number of a run that still takes batches.
func (t *Tx) Receiving(ctx context.Context, uid string) (id int64, receiving bool, err error) {
	receiving, err = found(t.row(ctx, "SELECT o.run"+ofOpenRun+" AND o.applied IS NULL", uid).Scan(&id))
	return id, receiving, err
}

// MarkApplied keeps a run's result until its `after_sql` is done.
func (t *Tx) MarkApplied(ctx context.Context, result *model.Notice) error {
	text, err := json.Marshal(result)
	if err != nil {
		return err
	}
	return t.do(ctx, "UPDATE sujip_open_runs SET applied = ? WHERE run = ?", string(text), result.Run.ID)
}

// CloseRun records how a run ended, and drops what it had staged.
func (t *Tx) CloseRun(ctx context.Context, run *model.Run) error {
	urls, err := json.Marshal(run.URLs)
	if err != nil {
		return err
	}
	problems, err := json.Marshal(run.Problems)
	if err != nil {
		return err
	}
	if err := t.do(ctx, `UPDATE sujip_runs SET status = ?, reason = ?, attempts = ?, requests = ?, items = ?, new_rows = ?,
		updated_rows = ?, unchanged_rows = ?, removed_rows = ?, rejected = ?, duration_ms = ?, urls = ?, problems = ?, undoes = ? WHERE id = ?`,
		string(run.Status), string(run.Reason), run.Attempts, run.Requests, run.Items, run.New, run.Updated, run.Unchanged,
		run.Removed, run.Rejected, run.DurationMS, string(urls), string(problems), run.Undoes, run.ID); err != nil {
		return fmt.Errorf("record the run: %w", err)
	}
	if err := t.do(ctx, "DELETE FROM sujip_batches WHERE run = ?", run.ID); err != nil {
		return err
	}
	return t.do(ctx, "DELETE FROM sujip_open_runs WHERE run = ?", run.ID)
}
