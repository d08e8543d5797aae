package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"sujip/internal/model"
)

// Records is rows that are written one at a time, outside any run. They live in an ordinary table,
// so that export, search and feeds work on them. The table is made at the first write.
type Records struct {
	store *Store
	plan  *model.Plan
}

// Records returns the rows of the plan's source.
func (s *Store) Records(plan *model.Plan) Records { return Records{s, plan} }

// Selection chooses records by their _id or their _key, of which it takes a few hundred at most. The zero Selection is all.
type Selection struct {
	IDs  []int64
	Keys []string
}

func (s Selection) where(source string) (string, []any) {
	where, args := " WHERE _source = ?", []any{source}
	if len(s.IDs) > 0 {
		where += " AND _id IN " + marks(len(s.IDs))
	}
	for _, id := range s.IDs {
		args = append(args, id)
	}
	if len(s.Keys) > 0 {
		where += " AND _key IN " + marks(len(s.Keys))
	}
	for _, key := range s.Keys {
		args = append(args, key)
	}
	return where, args
}

// Each streams the chosen records in the order first stored, with the given columns and the system columns.
// A column that the table lacks is null, and there are no records while there is no table.
func (r Records) Each(ctx context.Context, chosen Selection, columns []model.Column, fn func(model.Item) error) error {
	state, err := r.store.inspect(ctx, r.plan.Table)
	if err != nil || !state.ours() {
		return err
	}
	columns = slices.DeleteFunc(slices.Clone(columns), func(column model.Column) bool {
		return !state.has(column.Name) || !slices.Contains(state.recorded, column)
	})
	return r.each(ctx, r.store.conn, chosen, columns, fn)
}

func (r Records) each(ctx context.Context, c conn, chosen Selection, columns []model.Column, fn func(model.Item) error) error {
	where, args := chosen.where(r.plan.Source)
	if err := c.eachItem(ctx, r.plan.Table, Table{Columns: columns}.AllColumns(), fn, where+" ORDER BY _id", args...); err != nil {
		return fmt.Errorf("read %s: %w", r.plan.Table, err)
	}
	return nil
}

// Write runs fn in a transaction. Of two who add the same key at once, the second runs again.
func (r Records) Write(ctx context.Context, fn func(RecordsTx) error) error {
	if err := r.prepare(ctx); err != nil {
		return err
	}
	return r.store.upsert(ctx, func(tx *Tx) error { return fn(RecordsTx{r, tx}) })
}

// prepare is Prepare with its own advice, since no config names this table or its columns.
func (r Records) prepare(ctx context.Context) error {
	state, err := r.store.inspect(ctx, r.plan.Table)
	if err != nil {
		return err
	}
	if len(state.physical) > 0 && !state.ours() {
		return model.Faultf(model.Database, "table `%s` exists, and sujip did not create it, so it is left alone: "+
			"rename it, or use another `database`", r.plan.Table)
	}
	for _, column := range r.plan.Columns {
		if state.has(column.Name) && !slices.Contains(state.recorded, column) {
			return model.Faultf(model.Database, "table `%s` has a column `%s` that was added for something else, "+
				"and sujip needs that name: rename the column", r.plan.Table, column.Name)
		}
	}
	if slices.ContainsFunc(r.plan.Columns, func(column model.Column) bool { return !state.has(column.Name) }) {
		return r.store.Prepare(ctx, r.plan)
	}
	return nil
}

// RecordsTx is Records in a write transaction.
type RecordsTx struct {
	records Records
	tx      *Tx
}

// Lock returns the chosen records whole, and keeps other writers off them until the transaction ends.
func (t RecordsTx) Lock(ctx context.Context, chosen Selection) (items []model.Item, err error) {
	plan := t.records.plan
	where, args := chosen.where(plan.Source)
	// An update that changes nothing is the one row lock that every database has.
	if err := t.tx.do(ctx, "UPDATE "+t.tx.d.quote(plan.Table)+" SET _run = _run"+where, args...); err != nil {
		return nil, err
	}
	err = t.records.each(ctx, t.tx.conn, chosen, plan.Columns, func(item model.Item) error {
		items = append(items, item)
		return nil
	})
	return items, err
}

// Insert adds a record.
func (t RecordsTx) Insert(ctx context.Context, key string, item model.Item) error {
	return t.tx.Insert(ctx, Stamp{Plan: t.records.plan, At: time.Now()}, []model.Record{{Key: key, Item: item}}, false)
}

// Update replaces a record's values.
func (t RecordsTx) Update(ctx context.Context, id int64, item model.Item) error {
	return t.tx.Update(ctx, Stamp{Plan: t.records.plan, At: time.Now()}, Edit{id, t.records.plan.Columns, item})
}

// Delete removes a record, and keeps no copy.
func (t RecordsTx) Delete(ctx context.Context, id int64) error {
	where, args := Selection{IDs: []int64{id}}.where(t.records.plan.Source)
	return t.tx.do(ctx, "DELETE FROM "+t.tx.d.quote(t.records.plan.Table)+where, args...)
}
