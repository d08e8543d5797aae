package app

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"sujip/internal/model"
	"sujip/internal/store"
)

// The limits of a caller's query.
const (
	queryTime  = 20 * time.Second
	queryRows  = 500
	queryBytes = 100 << 10
)

// QueryResult is the first rows of a query.
type QueryResult struct {
	Columns []string    `json:"columns"`
	Rows    [][]*string `json:"rows"`
	// Cut says which limit ended the rows early, or is empty.
	Cut string `json:"cut,omitempty"`
}

// Query runs one statement that cannot write.
func (a *App) Query(ctx context.Context, sql string) (QueryResult, error) {
	db, err := a.existingStore(ctx)
	if err != nil {
		return QueryResult{}, err
	}
	limited, cancel := context.WithTimeout(ctx, queryTime)
	defer cancel()
	result, size, full := QueryResult{Rows: [][]*string{}}, 0, errors.New("the result is full")
	result.Columns, err = db.Query(limited, sql, func(_ []string, values []model.Value) error {
		row := make([]*string, len(values))
		for i := range values {
			if size += len(values[i].Text) + len(`"",`); values[i].IsSet() {
				row[i] = &values[i].Text
			}
		}
		if len(result.Rows) == queryRows || size > queryBytes {
			return full
		}
		result.Rows = append(result.Rows, row)
		return nil
	})
	switch {
	case errors.Is(err, full):
		result.Cut = fmt.Sprintf("there is more: a reply has at most %d rows and %d KB, so use LIMIT with OFFSET, fewer columns or substr", queryRows, queryBytes>>10)
		return result, nil
	case err != nil && limited.Err() != nil && ctx.Err() == nil:
		return result, fmt.Errorf("the query took over %s: narrow it", queryTime)
	}
	return result, err
}

// Describe returns a table with its newest rows.
func (a *App) Describe(ctx context.Context, name string, rows int) (Page, error) {
	db, table, err := a.storedTable(ctx, name)
	if err != nil {
		return Page{}, err
	}
	newest, _, err := db.Rows(ctx, table, store.RowQuery{Limit: rows, Newest: true})
	return Page{Table: table, Rows: newest}, err
}

// DatabaseKind names the dialect that a query must be in.
func (a *App) DatabaseKind() string {
	if scheme, _, isURL := strings.Cut(a.Config.Database.Reveal(), "://"); isURL {
		return scheme
	}
	return "sqlite"
}
