package store

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

const (
	// fewRows is as many rows as are quicker to fetch by their ids and sort than to come across in the order wanted.
	fewRows = 20_000
	// nearRows is how many rows are looked at to tell whether matches start soon.
	nearRows = 2_000
)

// narrow finds out whether only a few rows can match. A database that is asked for the first rows in some order
// expects to meet them soon, and reads the whole table when it does not.
func (s *scan) narrow(ctx context.Context) (err error) {
	if s.spans, err = s.spansWith(ctx, s.table.Name, s.phrases(s.table)); err != nil || len(s.spans) == 0 {
		return err
	}
	if s.d.asking.amongIDs == "" || s.Limit == 0 || s.Where == nil && !s.sorted() {
		return nil
	}
	var ids []int64
	var exact filter
	few, competing := false, false
	for _, t := range s.tests {
		if !t.loose {
			exact.add(t.sql, t.args...)
			competing = competing || !s.sorted() || t.column != s.Sort.Name
		}
	}
	if s.sorted() {
		ids, few = idsIn(s.spans)
	}
	if !few && competing {
		ids, err = s.integers(ctx, "SELECT _id FROM "+s.d.quote(s.table.Name)+exact.sql+s.d.limit(fewRows+1), exact.args...)
		few = len(ids) <= fewRows
	}
	if err == nil && !few && competing && !s.sorted() && s.spans[0] == (span{}) {
		err = s.skipGap(ctx, exact)
	}
	for i, t := range s.tests {
		if few || t.column != s.Sort.Name && t.column != "" {
			s.tests[i].sql = fmt.Sprintf(s.d.asking.unindexed, t.sql)
		}
	}
	if few {
		list := make([]string, len(ids))
		for i, id := range ids {
			list[i] = strconv.FormatInt(id, 10)
		}
		s.tests, s.spans = append(s.tests, test{sql: s.d.asking.amongIDs, args: []any{strings.Join(list, ",")}}), []span{{}}
	}
	return err
}

// skipGap is for many matches that all lie far along the table, as the rows of the latest run do. It finds their span.
func (s *scan) skipGap(ctx context.Context, exact filter) error {
	beyond, word := s.direction()
	table, from := s.d.quote(s.table.Name), ""
	if s.Cursor != 0 {
		from = " WHERE _id" + beyond + strconv.FormatInt(s.Cursor, 10)
	}
	near := "(SELECT * FROM " + table + from + " ORDER BY _id" + word + s.d.limit(nearRows) + ") near"
	if soon, err := found(s.row(ctx, "SELECT 1 FROM "+near+exact.sql+s.d.limit(1), exact.args...).Scan(new(int))); soon || err != nil {
		return err
	}
	// Adding 0 keeps the database from walking along _id to the first match, which is the walk to be spared.
	return s.row(ctx, "SELECT COALESCE(MIN(_id + 0), 0), COALESCE(MAX(_id + 0), 0) FROM "+table+exact.sql, exact.args...).
		Scan(&s.spans[0].first, &s.spans[0].last)
}

// idsIn lists the ids of some spans, if they are few.
func idsIn(spans []span) (ids []int64, few bool) {
	for _, s := range spans {
		if s == (span{}) || int64(len(ids))+s.last-s.first >= fewRows {
			return nil, false
		}
		for n := range s.last - s.first + 1 {
			ids = append(ids, s.first+n)
		}
	}
	return ids, true
}
