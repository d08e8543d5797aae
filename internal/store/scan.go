package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"sujip/internal/condition"
	"sujip/internal/model"
)

var errEnough = errors.New("no more rows are wanted")

// scan is a RowQuery made ready for the database.
type scan struct {
	conn
	RowQuery
	table  Table
	search condition.Search
	tests  []test
	// spans has the only ids that can match, in rising order.
	spans []span
}

// span is the ids from first to last. The zero span is all ids.
type span struct{ first, last int64 }

// stretch is a part of the order that an index gives in one walk.
type stretch struct {
	test
	byKey bool // otherwise its rows go by _id alone
}

func (c conn) newScan(table Table, q RowQuery) (*scan, error) {
	s := &scan{conn: c, RowQuery: q, table: table, search: condition.ParseSearch(storable(q.Search)), spans: []span{{}}}
	if q.Source != "" {
		s.tests = append(s.tests, test{sql: "_source = ?", args: []any{q.Source}})
	}
	if q.Parent != 0 && slices.ContainsFunc(table.Columns, func(c model.Column) bool { return c.Name == model.ParentColumn }) {
		s.tests = append(s.tests, test{sql: "_parent = ?", args: []any{q.Parent}})
	} else if q.Parent != 0 {
		s.tests = append(s.tests, test{sql: "1 = 0"})
	}
	for _, part := range conjuncts(q.Where) {
		t, err := c.d.testOf(part)
		if err != nil {
			return nil, err
		}
		s.tests = append(s.tests, t)
	}
	if len(s.search) > 0 {
		s.tests = append(s.tests, c.d.searchTest(table, s.search))
	}
	return s, nil
}

func (s *scan) sorted() bool { return s.Sort.Name != "" }
func (s *scan) loose() bool {
	return slices.ContainsFunc(s.tests, func(t test) bool { return t.loose })
}

// wants is the last word on a row that a loose test has passed.
func (s *scan) wants(row model.Item, searched []model.Column) bool {
	if s.Where != nil && !s.Where.Holds(condition.Row{After: row}) {
		return false
	}
	if len(s.search) == 0 {
		return true
	}
	texts := make([]string, len(searched))
	for i, column := range searched {
		texts[i] = row[column.Name].Text
	}
	return s.search.Finds(texts...)
}

// direction returns how later rows compare with earlier ones, and the word for that in ORDER BY.
func (s *scan) direction() (beyond, word string) {
	if s.Newest != s.Back {
		return " < ", " DESC"
	}
	return " > ", ""
}

// stretches returns what is left of the order after the cursor. Rows with no value come last in both directions of a sort.
func (s *scan) stretches() (list []stretch, err error) {
	beyond, word := s.direction()
	pastID := test{sql: "_id" + beyond + "?", args: []any{s.Cursor}}
	if !s.sorted() {
		for _, ids := range s.spans {
			t := test{sql: "_id BETWEEN ? AND ?", args: []any{ids.first, ids.last}}
			switch {
			case ids == (span{}) && s.Cursor == 0:
				t = test{sql: "1 = 1"}
			case ids == (span{}):
				t = pastID
			case s.Cursor != 0 && word == "":
				t.args[0] = max(ids.first, s.Cursor+1)
			case s.Cursor != 0:
				t.args[1] = min(ids.last, s.Cursor-1)
			}
			if ids == (span{}) || t.args[0].(int64) <= t.args[1].(int64) {
				list = append(list, stretch{test: t})
			}
		}
		if word != "" {
			slices.Reverse(list)
		}
		return list, nil
	}
	key := s.d.sortKey(s.Sort)
	values, nulls := stretch{test{sql: key + " IS NOT NULL"}, true}, stretch{test: test{sql: key + " IS NULL"}}
	switch {
	case s.Cursor == 0 && s.Back:
		return []stretch{nulls, values}, nil
	case s.Cursor == 0:
		return []stretch{values, nulls}, nil
	case s.Key == "" && s.Back:
		return []stretch{{test: nulls.join("AND", pastID)}, values}, nil
	case s.Key == "":
		return []stretch{{test: nulls.join("AND", pastID)}}, nil
	}
	arg, err := s.d.bindKey(s.Key)
	mark := s.d.mark(s.Sort.Type)
	list = []stretch{
		{test: test{sql: key + " = " + mark, args: []any{arg}}.join("AND", pastID)},
		{test{sql: key + beyond + mark, args: []any{arg}}, true},
	}
	if !s.Back {
		list = append(list, nulls)
	}
	return list, err
}

// run gives fn the rows. With loose tests it cannot know how many to ask for, and asks for more each time that they were too few.
func (s *scan) run(ctx context.Context, fn func(model.Item) error) error {
	if err := s.narrow(ctx); err != nil || len(s.spans) == 0 {
		return err
	}
	given, loose, searched := 0, s.loose(), s.table.textColumns()
	for batch := s.Limit; ; batch *= 4 {
		stretches, err := s.stretches()
		if err != nil {
			return err
		}
		left := batch
		for _, part := range stretches {
			err := s.read(ctx, part, left, func(row model.Item) error {
				s.Cursor, s.Key = integer(row["_id"]), SortKeyOf(row)
				if left--; loose && !s.wants(row, searched) {
					return nil
				}
				if err := fn(row); err != nil {
					return err
				}
				if given++; given == s.Limit {
					return errEnough
				}
				return nil
			})
			if errors.Is(err, errEnough) {
				return nil
			} else if err != nil {
				return err
			} else if batch > 0 && left == 0 {
				break
			}
		}
		if batch == 0 || left > 0 {
			return nil
		}
	}
}

// read streams the rows of a stretch, all of them unless the limit is above 0.
func (s *scan) read(ctx context.Context, part stretch, limit int, fn func(model.Item) error) error {
	var where filter
	for _, t := range append([]test{part.test}, s.tests...) {
		where.add(t.sql, t.args...)
	}
	_, word := s.direction()
	columns, order := s.table.AllColumns(), "_id"+word
	names := s.d.names(columns)
	var key SortKey
	var leading []any
	if s.sorted() {
		names, leading = append([]string{s.d.sortKey(s.Sort) + " AS " + sortEntry}, names...), []any{&key}
	}
	if part.byKey {
		order = s.d.sortKey(s.Sort) + word + ", " + order
	}
	if limit > 0 {
		order += s.d.limit(limit)
	}
	scanItem := itemScanner(columns, leading...)
	return s.each(ctx, func(rows *sql.Rows) error {
		row, err := scanItem(rows)
		if err != nil {
			return err
		}
		if s.sorted() {
			row[sortEntry] = model.Of(string(key))
		}
		return fn(row)
	}, "SELECT "+strings.Join(names, ", ")+" FROM "+s.d.quote(s.table.Name)+where.sql+" ORDER BY "+order, where.args...)
}
