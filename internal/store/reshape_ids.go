package store

import (
	"context"
	"slices"
	"strconv"

	"sujip/internal/model"
)

// placeIDs lets moved rows keep their _id, unless one of them is taken in their new table. All then go above the highest.
func (r *reshape) placeIDs(ctx context.Context) error {
	taken := map[*tableChange][]int64{}
	for _, p := range r.parts {
		if !p.moves() {
			continue
		}
		t := p.into
		ids, err := r.usedIDs(ctx, p.table, p.source)
		if _, read := taken[t]; err == nil && !read && t.state.ours() {
			taken[t], err = r.usedIDs(ctx, t.now, "")
		}
		if err != nil {
			return err
		}
		if slices.ContainsFunc(ids, func(id int64) bool { _, clash := slices.BinarySearch(taken[t], id); return clash }) {
			p.idOffset = slices.Max(taken[t])
		}
		for _, id := range ids {
			taken[t] = append(taken[t], id+p.idOffset)
		}
		if slices.Sort(taken[t]); len(taken[t]) > 0 {
			t.highestID = slices.Max(taken[t])
		}
	}
	return nil
}

// usedIDs returns, in order, the ids of a table's rows and of those that only its journal has. An empty source means all.
func (c conn) usedIDs(ctx context.Context, table, source string) ([]int64, error) {
	var where filter
	if source != "" {
		where.add("_source = ?", source)
	}
	ids, err := c.integers(ctx, "SELECT _id FROM "+c.d.quote(table)+where.sql, where.args...)
	if err != nil {
		return nil, err
	}
	journalled, err := c.journalIDs(ctx, table, source)
	ids = append(ids, slices.DeleteFunc(journalled, func(id int64) bool { return id == 0 })...)
	slices.Sort(ids)
	return slices.Compact(ids), err
}

func shifted(id model.Value, offset int64) model.Value {
	if !id.IsSet() {
		return id
	}
	return model.Of(strconv.FormatInt(integer(id)+offset, 10))
}
