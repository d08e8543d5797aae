package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"sujip/internal/model"
)

// journalTables returns those that refer to a row by table_name and row_id.
func journalTables() []string { return []string{"sujip_changes", "sujip_removals", "sujip_moves"} }

// rewriteJournal has a part's history, its removed rows and what its runs have learnt follow its rows.
// The source keeps its old name in them until renameSource.
func (r *reshape) rewriteJournal(ctx context.Context, tx *Tx, p *part) error {
	if err := r.rewriteRemovals(ctx, tx, p); err != nil {
		return err
	}
	const ofPart = " WHERE source = ? AND table_name = ?"
	for _, f := range p.flows {
		if f.from.Type != f.to.Type {
			if err := r.convertChanges(ctx, tx, p, f); err != nil {
				return err
			}
		}
		if f.from.Name != f.to.Name {
			if err := tx.do(ctx, "UPDATE sujip_changes SET field = ?"+ofPart+" AND field = ?", f.to.Name, p.source, p.table, f.from.Name); err != nil {
				return err
			}
		}
	}
	if p.idOffset != 0 {
		for _, journal := range journalTables() {
			if err := tx.do(ctx, "UPDATE "+journal+" SET row_id = row_id + ?"+ofPart+" AND row_id <> 0", p.idOffset, p.source, p.table); err != nil {
				return err
			}
		}
	}
	if p.moves() {
		if err := tx.moveInOwnTables(ctx, p.source, p.table, p.into.now); err != nil {
			return err
		}
	}
	if p.target == nil {
		return nil
	}
	return tx.rewriteHistories(ctx, p)
}

func (r *reshape) rewriteRemovals(ctx context.Context, tx *Tx, p *part) error {
	// A field that only removed rows have a value for stays in their copies.
	var columns, unmoved []model.Column
	for _, c := range p.into.columns {
		if !c.retired {
			columns = append(columns, c.Column)
		}
	}
	for _, column := range p.state.recorded {
		if p.into.column(column.Name) == nil && !slices.ContainsFunc(p.flows, func(f flow) bool { return f.from == column }) {
			unmoved = append(unmoved, column)
		}
	}
	columns = slices.Concat(columns, unmoved, SystemColumns())
	return tx.eachRemovedPage(ctx, p, func(ids []int64, rows []Row) error {
		cells, rowIDs, finals := make([][]any, len(rows)), make([]int64, len(rows)), make([]model.Item, len(rows))
		for i, row := range rows {
			final := r.finalRow(p, row.Values)
			for _, column := range unmoved {
				final[column.Name] = row.Values[column.Name]
			}
			cells[i], rowIDs[i], finals[i] = []any{final["_key"].Text, string(final.AppendJSON(nil, columns))}, row.ID, final
		}
		if err := tx.setCells(ctx, "sujip_removals", "id", []string{"row_key", "row_json"}, ids, cells, ""); err != nil || !p.remakesKeys {
			return err
		}
		return tx.rekeyChanges(ctx, p, rowIDs, finals)
	})
}

// rekeyChanges gives the history of rows their final keys.
func (t *Tx) rekeyChanges(ctx context.Context, p *part, ids []int64, finals []model.Item) error {
	return inLists(ids, []any{p.table}, func(list string, args []any) error {
		changed, err := t.integers(ctx, "SELECT DISTINCT row_id FROM sujip_changes WHERE table_name = ? AND row_id <> 0 AND row_id IN "+list+t.d.inAnyBlock(), args...)
		if err != nil {
			return err
		}
		var labelled []int64
		var cells [][]any
		for _, id := range changed {
			final := finals[slices.Index(ids, id)]
			if values := p.keyValues(final); len(values) > 0 {
				labelled, cells = append(labelled, id), append(cells, []any{final["_key"].Text, strings.Join(values, ", ")})
			}
		}
		return t.setCells(ctx, "sujip_changes", "row_id", []string{"row_key", "label"}, labelled, cells, " AND table_name = ?"+t.d.inAnyBlock(), p.table)
	})
}

// convertChanges converts a field's history. A change that would lose something stays as it is, with its old type.
func (r *reshape) convertChanges(ctx context.Context, tx *Tx, p *part, f flow) error {
	return tx.inPages(ctx, func(in string, args []any) error {
		var ids []int64
		var cells [][]any
		err := tx.each(ctx, func(rows *sql.Rows) error {
			var id int64
			var at time.Time
			var values [2]cell
			if err := rows.Scan(&id, instant{&at}, &values[0], &values[1]); err != nil {
				return err
			}
			converted := []any{string(f.to.Type), nil, nil}
			for i, c := range values {
				if !c.value.IsSet() {
					continue
				}
				// Nothing says when the old value was read, so a phrase such as "2 days ago" names no day.
				v, loss := r.convert(p, f, c.value.Text, at)
				if loss != "" || v.Relative {
					return nil
				}
				converted[i+1] = nullable(v)
			}
			ids, cells = append(ids, id), append(cells, converted)
			return nil
		}, "SELECT id, at_ms, old_value, new_value FROM sujip_changes WHERE id"+in, args...)
		if err != nil {
			return err
		}
		return tx.setCells(ctx, "sujip_changes", "id", []string{"field_type", "old_value", "new_value"}, ids, cells, "")
	}, "SELECT id FROM sujip_changes WHERE source = ? AND table_name = ? AND field = ? AND field_type = ?",
		p.source, p.table, f.from.Name, string(f.from.Type))
}

// rewriteHistories keeps what each start URL has learnt of a field under its new name.
func (t *Tx) rewriteHistories(ctx context.Context, p *part) error {
	awaitsRun := p.awaitsRun || p.unkeyed > 0
	if !p.changesValues() && !p.remakesKeys && !awaitsRun {
		return nil
	}
	histories, err := t.Histories(ctx, p.source)
	if err != nil {
		return err
	}
	for id, whole := range histories {
		// What is edited is in maps, which the copy shares with the whole.
		history := whole
		if p.parent != nil {
			history = whole.Children[p.target.childName()]
		}
		for _, f := range p.flows {
			if f.from.Name != f.to.Name {
				history.RenameField(f.from.Name, f.to.Name)
			}
			if f.from.Type != f.to.Type {
				delete(history.Baseline.Changes, f.to.Name)
			}
		}
		if awaitsRun {
			history.Reading.OutdateKey(p.keyFields)
		}
		text, err := json.Marshal(whole)
		if err != nil {
			return err
		}
		if err := t.do(ctx, "UPDATE sujip_urls SET resumable = 0, history = ? WHERE source = ? AND url_id = ?", string(text), p.source, id); err != nil {
			return err
		}
	}
	return nil
}
