package content

import (
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// kind is the sort of page, which decides what counts as its content.
type kind uint8

const (
	general kind = iota // sections of equal rank: a service page, a manual, a table
	article             // one flow of paragraphs
	product
	thread  // the replies are content
	listing // the teasers are content
)

// selection narrows a page down to its content.
type selection struct {
	*layout
	kind      kind
	headline  int // its box, or 0
	container int
	cards     []bool
}

// newSelection returns the page without what is never content: its frame, its asides and what is hidden.
func newSelection(root *html.Node, d *declared) *selection {
	return anchoredSelection(root, d).withoutFrame()
}

func (s *selection) withoutFrame() *selection {
	s.dropClutter()
	s.dropComments()
	return s
}

// clone costs much less than flattening the page again.
func (s *selection) clone() *selection {
	twin, l := *s, *s.layout
	l.boxes, l.runs, l.lines = slices.Clone(l.boxes), slices.Clone(l.runs), slices.Clone(l.lines)
	twin.layout = &l
	return &twin
}

// anchoredSelection returns the whole page, with the boxes marked that hold its headline or its main element.
func anchoredSelection(root *html.Node, d *declared) *selection {
	s := &selection{layout: flatten(root), kind: d.kind()}
	headline, _ := d.headline()
	framed := make([]bool, len(s.boxes))
	for i := len(s.boxes) - 1; i > 0; i-- {
		b := &s.boxes[i]
		if b.node == headline {
			s.headline = i
		}
		if b.anchored || b.node == headline && b.linked == 0 || b.is(primary) && b.size > 0 || b.is(body) && b.prose > longText {
			b.anchored, s.boxes[b.parent].anchored = true, true
		}
		// A header with a menu or a logo in it is the site's, and so is the date that it shows.
		if framed[i] && b.is(banner) && !b.anchored {
			b.hint |= navigation
		}
		framed[b.parent] = framed[b.parent] || framed[i] || b.is(navigation)
	}
	return s
}

// dropClutter believes a hint only so far: wrappers have names such as "sidebar-layout",
// and a menu that was never closed swallows the page.
func (s *selection) dropClutter() {
	all := s.left()
	s.dropIf(func(_ int, b *box) bool {
		swallowed := b.prose > longText && over(b.weight(), 90, all.weight())
		return b.is(certain) && !b.anchored && !swallowed && (b.is(hidden) || !s.inSentence(b))
	})
	all = s.left()
	s.dropIf(func(_ int, b *box) bool {
		switch {
		case !b.is(clutter) || b.anchored:
			return false
		case b.hint&clutter == hidden && b.prose >= 3*sentence && s.kind != article:
			return false // folded text, such as an answer under its question
		case !b.is(hidden) && s.inSentence(b):
			return false
		case !b.is(hidden) && b.prose > longText && over(b.prose, 70, b.size) && over(b.prose, 25, all.prose):
			return false // it reads like content, whatever it is called
		default:
			return !over(b.weight(), 50, all.weight()) || b.is(navigation) && b.mostlyLinks() || b.is(hidden|control) && b.size < shortText
		}
	})
}

func (s *selection) dropComments() {
	if s.kind == thread {
		return
	}
	all := s.left()
	s.dropIf(func(_ int, b *box) bool {
		if !b.is(comments) || b.anchored || s.inSentence(b) {
			return false
		}
		// A page that is nearly all comments is a discussion, unless it says that it is an article and has one.
		return !over(b.weight(), 85, all.weight()) || s.kind == article && all.prose-b.prose > 2*sentence
	})
}

// narrow drops everything else that is not content.
func (s *selection) narrow() {
	s.enterMain()
	s.classify()
	s.enterContainer()
	s.dropExtras()
	s.dropLines()
}

func (s *selection) enterMain() {
	for i := range s.boxes {
		b := &s.boxes[i]
		if b.is(primary) && over(b.weight(), 20, s.left().weight()) {
			s.container = i
			s.keepOnly(i)
			return
		}
	}
}

// classify corrects the page's own word for its kind by its shape, and drops teasers unless they are the point.
func (s *selection) classify() {
	var teasers tally
	s.cards, teasers = s.teasers()
	flow, prose := s.longestFlow()
	weight, all := teasers.weight(), s.left().weight()
	many := over(weight, 35, all) || s.kind == general && over(teasers.size, 40, s.left().size)
	switch {
	case s.kind == thread:
		return
	case many && (s.canBeListing(prose, over(weight, 80, all)) || s.kind != product && !s.hasBody() && s.amongCards(flow)):
		s.kind = listing
		return
	case s.kind != general || !over(weight, 25, all):
		// Cards within the flow of the text are its own list, as in "ten tools to try".
		s.dropIf(func(i int, b *box) bool {
			return s.cards[i] && !b.anchored && (flow == 0 || prose < shortText || !s.holds(flow, i))
		})
		flow, prose = s.longestFlow()
	}
	switch all = s.left().weight(); {
	case s.kind == general && (over(prose, 60, all) || s.hasBody() && over(prose, 70, s.left().prose)):
		s.kind = article
	case s.kind == article && !over(prose, 25, all) && !s.hasBody():
		s.kind = general
	}
	if s.kind == article && s.isOneOfPosts(flow) {
		s.kind = thread
	}
}

// isOneOfPosts reports whether a text is one of several from one template, each under its own byline.
func (s *selection) isOneOfPosts(flow int) bool {
	first := &s.boxes[flow]
	class := attr(first.node, "class")
	posts, credited := 0, false
	for i := 1; class != "" && i < len(s.boxes); i++ {
		b := &s.boxes[i]
		credited = credited || b.is(credit) && b.size > 0
		if b.prose > 0 && b.tag() == first.tag() && attr(b.node, "class") == class {
			if credited && b.parent != first.parent {
				posts++
			}
			credited, i = false, b.end-1
		}
	}
	return posts >= 2
}

// canBeListing reports whether a page with many teasers lacks a text of its own. Many sites
// declare every page an article, and a shop's list declares the products in it.
func (s *selection) canBeListing(prose int, onlyTeasers bool) bool {
	switch s.kind {
	case article:
		return prose < 10*sentence && !s.hasBody()
	case product:
		return prose < shortText && onlyTeasers
	default:
		return prose < longText
	}
}

// hasBody reports whether the page marks one element as an article's text.
func (s *selection) hasBody() bool {
	count := 0
	for i := 1; i < len(s.boxes); i++ {
		if b := &s.boxes[i]; b.is(body) && b.size > 0 {
			if count++; b.prose == 0 || over(b.linked, 20, b.size) {
				return false
			}
			i = b.end - 1
		}
	}
	return count == 1
}

// enterContainer keeps the innermost box that holds most of what is left.
func (s *selection) enterContainer() {
	weigh, share := tally.weight, 85
	if s.kind == article {
		weigh, share = tally.unlinkedWeight, 70
	}
	all, best := weigh(s.left()), s.container
	// Prices and key facts stand by the headline, and weigh little beside a description.
	titled := (s.kind == product || s.kind == general) && s.headline > 0 && s.boxes[s.headline].size > 0
	for i := range s.boxes {
		b := &s.boxes[i]
		marked := s.kind == article && b.is(body) && over(weigh(b.tally), 35, all)
		if titled && !s.holds(i, s.headline) {
			continue
		}
		if s.holds(best, i) && (marked || b.lines > 1 && over(weigh(b.tally), share, all) && !b.isList()) {
			best = i
		}
	}
	s.container = s.withTwins(best)
	s.keepOnly(s.container)
}

// isList reports whether an element is only ever a part of a text, whose introduction stands beside it.
func (b *box) isList() bool {
	tag := b.tag()
	return isTextBlock(tag) && tag != atom.Li || tag == atom.Dl || b.is(tabular) && (tag == atom.Table || tag == atom.Tbody)
}

// withTwins widens a box to its parent if the text goes on in a sibling of the same class,
// as it does where pictures or adverts cut an article into parts.
func (s *selection) withTwins(best int) int {
	i := best
	for i > 0 && s.boxes[s.boxes[i].parent].size == s.boxes[i].size && !s.boxes[i].is(primary) {
		i = s.boxes[i].parent
	}
	b := &s.boxes[i]
	class := attr(b.node, "class")
	for j := b.parent + 1; i > 0 && class != "" && j < s.boxes[b.parent].end; j = s.boxes[j].end {
		if twin := &s.boxes[j]; j != i && over(twin.prose, 80, twin.size) && attr(twin.node, "class") == class {
			return b.parent
		}
	}
	return best
}
