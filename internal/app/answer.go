package app

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/store"
)

// mostCounted is how far rows are counted where each has to be read to tell whether it matches.
const mostCounted = 1000

// Answer is a page of the rows that a Question asks for.
type Answer struct {
	Table store.Table
	Rows  []model.Item
	// Previous and Next are the cursors of the pages beside it, or empty.
	Previous, Next string

	query store.RowQuery
}

// Ask returns a page of a table, which is empty until its sources have run. The question needs a limit.
// Its errors include store.ErrNoTable, ErrNoSource, ErrBadSearch and *BadQuestion, with which the answer still has its table.
func (a *App) Ask(ctx context.Context, name string, q Question) (Answer, error) {
	return a.ask(ctx, name, q, func([]store.Index) {})
}

func (a *App) ask(ctx context.Context, name string, q Question, want func([]store.Index)) (answer Answer, err error) {
	if q.Search = strings.TrimSpace(q.Search); !isLine(q.Search) {
		return answer, ErrBadSearch
	}
	db, table, err := a.table(ctx, name)
	unmade := errors.Is(err, store.ErrNoTable) && a.fills(name)
	if err != nil && !unmade {
		return answer, err
	}
	if err := a.checkSourceFilter(ctx, db, q.Source); err != nil || unmade {
		return Answer{Table: store.Table{Name: name}}, err
	}
	answer.Table = table
	if answer.query, err = a.query(table, q); err != nil {
		return answer, err
	}
	want(answer.query.Indexes(table))
	rows, next, err := db.Rows(ctx, table, answer.query)
	if err != nil || len(rows) == 0 {
		return answer, err
	}
	cursorOf := func(row model.Item) string {
		id, _ := strconv.ParseInt(row["_id"].Text, 10, 64)
		return cursorAt(table.Name, answer.query, id, store.SortKeyOf(row))
	}
	if q.Cursor != "" {
		answer.Previous = cursorOf(rows[0])
	}
	if next != 0 {
		answer.Next = cursorOf(rows[len(rows)-1])
	}
	if answer.Rows = rows; answer.query.Back {
		slices.Reverse(rows)
		answer.Previous, answer.Next = answer.Next, answer.Previous
	}
	return answer, nil
}

// fills reports whether a source of the config stores rows in a table.
func (a *App) fills(table string) bool {
	return slices.ContainsFunc(a.Config.Sources, func(s *config.Source) bool { return slices.Contains(s.Tables(), table) })
}

// Ask is App.Ask under the config in force. It has the indexes made that the question lacks, and may also give ErrBusy.
func (d *Daemon) Ask(ctx context.Context, name string, q Question) (answer Answer, err error) {
	ask := func() (err error) {
		answer, err = d.App().ask(ctx, name, q, d.wantIndexes)
		return err
	}
	if q.Search == "" && q.Sort == "" && strings.Join(q.Where, "") == "" && q.AfterRun == 0 {
		err = ask()
	} else {
		err = withSlot(ctx, d.searches, ask)
	}
	return answer, err
}

// Count returns how many rows all the pages of an answer have, or else a number that they have more than. It may give ErrBusy.
func (d *Daemon) Count(ctx context.Context, answer Answer) (count int, more bool, err error) {
	if answer.Next == "" && answer.query.Cursor == 0 {
		return len(answer.Rows), false, nil
	}
	tally := func() (err error) {
		count, more, err = d.db.Count(ctx, answer.Table, answer.query, mostCounted)
		return err
	}
	if answer.query.Search == "" && answer.query.Where == nil {
		err = tally()
	} else {
		err = withSlot(ctx, d.searches, tally)
	}
	return count, more, err
}

// LastSeen returns when a run last found a stored row's item again, or zero.
func (a *App) LastSeen(ctx context.Context, table, source string, id int64) (time.Time, error) {
	db, err := a.existingStore(ctx)
	if err != nil {
		return time.Time{}, err
	}
	return db.LastSeen(ctx, table, source, id)
}
