package config

import (
	"fmt"
	"testing"
)

func TestBadLevelsChildrenAndFiles(t *testing.T) {
	const level, child = "{items: a, fields: {url: '@href'}}", "{items: p, fields: {text: .}}"
	for keys, want := range map[string]string{
		site + links + "via: [{items: a, fields: {name: .}}]":                               "needs a field `url`",
		site + links + "via: [{items: a}]":                                                  "`fields` is missing",
		site + links + "via: [{items: 'a[', fields: {url: '@href'}}]":                       "via.items",
		site + links + "via: [" + level + "], pages: {start: 1}":                            "has no {page} for the `pages` below",
		site + links + "via: [{fields: {url: {select: a@href, template: '{url}/{page}'}}}]": "nothing fills it",
		paged + links + "via: [" + level + "]":                                              "nothing fills it",
		"command: [x], fields: {url: url}, via: [" + level + "]":                            "leave it out",
		site + links + "children: {'a b': " + child + "}":                                   "letters, digits and _",
		site + links + "children: {url: " + child + "}":                                     "choose another name",
		site + links + "children: {c: {fields: {text: .}}}":                                 "`items` is missing",
		site + links + "children: {c: {items: p, fields: {text: .}, key: [id]}}":            `no field "id"`,
		site + links + "children: {c: {items: p, fields: {text: .}, mode: upsert}}":         "needs a `key`",
		feedKeys + ", children: {c: " + child + "}":                                         "put it there",
		site + "items: li, fields: {url: a@href, f: {select: a@href, type: file}}":          "files: {url: files}",
		site + links + "after: [t]":                                                         `there is no source "t"`,
		site + links + "after: [s]":                                                         "cycle: s → s",
		site + links + "after: [t]}, {name: t, after: [s], " + feedKeys:                     "cycle: s → t → s",
		site + links + "children: {c: " + child + "}}, {name: t, table: s_c, " + feedKeys:   "fills with other rows",
	} {
		wantOneProblem(t, "sources: [{name: s, "+keys+"}]", want)
	}
}

func TestSourcesComeAfterAllThatTheyFollow(t *testing.T) {
	c, err := Parse("sujip.yaml", []byte("defaults: {"+feedKeys+"}\nsources: [{name: c, after: b}, {name: b, after: [a]}, {name: x}, {name: a}]"))
	if err != nil {
		t.Fatal(err)
	}
	var got string
	for _, source := range InOrder(c.Sources) {
		got += fmt.Sprint(source.Name, source.After)
	}
	if got != "x[]a[]b[a]c[a b]" {
		t.Errorf("got %s", got)
	}
}
