package content

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Sizes count characters other than white space. A Korean, Chinese
// or Japanese character counts as three, which is about how much it says.
const (
	sentence  = 40
	shortText = 250
	longText  = 1000
)

// layout is a page flattened into document order, so that every question about
// an element is a sum or a range, and every pass over the page is linear.
type layout struct {
	boxes []box // the first is the document
	runs  []run
	lines []line // of the runs that are left

	slots      [][2]*html.Node // each slot for a streamed segment, and the segment that fills it
	scriptless bool            // it was made from a noscript element
}

// box is an element. Its descendants are the boxes after it, up to end.
type box struct {
	node        *html.Node
	parent, end int
	from, to    int // its runs
	hint        hint
	inline      bool
	anchored    bool // it holds the headline or the main element, so it is no clutter whatever its name
	dropped     bool
	tally
}

// tally counts the text that is left in a box.
type tally struct {
	size         int
	linked       int // the part of size that is in links
	prose        int // the part of size that reads as sentences
	lines, links int
}

func (t *tally) add(other tally) {
	t.size += other.size
	t.linked += other.linked
	t.prose += other.prose
	t.lines += other.lines
	t.links += other.links
}

// weight is how much of a page's substance the text is likely to be.
func (t tally) weight() int { return t.unlinkedWeight() + t.linked/5 }

func (t tally) unlinkedWeight() int { return t.prose + (t.size-t.prose-t.linked)*2/5 }

func (t tally) mostlyLinks() bool { return over(t.linked, 80, t.size) }

// over reports whether part is more than a percentage of whole.
func over(part, percent, whole int) bool { return int64(part)*100 > int64(whole)*int64(percent) }

func (b *box) is(h hint) bool { return b.hint&h != 0 }

func (b *box) tag() atom.Atom { return b.node.DataAtom }

// run is a text node.
type run struct {
	text    string
	box     int // the element that holds it
	block   int // the nearest element that is not inline
	line    int
	size    int
	gap     gap
	linked  bool
	code    bool // its white space counts
	dropped bool
}

// line is the runs between two breaks: a paragraph, a list item or a table's row.
type line struct {
	from, to int
	block    int
	tally
}

// left counts all the text that has not been dropped.
func (l *layout) left() tally { return l.boxes[0].tally }

// holds reports whether box inner is box outer or lies inside it.
func (l *layout) holds(outer, inner int) bool { return outer <= inner && inner < l.boxes[outer].end }

// measure groups the runs that are left into lines, and counts them into every box.
func (l *layout) measure() {
	l.lines = l.lines[:0]
	for i := range l.boxes {
		l.boxes[i].tally = tally{}
	}
	for from := 0; from < len(l.runs); {
		to := from + 1
		for to < len(l.runs) && l.runs[to].gap < lineGap {
			to++
		}
		l.measureLine(from, to)
		from = to
	}
	for i := len(l.boxes) - 1; i > 0; i-- {
		b := &l.boxes[i]
		if b.linked > 0 && b.tag() == atom.A {
			b.links++
		}
		l.boxes[b.parent].add(b.tally)
	}
}

func (l *layout) measureLine(from, to int) {
	ln := line{from: from, to: to, block: l.runs[from].block}
	for i := from; i < to; i++ {
		r := &l.runs[i]
		r.line = len(l.lines)
		if r.dropped {
			continue
		}
		ln.size += r.size
		l.boxes[r.box].size += r.size
		if r.linked {
			ln.linked += r.size
			l.boxes[r.box].linked += r.size
		}
	}
	if ln.size == 0 {
		return
	}
	if plain := ln.size - ln.linked; plain >= sentence && !over(ln.linked, 60, ln.size) {
		ln.prose = plain
		for i := from; i < to; i++ {
			if r := &l.runs[i]; !r.dropped && !r.linked {
				l.boxes[r.box].prose += r.size
			}
		}
	}
	l.boxes[ln.block].lines++
	l.lines = append(l.lines, ln)
}

// dropIf drops the outermost boxes that have text and are unwanted.
// The counts that unwanted sees are those from before the call.
func (l *layout) dropIf(unwanted func(i int, b *box) bool) {
	for i := 1; i < len(l.boxes); {
		b := &l.boxes[i]
		switch {
		case b.size == 0:
			i = b.end
		case unwanted(i, b):
			b.dropped = true
			l.drop(b.from, b.to)
			i = b.end
		default:
			i++
		}
	}
	l.measure()
}

// keepOnly drops all text outside a box.
func (l *layout) keepOnly(i int) {
	l.drop(0, l.boxes[i].from)
	l.drop(l.boxes[i].to, len(l.runs))
	l.measure()
}

func (l *layout) drop(from, to int) {
	for i := from; i < to; i++ {
		l.runs[i].dropped = true
	}
}

// inSentence reports whether a box with text is a few words of a longer sentence.
func (l *layout) inSentence(b *box) bool {
	if !b.inline || b.lines > 1 || l.runs[b.from].line >= len(l.lines) {
		return false
	}
	ln := l.lines[l.runs[b.from].line]
	return ln.prose > 0 && ln.size > 2*b.size
}

// longestFlow returns the box whose own paragraphs and lists hold the most prose, and how much that is.
func (l *layout) longestFlow() (best, prose int) {
	owner, sums := make([]int, len(l.boxes)), make([]int, len(l.boxes))
	for i := 1; i < len(l.boxes); i++ {
		b := &l.boxes[i]
		owner[i] = i
		if b.lines <= 1 || isTextBlock(b.tag()) {
			owner[i] = owner[b.parent]
		}
	}
	for _, ln := range l.lines {
		i := owner[ln.block]
		if sums[i] += ln.prose; sums[i] > sums[best] {
			best = i
		}
	}
	return best, sums[best]
}

func isTextBlock(tag atom.Atom) bool {
	switch tag {
	case atom.P, atom.Ul, atom.Ol, atom.Li, atom.Blockquote, atom.Pre:
		return true
	default:
		return false
	}
}
