package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/store"
)

// MaxSearch is the most characters in a search.
const MaxSearch = 200

// ErrBadSearch is the answer to a phrase that no database can be asked for.
var ErrBadSearch = fmt.Errorf("a search is one line of text, of at most %d characters", MaxSearch)

// IsName reports whether a caller's text is fit to look up as the name of a table or source.
// Some databases answer a NUL or a broken character with an error, and some ignore a space at the end.
func IsName(text string) bool {
	return isLine(text) && text == strings.TrimSpace(text)
}

func isLine(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl) && utf8.RuneCountInString(text) <= MaxSearch
}

// Page is some rows of a table.
type Page struct {
	Table store.Table
	Rows  []model.Item
	Next  int64 // the cursor of the next page, or 0
}

// Rows returns a page of a table, which is empty until its sources have run. The query needs a limit.
// Its errors include store.ErrNoTable, ErrNoSource and ErrBadSearch.
func (a *App) Rows(ctx context.Context, name string, query store.RowQuery) (Page, error) {
	if query.Search = strings.TrimSpace(query.Search); !isLine(query.Search) {
		return Page{}, ErrBadSearch
	}
	db, table, err := a.table(ctx, name)
	unmade := errors.Is(err, store.ErrNoTable) && slices.ContainsFunc(a.Config.Sources, func(s *config.Source) bool { return slices.Contains(s.Tables(), name) })
	if err != nil && !unmade {
		return Page{}, err
	}
	if err := a.checkSourceFilter(ctx, db, query.Source); err != nil || unmade {
		return Page{Table: store.Table{Name: name}}, err
	}
	rows, next, err := db.Rows(ctx, table, query)
	return Page{table, rows, next}, err
}

// Rows is App.Rows under the config in force. A search may also give ErrBusy.
func (d *Daemon) Rows(ctx context.Context, name string, query store.RowQuery) (page Page, err error) {
	if query.Search == "" {
		return d.App().Rows(ctx, name, query)
	}
	err = withSlot(ctx, d.searches, func() (err error) {
		page, err = d.App().Rows(ctx, name, query)
		return err
	})
	return page, err
}

// Row returns one row with its table. Its errors include store.ErrNoTable and store.ErrNoRow.
func (a *App) Row(ctx context.Context, name string, id int64) (store.Table, model.Item, error) {
	db, table, err := a.table(ctx, name)
	if err != nil {
		return table, nil, err
	}
	row, err := db.Row(ctx, table, id)
	return table, row, err
}

// TableNames returns the tables that sujip has made.
func (a *App) TableNames(ctx context.Context) ([]string, error) {
	db, err := a.existingStore(ctx)
	if err != nil {
		return nil, err
	}
	return db.TableNames(ctx)
}

func (a *App) table(ctx context.Context, name string) (*store.Store, store.Table, error) {
	db, err := a.existingStore(ctx)
	if err != nil {
		return nil, store.Table{}, err
	}
	if !IsName(name) {
		return db, store.Table{}, store.ErrNoTable
	}
	table, err := db.Table(ctx, name)
	return db, table, err
}

// checkSourceFilter gives ErrNoSource unless a filter's source is empty, in the config, or has left it with runs stored.
func (a *App) checkSourceFilter(ctx context.Context, db *store.Store, source string) error {
	if source == "" || a.Config.Source(source) != nil {
		return nil
	}
	if IsName(source) {
		if runs, err := db.RecentRuns(ctx, source, 1); err != nil || len(runs) > 0 {
			return err
		}
	}
	return ErrNoSource
}
