package mcp

import (
	"context"
	"encoding/json"
	"maps"
	"strings"

	"sujip/internal/app"
	"sujip/internal/model"
)

const (
	sampleRows   = 3
	longestValue = 300 // bytes of a text in a sample or a change
	changesPage  = 100
)

// sample returns the first rows, with long text cut.
func sample(rows []model.Item, columns []model.Column) []json.RawMessage {
	shown := []json.RawMessage{}
	for _, row := range rows[:min(len(rows), sampleRows)] {
		row = maps.Clone(row)
		for name, v := range row {
			v.Text = cut(v.Text)
			row[name] = v
		}
		shown = append(shown, row.AppendJSON(nil, columns))
	}
	return shown
}

func cut(text string) string {
	if len(text) <= longestValue {
		return text
	}
	return strings.ToValidUTF8(text[:longestValue], "") + "…"
}

type tableInput struct {
	Table string `json:"table" jsonschema:"The table, as list_sources names it."`
}

func describeTable(ctx context.Context, a *app.App, in tableInput) (string, error) {
	page, err := a.Describe(ctx, in.Table, sampleRows)
	if err != nil {
		return "", err
	}
	return asJSON(struct {
		Database string            `json:"database"`
		Columns  []model.Column    `json:"columns"`
		Rows     []json.RawMessage `json:"newest_rows"`
	}{a.DatabaseKind(), page.Table.AllColumns(), sample(page.Rows, page.Table.AllColumns())})
}

type queryInput struct {
	SQL string `json:"sql" jsonschema:"One SELECT, in the dialect of the database that describe_table names."`
}

func query(ctx context.Context, a *app.App, in queryInput) (string, error) {
	result, err := a.Query(ctx, in.SQL)
	if err != nil {
		return "", err
	}
	return asJSON(result)
}

type changesInput struct {
	tableInput
	Cursor int64 `json:"cursor,omitempty" jsonschema:"The next of the page before."`
}

func changes(ctx context.Context, a *app.App, in changesInput) (string, error) {
	if _, err := a.Describe(ctx, in.Table, 1); err != nil { // its error has advice for a wrong name
		return "", err
	}
	page, next, err := a.LatestChanges(ctx, in.Table, in.Cursor, changesPage)
	if err != nil {
		return "", err
	}
	for i := range page {
		for _, value := range []*json.RawMessage{&page[i].Old, &page[i].New} {
			if len(*value) > longestValue {
				*value = model.Of(cut(strings.Trim(string(*value), `"`))).JSON(model.Text)
			}
		}
	}
	return asJSON(struct {
		Changes []app.Change `json:"changes"`
		Next    int64        `json:"next,omitempty"`
	}{page, next})
}
