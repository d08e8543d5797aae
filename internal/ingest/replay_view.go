package ingest

import (
	"context"
	"slices"
	"time"

	"sujip/internal/model"
	"sujip/internal/store"
	"sujip/internal/verdict"
)

// replayView gives the spooled records as the rest of ingesting takes them.
type replayView struct {
	*Replay
	whole bool // every kept page could be loaded
	// Once the view is final, it leaves out the items that neither have a row nor may become one.
	final bool
	moves map[string]store.Move
}

// believesNull reports whether a field's absence from a page is the site's word. Before the first page on which today's
// selector finds it and after the last, the site may have had another design.
func (v *replayView) believesNull(record *replayRecord, field string) bool {
	at, found := record.List, v.found[field]
	if v.InDetail(field) {
		at = record.Detail
	}
	return v.whole && (v.Start.Accept || found.first <= at && at <= found.last)
}

// each calls fn with the batches, less the nulls that are not believed, of which it tells spared.
func (v *replayView) each(spared func(field string), fn func(*replayBatch, int) error) error {
	return v.spool.each(func(batch *replayBatch, size int) error {
		batch.Records = slices.DeleteFunc(batch.Records, func(record replayRecord) bool {
			_, moves := v.moves[record.Key]
			return v.final && record.Origin == "" && record.isNew() && !record.Addable && !moves
		})
		for i := range batch.Records {
			record := &batch.Records[i]
			if record.Item == nil {
				continue
			}
			for _, column := range v.plan.Columns {
				if record.Item[column.Name].State != model.Null || v.believesNull(record, column.Name) {
					continue
				}
				record.Item[column.Name] = model.Value{State: model.Unread}
				if _, changes := record.Old[column.Name]; changes {
					delete(record.Old, column.Name)
					spared(column.Name)
				}
			}
			if record.Old != nil && len(record.Old) == 0 {
				record.Item, record.Old = nil, nil
			}
		}
		return fn(batch, size)
	})
}

func (v *replayView) eachPayload(fn func(*payload) error) error {
	return v.each(func(string) {}, func(batch *replayBatch, size int) error {
		content := &payload{size: size, TooLong: batch.TooLong, Records: make([]stagedRecord, len(batch.Records))}
		for i := range batch.Records {
			content.Records[i] = batch.Records[i].stagedRecord
		}
		return fn(content)
	})
}

// describe counts what would be written.
func (v *replayView) describe() (result Replayed, err error) {
	result = Replayed{Changed: map[string]int{}, Unblanked: map[string]int{}, Unadded: v.unadded}
	err = v.each(func(field string) { result.Unblanked[field]++ }, func(batch *replayBatch, _ int) error {
		for i := range batch.Records {
			record := &batch.Records[i]
			switch _, moves := v.moves[record.Key]; {
			case record.Item == nil:
				result.Would.Unchanged++
			case record.Old != nil || record.Origin != "" || moves:
				result.Would.Updated++
				v.addExamples(&result, record)
			default:
				if result.Would.New++; len(result.Added) < replayExamples {
					result.Added = append(result.Added, v.label(record))
				}
			}
		}
		return nil
	})
	return result, err
}

func (v *replayView) label(record *replayRecord) string {
	label := verdict.RowLabel(&v.plan, record.Item)
	for _, column := range v.plan.Columns {
		if label == "" {
			label = record.Item[column.Name].Text
		}
	}
	return model.Excerpt(label)
}

func (v *replayView) addExamples(result *Replayed, record *replayRecord) {
	for _, column := range v.plan.Columns {
		was, changes := record.Old[column.Name]
		// A provisional row's values were never believed, and are not known here.
		if !changes {
			continue
		}
		if result.Changed[column.Name]++; result.Changed[column.Name] <= replayExamples {
			result.Examples = append(result.Examples, store.Change{Key: record.Key, Label: v.label(record), Column: column, Old: was, New: record.Item[column.Name]})
		}
	}
}

// dateAdded gives each new row the time of its page, which in `append` is the time of the observation.
func (v *replayView) dateAdded(ctx context.Context, tx *store.Tx, stamp store.Stamp) error {
	return v.each(func(string) {}, func(batch *replayBatch, _ int) error {
		byTime := map[int64][]string{}
		for _, record := range batch.Records {
			if _, moves := v.moves[record.Key]; record.Addable && !moves {
				byTime[record.List] = append(byTime[record.List], record.Key)
			}
		}
		for at, keys := range byTime {
			if err := tx.SetFirstSeen(ctx, stamp, keys, time.UnixMilli(at)); err != nil {
				return err
			}
		}
		return nil
	})
}
