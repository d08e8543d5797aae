package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sujip/internal/model"
)

// Copied is what Copy did.
type Copied struct {
	Tables  []TableRows `json:"tables"`
	Runs    int         `json:"runs"`
	Changes int         `json:"changes"`
	// LeftBehind names the user's own tables, views, indexes and columns, whose SQL is that of one kind of database.
	LeftBehind []string `json:"left_behind"`
}

// copiedTable is a table of rows on its way.
type copiedTable struct {
	name   string
	state  tableState
	places map[string]int // the most that each decimal column has after its point
}

// Copy puts all that the database holds into an empty one. The caller holds every source's lease, and confirm fails
// if it no longer does. All data lands in one transaction, so a copy that is cut short leaves the other still empty.
func (s *Store) Copy(ctx context.Context, to *Store, confirm func(context.Context) error) (copied Copied, err error) {
	if err := s.checkUnaltered(ctx, ""); err != nil {
		return copied, err
	}
	tables, err := s.tablesToCopy(ctx, to.conn)
	if err != nil {
		return copied, err
	}
	left, err := s.leftBehind(ctx, tables)
	if err != nil {
		return copied, err
	}
	err = to.alter(ctx, func(tx *Tx) error {
		copied = Copied{Tables: []TableRows{}, LeftBehind: left}
		if err := tx.makeRoomForCopy(ctx, tables); err != nil {
			return err
		}
		for _, table := range tables {
			rows, err := tx.copyRows(ctx, s.conn, table)
			if err == nil {
				err = tx.create(ctx, tx.d.rowsTable(table.name))
			}
			if err != nil {
				return fmt.Errorf("copy table %s: %w", table.name, err)
			}
			copied.Tables = append(copied.Tables, TableRows{Table: table.name, Rows: rows})
		}
		counts := map[string]int{}
		for _, own := range ownTables() {
			if own.uncopied {
				continue
			}
			if counts[own.name], err = tx.copyOwn(ctx, s.conn, own.name); err != nil {
				return fmt.Errorf("copy table %s: %w", own.name, err)
			}
		}
		copied.Runs, copied.Changes = counts["sujip_runs"], counts["sujip_changes"]
		if err := tx.do(ctx, "UPDATE sujip_sources SET lease = '', lease_until_ms = 0"); err != nil {
			return err
		}
		return confirm(ctx)
	})
	return copied, err
}

func (c conn) tablesToCopy(ctx context.Context, to conn) (tables []copiedTable, err error) {
	names, err := c.TableNames(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		table := copiedTable{name: name, places: map[string]int{}}
		if table.state, err = c.inspect(ctx, name); err != nil {
			return nil, err
		}
		if !table.state.ours() {
			continue
		}
		var decimals []model.Column
		for _, column := range table.state.storedColumns() {
			if slices.Contains(to.d.reservedColumns, strings.ToLower(column.Name)) {
				return nil, fmt.Errorf("the other database keeps the name `%s` for itself, which is a column of table `%s`: "+
					"rename the field with `was` and `sujip migrate` first", column.Name, name)
			}
			if column.Type == model.Number || column.Type == model.Price {
				decimals = append(decimals, column)
			}
		}
		if to.d.scales != nil && len(decimals) > 0 {
			if err := c.eachItem(ctx, name, decimals, func(row model.Item) error {
				for column, v := range row {
					_, fraction, _ := strings.Cut(v.Text, ".")
					table.places[column] = max(table.places[column], len(fraction))
				}
				return nil
			}, ""); err != nil {
				return nil, err
			}
		}
		tables = append(tables, table)
	}
	return tables, nil
}

func (c conn) leftBehind(ctx context.Context, tables []copiedTable) ([]string, error) {
	objects, err := c.userObjects(ctx)
	left := []string{}
	for _, o := range objects {
		copied := o.kind == tableObject && slices.ContainsFunc(tables, func(t copiedTable) bool { return t.name == o.name })
		if !copied && o.kind != foreignKeyObject && !slices.Contains(left, o.String()) {
			left = append(left, o.String())
		}
	}
	for _, table := range tables {
		for _, column := range table.state.userColumns() {
			left = append(left, fmt.Sprintf("column `%s` of `%s`", column, table.name))
		}
	}
	return left, err
}

var errNotEmpty = errors.New("the other database already holds runs or rows of sujip's, and a copy replaces nothing: name an empty one")

// makeRoomForCopy makes the tables anew. Where DDL commits, a copy that was cut short has left them behind, empty.
func (t *Tx) makeRoomForCopy(ctx context.Context, tables []copiedTable) error {
	names, err := t.TableNames(ctx)
	if err != nil {
		return err
	}
	var drops []string
	holders := []string{"sujip_runs", "sujip_changes", "sujip_removals"}
	for _, name := range names {
		if state, err := t.inspect(ctx, name); err != nil {
			return err
		} else if state.ours() {
			holders, drops = append(holders, name), append(drops, "DROP TABLE "+t.d.quote(name))
		}
	}
	for _, name := range holders {
		var rows int
		if err := t.row(ctx, "SELECT COUNT(*) FROM "+t.d.quote(name)).Scan(&rows); err != nil {
			return err
		} else if rows > 0 {
			return errNotEmpty
		}
	}
	if err := t.doAll(ctx, drops); err != nil {
		return err
	}
	for _, table := range tables {
		state, err := t.inspect(ctx, table.name)
		if err != nil {
			return err
		}
		if len(state.physical) > 0 {
			return fmt.Errorf("the other database has a table `%s` already, which is left alone: name an empty database, or rename that table", table.name)
		}
		def, err := t.enterTable(ctx, &model.Plan{Table: table.name, Columns: table.state.storedColumns()}, state)
		if err != nil {
			return err
		}
		// An index is made much faster from all the rows than a row at a time, but DDL that commits must come before them.
		if !t.d.ddlCommits {
			def.indexes = nil
		}
		if err := t.create(ctx, def); err != nil {
			return err
		}
		if err := t.widen(ctx, table.name, table.places); err != nil {
			return err
		}
	}
	return nil
}

// CheckDatabase says why a text names no kind of database.
func CheckDatabase(database string) error {
	_, err := dialectOf(database)
	return err
}
