package store

import (
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

var noon = time.Date(2025, 9, 3, 12, 0, 0, 0, time.UTC)

// fixture is an open, empty database of one kind.
type fixture struct {
	*Store
	t        *testing.T
	database string
}

func eachStore(t *testing.T, test func(*testing.T, *fixture)) {
	testkit.EachDatabaseAndPooler(t, func(t *testing.T, fresh func(*testing.T) string) { test(t, openFixture(t, fresh(t))) })
}

func openFixture(t *testing.T, database string) *fixture {
	t.Helper()
	s, err := Open(t.Context(), database)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return &fixture{s, t, database}
}

func (f *fixture) is(schemes ...string) bool {
	scheme, _, isURL := strings.Cut(f.database, "://")
	if !isURL {
		scheme = "sqlite"
	}
	return strings.Contains(strings.Join(schemes, " "), scheme)
}

func (f *fixture) write(fn func(*Tx) error) {
	f.t.Helper()
	must(f.t, f.Write(f.t.Context(), fn))
}

// run runs statements as a user would.
func (f *fixture) run(statements ...string) {
	f.t.Helper()
	f.write(func(tx *Tx) error { return tx.AfterSQL(f.t.Context(), statements, "shop", 7) })
}

// ask returns a query's rows with a space between them, and | between their values.
func (f *fixture) ask(query string) (string, error) {
	var rows []string
	_, err := f.Query(f.t.Context(), query, func(_ []string, values []model.Value) error {
		var texts []string
		for _, value := range values {
			texts = append(texts, value.Text)
		}
		rows = append(rows, strings.Join(texts, "|"))
		return nil
	})
	return strings.Join(rows, " "), err
}

func (f *fixture) has(query, want string) {
	f.t.Helper()
	got, err := f.ask(query)
	must(f.t, err)
	same(f.t, query, got, want)
}

// planOf takes columns as "name type".
func planOf(columns ...string) *model.Plan {
	plan := &model.Plan{Source: "shop", Table: "shop", Definition: "d1", Mode: model.Upsert, Key: []string{"url"}}
	for _, column := range columns {
		name, kind, _ := strings.Cut(column, " ")
		plan.Columns = append(plan.Columns, model.Column{Name: name, Type: model.Type(kind)})
	}
	return plan
}

func keyOf(n int) string { return model.Key(strconv.Itoa(n)) }

// add stores items under the keys of from and the numbers after it.
func (f *fixture) add(plan *model.Plan, from int, items ...model.Item) (keys []string) {
	f.t.Helper()
	ctx := f.t.Context()
	var records []model.Record
	for i, item := range items {
		keys = append(keys, keyOf(from+i))
		records = append(records, model.Record{Key: keys[i], Item: item})
	}
	must(f.t, f.Prepare(ctx, plan))
	must(f.t, f.Fit(ctx, plan, []model.Batch{{Records: records}}))
	f.write(func(tx *Tx) error { return tx.Insert(ctx, Stamp{plan, 1, noon}, records, false) })
	return keys
}

func titles(texts ...string) (items []model.Item) {
	for _, text := range texts {
		items = append(items, model.Item{"title": model.Of(text)})
	}
	return items
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// got returns a call's value, and panics at its error.
func got[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}
