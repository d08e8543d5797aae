package selector

import (
	"errors"
	"iter"
	"time"

	"golang.org/x/net/html"

	"sujip/internal/html/tree"
)

// ErrTooCostly means that a search used up its steps or its time.
var ErrTooCostly = errors.New("the selector takes too long on this page")

// MaxTime bounds a search whose steps are dear, as they are on elements with huge attributes.
// The steps are the usual bound, because they give the same answer on a busy machine.
const MaxTime = 10 * time.Second

// stepsPerLook is how often the clock is read.
const stepsPerLook = 1024

// Search runs selectors on one tree, which must not change meanwhile. It remembers what it learns of
// siblings, so that asking once for each row of a long list costs no more than asking once for the list.
type Search struct {
	left     int
	nextLook int // the clock is read when left falls below it
	deadline time.Time
	err      error
	places   map[*html.Node]place
	before   map[siblingKey]bool
	holding  map[hasKey]bool

	skipsNoscripts bool
}

// NewSearch returns a Search that gives up after visiting that many nodes.
func NewSearch(steps int) *Search { return &Search{left: steps} }

// NewTimedSearch returns a Search that also gives up MaxTime after its first steps.
func NewTimedSearch(steps int) *Search {
	return &Search{left: steps, nextLook: max(0, steps-stepsPerLook)}
}

// Err returns what ended the search early. Once there is an error, nothing matches.
func (s *Search) Err() error { return s.err }

// Left returns how many steps the search may still take.
func (s *Search) Left() int { return s.left }

// Spend counts work against the search's steps, and reports whether it may go on.
func (s *Search) Spend(steps int) bool {
	if s.left -= steps; s.left < s.nextLook {
		s.look()
	}
	return s.err == nil
}

func (s *Search) look() {
	now := time.Now()
	if s.deadline.IsZero() {
		s.deadline = now.Add(MaxTime)
	}
	if s.nextLook = max(0, s.left-stepsPerLook); s.err == nil && (s.left < 0 || now.After(s.deadline)) {
		s.err = ErrTooCostly
	}
}

// Matches yields the matches inside n, n included. Where the selector reads an attribute, they are its elements.
func (s *Search) Matches(sel *Selector, n *html.Node) iter.Seq[*html.Node] {
	return func(yield func(*html.Node) bool) {
		switch {
		case sel.xpath != nil:
			for _, match := range sel.xpath.find(s, n) {
				if !s.hides(sel, match, n) && !yield(match) {
					return
				}
			}
		case sel.css != nil:
			for at := n; at != nil && s.Spend(1); at = tree.Following(at, n) {
				if at.Type == html.ElementNode && sel.css.match(s, at, n) && !s.hides(sel, at, n) && !yield(at) {
					return
				}
			}
		default:
			yield(n)
		}
	}
}

// place is an element's position among its siblings, from 1.
type place struct{ child, lastChild, ofType, lastOfType int }

func (s *Search) place(n *html.Node) place {
	if n.Parent == nil {
		return place{1, 1, 1, 1}
	}
	if p, ok := s.places[n]; ok {
		return p
	}
	if s.places == nil {
		s.places = map[*html.Node]place{}
	}
	count, ofType := 0, map[string]int{}
	for sibling := range n.Parent.ChildNodes() {
		if sibling.Type == html.ElementNode {
			count++
			ofType[sibling.Data]++
			s.places[sibling] = place{child: count, ofType: ofType[sibling.Data]}
		}
	}
	for sibling := range n.Parent.ChildNodes() {
		if p, ok := s.places[sibling]; ok {
			p.lastChild, p.lastOfType = count+1-p.child, ofType[sibling.Data]+1-p.ofType
			s.places[sibling] = p
		}
	}
	return s.places[n]
}
