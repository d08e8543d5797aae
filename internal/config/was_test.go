package config

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestAFormerNameIsNeverOneInUse(t *testing.T) {
	const head = "defaults: {url: 'https://a.example/', key: [], fields: {a: a}}\n"
	for sources, want := range map[string]string{
		"{name: s, was: s}":                                               "is the name of a source",
		"{name: s, was: t}, {name: t}":                                    "is the name of a source",
		"{name: s, was: old}, {name: t, was: old}":                        "can go to only one",
		"{name: s, was: 'a b'}":                                           "letters, digits",
		"{name: s, fields: {b: {select: b, was: a}}}":                     "still has a field a",
		"{name: s, fields: {b: {select: b, was: _id}}}":                   "cannot start with _",
		"{name: s, fields: {b: {select: b, was: x, store: false}}}":       "store: false",
		"{name: s, fields: {b: [{from: a, was: x}, {value: a, was: y}]}}": "one former name",
		"{name: s, fields: {b: {from: a, was: x}, c: {from: a, was: x}}}": "can go to only one",
	} {
		_, err := Parse(filepath.Join(t.TempDir(), "sujip.yaml"), []byte(head+"sources: ["+sources+"]"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", sources, err, want)
		}
	}
}
