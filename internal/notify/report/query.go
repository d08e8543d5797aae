package report

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"time"

	"sujip/internal/chart"
	"sujip/internal/config"
	"sujip/internal/export"
	"sujip/internal/model"
	"sujip/internal/store"
)

const (
	queryTimeout = time.Minute
	// A mail has room for this much of a query's result; past it, the query fails rather than send a part.
	maxRows, maxBytes = 50_000, 10 << 20
	// shownRows is how many rows go into the table. Mail clients clip a long page.
	shownRows = 100
)

// Section is one query's result.
type Section struct {
	Title   string
	Columns []model.Column // numbers or text
	Rows    [][]model.Value
	Chart   *chart.Picture // nil if none was asked for, or there is nothing to draw
	Note    string         // why a chart was not drawn
	Fault   string         // why the query failed

	file string // what the names of its files start with
}

// Shown returns the rows of the table, and Hidden how many more there are.
func (s *Section) Shown() [][]model.Value { return s.Rows[:min(len(s.Rows), shownRows)] }

// Hidden returns how many rows Shown leaves out.
func (s *Section) Hidden() int { return max(0, len(s.Rows)-shownRows) }

var plainNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`) })

func runQuery(ctx context.Context, db *store.Store, query config.Query) Section {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	var s Section
	size := 0
	names, err := db.Query(ctx, query.SQL, func(_ []string, values []model.Value) error {
		for _, v := range values {
			size += len(v.Text)
		}
		if s.Rows = append(s.Rows, values); len(s.Rows) > maxRows || size > maxBytes {
			return fmt.Errorf("it gives over %d rows or %d MB: add a LIMIT, or use `sujip export`", maxRows, maxBytes>>20)
		}
		return nil
	})
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return Section{Fault: fmt.Sprintf("the query took over %s: narrow it, or add an index", queryTimeout)}
	case err != nil:
		return Section{Fault: "the query failed: " + err.Error()}
	case len(names) == 0:
		return Section{Fault: "the query gives no columns: a report's queries only read, with SELECT"}
	}
	for i, name := range names {
		// A result has no type that every database tells, so its values decide.
		column := model.Column{Name: name, Type: model.Number}
		if slices.ContainsFunc(s.Rows, func(row []model.Value) bool { return row[i].IsSet() && !plainNumber().MatchString(row[i].Text) }) {
			column.Type = model.Text
		}
		for n := 2; slices.ContainsFunc(s.Columns, func(c model.Column) bool { return c.Name == column.Name }); n++ {
			column.Name = fmt.Sprint(name, "_", n)
		}
		s.Columns = append(s.Columns, column)
	}
	if query.Chart != "" && len(s.Rows) > 0 {
		if s.Chart, err = chart.NewPicture(query.Chart, s.Columns, s.Rows); err != nil {
			s.Note = "No chart: " + err.Error() + "."
		}
	}
	return s
}

func (s *Section) csv() ([]byte, error) {
	var file bytes.Buffer
	writer, err := export.NewWriter(&file, "csv", s.Columns)
	if err != nil {
		return nil, err
	}
	item := make(model.Item, len(s.Columns))
	for _, row := range s.Rows {
		for i, column := range s.Columns {
			item[column.Name] = row[i]
		}
		if err := writer.Write(item); err != nil {
			return nil, err
		}
	}
	err = writer.Close()
	return file.Bytes(), err
}
