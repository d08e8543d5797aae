package tree

import (
	"slices"

	a "golang.org/x/net/html/atom"
)

// The full parser reopens every formatting element that was left open in each later block, and merges
// the attributes of each further <body> into the first. A small page can so ask for millions of nodes.
// It also searches the open elements for most tags, which takes minutes if both are many.
const (
	maxSearched = 50_000_000
	maxReopened = 2_000_000
	maxMerged   = 2000
)

// estimate follows those repairs without building anything.
type estimate struct {
	scanner
	open   []leftOpen
	hidden []int // for each table, how many of open lie outside it

	nested []string // the open elements, but for those whose end tags are so often missing that they would pile up

	elements, reopened, merged, searched int
}

type leftOpen struct {
	tag     a.Atom
	written string
	weight  int // a copy has the attributes too
}

// checkCost refuses, in one quick pass, a page on which the full parser would outgrow the limits.
func checkCost(text string) error {
	e := &estimate{scanner: scanner{text: text}, hidden: []int{0}}
	for e.next() {
		if e.kind == startTag || e.kind == endTag {
			e.count(a.Lookup([]byte(e.data)))
		}
		switch {
		case e.elements > MaxElements:
			return ErrTooLarge
		case e.searched > maxSearched && len(e.nested) == MaxDepth:
			return ErrTooDeep
		case e.reopened > maxReopened || e.merged > maxMerged || e.searched > maxSearched:
			return ErrTangled
		}
	}
	return nil
}

func (e *estimate) count(tag a.Atom) {
	if e.kind == startTag || tag == a.P || tag == a.Br { // these two end tags make an element where none is open
		e.elements++
	}
	t, outside := traitsOf(tag), e.hidden[len(e.hidden)-1]
	e.nest(t)
	switch {
	case t&formatting != 0:
		e.track(tag, outside)
	case e.kind == endTag:
		if tag == a.Table && len(e.hidden) > 1 {
			e.open, e.hidden = e.open[:outside], e.hidden[:len(e.hidden)-1]
		}
	case tag == a.Table:
		e.hidden = append(e.hidden, len(e.open))
	case (tag == a.Td || tag == a.Th) && len(e.hidden) > 1:
		e.open = e.open[:outside]
	case tag == a.Body || tag == a.Html:
		e.merged += len(e.attrs)
	case t&raw != 0 && tag != a.Title && tag != a.Style: // in SVG, these two hold tags
		e.raw()
	case t&(special|block) != 0:
		for _, left := range e.open {
			e.reopened += left.weight
		}
	}
}

func (e *estimate) nest(t traits) {
	e.searched += len(e.nested) + len(e.open)
	if t&(void|raw|implied|formatting|tablePart) != 0 {
		return
	}
	if e.kind == startTag {
		if !e.selfClosing && len(e.nested) < MaxDepth {
			e.nested = append(e.nested, e.data)
		}
		return
	}
	for i, name := range slices.Backward(e.nested) {
		if name == e.data {
			e.nested = e.nested[:i]
			return
		}
	}
}

// track opens or closes a formatting element. Like the parser, it holds one link, and three of others that are alike.
func (e *estimate) track(tag a.Atom, outside int) {
	written := e.text[e.start:e.at]
	alike := 0
	for i := len(e.open) - 1; i >= outside; i-- {
		if other := e.open[i]; other.tag == tag && (e.kind == endTag || tag == a.A) {
			e.open = slices.Delete(e.open, i, i+1)
			break
		} else if other.written == written {
			alike++
		}
	}
	if e.kind == startTag && alike < 3 && len(e.open) < MaxDepth {
		e.open = append(e.open, leftOpen{tag, written, 1 + len(e.attrs)/2})
	}
}
