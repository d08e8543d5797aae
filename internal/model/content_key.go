package model

import (
	"maps"
	"slices"
)

// ContentKey hashes an item's values, less relative dates and the fields that are left out. As with Key, that must never change.
func ContentKey(item Item, leftOut func(name string) bool) string {
	parts := make([]string, 0, 2*len(item))
	for _, name := range slices.Sorted(maps.Keys(item)) {
		if v := item[name]; v.IsSet() && !v.Relative && !leftOut(name) {
			parts = append(parts, name, v.Text)
		}
	}
	return Key(parts...)
}
