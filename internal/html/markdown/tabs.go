package markdown

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
	"sujip/internal/html/tree"
)

// labelTabs reports whether n is a row of tabs whose panels it has found. Each panel is then written under its own label.
func (c *converter) labelTabs(n *html.Node) bool {
	var tabs, panels []*html.Node
	switch first := n.FirstChild; {
	case dom.Attr(n, "role") == "tablist":
		tabs = withRole(n, "tab")
		for outer, level := n.Parent, 0; outer != nil && level < 3 && len(panels) == 0; outer, level = outer.Parent, level+1 {
			panels = withRole(outer, "tabpanel")
		}
	case first != nil && (first.DataAtom == atom.Label || first.NextSibling != nil && first.NextSibling.DataAtom == atom.Label):
		// Tabs that need no script are labels of radio buttons, followed by a box of as many panels.
		next := n.NextSibling
		for next != nil && next.Type != html.ElementNode {
			next = next.NextSibling
		}
		if tabs = elements(n); next == nil || tabs[len(tabs)-1].DataAtom != atom.Label {
			return false
		}
		panels = elements(next)
	}
	if len(tabs) == 0 || len(tabs) != len(panels) || holds(n, panels[0]) {
		return false
	}
	for i, tab := range tabs {
		c.labels[panels[i]] = dom.Text(tab)
	}
	return true
}

// withRole returns the outermost elements of a role among the first nodes of n.
func withRole(n *html.Node, role string) []*html.Node {
	var found []*html.Node
	left := 500
	var visit func(*html.Node)
	visit = func(n *html.Node) {
		for child := n.FirstChild; child != nil && left > 0; child = child.NextSibling {
			if left--; dom.Attr(child, "role") == role {
				found = append(found, child)
			} else {
				visit(child)
			}
		}
	}
	visit(n)
	return found
}

func holds(outer, n *html.Node) bool {
	for ; n != nil; n = n.Parent {
		if n == outer {
			return true
		}
	}
	return false
}

// startsWithCode reports whether a block of code is among the first nodes of n.
func startsWithCode(n *html.Node) bool {
	inner := n.FirstChild
	for left := 20; inner != nil && left > 0; inner, left = tree.Following(inner, n), left-1 {
		if inner.DataAtom == atom.Pre {
			return true
		}
	}
	return false
}
