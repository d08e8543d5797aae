package store

import (
	"context"

	"sujip/internal/model"
)

// EachValue streams some columns of all of a table's rows, in no order.
func (c conn) EachValue(ctx context.Context, table string, columns []model.Column, fn func(model.Item) error) error {
	return c.eachItem(ctx, table, columns, fn, "")
}
