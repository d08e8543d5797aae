package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"time"

	"sujip/internal/model"
)

// Histories returns what a source's start URLs carry from earlier runs, by their ids.
func (c conn) Histories(ctx context.Context, source string) (model.Histories, error) {
	histories := model.Histories{}
	return histories, c.each(ctx, func(rows *sql.Rows) error {
		var id string
		var history model.History
		err := rows.Scan(&id, asJSON(&history), &history.Resumable)
		histories[id] = history
		return err
	}, "SELECT url_id, history, resumable FROM sujip_urls WHERE source = ?", source)
}

// SaveHistories saves those of a run's start URLs. Any other start URL of the source has now
// missed a run, and stops being resumable.
func (t *Tx) SaveHistories(ctx context.Context, source string, histories model.Histories, now time.Time) error {
	if err := t.do(ctx, "UPDATE sujip_urls SET resumable = 0 WHERE source = ?", source); err != nil {
		return err
	}
	return t.ReplaceHistories(ctx, source, histories, now)
}

// ReplaceHistories saves some of a source's histories, and leaves the others as they are.
func (t *Tx) ReplaceHistories(ctx context.Context, source string, histories model.Histories, now time.Time) error {
	ids := slices.Sorted(maps.Keys(histories))
	rows := make([][]any, len(ids))
	for i, id := range ids {
		text, err := json.Marshal(histories[id])
		if err != nil {
			return err
		}
		rows[i] = []any{source, id, flag(histories[id].Resumable), now.UnixMilli(), string(text)}
	}
	if err := t.ForgetHistories(ctx, source, ids); err != nil {
		return err
	}
	return t.insert(ctx, "sujip_urls", []string{"source", "url_id", "resumable", "read_ms", "history"}, rows)
}

// ForgetHistories deletes some of a source's histories.
func (t *Tx) ForgetHistories(ctx context.Context, source string, ids []string) error {
	return t.forget(ctx, keyIndex{table: "sujip_urls", source: "source", key: "url_id"}, source, ids)
}

func (t *Tx) forget(ctx context.Context, index keyIndex, source string, keys []string) error {
	return t.withKeys(index, source, keys, func(condition string, args []any) error {
		return t.do(ctx, "DELETE FROM "+index.table+" WHERE "+condition, args...)
	})
}

var markKeys = keyIndex{table: "sujip_marks", source: "source", key: "item_id"}

// markedUnder returns what a mark is stored with. A flaw depends on everything that makes values, the reader included.
func markedUnder(plan *model.Plan, kind model.MarkKind) string {
	if kind != model.Flawed {
		return plan.Definition
	}
	parts := []string{strconv.Itoa(plan.Reader)}
	for _, column := range plan.Columns {
		parts = append(parts, plan.Fields[column.Name].Definition)
	}
	return model.Key(parts...)
}

// Marks returns the marks on items, by their ids. Most lapse when the definition changes. A missed detail
// is still missed then, and a flaw only shows then.
func (c conn) Marks(ctx context.Context, plan *model.Plan, ids []string) (map[string]model.Mark, error) {
	byID := map[string]model.Mark{}
	return byID, c.withKeys(markKeys, plan.Source, ids, func(condition string, args []any) error {
		return c.each(ctx, func(rows *sql.Rows) error {
			var mark model.Mark
			var under string
			err := rows.Scan(&mark.ID, &mark.Kind, instant{&mark.At}, &under)
			if current := under == markedUnder(plan, mark.Kind); mark.Kind == model.Missed || current != (mark.Kind == model.Flawed) {
				byID[mark.ID] = mark
			}
			return err
		}, "SELECT item_id, kind, at_ms, definition FROM sujip_marks WHERE "+condition, args...)
	})
}

// SaveMarks replaces the marks on items. Of two on one item, the later holds.
func (t *Tx) SaveMarks(ctx context.Context, plan *model.Plan, list []model.Mark) error {
	byID := make(map[string][]any, len(list))
	for _, mark := range list {
		byID[mark.ID] = []any{plan.Source, mark.ID, markedUnder(plan, mark.Kind), string(mark.Kind), mark.At.UnixMilli()}
	}
	if err := t.forget(ctx, markKeys, plan.Source, slices.Collect(maps.Keys(byID))); err != nil {
		return err
	}
	return t.insert(ctx, "sujip_marks", []string{"source", "item_id", "definition", "kind", "at_ms"}, slices.Collect(maps.Values(byID)))
}
