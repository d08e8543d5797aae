package store

import (
	"context"
	"time"
)

// inspection is what the catalogue said of a table. Nothing may change it.
type inspection struct {
	table   string
	began   time.Time
	state   tableState
	indexes indexShapes
}

// inspectSince returns a table as it was at some time after the given one. The sources of one table often
// begin together, and so share a look at it.
func (s *Store) inspectSince(ctx context.Context, table string, since time.Time) (seen *inspection, err error) {
	if seen = s.inspected.Load(); seen != nil && seen.table == table && seen.began.After(since) {
		return seen, nil
	}
	seen = &inspection{table: table, began: time.Now()}
	if seen.state, err = s.inspect(ctx, table); err != nil {
		return nil, err
	}
	if seen.indexes, err = s.indexShapes(ctx, table); err != nil {
		return nil, err
	}
	s.inspected.Store(seen)
	return seen, nil
}
