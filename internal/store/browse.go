package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sujip/internal/model"
)

// ErrNoRow is the answer for a row that a table does not have.
var ErrNoRow = errors.New("no such row")

// pageBytes ends a page of long rows early, so that its limit alone does not decide how much memory it takes.
const pageBytes = 8 << 20

// RowQuery chooses rows of a table. The zero RowQuery is all of them, in the order first stored.
type RowQuery struct {
	Source string
	Search string // a phrase that one of the text fields holds, in any case
	Parent int64  // in a table of children, the _id of their parent
	Newest bool   // the last stored come first
	Cursor int64  // the _id of the row to go on after
	Limit  int    // 0 is no limit
}

// filter builds a WHERE clause.
type filter struct {
	sql  string
	args []any
}

func (f *filter) add(condition string, args ...any) {
	word := " AND "
	if f.sql == "" {
		word = " WHERE "
	}
	f.sql, f.args = f.sql+word+condition, append(f.args, args...)
}

// EachMatch streams the rows that a query chooses, with AllColumns.
func (c conn) EachMatch(ctx context.Context, table Table, q RowQuery, fn func(model.Item) error) error {
	var where filter
	beyond, order := "_id > ?", " ORDER BY _id"
	if q.Newest {
		beyond, order = "_id < ?", " ORDER BY _id DESC"
	}
	if q.Source != "" {
		where.add("_source = ?", q.Source)
	}
	if q.Parent != 0 && slices.ContainsFunc(table.Columns, func(c model.Column) bool { return c.Name == model.ParentColumn }) {
		where.add("_parent = ?", q.Parent)
	} else if q.Parent != 0 {
		where.add("1 = 0")
	}
	if q.Cursor != 0 {
		where.add(beyond, q.Cursor)
	}
	if q.Search != "" {
		condition, args := c.d.holds(table.Columns, q.Search)
		where.add(condition, args...)
	}
	if q.Limit > 0 {
		order += c.d.limit(q.Limit)
	}
	return c.eachItem(ctx, table.Name, table.AllColumns(), fn, where.sql+order, where.args...)
}

// holds returns the condition that one of the text columns has a phrase in it.
func (d *dialect) holds(columns []model.Column, phrase string) (string, []any) {
	// SQL Server also gives [ a meaning, and MySQL would read a backslash before LIKE does.
	pattern := "%" + strings.NewReplacer("!", "!!", "%", "!%", "_", "!_", "[", "![").Replace(phrase) + "%"
	form := "LOWER(%s) LIKE LOWER(?) ESCAPE '!'"
	if d.likeIgnoresCase {
		form = "%s LIKE ? ESCAPE '!'"
	}
	tests, args := []string{"1 = 0"}, []any(nil)
	for _, column := range columns {
		if slices.Contains([]model.Type{model.Text, model.HTML, model.URL, model.Currency, model.List}, column.Type) {
			tests, args = append(tests, fmt.Sprintf(form, d.quote(column.Name))), append(args, pattern)
		}
	}
	return "(" + strings.Join(tests, " OR ") + ")", args
}

// Rows returns a page of the rows that a query with a limit chooses, and the cursor of the next page or 0.
func (c conn) Rows(ctx context.Context, table Table, q RowQuery) (rows []model.Item, next int64, err error) {
	limit, size, more := q.Limit, 0, errors.New("there is another page")
	q.Limit++
	err = c.EachMatch(ctx, table, q, func(row model.Item) error {
		if len(rows) == limit || size > pageBytes {
			return more
		}
		for _, value := range row {
			size += len(value.Text)
		}
		rows = append(rows, row)
		return nil
	})
	if errors.Is(err, more) {
		next, err = strconv.ParseInt(rows[len(rows)-1]["_id"].Text, 10, 64)
	}
	return rows, next, err
}

// Row returns the row with that _id, with AllColumns, or ErrNoRow.
func (c conn) Row(ctx context.Context, table Table, id int64) (row model.Item, err error) {
	err = c.eachItem(ctx, table.Name, table.AllColumns(), func(item model.Item) error {
		row = item
		return nil
	}, " WHERE _id = ?", id)
	if err == nil && row == nil {
		err = ErrNoRow
	}
	return row, err
}
