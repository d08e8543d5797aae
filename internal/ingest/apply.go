package ingest

import (
	"context"
	"slices"

	"sujip/internal/model"
	"sujip/internal/store"
	"sujip/internal/verdict"
)

// The applier writes when it holds this many records or bytes.
const (
	chunkRecords = 1000
	chunkBytes   = 4 << 20
)

// applier writes a run's staged records to its table, as far as the verdicts allow.
type applier struct {
	tx       *store.Tx
	stamp    store.Stamp
	verdicts []verdict.Verdict
	moves    map[string]store.Move
	watcher  *watcher
	// lands is false for an `append` or a `snapshot` that must leave the table as it is.
	lands  bool
	counts model.Counts
	wrote  bool // some row became new or changed, provisional ones aside
	seen   model.KeySet
	// sighted has the ids of the stored rows whose items were found again.
	sighted []int64
	// doubtless says that every row which the run stored is confirmed, which then takes one statement.
	doubtless, confirmAll bool

	waiting []candidate
	marks   []model.Mark
	bytes   int
}

// candidate is a record that may be written, with the verdict on its start URL.
type candidate struct {
	stagedRecord
	ok, trusted bool
	target      int
}

// apply goes through the batches in the order of start URL, page and item, so the first of a key wins.
func (a *applier) apply(ctx context.Context, staged *stagedRun) error {
	a.doubtless = !slices.ContainsFunc(a.verdicts, func(v verdict.Verdict) bool { return !v.Trusted() })
	if !a.doubtless || len(a.moves) > 0 {
		if err := a.tx.Unconfirm(ctx, a.stamp); err != nil {
			return err
		}
	}
	defer a.tx.KeepConfirmed()
	if err := a.discard(ctx, staged); err != nil {
		return err
	}
	a.seen = model.KeySet{}
	err := staged.each(ctx, func(content *payload) error {
		a.add(a.verdicts[content.target], content)
		if a.bytes += content.size; len(a.waiting)+len(a.marks) < chunkRecords && a.bytes < chunkBytes {
			return nil
		}
		return a.flush(ctx)
	})
	if err == nil {
		err = a.flush(ctx)
	}
	if err != nil || !a.confirmAll {
		return err
	}
	a.wrote = true
	return a.tx.ConfirmRun(ctx, a.stamp)
}

// discard takes out the provisional rows of the reads that must add nothing.
func (a *applier) discard(ctx context.Context, staged *stagedRun) error {
	if !slices.ContainsFunc(a.verdicts, verdict.Verdict.Discards) {
		return nil
	}
	return staged.each(ctx, func(content *payload) error {
		var keys []string
		for _, record := range content.Records {
			if (record.Origin == inserted || record.Origin == leftover) && a.verdicts[content.target].Discards() {
				keys = append(keys, record.Key)
			}
		}
		return a.tx.Discard(ctx, a.stamp.Plan, keys)
	})
}

func (a *applier) add(v verdict.Verdict, content *payload) {
	for _, mark := range content.Marks {
		// A missed detail is missed whatever else is in doubt, and asking for it last lets the others through.
		if v.Trusted() || mark.Kind == model.Missed {
			a.marks = append(a.marks, mark)
		}
	}
	// An observation that is not appended now can never be read again, and appending destroys nothing.
	appending, discarded := !a.stamp.Plan.Mode.FindsRows(), v.Discards()
	for _, record := range content.Records {
		if record.Origin == inserted && !discarded {
			a.counts.New++
		}
		switch {
		case !a.lands || discarded || (!v.Trusted() && !appending):
			if record.Origin == "" && record.Item == nil {
				a.counts.Unchanged++
			}
		case appending || a.seen.Add(record.Key):
			a.waiting = append(a.waiting, candidate{record, v.Status == model.OK, v.Trusted(), content.target})
		}
	}
}

// writes is what one chunk of records comes to.
type writes struct {
	inserts, provisional []model.Record
	confirms             []string
	edits                []store.Edit
	changes              []store.Change
}

func (a *applier) flush(ctx context.Context) error {
	if err := a.move(ctx); err != nil {
		return err
	}
	stored, returned, err := a.find(ctx)
	if err != nil {
		return err
	}
	var w writes
	for _, c := range a.waiting {
		if c.RowID != 0 {
			a.sighted = append(a.sighted, c.RowID)
		}
		row, exists := stored[c.Key]
		switch {
		case c.Item == nil || exists:
			a.update(&w, c, row, returned[c.Key])
		case c.trusted:
			w.inserts = append(w.inserts, model.Record{Key: c.Key, Item: c.Item})
		default:
			w.provisional = append(w.provisional, model.Record{Key: c.Key, Item: c.Item})
		}
	}
	a.counts.New += len(w.inserts) + len(w.provisional)
	a.wrote = a.wrote || len(w.inserts)+len(w.confirms)+len(w.changes)+len(returned) > 0
	written, marks := a.waiting, a.marks
	a.waiting, a.marks, a.bytes = a.waiting[:0], nil, 0

	for _, write := range []func() error{
		func() error { return a.tx.Update(ctx, a.stamp, w.edits...) },
		func() error { return a.tx.Insert(ctx, a.stamp, w.inserts, false) },
		func() error { return a.tx.Insert(ctx, a.stamp, w.provisional, true) },
		func() error { return a.tx.Confirm(ctx, a.stamp, w.confirms) },
		func() error { return a.tx.AddChanges(ctx, a.stamp, w.changes) },
		func() error { return a.tx.SaveMarks(ctx, a.stamp.Plan, marks) },
		func() error { return a.watcher.written(ctx, written, stored, returned) },
	} {
		if err := write(); err != nil {
			return err
		}
	}
	return nil
}

// move gives stored rows the new keys of their items, which then update them like any others.
func (a *applier) move(ctx context.Context) error {
	var keys []string
	var moves []store.Move
	for _, c := range a.waiting {
		if move, ok := a.moves[c.Key]; ok {
			keys, moves = append(keys, c.Key), append(moves, move)
		}
	}
	provisional, err := a.tx.Find(ctx, a.stamp.Plan, a.stamp.Plan.Columns, keys)
	if err != nil || len(moves) == 0 {
		return err
	}
	for i := range a.waiting {
		c := &a.waiting[i]
		if _, ok := a.moves[c.Key]; !ok {
			continue
		}
		if c.Origin == inserted || c.Origin == twin {
			a.counts.New--
		}
		if c.Origin = ""; c.Item == nil {
			// The row cannot tell a value that is gone from one that was not read, so it erases none.
			c.Item = provisional[c.Key].Values
			for name, v := range c.Item {
				if !v.IsSet() {
					c.Item[name] = model.Value{State: model.Unread}
				}
			}
		}
	}
	if err := a.tx.Discard(ctx, a.stamp.Plan, keys); err != nil {
		return err
	}
	return a.tx.Move(ctx, a.stamp, moves)
}

// find returns the rows of the waiting records that bring values. A snapshot's row that was removed is put back first.
func (a *applier) find(ctx context.Context) (stored map[string]store.Row, returned map[string]bool, err error) {
	plan := a.stamp.Plan
	var keys []string
	for _, c := range a.waiting {
		if c.Item != nil && plan.Mode.FindsRows() {
			keys = append(keys, c.Key)
		}
	}
	if stored, err = a.tx.Find(ctx, plan, plan.Columns, keys); err != nil || !plan.Mode.Removes() {
		return stored, nil, err
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return stored[key].ID != 0 })
	copies, err := a.tx.Removed(ctx, plan, keys)
	if err != nil {
		return nil, nil, err
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return copies[key].Values == nil })
	rows, returned := make([]store.Row, len(keys)), make(map[string]bool, len(keys))
	for i, key := range keys {
		rows[i], returned[key] = copies[key], true
	}
	err = a.tx.Restore(ctx, a.stamp, rows, true)
	for i, key := range keys {
		stored[key] = rows[i]
	}
	return stored, returned, err
}

// update counts a record that has a row, and adds what it writes.
func (a *applier) update(w *writes, c candidate, row store.Row, returned bool) {
	plan := a.stamp.Plan
	if c.Origin == inserted && a.doubtless {
		a.confirmAll = true
	} else if c.Origin != "" {
		w.confirms = append(w.confirms, c.Key)
	}
	var columns []model.Column
	switch c.Origin {
	case inserted: // counted as new
	case twin: // counted as new; its row holds the values of the item that lost
		columns = plan.Columns
	default:
		if c.Item != nil {
			columns = differing(a.tx, plan.Columns, row.Values, c.Item, c.ok)
		}
		switch {
		case returned:
			a.counts.New++
		case len(columns) > 0:
			a.counts.Updated++
		default:
			a.counts.Unchanged++
		}
	}
	if len(columns) == 0 {
		return
	}
	w.edits = append(w.edits, store.Edit{ID: row.ID, Columns: columns, Item: c.Item})
	// A provisional value was never believed, so mending it is not history.
	if row.Provisional {
		return
	}
	label := verdict.RowLabel(plan, c.Item)
	for _, column := range columns {
		w.changes = append(w.changes, store.Change{RowID: row.ID, Key: c.Key, Label: label, Column: column,
			Old: row.Values[column.Name], New: c.Item[column.Name]})
	}
}
