package app

import (
	"context"

	"sujip/internal/store"
)

// Family returns the table of a row's parent, or "", and the first of its children in each table that has some.
func (a *App) Family(ctx context.Context, table string, id int64, limit int) (parent string, children []Page, err error) {
	db, err := a.existingStore(ctx)
	if err != nil {
		return "", nil, err
	}
	tables, err := db.ChildTables(ctx, table)
	if err != nil {
		return "", nil, err
	}
	for _, child := range tables {
		rows, next, err := db.Rows(ctx, child, store.RowQuery{Parent: id, Limit: limit})
		if err != nil {
			return "", nil, err
		}
		if len(rows) > 0 {
			children = append(children, Page{child, rows, next})
		}
	}
	parent, err = db.ParentTable(ctx, table)
	return parent, children, err
}
