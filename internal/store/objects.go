package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// objectKind is a kind of thing that a database holds, in the words that its user knows.
type objectKind string

const (
	tableObject      objectKind = "table"
	indexObject      objectKind = "index"
	viewObject       objectKind = "view"
	triggerObject    objectKind = "trigger"
	foreignKeyObject objectKind = "foreign key"
)

// object is a table, or something that may depend on one.
type object struct {
	kind objectKind
	name string
	// table is the one that an index or a trigger is on, or that a foreign key refers to.
	table string
	// definition is SQL that names the tables and columns which the object uses.
	definition string
}

func (o object) String() string { return fmt.Sprintf("%s `%s`", o.kind, o.name) }

// userObjects lists what sujip did not create, and the tables of rows, whose names do not tell.
func (c conn) userObjects(ctx context.Context) (objects []object, err error) {
	for _, query := range c.d.ddlRules.objectsSQL {
		err := c.each(ctx, func(rows *sql.Rows) error {
			var o object
			var definition sql.NullString
			err := rows.Scan(&o.kind, &o.name, &o.table, &definition)
			if o.definition = definition.String; !strings.HasPrefix(o.name, "sujip_") {
				objects = append(objects, o)
			}
			return err
		}, query)
		if err != nil {
			return nil, fmt.Errorf("list the database's indexes and views: %w", err)
		}
	}
	return objects, nil
}

// uses reports whether the object depends on a table's column, or with no column on the table.
// It goes by the names in the definition, so it may take a namesake for the column, but never misses it.
func (o object) uses(table, column string) bool {
	switch {
	case o.kind == tableObject:
		return false
	case strings.EqualFold(o.table, table):
	case o.kind != viewObject && o.kind != triggerObject || !mentions(o.definition, table):
		return false
	}
	return column == "" || mentions(o.definition, column)
}

func mentions(definition, name string) bool {
	words := strings.FieldsFunc(definition, func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	})
	return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, name) })
}

// userColumns returns the columns that someone else has added to a table of sujip's. Only sujip's start with _.
func (s tableState) userColumns() (names []string) {
	for name := range s.physical {
		recorded := false
		for _, column := range s.recorded {
			recorded = recorded || strings.EqualFold(column.Name, name)
		}
		if !recorded && !strings.HasPrefix(name, "_") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
