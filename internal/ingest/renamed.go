package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sujip/internal/model"
	"sujip/internal/store"
)

// sampledItems is how many of a new source's items are looked for among the rows of others.
const sampledItems = 2000

// formerName returns why a source that has never had an ok read must store nothing: its items are the rows of one that has
// left the config. It was then renamed without `was`, and every row would be stored twice.
func (s *settlement) formerName(ctx context.Context, in *Ingester) (*model.Problem, error) {
	for _, history := range s.histories {
		if len(history.Baseline.Reads) > 0 {
			return nil, nil
		}
	}
	if s.start.Accept {
		return nil, nil
	}
	plan := s.stamp.Plan
	names, err := in.departedSources(ctx, s.tx)
	if err != nil {
		return nil, err
	}
	departed, err := s.tx.StoredSources(ctx, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == plan.Source }))
	if err != nil || len(departed) == 0 {
		return nil, err
	}
	items, err := s.sample(ctx)
	if err != nil || len(items) == 0 {
		return nil, err
	}
	for _, other := range departed {
		if same, err := s.continues(ctx, &other, items); err != nil {
			return nil, err
		} else if same {
			return &model.Problem{Reason: model.Database, Message: fmt.Sprintf("its items are the rows of source `%s`, which has left the config, "+
				"so they would be stored twice: add `was: %[1]s` and run `sujip migrate`, or keep both with `sujip run --accept %s`", other.Source, plan.Source)}, nil
		}
	}
	return nil, nil
}

// sample returns the run's first items by their keys.
func (s *settlement) sample(ctx context.Context) (map[string]model.Item, error) {
	items := map[string]model.Item{}
	err := s.staged.each(ctx, func(content *payload) error {
		var early []string
		for _, record := range content.Records {
			if items[record.Key] = record.Item; record.Item == nil {
				early = append(early, record.Key)
			}
		}
		rows, err := s.tx.Find(ctx, s.stamp.Plan, s.stamp.Plan.Columns, early)
		for key, row := range rows {
			items[key] = row.Values
		}
		if err == nil && len(items) >= sampledItems {
			return errEnough
		}
		return err
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return items, err
}

// continues reports whether the items are those of another source. Where the two have a start URL in common, one row shows that.
func (s *settlement) continues(ctx context.Context, other *model.Plan, items map[string]model.Item) (bool, error) {
	histories, err := s.tx.Histories(ctx, other.Source)
	if err != nil {
		return false, err
	}
	plan := s.stamp.Plan
	sameList := slices.ContainsFunc(s.start.Targets, func(target model.Target) bool { _, read := histories[target.ID]; return read })
	shared := slices.DeleteFunc(slices.Clone(plan.Columns), func(c model.Column) bool { return !slices.Contains(other.Columns, c) })
	if !plan.Mode.FindsRows() {
		return sameList && !other.Mode.FindsRows() && 2*len(shared) > len(plan.Columns), nil
	}
	keys := make([]string, 0, len(items))
	for key := range items {
		keys = append(keys, key)
	}
	rows, err := s.tx.Find(ctx, other, shared, keys)
	if err != nil || sameList {
		return len(rows) > 0, err
	}
	matches := 0
	for key, row := range rows {
		if agrees(plan, shared, items[key], row) {
			matches++
		}
	}
	return 2*matches > len(items), nil
}

// agrees reports whether an item is the thing that a row with its key is. Two sites may well both have an item 1, but not its link.
func agrees(plan *model.Plan, columns []model.Column, item model.Item, row store.Row) bool {
	balance := 0
	for _, column := range columns {
		now, was := item[column.Name], row.Values[column.Name]
		switch inKey := slices.Contains(plan.Key, column.Name); {
		case inKey && column.Type == model.URL:
			return true
		case inKey || !now.IsSet() || !was.IsSet():
		case now.Text == was.Text:
			balance++
		default:
			balance--
		}
	}
	return balance > 0
}

// refuse ends a run that must store nothing, and takes out the rows that it stored early.
func (s *settlement) refuse(ctx context.Context, outcome model.Outcome, why *model.Problem) (*model.Notice, error) {
	outcome.Fault = why
	s.result.Run = outcome.Record(s.start)
	s.result.Run.ID = s.stamp.Run
	return s.result, s.tx.DiscardRun(ctx, s.stamp)
}
