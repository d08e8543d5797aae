package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sujip/internal/model"
)

// ErrNoTable is the answer for a table that sujip did not create.
var ErrNoTable = errors.New("no such table")

// Table is a table of collected rows.
type Table struct {
	Name    string
	Columns []model.Column // the fields, in the order first declared
}

// SystemColumns returns the columns that every table has beside its fields.
func SystemColumns() []model.Column {
	return []model.Column{
		{Name: "_id", Type: model.Int},
		{Name: "_source", Type: model.Text},
		{Name: "_key", Type: model.Text},
		{Name: "_first_run", Type: model.Int},
		{Name: "_run", Type: model.Int},
		{Name: "_first_seen", Type: model.DateTime},
		{Name: "_updated", Type: model.DateTime},
	}
}

// AllColumns returns the fields, then the system columns.
func (t Table) AllColumns() []model.Column { return slices.Concat(t.Columns, SystemColumns()) }

// TableNames returns the names of the tables that sujip created.
func (c conn) TableNames(ctx context.Context) ([]string, error) {
	var names []string
	err := c.each(ctx, func(rows *sql.Rows) error {
		names = append(names, "")
		return rows.Scan(&names[len(names)-1])
	}, "SELECT table_name FROM sujip_tables ORDER BY table_name")
	return names, err
}

// Table returns a table that sujip created, less any column that its user has since dropped.
func (c conn) Table(ctx context.Context, name string) (Table, error) {
	if err := c.checkUnaltered(ctx, name); err != nil {
		return Table{}, err
	}
	state, err := c.inspect(ctx, name)
	if err != nil {
		return Table{}, err
	}
	if !state.ours() {
		return Table{}, fmt.Errorf("%w: %s", ErrNoTable, name)
	}
	return Table{name, slices.DeleteFunc(state.recorded, func(column model.Column) bool { return !state.has(column.Name) })}, nil
}

// tableState is a table as sujip recorded it, and as it is.
type tableState struct {
	owned    bool
	recorded []model.Column
	physical map[string]columnShape
}

func (s tableState) has(column string) bool {
	_, ok := s.physical[strings.ToLower(column)]
	return ok
}

// record returns a column as the catalogue has it.
func (s tableState) record(name string) (column model.Column, known bool) {
	i := slices.IndexFunc(s.recorded, func(c model.Column) bool { return c.Name == name })
	if i < 0 {
		return column, false
	}
	return s.recorded[i], true
}

// ours also looks at a column, since a user may have put a table of their own in the place of ours.
func (s tableState) ours() bool { return s.owned && s.has("_first_run") }

func (c conn) inspect(ctx context.Context, table string) (state tableState, err error) {
	// The table is read before its record, which was written first: one that is being made then never looks foreign.
	if state.physical, err = c.columnShapes(ctx, table); err != nil {
		return state, err
	}
	if state.owned, err = found(c.row(ctx, "SELECT 1 FROM sujip_tables WHERE table_name = ?", table).Scan(new(int))); err != nil {
		return state, err
	}
	err = c.each(ctx, func(rows *sql.Rows) error {
		var column model.Column
		err := rows.Scan(&column.Name, &column.Type)
		state.recorded = append(state.recorded, column)
		return err
	}, "SELECT column_name, column_type FROM sujip_columns WHERE table_name = ? ORDER BY ordinal", table)
	return state, err
}

func (d *dialect) rowsTable(table string) tableDef {
	moment := d.columnType(model.DateTime)
	// Index names are short and plain, whatever the table's name is.
	prefix := "sujip_" + model.Key(table)[:16]
	return tableDef{
		name: table,
		columns: `_id {id}, _source {name} NOT NULL, _key {key} NOT NULL, _first_run {int}, _run {int} NOT NULL,
			_first_seen ` + moment + ` NOT NULL, _updated ` + moment + ` NOT NULL`,
		indexes: []indexDef{
			{prefix + "_key", "_source, _key", true}, {prefix + "_run", "_source, _run", false}, {prefix + "_page", "_source, _id", false},
		},
		// A table that its user has renamed keeps its indexes, whose names are then taken.
		indexSuffix: "_" + strings.ToLower(rand.Text()[:8]),
	}
}
