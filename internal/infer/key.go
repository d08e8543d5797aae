package infer

import (
	"slices"
	"strings"

	"sujip/internal/model"
)

// setKey makes sure that items which are different things become different rows. It starts from the link, the id or
// else the title, and adds as little as tells them apart. Listed is nil where the items come from data.
func (d *Draft) setKey(items []model.Item, listed []listItem) {
	key := d.Key
	switch {
	case key != nil:
	case d.has("url"):
		key = []string{"url"}
	case d.has("id"):
		key = []string{"id"}
	default:
		key = []string{"title"}
		d.note("the items have no links, so rows are told apart by `title`: change `key` if two items can share one")
	}
	if d.has("id") && !d.has("url") {
		d.note(`the items have ids but no links: if they have pages, add a field such as url: {template: "/view?id={id}", type: url}`)
	}
	shared := key[0]
	// A price is no part of a key, or each change of it would make a new row.
	for _, name := range []string{"title", "published", "variant", "summary", "image"} {
		groups := collisions(items, key)
		if name == "variant" && len(groups) > 0 && len(listed) == len(items) {
			d.addVariant(items, listed, groups)
		}
		// A key's field is required, and a relative date is another tomorrow.
		usable := !slices.ContainsFunc(items, func(item model.Item) bool { return !item[name].IsSet() || item[name].Relative })
		if usable && slices.ContainsFunc(groups, func(group []int) bool { return differ(items, group, name) }) {
			key = append(key, name)
		}
	}
	if len(collisions(items, key)) > 0 {
		d.note("some items share their `%s` but are different things, and nothing was found that tells them apart: add such a field, and put it in `key`", shared)
	}
	if d.Key = key; slices.Equal(key, []string{"url"}) {
		d.Key = nil
	}
}

// collisions returns the places of items that share a key and yet differ. One that is listed twice, as a pinned row is,
// may have a mark before its title, or lack its picture.
func collisions(items []model.Item, key []string) [][]int {
	var places []int
	for i, item := range items {
		if item[key[0]].IsSet() {
			places = append(places, i)
		}
	}
	groups := splitBy(places, func(i int) string {
		var parts strings.Builder
		for _, name := range key {
			parts.WriteString(items[i][name].Text + listSeparator)
		}
		return parts.String()
	})
	return slices.DeleteFunc(groups, func(group []int) bool {
		return !slices.ContainsFunc([]string{"title", "published", "price", "summary"}, func(name string) bool {
			return differ(items, group, name) && (name != "title" && name != "summary" || !nested(items, group, name))
		})
	})
}

// nested reports whether the items' texts are one text, with a label added or its end cut off.
func nested(items []model.Item, group []int, name string) bool {
	text := func(i int) string { return strings.TrimRight(items[i][name].Text, ".… ") }
	return !slices.ContainsFunc(group, func(i int) bool {
		return !strings.Contains(text(i), text(group[0])) && !strings.Contains(text(group[0]), text(i))
	})
}

func differ(items []model.Item, group []int, name string) bool {
	first := items[group[0]][name]
	return slices.ContainsFunc(group, func(i int) bool { return first.IsSet() && items[i][name].IsSet() && items[i][name].Text != first.Text })
}

// addVariant adds the short text, such as a size or a store, in which colliding items differ, to the draft and to the items.
func (d *Draft) addVariant(items []model.Item, listed []listItem, groups [][]int) {
	elements := elementsOf(listed)
	aligned := align(elements)
	best := aligned.best(func(c *column) float64 {
		if len(c.cells) < len(listed) || slices.ContainsFunc(c.cells, func(at cell) bool {
			n := at.node
			return n.ownWidth == 0 || n.width > shortText || looksLikePrice(n) || n.region&^at.item.region&hidden != 0
		}) {
			return 0
		}
		score := 0.0
		for _, group := range groups {
			score += float64(len(splitBy(group, func(i int) string { return c.cells[i].node.text() })) - 1)
		}
		// A count of views or of stock differs too, but changes.
		if text := c.cells[0].node.text(); strings.Trim(text, "0123456789,.() ") == "" {
			return 0
		} else if hasDigit(text) {
			return score * 0.9
		}
		return score
	})
	if best == nil {
		return
	}
	locations := make([]location, len(listed))
	for i, at := range best.cells {
		locations[i] = location{node: at.node}
	}
	if selectors := typed(model.Text).selectorsFor(sample(elements, sampleSize), sample(locations, sampleSize)); len(selectors) > 0 {
		d.Fields = append(d.Fields, Field{Name: "variant", Select: selectors, Type: model.Text})
		for i, s := range locations {
			items[i]["variant"] = model.Of(s.text())
		}
	}
}
