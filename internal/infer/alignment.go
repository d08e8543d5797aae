package infer

import (
	"slices"
	"strings"
)

// column is one place inside an item, and the element that each item has there.
type column struct {
	cells []cell
}

type cell struct {
	item, node *node
}

// place is the way to an element from its parent's column.
type place struct {
	parent     *column
	tag, label string
	twin       int
}

// alignment lines items up, so that what they have in the same place can be compared.
type alignment struct {
	columns []*column // in the order first met
	places  map[place]*column
	of      map[*node]*column
}

func align(items []*node) *alignment {
	a := &alignment{places: map[place]*column{}, of: map[*node]*column{}}
	for _, item := range items {
		for _, n := range item.leading() {
			at := place{}
			if n != item {
				at = place{a.of[n.up], n.Data, n.label, n.twin}
			}
			c := a.places[at]
			if c == nil {
				c = &column{}
				a.places[at], a.columns = c, append(a.columns, c)
			}
			c.cells, a.of[n] = append(c.cells, cell{item, n}), c
		}
	}
	return a
}

// best returns the column with the highest score above zero, or nil. Of equals, it is the first.
func (a *alignment) best(score func(*column) float64) *column {
	var best *column
	highest := 0.0
	for _, c := range a.columns {
		if s := score(c); s > highest {
			best, highest = c, s
		}
	}
	return best
}

// find returns the element that an item has in a column, or nil. The item need not be one of the table's.
func (a *alignment) find(item *node, wanted *column) *node {
	var visit func(n *node, at *column) *node
	visit = func(n *node, at *column) *node {
		if at == wanted {
			return n
		}
		for _, child := range n.children {
			if next := a.places[place{at, child.Data, child.label, child.twin}]; next != nil {
				if found := visit(child, next); found != nil {
					return found
				}
			}
		}
		return nil
	}
	return visit(item, a.places[place{}])
}

// likeness returns the part of an item's elements that at least a third of so many items have too.
func (a *alignment) likeness(item *node, items int) float64 {
	shared := 0
	for _, n := range item.leading() {
		if count := len(a.of[n].cells); count > 1 && 3*count >= items {
			shared++
		}
	}
	return float64(shared) / float64(len(item.leading()))
}

// labelled reports whether all of a column's texts start with the same label, such as "Item number:".
func (c *column) labelled() bool {
	label, _, found := strings.Cut(c.cells[0].node.text(), ":")
	return found && len(c.cells) > 2 && !slices.ContainsFunc(c.cells, func(at cell) bool { return !strings.HasPrefix(at.node.text(), label+":") })
}

// sum adds up the scores of a column's cells, counting each distinct text once: a label that
// every item repeats is no field.
func (c *column) sum(score func(cell) (text string, score float64)) float64 {
	total := 0.0
	var seen map[string]bool
	for _, at := range c.cells {
		if text, s := score(at); s > 0 && !seen[text] {
			if seen == nil {
				seen = make(map[string]bool, len(c.cells))
			}
			seen[text], total = true, total+s
		}
	}
	return total
}
