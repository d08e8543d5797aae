package content

import (
	"strings"

	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
)

// likeness is what the siblings made from one template have in common.
type likeness struct {
	parent     int
	tag, class string
}

func (b *box) likeness() likeness {
	class, _, _ := strings.Cut(strings.TrimSpace(attr(b.node, "class")), " ")
	return likeness{b.parent, b.node.Data, strings.TrimRight(class, "0123456789")}
}

// teasers marks the cards that point to other pages, and counts their text. A card has a linked
// title, a picture or a heading, and little text; and it is one of three or more siblings like it.
func (l *layout) teasers() (cards []bool, total tally) {
	const shortestTitle, longestCard = 10, 1200
	titled, adorned := make([]bool, len(l.boxes)), make([]bool, len(l.boxes))
	for _, ln := range l.lines {
		if ln.mostlyLinks() && ln.size >= shortestTitle {
			titled[ln.block] = true
		}
	}
	cards = make([]bool, len(l.boxes))
	found := map[likeness]int{}
	for i := len(l.boxes) - 1; i > 0; i-- {
		b := &l.boxes[i]
		titled[b.parent] = titled[b.parent] || titled[i]
		adorned[b.parent] = adorned[b.parent] || adorned[i] || b.tag() == atom.Img || dom.IsHeading(b.node)
		if cards[i] = titled[i] && adorned[i] && b.size < longestCard && b.tag() != atom.P; cards[i] {
			found[b.likeness()]++
		}
	}
	siblings := map[likeness]int{}
	for i := range l.boxes {
		if b := &l.boxes[i]; b.size > 0 && titled[b.parent] {
			if like := b.likeness(); found[like] >= 3 {
				siblings[like]++
			}
		}
	}
	counted := 0 // the end of the last card, so that cards within cards count once
	for i := range l.boxes {
		if !cards[i] {
			continue
		}
		b := &l.boxes[i]
		like := b.likeness()
		if cards[i] = found[like] >= 3 && !over(siblings[like]-found[like], 40, siblings[like]); cards[i] && i >= counted {
			total.add(b.tally)
			counted = b.end
		}
	}
	return cards, total
}

// amongCards reports whether a box lies in a card, or in a sibling of cards that is only too long to be one.
func (s *selection) amongCards(i int) bool {
	for ; i > 0; i = s.boxes[i].parent {
		b := &s.boxes[i]
		like := b.likeness()
		for j := b.parent + 1; j < s.boxes[b.parent].end; j = s.boxes[j].end {
			if s.cards[j] && (j == i || like.class != "" && s.boxes[j].likeness() == like) {
				return true
			}
		}
	}
	return false
}
