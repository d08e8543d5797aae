package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"sujip/internal/model"
)

// scales is how a database whose decimals have a fixed number of places gets more of them. A column starts with
// none and grows with its values: the widest type would show 1200 won with thirty zeros in every client.
type scales struct {
	steps     []int  // few, since each change rewrites the table
	sql       string // lists a table's decimal columns with their places
	change    string // what follows ALTER TABLE x
	precision func(scale int) int
}

// keptPlaces is how many places of a decimal must be stored as they are. Further ones may be rounded.
const keptPlaces = 6

// Holds reports whether the database keeps a canonical decimal's whole part and its first places.
func (c conn) Holds(text string) bool {
	// Every database holds fifteen digits, which spares most values the arithmetic.
	if len(text) <= 15 {
		return true
	}
	whole, _, _ := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	given, err := decimal.NewFromString(text)
	stored, storedErr := decimal.NewFromString(c.d.decimal(text))
	if err != nil || storedErr != nil || c.d.wholeDigits > 0 && len(whole) > c.d.wholeDigits {
		return false
	}
	// Rounding the last place of 0.99999999999999999 changes every digit, and the value by next to nothing.
	return given.Sub(stored).Abs().LessThan(decimal.New(5, -keptPlaces-1))
}

// Fit widens the plan's decimal columns where they would round a value of these batches.
// It comes before the transaction that stages them, which a change to a table would end.
func (s *Store) Fit(ctx context.Context, plan *model.Plan, batches []model.Batch) error {
	if err := s.checkNarrowed(plan, batches); err != nil {
		return err
	}
	if s.d.scales == nil {
		return nil
	}
	places := map[string]int{}
	for _, column := range plan.Columns {
		if column.Type != model.Number && column.Type != model.Price {
			continue
		}
		for _, batch := range batches {
			for _, record := range batch.Records {
				value := record.Item[column.Name]
				if _, fraction, _ := strings.Cut(value.Text, "."); value.IsSet() && len(fraction) > places[column.Name] {
					places[column.Name] = len(fraction)
				}
			}
		}
	}
	if len(places) == 0 {
		return nil
	}
	if changes, err := s.widenings(ctx, plan.Table, places); err != nil || len(changes) == 0 {
		return err
	}
	return s.alter(ctx, func(tx *Tx) error {
		changes, err := tx.widenings(ctx, plan.Table, places)
		for _, change := range changes {
			if err == nil {
				err = tx.do(ctx, change)
			}
		}
		return err
	})
}

// widenings returns the statements that give columns at least so many places.
func (c conn) widenings(ctx context.Context, table string, places map[string]int) (changes []string, err error) {
	rule := c.d.scales
	err = c.each(ctx, func(rows *sql.Rows) error {
		var name string
		var has int
		err := rows.Scan(&name, &has)
		if needs := min(places[name], slices.Max(rule.steps)); needs > has {
			step, _ := slices.BinarySearch(rule.steps, needs)
			changes = append(changes, fmt.Sprintf("ALTER TABLE %s %s %s DECIMAL(%d, %d) NULL",
				c.d.quote(table), rule.change, c.d.quote(name), rule.precision(rule.steps[step]), rule.steps[step]))
		}
		return err
	}, rule.sql, table)
	return changes, err
}
