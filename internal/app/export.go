package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"sujip/internal/export"
	"sujip/internal/store"
)

// ExportInput is the rows to export, and their format.
type ExportInput struct {
	Table, Format string
	Question             // with no cursor or limit
	Folder        string // takes a file a row, in the format markdown
}

// Export streams the rows that a question asks for.
func (a *App) Export(ctx context.Context, in ExportInput, out io.Writer) error {
	db, table, err := a.storedTable(ctx, in.Table)
	if err != nil {
		return err
	}
	if in.Source != "" {
		// A misspelt name would otherwise give an empty file.
		if state, err := db.SourceState(ctx, in.Source); err != nil {
			return err
		} else if state.Source == "" && a.Config.Source(in.Source) == nil {
			return Invalidf("no source named %q has run: see `sujip runs`", in.Source)
		}
	}
	query, err := a.query(table, in.Question)
	if err != nil {
		return Invalidf("--%w", err)
	}
	var writer export.Writer
	if in.Folder != "" {
		writer, err = export.NewFolder(in.Folder, table.Name, table.Columns, a.markdownBody(table))
	} else {
		writer, err = exportWriter(ctx, db, table, in, out)
	}
	if err != nil {
		return err
	}
	if err := db.EachMatch(ctx, table, query, writer.Write); err != nil {
		return err
	}
	return writer.Close()
}

// storedTable is table, with advice for a name that was typed.
func (a *App) storedTable(ctx context.Context, name string) (*store.Store, store.Table, error) {
	db, table, err := a.table(ctx, name)
	if err == nil {
		return db, table, nil
	}
	if !errors.Is(err, store.ErrNoDatabase) && !errors.Is(err, store.ErrNoTable) {
		return nil, store.Table{}, err
	}
	for _, source := range a.Config.Sources {
		switch {
		case slices.Contains(source.Tables(), name):
			return nil, store.Table{}, fmt.Errorf("nothing is stored in %s yet: collect it with `sujip run %s`", name, source.Name)
		case source.Name == name:
			return nil, store.Table{}, Invalidf("%s is a source: its table is %s", name, source.Table)
		}
	}
	known, _ := a.TableNames(ctx)
	if len(known) == 0 {
		return nil, store.Table{}, Invalidf("there is no table %q, and nothing is stored yet: collect something with `sujip run`", name)
	}
	return nil, store.Table{}, Invalidf("sujip has no table %q: its tables are %s", name, List(known))
}
