package ingest

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"sujip/internal/model"
	"sujip/internal/store"
)

// Put stages batches, and stores at once the rows that are new to an `upsert` or `new` source.
// Those stay provisional until the verdict. A batch that is staged already is passed over.
func (in *Ingester) Put(ctx context.Context, start *model.Start, batches []model.Batch) error {
	if len(batches) == 0 {
		return nil
	}
	if err := in.fit(ctx, &start.Plan, batches); err != nil {
		return err
	}
	return in.store.WriteTogether(ctx, func(tx *store.Tx) error {
		held, err := renew(ctx, tx, start)
		if err != nil {
			return err
		}
		run, receiving, err := tx.Receiving(ctx, start.UID)
		if err != nil {
			return err
		}
		if !held || !receiving {
			return ErrClosed
		}
		fresh, err := unstaged(ctx, tx, run, batches)
		if err != nil {
			return err
		}
		return stage(ctx, tx, store.Stamp{Plan: &start.Plan, Run: run, At: time.Now()}, fresh, nil)
	})
}

func unstaged(ctx context.Context, tx *store.Tx, run int64, batches []model.Batch) ([]model.Batch, error) {
	batches = slices.SortedFunc(slices.Values(batches), func(a, b model.Batch) int { return cmp.Compare(a.Seq, b.Seq) })
	batches = slices.CompactFunc(batches, func(a, b model.Batch) bool { return a.Seq == b.Seq })
	staged, err := tx.StagedSeqs(ctx, run, batches[0].Seq, batches[len(batches)-1].Seq)
	return slices.DeleteFunc(batches, func(batch model.Batch) bool { return staged[batch.Seq] }), err
}

// stage looks each key up. If allKeys is not nil, it holds every key that a row of the source can have, so only those
// are looked up, and the others are added to it.
func stage(ctx context.Context, tx *store.Tx, stamp store.Stamp, batches []model.Batch, allKeys model.KeySet) error {
	plan := stamp.Plan
	var keys []string
	for _, batch := range batches {
		if plan.Mode.FindsRows() {
			keys = append(keys, candidates(batch.Records)...)
		}
	}
	if allKeys != nil {
		keys = slices.DeleteFunc(keys, allKeys.Add)
	}
	if len(keys) >= store.ManyRows {
		if err := tx.MakeRoom(ctx); err != nil {
			return err
		}
	}
	stored, err := tx.Find(ctx, plan, plan.Columns, keys)
	if err != nil {
		return err
	}

	var inserts []model.Record
	staged := make([]store.Staged, len(batches))
	for i, batch := range batches {
		content := payload{Records: make([]stagedRecord, len(batch.Records)), Listed: batch.Listed, Marks: batch.Marks, Tally: batch.Tally}
		for j, record := range batch.Records {
			record.Key, record.Item = resolve(record, stored), content.storable(tx, plan, record.Item)
			content.Records[j] = classify(tx, stamp, record, stored)
			content.Records[j].Children = content.storableChildren(tx, plan, record.Children)
			if content.Records[j].Origin == inserted {
				inserts = append(inserts, record)
				stored[record.Key] = store.Row{Run: stamp.Run, Provisional: true, Values: record.Item}
			}
		}
		staged[i] = store.Staged{Seq: batch.Seq, Target: batch.Target}
		if staged[i].Payload, err = content.encode(); err != nil {
			return err
		}
	}
	if err := tx.Insert(ctx, stamp, inserts, true); err != nil {
		return err
	}
	return tx.Stage(ctx, stamp.Run, staged)
}

// storable returns the item with every decimal that the database would change made invalid.
func (p *payload) storable(tx *store.Tx, plan *model.Plan, item model.Item) model.Item {
	if item == nil {
		return model.Item{} // a nil item would stand for an unchanged row
	}
	for _, column := range plan.Columns {
		if column.Type != model.Number && column.Type != model.Price {
			continue
		}
		if v := item[column.Name]; v.IsSet() && !tx.Holds(v.Text) {
			if p.TooLong == nil {
				p.TooLong = map[string][]string{}
			}
			p.TooLong[column.Name] = append(p.TooLong[column.Name], v.Text)
			item = maps.Clone(item) // the transaction may be tried again with the same batch
			item[column.Name] = model.Value{State: model.Invalid}
		}
	}
	return item
}

func classify(tx *store.Tx, stamp store.Stamp, record model.Record, stored map[string]store.Row) stagedRecord {
	plan, staged := stamp.Plan, stagedRecord{Key: record.Key, Item: record.Item, Former: record.Former}
	row, exists := stored[record.Key]
	switch {
	case !exists && plan.Mode.StoresEarly():
		staged.Origin, staged.Item = inserted, nil
		return staged
	case !exists:
		return staged
	case row.Provisional && row.Run == stamp.Run:
		staged.Origin = twin
		return staged
	case row.Provisional:
		staged.Origin = leftover
	case plan.Mode.SkipsKnown():
		staged.Item = refill(plan, record, row.Values)
	}
	staged.RowID = row.ID
	columns := differing(tx, plan.Columns, row.Values, staged.Item, true)
	if len(columns) == 0 {
		staged.Item = nil
	} else if !row.Provisional {
		staged.Old = make(model.Item, len(columns))
		for _, column := range columns {
			staged.Old[column.Name] = row.Values[column.Name]
		}
	}
	return staged
}

// refill returns what a record may write to its stored row in `mode: new`. All other fields are as stored.
func refill(plan *model.Plan, record model.Record, stored model.Item) model.Item {
	if len(record.Refill) == 0 {
		return stored
	}
	item := maps.Clone(stored)
	for _, column := range plan.Columns {
		was, now, kind := stored[column.Name], record.Item[column.Name], record.Refill[column.Name]
		if kind != "" && now.IsSet() && (!was.IsSet() || kind == model.RefillAny || kind == model.RefillMisread && misread(column.Type, was.Text, now.Text)) {
			item[column.Name] = now
		}
	}
	return item
}

// differing returns the columns in which an item would change a row. Only an ok read turns a value
// into null; an unread or invalid field, and a date from a relative phrase, leave the stored one.
func differing(tx *store.Tx, columns []model.Column, stored, item model.Item, ok bool) []model.Column {
	var changed []model.Column
	for _, column := range columns {
		was, now := stored[column.Name], item[column.Name]
		switch {
		case now.State == model.Null && was.IsSet() && ok,
			now.IsSet() && (!now.Relative || !was.IsSet()) && !tx.Same(column.Type, was, now):
			changed = append(changed, column)
		}
	}
	return changed
}
