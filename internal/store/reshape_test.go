package store

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"testing"
	"time"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

// verbatim converts texts that are canonical for both types.
type verbatim struct{}

func (verbatim) Settle() bool { return false }

func (verbatim) Convert(_ model.Type, _ model.Column, text string, _ time.Time) (model.Value, string) {
	return model.Of(text), ""
}

// mortal dies at one of the places where a kill leaves something committed: just before or just after DDL.
type mortal struct {
	querier
	places *int // how many it has yet to pass
}

func (m mortal) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	dies := func() bool {
		if verb, _, _ := strings.Cut(query, " "); verb != "ALTER" && verb != "CREATE" && verb != "DROP" {
			return false
		}
		*m.places--
		return *m.places < 0
	}
	if dies() {
		return nil, errKilled
	}
	result, err := m.querier.ExecContext(ctx, query, args...)
	if err == nil && dies() {
		return nil, errKilled
	}
	return result, err
}

func TestAReshapeSurvivesAKillAroundEachStatementThatCommits(t *testing.T) {
	testkit.Slow(t)
	testkit.EachDatabase(t, func(t *testing.T, fresh func(*testing.T) string) {
		f, ctx := openFixture(t, fresh(t)), t.Context()
		hooks := ReshapeHooks{Rename: func(context.Context, string, string) error { return nil },
			Confirm: func(context.Context, *Tx, []string) error { return nil }}
		plan := planOf("url text", "price text")
		f.add(plan, 0, model.Item{"url": model.Of("1"), "price": model.Of("2.5")}, model.Item{"url": model.Of("2")})
		// Each round goes to the other shape, and dies one place later.
		shapes := [][]string{{"market", "code int", "won number"}, {"shop", "url text", "price text"}}
		for round, survived := 0, 0; survived < 2 && !t.Failed(); round++ {
			next := planOf(shapes[round%2][1:]...)
			next.Source, next.Table, next.Was, next.Key = shapes[round%2][0], shapes[round%2][0], plan.Source, []string{next.Columns[0].Name}
			next.Fields = map[string]model.FieldPlan{next.Columns[0].Name: {Was: plan.Columns[0].Name}, next.Columns[1].Name: {Was: plan.Columns[1].Name}}
			must(t, f.Prepare(ctx, &model.Plan{Source: next.Source, Table: next.Table})) // as a run that was refused leaves it
			targets := []*Target{{Plan: *next, Converter: verbatim{}}}

			err := f.alter(ctx, func(tx *Tx) error {
				tx.q = mortal{tx.q, new(round / 2)}
				return tx.reshape(ctx, targets, false, hooks, new(Reshaping))
			})
			if err == nil {
				survived++
			} else if !errors.Is(err, errKilled) {
				t.Fatal(err)
			} else if _, err := f.Table(ctx, plan.Table); err != nil {
				refused(t, f.CheckMigrated(ctx, next), "cut short")
			}
			got(f.FinishReshape(ctx))
			same(t, "refused", got(f.Reshape(ctx, targets, false, hooks)).Refused(false), false)

			same(t, "tables", got(f.TableNames(ctx)), []string{next.Table})
			same(t, "columns", len(got(f.physicalColumns(ctx, next.Table))), len(SystemColumns())+2)
			must(t, f.CheckMigrated(ctx, next))
			must(t, f.Prepare(ctx, next))
			row := got(f.Find(ctx, next, next.Columns, []string{model.Key("1")}))[model.Key("1")]
			same(t, "the first row", row, Row{ID: 1, Run: 1, Values: model.Item{next.Columns[0].Name: model.Of("1"), next.Columns[1].Name: model.Of("2.5")}})
			plan = next
		}
	})
}
