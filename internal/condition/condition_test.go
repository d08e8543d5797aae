package condition

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"sujip/internal/model"
)

var scope = Scope{Events: true, Zone: time.FixedZone("KST", 9*60*60), Columns: []model.Column{
	{Name: "title", Type: model.Text}, {Name: "price", Type: model.Price}, {Name: "재고", Type: model.Int},
	{Name: "day", Type: model.Date}, {Name: "at", Type: model.DateTime}, {Name: "new", Type: model.Bool},
	{Name: "tags", Type: model.List}, {Name: "note", Type: model.Text}, {Name: "url", Type: model.URL},
}}

func item(pairs ...string) model.Item {
	row := model.Item{}
	for pair := range slices.Chunk(pairs, 2) {
		row[pair[0]] = model.Of(pair[1])
	}
	return row
}

var flour = item("title", "Baker's Oat Flour 밀가루", "price", "9.5", "재고", "9007199254740993", "day", "2025-09-03",
	"at", "2025-09-02T16:30:00Z", "new", "true", "tags", `["Sale"]`, "url", "https://a.example/?a=1&b=2")

func holds(t *testing.T, text string, row Row) bool {
	t.Helper()
	c, err := Parse(text, scope)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return c.Holds(row)
}

func TestComparisonsFollowTheirColumnsType(t *testing.T) {
	for want, texts := range map[bool][]string{
		true: {
			"price<10", "price = 9.50", "PRICE >= 9.5", "price > -1", "price <> 9", "재고 > 9007199254740992", "price == '9.5'",
			`title ~ "oat flour"`, "title ~ 'baker''s'", "title~밀가루", "title ~ \u1106\u1175\u11af", "title != Oat", "tags ~ sale",
			"url = https://a.example/?a=1&b=2", "day >= 2025-09-03", "new = TRUE", "note = null", "price != null",
			"at = 2025-09-03", "at <= 2025-09-03", "at > 2025-09-02", `at = "2025-09-03 01:30"`, "at < 2025-09-02T16:31:00Z",
			"price < 10 or price > 20 and new = false", "(price > 20 OR price < 10) AND (new = true)",
		},
		false: {
			"price < 9.5", "price != 9.5", "title = oat", "note != x", "note ~ x", "price = null", `note = "null"`, "title ~ %",
			"at != 2025-09-03", "at < 2025-09-03", "at > 2025-09-03", "(price < 10 or price > 20) and new = false",
			`title = "x' or 1=1 --"`,
		},
	} {
		for _, text := range texts {
			if got := holds(t, text, Row{After: flour}); got != want {
				t.Errorf("%s: got %t", text, got)
			}
		}
	}
}

func TestEvents(t *testing.T) {
	rows := []struct {
		name string
		Row
	}{
		{"added", Row{After: item("price", "100")}},
		{"gone", Row{Before: item("price", "100")}},
		{"same", Row{item("price", "100"), item("price", "100")}},
		{"tenth", Row{item("price", "0.3"), item("price", "0.27")}},
		{"less", Row{item("price", "100"), item("price", "90.01")}},
		{"up", Row{item("price", "100"), item("price", "150")}},
		{"emptied", Row{item("price", "100"), item()}},
	}
	for text, want := range map[string]string{
		"new": "added", "removed": "gone", "changed price": "tenth less up emptied", "changed title": "",
		"price dropped 10%": "tenth", "price dropped 5": "less", "price dropped": "tenth less", "price rose 50 %": "up",
		"removed and price = 100": "gone", "new or price dropped 10% and price < 1": "added tenth",
	} {
		var got []string
		for _, row := range rows {
			if holds(t, text, row.Row) {
				got = append(got, row.name)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: holds for %q, want %q", text, got, want)
		}
	}
}

func TestTheTreeHasColumnsAndCanonicalValues(t *testing.T) {
	got, err := Parse("Price <= 019.90 and (at >= 2025-09-03 or note = NULL)", scope)
	want := And{Comparison{scope.Columns[1], LessOrEqual, model.Of("19.9")},
		Or{Comparison{scope.Columns[4], GreaterOrEqual, model.Of("2025-09-02T15:00:00Z")}, Comparison{Column: scope.Columns[7], Operator: Equal}}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestWrongConditions(t *testing.T) {
	for text, want := range map[string]string{
		"":                        "a field's name is needed before the end",
		"cost < 5":                "character 1, there is no field `cost`; choose from title, price",
		"price":                   "one of = != < <= > >= ~ is needed",
		"price <":                 "a value is needed before the end",
		"price << 5":              "a value is needed before `<`",
		"price < 50,000":          "with no separator",
		"price < cheap":           "character 9, `price` is price",
		"price < 1e999999":        "with no separator",
		"재고 > 1.5":                "whole",
		"price ~ 5":               "compared with = != <",
		"title < b":               "compared with = != ~",
		"title ~ oat flour":       "in quotes",
		"title = note":            "`note` is a field",
		"title = 'oat":            "never closed",
		"title = “oat”":           "straight quotes",
		"title = ''":              "title = null",
		"title = a\x00":           "not text",
		"price < null":            "only = and !=",
		"day > 03/04/2025":        "2025-09-03",
		"at > yesterday":          "2025-09-03",
		"new = maybe":             "true or false",
		"title dropped 10%":       "changed title",
		"changed":                 "a field's name is needed",
		"new && removed":          "`and` and `or`",
		"(new or removed":         "`)` is needed",
		"price < 5; DROP TABLE x": "character",

		strings.Repeat("(", MaxDepth+1) + "new": "nested more than",
	} {
		_, err := Parse(text, scope)
		if _, syntax := errors.AsType[*SyntaxError](err); !syntax || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	for _, text := range []string{"new", "removed", "changed price", "price > 1 and price dropped 1%"} {
		if _, err := Parse(text, Scope{Columns: scope.Columns}); err == nil || !strings.Contains(err.Error(), "only comparisons") {
			t.Errorf("%s without events: got %v", text, err)
		}
	}
}

func FuzzCondition(f *testing.F) {
	for _, seed := range []string{"price < 5 and (title ~ 'a''b' or new)", "price dropped 10% or changed 재고", `at != "2025-09-03"`, "note = null"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, err := Parse(text, scope)
		if err != nil {
			if _, syntax := errors.AsType[*SyntaxError](err); !syntax {
				t.Fatalf("%q: %v has no place", text, err)
			}
			return
		}
		var check func(Condition)
		check = func(c Condition) {
			switch c := c.(type) {
			case And:
				check(c.Left)
				check(c.Right)
			case Or:
				check(c.Left)
				check(c.Right)
			case Comparison:
				same := Comparison{c.Column, Equal, c.Value}
				if !slices.Contains(scope.Columns, c.Column) || !same.Holds(Row{After: model.Item{c.Column.Name: c.Value}}) {
					t.Fatalf("%q gives %+v", text, c)
				}
			}
		}
		check(c)
		c.Holds(Row{flour, item("price", "1")})
	})
}
