package selector

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	"github.com/antchfx/xpath"
	"golang.org/x/net/html"

	"sujip/internal/value"
)

type xpathExpr struct {
	attr string
	xml  bool
	// A compiled expression keeps state while it runs, so each goroutine borrows its own.
	pool sync.Pool
}

func isXPath(text string) bool {
	text = strings.TrimLeft(text, "(")
	return strings.HasPrefix(text, "/") || strings.HasPrefix(text, "./") || strings.HasPrefix(text, "../")
}

func parseXPath(text string, xml bool) (*xpathExpr, error) {
	if _, err := xpath.Compile(text); err != nil {
		return nil, err
	}
	x := &xpathExpr{xml: xml, pool: sync.Pool{New: func() any { return xpath.MustCompile(text) }}}
	if rest, attr := cutAttr(text, xml); strings.HasSuffix(rest, "/") {
		x.attr = attr
	}
	return x, nil
}

func (x *xpathExpr) find(search *Search, n *html.Node) (nodes []*html.Node) {
	// The library reports a function's wrong argument by panicking, and can be stopped in no other way.
	defer func() {
		if cause := recover(); cause != nil {
			nodes, search.err = nil, cmp.Or(search.err, fmt.Errorf("the XPath cannot be evaluated: %v", cause))
		}
	}()
	expr := x.pool.Get().(*xpath.Expr)
	type spot struct {
		node *html.Node
		attr int
	}
	seen := map[spot]bool{}
	for matches := expr.Select(&navigator{search: search, item: n, node: n, attr: -1, xml: x.xml}); matches.MoveNext(); {
		at, ok := matches.Current().(*navigator)
		if !ok || at.node == nil || seen[spot{at.node, at.attr}] {
			continue
		}
		seen[spot{at.node, at.attr}] = true
		if at.attr >= 0 && !strings.EqualFold(at.LocalName(), x.attr) {
			nodes = append(nodes, &html.Node{Type: html.TextNode, Data: at.Value()})
		} else {
			nodes = append(nodes, at.node)
		}
	}
	x.pool.Put(expr)
	return nodes
}

// navigator walks the tree for XPath. To an absolute path the item is the document's only element,
// so that //a stays inside the item. A relative path may leave it, by an axis that says so.
type navigator struct {
	search *Search
	item   *html.Node
	node   *html.Node // nil at the root that stands above the item
	attr   int        // -1 on the node itself
	rooted bool
	xml    bool
}

func (n *navigator) NodeType() xpath.NodeType {
	switch {
	case n.node == nil || n.node.Type == html.DocumentNode:
		return xpath.RootNode
	case n.attr >= 0:
		return xpath.AttributeNode
	case n.node.Type == html.ElementNode:
		return xpath.ElementNode
	case n.node.Type == html.TextNode:
		return xpath.TextNode
	default:
		return xpath.CommentNode
	}
}

func (n *navigator) LocalName() string {
	switch {
	case n.node == nil || n.node.Type != html.ElementNode:
		return ""
	case n.attr >= 0 && n.xml:
		key := n.node.Attr[n.attr].Key
		return key[strings.IndexByte(key, ':')+1:]
	case n.attr >= 0:
		return n.node.Attr[n.attr].Key
	default:
		return n.node.Data
	}
}

func (n *navigator) Prefix() string {
	switch {
	case !n.xml || n.node == nil:
		return ""
	case n.attr >= 0:
		key := n.node.Attr[n.attr].Key
		return key[:max(0, strings.IndexByte(key, ':'))]
	default:
		return n.node.Namespace
	}
}

func (n *navigator) Value() string {
	node := n.node
	switch {
	case node == nil:
		node = n.item
	case n.attr >= 0:
		return node.Attr[n.attr].Val
	case node.Type == html.TextNode || node.Type == html.CommentNode:
		return value.Compose(node.Data)
	}
	var text strings.Builder
	for inner := range node.Descendants() {
		n.spend(1 + len(inner.Data)/16)
		if inner.Type == html.TextNode {
			text.WriteString(inner.Data)
		}
	}
	return value.Compose(text.String())
}

func (n *navigator) Copy() xpath.NodeNavigator {
	clone := *n
	return &clone
}

func (n *navigator) MoveToRoot() {
	n.node, n.attr, n.rooted = nil, -1, true
	if n.item.Type == html.DocumentNode {
		n.node = n.item
	}
}

func (n *navigator) MoveToParent() bool {
	switch {
	case n.attr >= 0:
		n.attr = -1
		return true
	case n.node == nil || n.node.Parent == nil:
		return false
	case n.rooted && n.node == n.item:
		n.node = nil
		return true
	default:
		return n.move(n.node.Parent)
	}
}

func (n *navigator) MoveToNextAttribute() bool {
	if n.node == nil || n.attr+1 >= len(n.node.Attr) {
		return false
	}
	n.attr++
	return true
}

func (n *navigator) MoveToChild() bool {
	if n.node == nil {
		return n.move(n.item)
	}
	return n.attr < 0 && n.move(n.node.FirstChild)
}

func (n *navigator) MoveToFirst() bool {
	return n.hasSiblings() && n.node.PrevSibling != nil && n.move(n.node.Parent.FirstChild)
}

func (n *navigator) MoveToNext() bool { return n.hasSiblings() && n.move(n.node.NextSibling) }

func (n *navigator) MoveToPrevious() bool { return n.hasSiblings() && n.move(n.node.PrevSibling) }

func (n *navigator) MoveTo(other xpath.NodeNavigator) bool {
	to, ok := other.(*navigator)
	if ok {
		*n = *to
	}
	return ok
}

func (n *navigator) hasSiblings() bool {
	return n.node != nil && n.attr < 0 && (!n.rooted || n.node != n.item)
}

func (n *navigator) move(to *html.Node) bool {
	n.spend(1)
	if to != nil {
		n.node = to
	}
	return to != nil
}

func (n *navigator) spend(steps int) {
	if !n.search.Spend(steps) {
		panic(ErrTooCostly)
	}
}
