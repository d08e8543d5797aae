package store

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"sujip/internal/model"
)

// columnShape is a column as the database describes it.
type columnShape struct {
	sqlType   string // in lower case, such as "numeric(10,2)"
	generated bool   // an INSERT that leaves it out gives it the next number
}

// columnShapes returns a table's columns by their names in lower case, and none if there is no such table.
func (c conn) columnShapes(ctx context.Context, table string) (map[string]columnShape, error) {
	shapes := map[string]columnShape{}
	return shapes, c.each(ctx, func(rows *sql.Rows) error {
		var name, sqlType string
		var generated bool
		err := rows.Scan(&name, &sqlType, &generated)
		shapes[strings.ToLower(name)] = columnShape{strings.ToLower(sqlType), generated}
		return err
	}, c.d.columnsSQL, table)
}

// physicalColumns is columnShapes for the names alone.
func (c conn) physicalColumns(ctx context.Context, table string) (map[string]bool, error) {
	shapes, err := c.columnShapes(ctx, table)
	names := make(map[string]bool, len(shapes))
	for name := range shapes {
		names[name] = true
	}
	return names, err
}

// indexShape is an index as the database describes it.
type indexShape struct {
	columns []string // in lower case
	unique  bool     // over all of the table's rows
}

type indexShapes map[string]indexShape

func (c conn) indexShapes(ctx context.Context, table string) (indexShapes, error) {
	shapes := indexShapes{}
	return shapes, c.each(ctx, func(rows *sql.Rows) error {
		var name string
		var column sql.NullString // null for an expression
		var unique bool
		err := rows.Scan(&name, &column, &unique)
		name = strings.ToLower(name)
		shapes[name] = indexShape{append(shapes[name].columns, strings.ToLower(column.String)), unique}
		return err
	}, c.d.indexesSQL, table)
}

// enforce reports whether an index, under any name, keeps just these columns unique.
func (shapes indexShapes) enforce(columns ...string) bool {
	for _, index := range shapes {
		if index.unique && slices.Equal(slices.Sorted(slices.Values(index.columns)), slices.Sorted(slices.Values(columns))) {
			return true
		}
	}
	return false
}

// lack returns the indexes of a definition that the table does not have.
func (shapes indexShapes) lack(def tableDef) []indexDef {
	return slices.DeleteFunc(slices.Clone(def.indexes), func(index indexDef) bool {
		if enforced := shapes.enforce(index.asUnique()...); enforced || index.unique {
			return enforced
		}
		for name, shape := range shapes {
			// The indexes of a table that `migrate` has renamed are named after what it was.
			if strings.HasPrefix(name, index.name) || strings.HasPrefix(name, "sujip_") &&
				slices.Equal(slices.Sorted(slices.Values(shape.columns)), slices.Sorted(strings.SplitSeq(index.columns, ", "))) {
				return true
			}
		}
		return false
	})
}

// checkShape refuses a table of sujip's that has lost what tells its rows apart, as one rebuilt by CREATE TABLE ... AS SELECT has.
func (c conn) checkShape(ctx context.Context, table string, state tableState, indexes indexShapes) error {
	const afresh = "or rename the table, and the next run starts a new one"
	for _, column := range SystemColumns() {
		if !state.has(column.Name) {
			return model.Faultf(model.Database, "table `%s` has lost its column `%s`, so nothing is written to it: put that back, %s",
				table, column.Name, afresh)
		}
	}
	// SQLite has no index for an INTEGER PRIMARY KEY, which is the only column that it numbers.
	if !state.physical["_id"].generated || !c.d.idNeedsNoIndex && !indexes.enforce("_id") {
		return model.Faultf(model.Database, "`_id` of table `%s` is no longer a primary key that numbers new rows, so nothing is written to it: "+
			"declare it `_id %s` again, %s", table, c.d.ddl.Replace("{id}"), afresh)
	}
	if indexes.enforce("_source", "_key") {
		return nil
	}
	// A kill can leave a new table without its indexes, which are then made.
	filled, err := found(c.row(ctx, "SELECT 1 FROM "+c.d.quote(table)+" ORDER BY _id"+c.d.limit(1)).Scan(new(int)))
	if err != nil || !filled {
		return err
	}
	return model.Faultf(model.Database, "table `%s` has lost its unique key on `_source` and `_key`, so nothing is written to it: "+
		"run `CREATE UNIQUE INDEX %s ON %s (_source, _key)`, %s", table, c.d.rowsTable(table).indexes[0].name, c.d.quote(table), afresh)
}
