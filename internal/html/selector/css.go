package selector

import (
	"slices"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

// Cascadia tests single elements. Combinators and positions are worked out here, because it
// counts siblings afresh for each element and backtracks, which a long or deep page makes endless.

// group is selectors with commas between them. Each is held by its last compound.
type group []*compound

// compound is the conditions on one element, and its relation to the compound on its left.
type compound struct {
	tag        string // "" for any
	prefix     string // of an XML element; "" for any
	xml        bool
	simple     cascadia.Sel // nil when the tag says it all
	positions  []position
	not        []group
	inside     []inside
	scope      bool
	combinator byte // ' ', '>', '+' or '~'
	left       *compound
}

// position is :nth-child(an+b) or one of its kin.
type position struct {
	a, b         int
	last, ofType bool
}

// outcome says how far a mismatch reaches, so that hopeless candidates are not tried.
type outcome int

const (
	matched outcome = iota
	notHere
	noSibling
	noAncestor
)

func (g group) match(s *Search, n, scope *html.Node) bool {
	for _, c := range g {
		if c.match(s, n, scope) == matched {
			return true
		}
	}
	return false
}

func (c *compound) match(s *Search, n, scope *html.Node) outcome {
	if !c.holds(s, n, scope) {
		return notHere
	}
	switch c.combinator {
	case ' ':
		for up := n.Parent; up != nil && s.Spend(1); up = up.Parent {
			if result := c.left.match(s, up, scope); result == matched || result == noAncestor {
				return result
			}
		}
		return noAncestor
	case '>':
		if n.Parent == nil {
			return noAncestor
		}
		return c.left.match(s, n.Parent, scope)
	case '+':
		if before := previousElement(n); before != nil {
			return c.left.match(s, before, scope)
		}
		return noSibling
	case '~':
		if s.anyBefore(c.left, n, scope) {
			return matched
		}
		return noSibling
	default:
		return matched
	}
}

func (c *compound) holds(s *Search, n, scope *html.Node) bool {
	if c.scope && n != scope || !c.scope && n.Type != html.ElementNode ||
		c.tag != "" && n.Data != c.tag || c.prefix != "" && n.Namespace != c.prefix {
		return false
	}
	if c.simple != nil && (c.xml && !c.simple.Match(withLowerAttributes(n)) || !c.xml && !c.simple.Match(n)) {
		return false
	}
	for _, p := range c.positions {
		if !p.holds(s.place(n)) {
			return false
		}
	}
	for _, g := range c.not {
		if g.match(s, n, scope) {
			return false
		}
	}
	for _, condition := range c.inside {
		if !condition.holds(s, n, scope) {
			return false
		}
	}
	return true
}

func (p position) holds(at place) bool {
	index := at.child
	switch {
	case p.last && p.ofType:
		index = at.lastOfType
	case p.last:
		index = at.lastChild
	case p.ofType:
		index = at.ofType
	}
	if index -= p.b; p.a == 0 {
		return index == 0
	}
	return index%p.a == 0 && index/p.a >= 0
}

type siblingKey struct {
	compound *compound
	node     *html.Node
	scope    *html.Node // nil unless the answer depends on it
}

// anyBefore reports whether an earlier sibling of n matches c.
func (s *Search) anyBefore(c *compound, n, scope *html.Node) bool {
	key := siblingKey{compound: c}
	if c.scoped() {
		key.scope = scope
	}
	if s.before == nil {
		s.before = map[siblingKey]bool{}
	}
	found := false
	for key.node = previousElement(n); key.node != nil && s.Spend(1); key.node = previousElement(key.node) {
		if found = c.match(s, key.node, scope) == matched; found {
			break
		}
		if known, ok := s.before[key]; ok {
			found = known
			break
		}
	}
	key.node = n
	s.before[key] = found
	return found
}

func (c *compound) scoped() bool {
	return c.scope || slices.ContainsFunc(c.not, group.scoped) || c.left != nil && c.left.scoped()
}

func (g group) scoped() bool { return slices.ContainsFunc(g, (*compound).scoped) }

func previousElement(n *html.Node) *html.Node {
	for n = n.PrevSibling; n != nil && n.Type != html.ElementNode; {
		n = n.PrevSibling
	}
	return n
}
