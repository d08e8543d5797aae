package store

import (
	"context"
	"fmt"

	"sujip/internal/model"
)

// Holding is what the database has of one source.
type Holding struct {
	// Known is false if it has nothing at all.
	Known   bool        `json:"-"`
	Tables  []TableRows `json:"tables"`
	Changes int         `json:"changes"`
	Removed int         `json:"removed"` // rows that are only kept in case they return
	Runs    int         `json:"runs"`
}

// TableRows is how many rows a table has, of one source or of all.
type TableRows struct {
	Table string `json:"table"`
	Rows  int    `json:"rows"`
	// Columns and Examples are the fields of the first few rows, where those are shown.
	Columns  []model.Column `json:"-"`
	Examples []model.Item   `json:"-"`
}

// Holding returns what Forget would remove.
func (c conn) Holding(ctx context.Context, source string) (h Holding, err error) {
	if err := c.checkUnaltered(ctx, ""); err != nil {
		return h, err
	}
	if h.Tables, err = c.rowsOf(ctx, source); err != nil {
		return h, err
	}
	for table, count := range map[string]*int{"sujip_changes": &h.Changes, "sujip_removals": &h.Removed, "sujip_runs": &h.Runs} {
		if err := c.row(ctx, "SELECT COUNT(*) FROM "+table+" WHERE source = ?", source).Scan(count); err != nil {
			return h, err
		}
	}
	state, err := c.SourceState(ctx, source)
	h.Known = state.Source != "" || len(h.Tables)+h.Changes+h.Removed+h.Runs > 0
	return h, err
}

func (c conn) rowsOf(ctx context.Context, source string) ([]TableRows, error) {
	names, err := c.TableNames(ctx)
	if err != nil {
		return nil, err
	}
	tables := []TableRows{}
	for _, name := range names {
		state, err := c.inspect(ctx, name)
		table := TableRows{Table: name, Columns: state.storedColumns()}
		if err == nil && state.ours() {
			table.Rows, err = c.CountRows(ctx, &model.Plan{Table: name, Source: source})
		}
		if err == nil && table.Rows > 0 {
			err = c.eachItem(ctx, name, state.allColumns(), func(row model.Item) error {
				table.Examples = append(table.Examples, row)
				return nil
			}, " WHERE _source = ? ORDER BY _id"+c.d.limit(model.MaxExamples), source)
			tables = append(tables, table)
		}
		if err != nil {
			return nil, fmt.Errorf("read table %s: %w", name, err)
		}
	}
	return tables, nil
}

// Forget removes all that the database has of a source, its lease included. Its tables stay, since views may use them.
func (t *Tx) Forget(ctx context.Context, source string) (Holding, error) {
	h, err := t.Holding(ctx, source)
	if err != nil {
		return h, err
	}
	for _, table := range h.Tables {
		if err := t.do(ctx, "DELETE FROM "+t.d.quote(table.Table)+" WHERE _source = ?", source); err != nil {
			return h, fmt.Errorf("delete the rows of %s: %w", table.Table, err)
		}
		// The index would go on holding the words of the deleted rows until `serve` next looks at it.
		if err := t.dropWordIndex(ctx, table.Table); err != nil {
			return h, err
		}
	}
	for _, own := range ownTables() {
		switch {
		case own.source != "":
			err = t.do(ctx, "DELETE FROM "+own.name+" WHERE "+own.source+" = ?", source)
		case own.run != "":
			err = t.do(ctx, "DELETE FROM "+own.name+" WHERE "+own.run+" IN (SELECT id FROM sujip_runs WHERE source = ?)", source)
		}
		if err != nil {
			return h, err
		}
	}
	return h, t.rewriteNotices(ctx, func(alert *Alert) bool { return alert.Run.Source != source })
}
