package tree

import (
	"slices"

	"golang.org/x/net/html"
	a "golang.org/x/net/html/atom"
)

// open is an element that has not ended. The document is at the bottom of the stack, then html, then head or body.
type open struct {
	node   *html.Node
	tag    a.Atom
	traits traits
	place  place
}

// place says which rules hold inside an element. The standard keeps it apart from the stack, as the insertion mode.
type place uint8

const (
	inFlow place = iota
	inSVG
	inTemplate
	inCaption
	inCell
	inTable // from here on, only the parts of a table belong
	inSection
	inRow
	inColumns
)

func (b *builder) top() *open { return &b.stack[len(b.stack)-1] }

func (b *builder) pop() { b.stack = b.stack[:len(b.stack)-1] }

func (b *builder) push(n *html.Node, t traits) {
	entry := open{node: n, tag: n.DataAtom, traits: t, place: b.top().place}
	if t&(tablePart|tableLimit) != 0 {
		entry.place = placeInside(n.DataAtom)
	}
	if b.stack = append(b.stack, entry); len(b.stack) >= MaxDepth {
		b.giveUp()
	}
}

func placeInside(tag a.Atom) place {
	switch tag {
	case a.Template:
		return inTemplate
	case a.Caption:
		return inCaption
	case a.Td, a.Th:
		return inCell
	case a.Table:
		return inTable
	case a.Tbody, a.Thead, a.Tfoot:
		return inSection
	case a.Tr:
		return inRow
	case a.Colgroup:
		return inColumns
	default:
		return inFlow
	}
}

// inScope returns where the innermost such element is in the stack, or -1 if a limit comes first.
func (b *builder) inScope(tag a.Atom, limits traits) int {
	for i := len(b.stack) - 1; ; i-- {
		switch entry := &b.stack[i]; {
		case entry.tag == tag:
			return i
		case entry.traits&limits != 0:
			return -1
		}
	}
}

// close ends the element, if it is in scope, and all that are open inside it.
func (b *builder) close(tag a.Atom, limits traits) bool {
	i := b.inScope(tag, limits)
	if i >= 0 {
		b.stack = b.stack[:i]
	}
	return i >= 0
}

func (b *builder) closeP() bool { return b.close(a.P, scopeLimit|pLimit) }

func (b *builder) closeImplied(except a.Atom) {
	for b.top().traits&implied != 0 && b.top().tag != except {
		b.pop()
	}
}

func (b *builder) indexOf(n *html.Node) int {
	for i := len(b.stack) - 1; i >= 0; i-- {
		if b.stack[i].node == n {
			return i
		}
	}
	return -1
}

func (b *builder) removeOpen(i int) { b.stack = slices.Delete(b.stack, i, i+1) }
