package store

import (
	"context"
	"slices"
	"time"

	"sujip/internal/model"
)

// pageRows is how many rows are in hand at once. A row may hold a whole page's HTML.
const pageRows = 200

// inPages calls fn with a condition for each page of the ids that a query selects, in order. It holds no cursor
// in between, so fn may write. Asking for each next page instead could have the database sort all the rest again.
func (c conn) inPages(ctx context.Context, fn func(in string, ids []any) error, query string, args ...any) error {
	ids, err := c.integers(ctx, query, args...)
	if err != nil {
		return err
	}
	slices.Sort(ids)
	for page := range slices.Chunk(ids, pageRows) {
		if err := inLists(page, nil, func(list string, args []any) error { return fn(" IN "+list, args) }); err != nil {
			return err
		}
	}
	return nil
}

// eachPage calls fn with a source's rows, a page at a time.
func (c conn) eachPage(ctx context.Context, table, source string, columns []model.Column, fn func([]model.Item) error) error {
	return c.inPages(ctx, func(in string, ids []any) error {
		var page []model.Item
		err := c.eachItem(ctx, table, columns, func(row model.Item) error {
			page = append(page, row)
			return nil
		}, " WHERE _id"+in+" ORDER BY _id", ids...)
		if err != nil {
			return err
		}
		return fn(page)
	}, "SELECT _id FROM "+c.d.quote(table)+" WHERE _source = ?", source)
}

// eachRemovedPage is eachPage for a part's removed rows, with the id of each in sujip_removals.
func (c conn) eachRemovedPage(ctx context.Context, p *part, fn func(ids []int64, rows []Row) error) error {
	return c.inPages(ctx, func(in string, args []any) error {
		var ids []int64
		var rows []Row
		err := c.eachRemoval(ctx, func(id int64, row Row) { ids, rows = append(ids, id), append(rows, row) }, "id"+in+" ORDER BY id", args...)
		if err != nil {
			return err
		}
		return fn(ids, rows)
	}, "SELECT id FROM sujip_removals WHERE source = ? AND table_name = ?", p.source, p.table)
}

// allColumns returns a table's fields, and then sujip's own columns.
func (s tableState) allColumns() []model.Column {
	return slices.Concat(s.storedColumns(), SystemColumns())
}

// convertRow returns a row's fields as they will be. It tells note, if there is one, of each value that it converts or loses.
func (r *reshape) convertRow(p *part, row model.Item, note func(f flow, after model.Value, loss string)) model.Item {
	after := make(model.Item, len(p.flows))
	// A text such as "2 days ago" was last true when its row was last written.
	at, _ := time.Parse(time.RFC3339, row["_updated"].Text)
	for _, f := range p.flows {
		before := row[f.from.Name]
		if !before.IsSet() {
			continue
		}
		v, loss := r.convert(p, f, before.Text, at)
		if held := after[f.to.Name]; !held.IsSet() {
			after[f.to.Name] = v
		} else if held.Text != v.Text {
			v, loss = held, "`"+f.to.Name+"` has a later value"
		}
		if note != nil && (loss != "" || f.from.Type != f.to.Type) {
			note(f, v, loss)
		}
	}
	if p.parent != nil {
		after[model.ParentColumn] = shifted(row[model.ParentColumn], p.parent.idOffset)
	}
	return after
}

func (r *reshape) convert(p *part, f flow, text string, at time.Time) (v model.Value, loss string) {
	if v = model.Of(text); f.from.Type != f.to.Type {
		converter := f.to.converter
		if p.target != nil {
			converter = p.target.Converter
		}
		v, loss = converter.Convert(f.from.Type, f.to.Column, text, at)
	}
	if !v.IsSet() || !p.moves() && !f.changes() {
		return v, loss
	}
	// SQLite lets a user put any text into a typed column.
	if _, err := r.d.bind(f.to.Type, v); err != nil {
		return model.Value{}, "it is no " + string(f.to.Type)
	}
	if (f.to.Type == model.Number || f.to.Type == model.Price) && !r.Holds(v.Text) {
		return model.Value{}, "the database cannot hold so many digits"
	}
	return v, loss
}

// finalRow returns a whole row as it will be.
func (r *reshape) finalRow(p *part, row model.Item) model.Item {
	after := r.convertRow(p, row, nil)
	key, _ := p.newKey(row, after)
	for _, column := range SystemColumns() {
		after[column.Name] = row[column.Name]
	}
	after["_source"], after["_key"], after["_id"] = model.Of(p.name), model.Of(key), shifted(row["_id"], p.idOffset)
	return after
}
