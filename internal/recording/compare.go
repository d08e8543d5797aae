package recording

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// List is what one recorded list page gives.
type List struct {
	URL   string `json:"url"`
	Error string `json:"error,omitempty"`
	Next  string `json:"next,omitempty"`
	Items []Item `json:"items"`
}

// Item holds the texts of an item's stored fields. One with no value is left out.
type Item map[string]string

// Difference is one way in which a page no longer gives what it did. A value that there is none of is nil.
type Difference struct {
	URL   string  `json:"url"`
	Item  string  `json:"item"`  // empty for what concerns the whole page
	Field string  `json:"field"` // empty for a whole item
	Was   *string `json:"was"`
	Now   *string `json:"now"`
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// Compare returns how the pages' items differ from the expected ones. Key names the fields that identify an item.
func Compare(expected, got []List, key []string) (differences []Difference) {
	for i := range max(len(expected), len(got)) {
		var was, now List
		if i < len(expected) {
			was = expected[i]
		}
		if i < len(got) {
			now = got[i]
		}
		add := func(item, field, was, now string) {
			if was != now {
				differences = append(differences, Difference{Item: item, Field: field, Was: optional(was), Now: optional(now)})
			}
		}
		from := len(differences)
		add("", "(error)", was.Error, now.Error)
		add("", "(next page)", was.Next, now.Next)
		for number, pair := range paired(was.Items, now.Items, key) {
			if pair[0] == nil || pair[1] == nil {
				either := pair[0]
				if either == nil {
					either = pair[1]
				}
				add(either.label(key, number), "", pair[0].summary(), pair[1].summary())
				continue
			}
			fields := maps.Clone(pair[0])
			maps.Copy(fields, pair[1])
			for _, field := range slices.Sorted(maps.Keys(fields)) {
				add(pair[0].label(key, number), field, pair[0][field], pair[1][field])
			}
		}
		for j := from; j < len(differences); j++ {
			differences[j].URL = cmp.Or(was.URL, now.URL)
		}
	}
	return differences
}

// paired sets each expected item beside the one that has its key, so that one which is lost shifts no others.
// Those that are left over are paired in their order.
func paired(expected, got []Item, key []string) [][2]Item {
	pairs, taken := make([][2]Item, len(expected)), make([]bool, len(got))
	byID := map[string][]int{}
	for i, item := range got {
		byID[item.id(key)] = append(byID[item.id(key)], i)
	}
	for i, item := range expected {
		pairs[i][0] = item
		if places := byID[item.id(key)]; len(places) > 0 {
			pairs[i][1], taken[places[0]], byID[item.id(key)] = got[places[0]], true, places[1:]
		}
	}
	free := 0
	for i, item := range got {
		if taken[i] {
			continue
		}
		for free < len(pairs) && pairs[free][1] != nil {
			free++
		}
		if free == len(pairs) {
			pairs = append(pairs, [2]Item{})
		}
		pairs[free][1] = item
	}
	return pairs
}

func (item Item) keyText(key []string) string {
	var parts []string
	for _, name := range key {
		if item[name] != "" {
			parts = append(parts, item[name])
		}
	}
	return strings.Join(parts, ", ")
}

func (item Item) id(key []string) string { return cmp.Or(item.keyText(key), item.summary()) }

func (item Item) label(key []string, index int) string {
	return cmp.Or(item.keyText(key), fmt.Sprint("item ", index+1))
}

// summary is empty only for an item that is not there.
func (item Item) summary() string {
	if item == nil {
		return ""
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(item)) {
		parts = append(parts, name+": "+item[name])
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
