package tree

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	a "golang.org/x/net/html/atom"
)

// openFormatting starts an element such as <b> or <a>. At most three that are alike wait to be reopened.
func (b *builder) openFormatting() {
	if b.tag == a.Nobr {
		if b.reopen(); b.inScope(a.Nobr, scopeLimit) >= 0 {
			b.giveUp()
		}
	}
	if b.tag == a.A && b.lastActive(a.A) >= 0 && !b.closeFormatting() {
		b.giveUp()
	}
	b.reopen()
	n := b.insert()
	if len(n.Attr) > 1 {
		slices.SortFunc(n.Attr, func(x, y html.Attribute) int { return strings.Compare(x.Key, y.Key) })
	}
	alike := 0
	for i := len(b.active) - 1; i >= 0 && b.active[i] != nil; i-- {
		b.spend(1)
		if other := b.active[i]; other.DataAtom == n.DataAtom && slices.Equal(other.Attr, n.Attr) {
			if alike++; alike >= 3 {
				b.active = slices.Delete(b.active, i, i+1)
			}
		}
	}
	b.active = append(b.active, n)
}

func (b *builder) lastActive(tag a.Atom) int {
	for i := len(b.active) - 1; i >= 0 && b.active[i] != nil; i-- {
		if b.active[i].DataAtom == tag {
			return i
		}
	}
	return -1
}

// closeFormatting is the standard's adoption agency, as far as it moves no node. It reports whether the element ended.
func (b *builder) closeFormatting() bool {
	if top := b.top(); top.tag == b.tag && !b.isActive(top.node) {
		b.pop()
		return false
	}
	last := b.lastActive(b.tag)
	if last < 0 {
		b.closeOther()
		return false
	}
	if i := b.indexOf(b.active[last]); i >= 0 {
		if b.inScope(b.tag, scopeLimit) < 0 {
			return false
		}
		if slices.ContainsFunc(b.stack[i:], func(inner open) bool { return inner.traits&special != 0 }) {
			b.giveUp()
		}
		b.stack = b.stack[:i]
	}
	b.active = slices.Delete(b.active, last, last+1)
	return true
}

func (b *builder) isActive(n *html.Node) bool {
	for _, other := range slices.Backward(b.active) {
		if other == n {
			return true
		}
		b.spend(1)
	}
	return false
}

// reopen copies into the current block the formatting elements that an earlier one left open.
func (b *builder) reopen() {
	first := len(b.active)
	for first > 0 && b.active[first-1] != nil && b.indexOf(b.active[first-1]) < 0 {
		first--
	}
	for i := first; i < len(b.active) && !b.unsure; i++ {
		old := b.active[i]
		b.spend(8 + 4*len(old.Attr))
		b.active[i] = b.element(old.DataAtom, old.Data, slices.Clone(old.Attr))
		b.top().node.AppendChild(b.active[i])
		b.push(b.active[i], formatting)
	}
}

// hideActive starts a cell, an object or a template, which the formatting around it does not reach.
func (b *builder) hideActive() { b.active = append(b.active, nil) }

func (b *builder) revealActive() {
	i := len(b.active) - 1
	for i > 0 && b.active[i] != nil {
		i--
	}
	b.active = b.active[:max(i, 0)]
}
