package ingest

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	"sujip/internal/model"
	"sujip/internal/store"
)

// maxStrays is how many items that may not become rows are held, in case that they are stored rows under new keys.
const maxStrays = 50_000

// ReplayInput is a replay that is about to read its pages.
type ReplayInput struct {
	// Start has been begun if Write is set. A preview changes nothing in the database, and takes no lease.
	Start    *model.Start
	Write    bool
	Kept     []*model.KeptRun
	InDetail func(field string) bool
}

// Replay compares the items of kept pages with the stored rows. What differs waits in a temporary file for the verdict.
type Replay struct {
	ReplayInput
	in *Ingester
	// plan is the source's own, as if it were an upsert: a replay updates rows in every mode, and removes none.
	plan    model.Plan
	columns []model.Column // those that the table has
	noTable bool
	past    *pastRuns
	spool   *spool

	// reading holds the fields' definitions, with an earlier one for each that has been edited.
	reading model.Reading
	// found holds, for each field, between which times the pages have a value for it.
	found           map[string]span
	strays, unadded int
}

// span is a time between two runs' starts, in Unix milliseconds.
type span struct{ first, last int64 }

// Replay returns what takes the items of a replay. Close must follow.
func (in *Ingester) Replay(ctx context.Context, input ReplayInput) (*Replay, error) {
	r := &Replay{ReplayInput: input, in: in, plan: input.Start.Plan, reading: input.Start.Plan.Reading(), found: map[string]span{}}
	r.plan.Mode, r.plan.MinItems, r.plan.Levels = model.Upsert, min(r.plan.MinItems, 1), nil
	table, err := in.store.Table(ctx, r.plan.Table)
	if r.noTable = errors.Is(err, store.ErrNoTable); err != nil && !r.noTable {
		return nil, err
	}
	for _, column := range r.plan.Columns {
		switch at := slices.IndexFunc(table.Columns, func(c model.Column) bool { return c.Name == column.Name }); {
		case at < 0:
			r.reading.Fields[column.Name] = ""
		case table.Columns[at].Type != column.Type:
			return nil, model.Faultf(model.Database, "column `%s` of table `%s` is %s, and the field is now %s: convert it with `sujip migrate` first",
				column.Name, table.Name, table.Columns[at].Type, column.Type)
		default:
			r.columns = append(r.columns, column)
		}
	}
	if err := r.findChildTables(ctx); err != nil {
		return nil, err
	}
	if r.past, err = in.pastRuns(ctx, r.plan.Source, input.Kept); err != nil {
		return nil, err
	}
	r.spool, err = newSpool()
	return r, err
}

// Close drops the temporary file.
func (r *Replay) Close() { r.spool.close() }

// Put takes items, each of which comes once.
func (r *Replay) Put(ctx context.Context, items []model.Replayed) error {
	records := make([]model.Record, len(items))
	for i := range items {
		records[i] = items[i].Record
	}
	if r.Write {
		if err := r.in.fit(ctx, &r.Start.Plan, []model.Batch{{Records: records}}); err != nil {
			return err
		}
	}
	var batch *replayBatch
	err := r.in.store.Write(ctx, func(tx *store.Tx) (err error) {
		batch, err = r.compare(ctx, tx, items, records)
		return err
	})
	if err != nil {
		return err
	}
	return r.spool.add(batch)
}

func (r *Replay) compare(ctx context.Context, tx *store.Tx, items []model.Replayed, records []model.Record) (*replayBatch, error) {
	var stored, removed map[string]store.Row
	if !r.noTable {
		var err error
		keys := candidates(records)
		if stored, err = tx.Find(ctx, &r.plan, r.columns, keys); err != nil {
			return nil, err
		}
		if removed, err = tx.Removed(ctx, &r.plan, slices.DeleteFunc(keys, func(key string) bool { return stored[key].ID != 0 })); err != nil {
			return nil, err
		}
	}
	batch, content := new(replayBatch), new(payload)
	for _, item := range items {
		item.Key, item.Item = resolve(item.Record, stored), maps.Clone(content.storable(tx, &r.plan, item.Item))
		r.note(&item)
		record := replayRecord{List: startOf(item.List), Detail: startOf(item.Detail)}
		row, exists := stored[item.Key]
		if exists {
			if !r.Start.Plan.Mode.FindsRows() && !r.sameObservation(tx, &item, row) {
				continue
			}
			r.spare(&item, row)
			record.stagedRecord = classify(tx, store.Stamp{Plan: &r.plan, Run: -1}, item.Record, stored)
			r.trim(&record.stagedRecord)
		} else {
			copied, wasRemoved := removed[item.Key]
			// Taking back a replay is no wish never to see its rows again.
			firstRun, _ := strconv.ParseInt(copied.Values["_first_run"].Text, 10, 64)
			again := wasRemoved && r.past.byID[firstRun].Replay
			wanted := !item.LeftOut && (again || !wasRemoved && r.missed(&item))
			if record.Addable = wanted && !item.Incomplete; wanted && item.Incomplete {
				r.unadded++
			}
			if !record.Addable && (wasRemoved || !item.Reselected || r.strays >= maxStrays) {
				continue
			}
			if record.stagedRecord = (stagedRecord{Key: item.Key, Item: item.Item}); !record.Addable {
				r.strays++
				r.withoutDetail(&item)
			}
		}
		record.Children = content.storableChildren(tx, &r.Start.Plan, r.believedChildren(&item, row))
		batch.Records = append(batch.Records, record)
	}
	batch.TooLong = content.TooLong
	return batch, nil
}

func startOf(run *model.KeptRun) int64 {
	if run == nil {
		return 0
	}
	return run.Started.UnixMilli()
}

// pageOf returns the run that kept the page from which an item has a field, or nil if it was not read.
func (r *Replay) pageOf(item *model.Replayed, field string) *model.KeptRun {
	if r.InDetail(field) {
		return item.Detail
	}
	return item.List
}

func (r *Replay) edited(run *model.KeptRun, field string) bool {
	return run.Fields[field] != r.plan.Fields[field].Definition
}

// note learns from an item which fields have been edited, and on which days' pages they are found.
func (r *Replay) note(item *model.Replayed) {
	for _, column := range r.plan.Columns {
		run := r.pageOf(item, column.Name)
		if run == nil {
			continue
		}
		if r.edited(run, column.Name) && r.reading.Fields[column.Name] != "" {
			r.reading.Fields[column.Name] = run.Fields[column.Name]
		}
		if state := item.Item[column.Name].State; state == model.Set || state == model.Invalid {
			found, ok := r.found[column.Name]
			if at := startOf(run); ok {
				r.found[column.Name] = span{min(found.first, at), max(found.last, at)}
			} else {
				r.found[column.Name] = span{at, at}
			}
		}
	}
}

// withoutDetail keeps the list's short text from replacing what a detail gave that is no longer kept.
func (r *Replay) withoutDetail(item *model.Replayed) {
	for _, column := range r.plan.Columns {
		if r.pageOf(item, column.Name) == nil && !slices.Contains(r.plan.Key, column.Name) {
			item.Item[column.Name] = model.Value{State: model.Unread}
		}
	}
}

// spare takes out of an item the values that are no better than those of its row.
func (r *Replay) spare(item *model.Replayed, row store.Row) {
	r.withoutDetail(item)
	for _, column := range r.plan.Columns {
		name, run := column.Name, r.pageOf(item, column.Name)
		if run == nil || row.Provisional || !row.Values[name].IsSet() || slices.Contains(r.plan.Key, name) {
			continue
		}
		edited := r.edited(run, name)
		writer, later := r.past.laterUnkept(row.Run, run)
		switch v := item.Item[name]; {
		case later && (!edited || writer.Definition == r.plan.Definition), // the row has a newer page than any that was kept
			!edited && !r.Start.Accept && r.past.distrusted(run): // this very value was doubted or taken back
			item.Item[name] = model.Value{State: model.Unread}
		case v.Relative && edited && slices.ContainsFunc(r.plan.Columns, func(c model.Column) bool { return !r.edited(run, c.Name) }):
			// A vague date replaces a stored one only where that came from another element. An edit to `items` touches every field.
			v.Relative = false
			item.Item[name] = v
		}
	}
}

// trim drops the values that a believed row has already, so that they take no room until the verdict.
func (r *Replay) trim(record *stagedRecord) {
	if record.Old == nil {
		return
	}
	for _, column := range r.plan.Columns {
		if _, changes := record.Old[column.Name]; !changes && !slices.Contains(r.plan.Key, column.Name) {
			record.Item[column.Name] = model.Value{State: model.Unread}
		}
	}
}

// sameObservation reports whether an item of `append` is the row that came at its place in the list.
// Under other `items`, the places may have shifted.
func (r *Replay) sameObservation(tx *store.Tx, item *model.Replayed, row store.Row) bool {
	var same, different int
	for _, column := range r.columns {
		was, now, run := row.Values[column.Name], item.Item[column.Name], r.pageOf(item, column.Name)
		switch {
		case run == nil || !was.IsSet() || !now.IsSet() || r.plan.Fields[column.Name].Constant || !item.Reselected && r.edited(run, column.Name):
		case tx.Same(column.Type, was, now):
			same++
		default:
			different++
		}
	}
	return same > different || different == 0 && !item.Reselected
}

// missed reports whether an item with no row never got one. Otherwise someone has deleted that row, and it must not return.
func (r *Replay) missed(item *model.Replayed) bool {
	mode := r.Start.Plan.Mode
	if item.List == nil || mode.Removes() {
		return false
	}
	run, known := r.past.of(item.List)
	switch life := r.in.config.Retention.Runs; {
	case !mode.FindsRows():
		// An interrupted run was repeated, and one that is not known may be waiting for its loader.
		return known && run.New == 0 && run.Status != model.Interrupted && item.Reselected
	case !known:
		// Unless the record has expired, this database never saw the run, as after it was restored from a backup.
		return item.Reselected || life == 0 || time.Since(item.List.Started) < life
	case run.KeysChanged:
		return slices.ContainsFunc(r.plan.Key, func(name string) bool { return r.edited(item.List, name) })
	}
	return item.Reselected || run.Status != model.OK
}
