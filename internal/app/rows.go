package app

import (
	"context"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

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
