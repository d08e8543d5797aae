package store

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sujip/internal/model"
)

// inserter gathers rows that have their own ids, and inserts them in batches of bounded size.
type inserter struct {
	tx      *Tx
	table   string
	columns []string // quoted
	// numbered says that one of the columns would number the rows by itself.
	numbered bool

	rows         [][]any
	bytes, count int
}

func (w *inserter) add(ctx context.Context, row []any) error {
	w.rows, w.count = append(w.rows, row), w.count+1
	for _, arg := range row {
		switch arg := arg.(type) {
		case string:
			w.bytes += len(arg)
		case []byte:
			w.bytes += len(arg)
		}
	}
	if len(w.rows) < listSize && w.bytes < 4*insertBytes {
		return nil
	}
	return w.flush(ctx)
}

func (w *inserter) flush(ctx context.Context) error {
	rows, insert := w.rows, w.tx.insert
	if w.rows, w.bytes = nil, 0; w.numbered {
		insert = w.tx.insertWithIDs
	}
	return insert(ctx, w.tx.d.quote(w.table), w.columns, rows)
}

// copyRows fills a table of rows from its namesake in another database, and returns how many it has.
func (t *Tx) copyRows(ctx context.Context, from conn, table copiedTable) (int, error) {
	columns, highest := table.state.allColumns(), int64(0)
	w := &inserter{tx: t, table: table.name, columns: t.d.names(columns), numbered: true}
	err := from.eachItem(ctx, table.name, columns, func(item model.Item) error {
		highest = integer(item["_id"])
		row := make([]any, len(columns))
		for i, column := range columns {
			v := item[column.Name]
			var err error
			row[i], err = t.d.bind(column.Type, v)
			if err != nil || v.IsSet() && (column.Type == model.Number || column.Type == model.Price) && !t.Holds(v.Text) {
				return fmt.Errorf("`%s` of row %d is %q, which the other database cannot hold as type %s: correct it, "+
					"or give the field `type: text` with `sujip migrate`", column.Name, highest, model.Excerpt(v.Text), column.Type)
			}
		}
		return w.add(ctx, row)
	}, " ORDER BY _id")
	if err == nil {
		err = w.flush(ctx)
	}
	if err != nil {
		return 0, err
	}
	for _, journal := range journalTables() {
		var id int64
		if err := from.row(ctx, "SELECT COALESCE(MAX(row_id), 0) FROM "+journal+" WHERE table_name = ?", table.name).Scan(&id); err != nil {
			return 0, err
		}
		highest = max(highest, id)
	}
	return w.count, t.reserveIDs(ctx, table.name, highest)
}

// copyOwn replaces the rows of one of sujip's own tables with those of another database, and returns how many it has.
func (t *Tx) copyOwn(ctx context.Context, from conn, table string) (int, error) {
	shapes, err := t.columnShapes(ctx, table)
	if err != nil {
		return 0, err
	}
	if err := t.do(ctx, "DELETE FROM "+table); err != nil {
		return 0, err
	}
	names := slices.Sorted(maps.Keys(shapes))
	w, selected, targets := &inserter{tx: t, table: table}, make([]string, len(names)), make([]any, len(names))
	cells, id := make([]ownCell, len(names)), ""
	for i, name := range names {
		w.columns, selected[i] = append(w.columns, t.d.quote(name)), from.d.quote(name)
		cells[i].sqlType, targets[i] = shapes[name].sqlType, &cells[i]
		if name == "id" && shapes[name].generated {
			w.numbered, id = true, name
		}
	}
	if err := from.each(ctx, func(rows *sql.Rows) error {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		row := make([]any, len(targets))
		for i, c := range cells {
			row[i] = c.value
		}
		return w.add(ctx, row)
	}, "SELECT "+strings.Join(selected, ", ")+" FROM "+table); err != nil {
		return 0, err
	}
	if err := w.flush(ctx); err != nil || id == "" {
		return w.count, err
	}
	var highest int64
	if err := t.row(ctx, "SELECT COALESCE(MAX(id), 0) FROM "+table).Scan(&highest); err != nil {
		return 0, err
	}
	return w.count, t.raiseIDs(ctx, table, id, highest)
}

// ownCell scans a value of one of sujip's own tables, which hold only integers, texts and bytes, for a column of some type.
type ownCell struct {
	sqlType string
	value   any
}

func (c *ownCell) Scan(src any) error {
	var text sql.NullString
	var number sql.NullInt64
	var err error
	switch {
	case strings.Contains(c.sqlType, "blob") || c.sqlType == "bytea" || strings.Contains(c.sqlType, "binary"):
		// A null is typed too, since SQL Server takes no other for bytes.
		if err, c.value = text.Scan(src), []byte(nil); text.Valid {
			c.value = append([]byte{}, text.String...)
		}
	case src == nil:
		c.value = nil
	case strings.Contains(c.sqlType, "int"):
		err = number.Scan(src)
		c.value = number.Int64
	default:
		err = text.Scan(src)
		c.value = text.String
	}
	return err
}
