package selector

import (
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"sujip/internal/html/tree"
	"sujip/internal/value"
)

// The pseudo-classes that look inside an element are worked out here, so that their cost counts against the search.

// inside is one such condition.
type inside interface {
	holds(s *Search, n, scope *html.Node) bool
}

// has is :has() or :haschild().
type has struct {
	group    group
	children bool // only its children count
	relative bool // the group starts from the element, as in :has(> a)
}

func parseHas(argument string, children, xml bool) (inside, error) {
	g, err := parseGroup(argument, xml)
	return &has{group: g, children: children, relative: g.scoped()}, err
}

type hasKey struct {
	has  *has
	node *html.Node
}

func (h *has) holds(s *Search, n, _ *html.Node) bool {
	if h.children || h.relative {
		for at := n.FirstChild; at != nil && s.Spend(1); at = h.next(at, n) {
			if at.Type == html.ElementNode && h.group.match(s, at, n) {
				return true
			}
		}
		return false
	}
	// Remembering each element's answer makes nested :has() cost no more than one pass over the page each.
	if n.FirstChild == nil {
		return false
	}
	found, known := s.holding[hasKey{h, n}]
	if known {
		return found
	}
	const costOfRemembering = 10
	for child := n.FirstChild; child != nil && !found && s.Spend(costOfRemembering); child = child.NextSibling {
		found = child.Type == html.ElementNode && (h.group.match(s, child, nil) || h.holds(s, child, nil))
	}
	if s.holding == nil {
		s.holding = map[hasKey]bool{}
	}
	s.holding[hasKey{h, n}] = found
	return found
}

func (h *has) next(at, top *html.Node) *html.Node {
	if h.children {
		return at.NextSibling
	}
	return tree.Following(at, top)
}

// textTest is :contains(), :matches() or their forms for an element's own text.
type textTest struct {
	test cascadia.Sel
	own  bool
}

func parseTextTest(pseudo string, own bool) (inside, error) {
	test, err := cascadia.Parse(":" + value.Compose(pseudo))
	return textTest{test, own}, err
}

// holds gives cascadia a stand-in with the element's text, composed as a field's is.
func (t textTest) holds(s *Search, n, _ *html.Node) bool {
	var text strings.Builder
	for at := n.FirstChild; at != nil && s.Spend(2+len(at.Data)/4); {
		if at.Type == html.TextNode {
			text.WriteString(at.Data)
		}
		if t.own {
			at = at.NextSibling
		} else {
			at = tree.Following(at, n)
		}
	}
	words := &html.Node{Type: html.TextNode, Data: value.Compose(text.String())}
	return s.err == nil && t.test.Match(&html.Node{Type: html.ElementNode, FirstChild: words, LastChild: words})
}
