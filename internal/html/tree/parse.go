// Package tree parses HTML into the tree that golang.org/x/net/html makes, at a fraction of the cost.
//
// That parser copies every name, value and text, and allocates each node by itself. The builder here
// takes nodes from blocks and leaves strings in the page. It knows the rules that ordinary pages need;
// at any other it gives up, and the full parser reads the page instead. The tree is the same either way.
package tree

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/net/html"
)

const (
	// MaxDepth is how deeply elements may nest. The full parser sets it.
	MaxDepth = 512
	// MaxElements bounds the memory that a page of tiny elements takes.
	MaxElements = 1_000_000
)

// The reasons for which a page is refused.
var (
	ErrTooDeep  = fmt.Errorf("the HTML is nested more than %d deep", MaxDepth)
	ErrTooLarge = fmt.Errorf("the HTML has more than %d elements", MaxElements)
	ErrTangled  = errors.New("the HTML leaves too many tags open to be read")
)

// Parse returns the tree of a page in UTF-8. The tree's strings share the page's memory: clone those that outlive it.
func Parse(text string) (*html.Node, error) { return new(Blocks).Parse(text) }

// Parse is the function of that name, for a tree that may be released.
func (b *Blocks) Parse(text string) (*html.Node, error) {
	if root := build(text, b); root != nil {
		return root, nil
	}
	if err := checkCost(text); err != nil {
		return nil, err
	}
	root, err := html.Parse(strings.NewReader(text))
	if err != nil { // nothing else makes it fail on text in memory
		return nil, ErrTooDeep
	}
	return root, nil
}

// Following returns the node after n in document order, inside top. A loop over it costs less than Descendants.
func Following(n, top *html.Node) *html.Node {
	if n.FirstChild != nil {
		return n.FirstChild
	}
	for ; n != top; n = n.Parent {
		if n.NextSibling != nil {
			return n.NextSibling
		}
	}
	return nil
}
