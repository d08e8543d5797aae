package ingest

import (
	"context"
	"slices"

	"sujip/internal/model"
	"sujip/internal/store"
	"sujip/internal/verdict"
)

// applyChildren writes the children of the parents that have been written, as far as their verdicts allow.
func (s *settlement) applyChildren(ctx context.Context) error {
	plan := s.stamp.Plan
	// As with their parents, the first record of a key wins, and one that is in doubt gives way to one that is not.
	seen := map[bool]model.KeySet{true: {}, false: {}}
	write := func(content *payload) error {
		v := s.verdicts[content.target]
		families, err := s.families(ctx, content, func(record *stagedRecord) bool { return !v.Discards() && seen[v.Trusted()].Add(record.Key) })
		families = slices.DeleteFunc(families, func(f family) bool { return !v.Trusted() && !f.row.Provisional })
		for i := 0; i < len(plan.Children) && err == nil; i++ {
			c := &s.cases[content.target].Children[i]
			w := &childWriter{tx: s.tx, stamp: s.childStamp(i), ok: v.Status == model.OK,
				moving: childKeysRemade(c) || c.Accept && verdict.KeysChanged(&c.Changes, c.Read.Tally)}
			err = s.eachComparison(ctx, &plan.Children[i], families, func(f family, found *comparison) {
				if plan.Mode.SkipsKnown() && f.record.Origin == "" && found.believed > 0 {
					w.fillEmpty(found)
				} else {
					w.add(f.row, found)
				}
			})
			if err == nil {
				err = w.write(ctx)
			}
		}
		return err
	}
	if len(plan.Children) > 0 && s.lands() {
		if err := s.staged.each(ctx, write); err != nil {
			return err
		}
	}
	for i := range plan.Children {
		if !plan.Mode.FindsRows() && s.start.Accept && s.status() == model.OK {
			if _, err := s.tx.ConfirmAll(ctx, s.childStamp(i)); err != nil {
				return err
			}
		}
		if err := s.tx.ForgetRestored(ctx, &plan.Children[i].Plan); err != nil {
			return err
		}
	}
	return s.tx.RemoveOrphans(ctx, s.stamp)
}

func (s *settlement) childStamp(i int) store.Stamp {
	return store.Stamp{Plan: &s.stamp.Plan.Children[i].Plan, Run: s.stamp.Run, At: s.stamp.At}
}

// childWriter gathers what one batch does to one table of children.
type childWriter struct {
	tx         *store.Tx
	stamp      store.Stamp
	ok, moving bool

	writes
	moves    []store.Move
	discards []string
	removals []int64
}

func (w *childWriter) add(parent store.Row, found *comparison) {
	plan := w.stamp.Plan
	// Without a key, a changed child is a new row in the place of an old one, and only an ok read may remove that.
	if len(plan.Key) == 0 && !w.ok && slices.ContainsFunc(found.gone, func(row store.ChildRow) bool { return !row.Provisional }) {
		return
	}
	moved := model.KeySet{}
	for _, child := range found.moved {
		if w.moving {
			moved.Add(child.Key)
			moved.Add(child.row.Key)
			w.moves = append(w.moves, store.Move{ID: child.row.ID, From: child.row.Key, To: child.Key})
			w.update(child)
		}
	}
	for _, child := range found.kept {
		if w.update(child); child.row.Provisional && !parent.Provisional {
			w.confirms = append(w.confirms, child.Key)
		}
	}
	for _, record := range found.added {
		if parent.Provisional {
			w.provisional = append(w.provisional, record)
		} else if !moved.Has(record.Key) {
			w.inserts = append(w.inserts, record)
		}
	}
	for _, row := range found.gone {
		if row.Provisional {
			w.discards = append(w.discards, row.Key)
		} else if w.ok && plan.Mode.Removes() && !moved.Has(row.Key) {
			w.removals = append(w.removals, row.ID)
		}
	}
}

// fillEmpty is all that `mode: new` does to stored children, such as giving one the file that could not be downloaded before.
func (w *childWriter) fillEmpty(found *comparison) {
	for _, child := range found.kept {
		for name, v := range child.row.Values {
			if v.IsSet() {
				child.Item[name] = v
			}
		}
		w.update(child)
	}
}

func (w *childWriter) update(child storedChild) {
	plan, row := w.stamp.Plan, child.row
	columns := differing(w.tx, plan.Columns, row.Values, child.Item, w.ok)
	if len(columns) == 0 {
		return
	}
	if w.edits = append(w.edits, store.Edit{ID: row.ID, Columns: columns, Item: child.Item}); row.Provisional {
		return
	}
	for _, column := range columns {
		w.changes = append(w.changes, store.Change{RowID: row.ID, Key: child.Key, Label: verdict.RowLabel(plan, child.Item), Column: column,
			Old: row.Values[column.Name], New: child.Item[column.Name]})
	}
}

// restore puts back the new children that were once removed, so that they keep their history.
func (w *childWriter) restore(ctx context.Context) error {
	if !w.stamp.Plan.Mode.FindsRows() {
		return nil
	}
	copies, err := w.tx.Removed(ctx, w.stamp.Plan, candidates(w.inserts))
	if err != nil || len(copies) == 0 {
		return err
	}
	var returning []model.Record
	var rows []store.Row
	w.inserts = slices.DeleteFunc(w.inserts, func(record model.Record) bool {
		row, removed := copies[record.Key]
		if removed {
			returning, rows = append(returning, record), append(rows, row)
		}
		return removed
	})
	err = w.tx.Restore(ctx, w.stamp, rows, true)
	for i, record := range returning {
		w.update(storedChild{record, store.ChildRow{Row: rows[i]}})
	}
	return err
}

func (w *childWriter) write(ctx context.Context) error {
	for _, step := range []func() error{
		func() error { return w.tx.Discard(ctx, w.stamp.Plan, w.discards) },
		func() error { return w.tx.Remove(ctx, w.stamp, w.removals) },
		func() error { return w.tx.Move(ctx, w.stamp, w.moves) },
		func() error { return w.restore(ctx) },
		func() error { return w.tx.Update(ctx, w.stamp, w.edits...) },
		func() error { return w.tx.Insert(ctx, w.stamp, w.inserts, false) },
		func() error { return w.tx.Insert(ctx, w.stamp, w.provisional, true) },
		func() error { return w.tx.Confirm(ctx, w.stamp, w.confirms) },
		func() error { return w.tx.AddChanges(ctx, w.stamp, w.changes) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
