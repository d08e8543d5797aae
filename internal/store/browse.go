package store

import (
	"context"
	"errors"
	"strconv"

	"sujip/internal/condition"
	"sujip/internal/model"
)

// ErrNoRow is the answer for a row that a table does not have.
var ErrNoRow = errors.New("no such row")

// pageBytes ends a page of long rows early, so that its limit alone does not decide how much memory it takes.
const pageBytes = 8 << 20

// RowQuery chooses rows of a table. The zero RowQuery is all of them, in the order first stored.
type RowQuery struct {
	Source string
	Search string              // words that the text fields hold, in any order and case
	Where  condition.Condition // of comparisons alone
	Parent int64               // in a table of children, the _id of their parent
	Sort   model.Column        // with none, and among equals, rows go by _id
	Newest bool                // the greatest, or the last stored, come first
	Cursor int64               // the _id of the row to go on after
	Key    SortKey             // that row's, where there is a Sort
	Back   bool                // gives the rows before the cursor instead, the nearest first
	Limit  int                 // 0 is no limit
}

// filter builds a WHERE clause.
type filter struct {
	sql  string
	args []any
}

func (f *filter) add(test string, args ...any) {
	word := " AND "
	if f.sql == "" {
		word = " WHERE "
	}
	f.sql, f.args = f.sql+word+test, append(f.args, args...)
}

// EachMatch streams the rows that a query chooses, with AllColumns.
func (c conn) EachMatch(ctx context.Context, table Table, q RowQuery, fn func(model.Item) error) error {
	s, err := c.newScan(table, q)
	if err != nil {
		return err
	}
	return s.run(ctx, fn)
}

// Count returns how many rows a query chooses, whatever its cursor and limit.
// Where each has to be read to tell, it gives up after the most, and says that there are more.
func (c conn) Count(ctx context.Context, table Table, q RowQuery, most int) (count int, more bool, err error) {
	s, err := c.newScan(table, RowQuery{Source: q.Source, Search: q.Search, Where: q.Where, Parent: q.Parent, Newest: true, Limit: most + 1})
	if err != nil {
		return 0, false, err
	}
	if s.loose() {
		err = s.run(ctx, func(model.Item) error {
			count++
			return nil
		})
		return min(count, most), count > most, err
	}
	var where filter
	for _, t := range s.tests {
		where.add(t.sql, t.args...)
	}
	err = c.row(ctx, "SELECT COUNT(*) FROM "+c.d.quote(table.Name)+where.sql, where.args...).Scan(&count)
	return count, false, err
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
