package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sujip/internal/model"
)

var errNoSchema = errors.New("create sujip's own tables")

// tableDef is a table and its indexes.
type tableDef struct {
	name    string
	columns string
	indexes []indexDef
	// indexSuffix follows the name of each new index.
	indexSuffix string
}

type indexDef struct {
	name    string
	columns string
	unique  bool
}

// asUnique returns the columns of a unique index that does the same for a table of rows.
func (index indexDef) asUnique() []string {
	columns := strings.Split(index.columns, ", ")
	if !index.unique && !slices.Contains(columns, "_id") {
		columns = append(columns, "_id")
	}
	return columns
}

func (s *Store) migrate(ctx context.Context) error {
	steps := migrations()
	// Most starts find the schema current, and so need no write lock.
	version, err := s.version(ctx, len(steps))
	if err != nil || version == len(steps) {
		return err
	}
	err = s.alter(ctx, func(tx *Tx) error { return tx.upgrade(ctx, steps) })
	if err != nil && version == 0 {
		return fmt.Errorf("%w: %w", errNoSchema, err)
	}
	return err
}

// upgrade takes the steps that the database has not had.
func (t *Tx) upgrade(ctx context.Context, steps []func(context.Context, *Tx) error) error {
	if err := t.create(ctx, tableDef{name: "sujip_schema", columns: "version {int} NOT NULL PRIMARY KEY"}); err != nil {
		return err
	}
	version, err := t.version(ctx, len(steps))
	for ; err == nil && version < len(steps); version++ {
		if err := steps[version](ctx, t); err != nil {
			return fmt.Errorf("migrate to version %d: %w", version+1, err)
		}
		err = t.do(ctx, "INSERT INTO sujip_schema (version) VALUES (?)", version+1)
	}
	return err
}

func (c conn) version(ctx context.Context, latest int) (int, error) {
	if columns, err := c.physicalColumns(ctx, "sujip_schema"); err != nil || len(columns) == 0 {
		return 0, err
	}
	var version int
	if err := c.row(ctx, "SELECT COALESCE(MAX(version), 0) FROM sujip_schema").Scan(&version); err != nil {
		return 0, err
	}
	if version > latest {
		return 0, model.Faultf(model.Database,
			"the database was written by a newer sujip (format %d; this one knows up to %d): upgrade sujip", version, latest)
	}
	return version, nil
}

// create makes whatever is missing of a table and its indexes. It can be repeated after a kill,
// which matters where each DDL statement commits on its own.
func (t *Tx) create(ctx context.Context, def tableDef) error {
	columns, err := t.physicalColumns(ctx, def.name)
	if err == nil && len(columns) == 0 {
		err = t.do(ctx, "CREATE TABLE "+t.d.quote(def.name)+t.d.ddl.Replace(" ("+def.columns+") {options}"))
	}
	if err != nil {
		return fmt.Errorf("create table %s: %w", def.name, err)
	}
	missing, err := t.missingIndexes(ctx, def)
	for _, index := range missing {
		kind := "INDEX "
		if index.unique {
			kind = "UNIQUE INDEX "
		}
		if err == nil {
			err = t.do(ctx, "CREATE "+kind+index.name+def.indexSuffix+" ON "+t.d.quote(def.name)+" ("+index.columns+")")
		}
	}
	if err != nil {
		return fmt.Errorf("index table %s: %w", def.name, err)
	}
	return nil
}

func (c conn) missingIndexes(ctx context.Context, def tableDef) ([]indexDef, error) {
	if len(def.indexes) == 0 {
		return nil, nil
	}
	indexes, err := c.indexShapes(ctx, def.name)
	return indexes.lack(def), err
}

// addColumn adds a column to one of sujip's own tables, unless it is there. The definition may have {int} and the like.
func (t *Tx) addColumn(ctx context.Context, table, name, definition string) error {
	columns, err := t.physicalColumns(ctx, table)
	if err == nil && !columns[name] {
		err = t.do(ctx, "ALTER TABLE "+t.d.quote(table)+" ADD "+t.d.quote(name)+" "+t.d.ddl.Replace(definition))
	}
	if err != nil {
		return fmt.Errorf("add column %s to %s: %w", name, table, err)
	}
	return nil
}
