package config

import (
	"strings"
	"testing"
)

// withField returns a config that has the field v, written a key a line from line 8.
func withField(keys ...string) []byte {
	return []byte("sources:\n- name: s\n  url: https://a.example/\n  detail: {fields: {kg: {select: u, type: number}}}\n  fields:\n    url: a@href\n    v:\n      " +
		strings.Join(keys, "\n      ") + "\n")
}

func TestWrongStepsAreNamedWithTheirLine(t *testing.T) {
	for _, c := range []struct{ keys, line, want string }{
		{"select: b|expr: v / / 2", ":9:", "at character 5"},
		{"select: b|expr: kgs * 2", ":9:", "did you mean `kg`?"},
		{"select: b|expr: url * 2", ":9:", "url is url, not a number"},
		{"select: b|type: date|expr: v + 1", ":10:", "gives a number"},
		{"select: b|expr: v / kg", ":9:", "comes from the detail"},
		{"expr: v + 1", ":8:", "circle"},
		{"select: b|replace:|  a: b|  '(': c", ":11:", "not a regular expression"},
		{"select: b|replace: {a: $1}", ":9:", "no group 1"},
		{`select: b|replace: {(a): '\1'}`, ":9:", "written $1"},
		{"select: b|replace: [a, b]", ":9:", "must be a mapping"},
		{"select: b|case: title", ":9:", "not one of lower, upper"},
		{"select: b|case: lower|map:|  Full: FT", ":11:", "can never match"},
		{"select: b|map: {a: [b]}", ":9:", "single value"},
		{"template: '{url}'|case: lower", ":7:", "need an input"},
		{"select: b|label: Size", ":9:", "one input"},
		{"label: ' : '", ":8:", "text of a label"},
		{"schema: offers.price", ":8:", "such as Product.offers.price"},
	} {
		_, err := Parse("sujip.yaml", withField(strings.Split(c.keys, "|")...))
		if err == nil || !strings.Contains(err.Error(), c.line) || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want only %s %s", c.keys, err, c.line, c.want)
		}
	}
	if _, err := Parse("sujip.yaml", []byte("sources: [{name: s, url: 'https://a.example/', format: json, fields: {v: {label: a}}}]")); err == nil ||
		!strings.Contains(err.Error(), "reads an HTML page") {
		t.Errorf("a label in JSON: got %v", err)
	}
}

func TestEachStepIsPartOfAFieldsDefinition(t *testing.T) {
	seen := map[string]string{}
	for _, keys := range []string{
		"label: a", "label: b", "schema: Product.name", "schema: Product.sku", "label: a|case: lower", "label: a|map: {a: b}", "label: a|map: {a: c}",
		"label: a|replace: {a: b, b: c}", "label: a|replace: {b: c, a: b}", "label: a|expr: v / 10", "label: a|expr: v / 100",
	} {
		cfg, err := Parse("sujip.yaml", withField(strings.Split(keys, "|")...))
		if err != nil {
			t.Fatal(err)
		}
		for _, hash := range []string{cfg.Sources[0].Definition, cfg.Sources[0].findOutput("v").Definition} {
			if seen[hash] != "" {
				t.Errorf("%s has the hash of %s", keys, seen[hash])
			}
			seen[hash] = keys
		}
	}
}

func TestCaseDoesNotCarryASecretPastMasking(t *testing.T) {
	cfg, err := Parse("sujip.yaml", []byte(`sources: [{name: s, url: "https://a.example/", headers: {X-Api-Key: tok-9f8e7d6c5b4a}, fields: {v: {select: b, case: upper}}}]`))
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := cfg.Sources[0].Fields[0].Forms[0].Rewrite("key tok-9f8e7d6c5b4a", func(string, string) {}); got != "KEY [HIDDEN]" {
		t.Errorf("got %q", got)
	}
}
