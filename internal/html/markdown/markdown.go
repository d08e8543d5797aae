// Package markdown writes HTML as CommonMark, with GitHub's tables and strikethrough.
// It never changes the tree that it is given, and writes no HTML but the <br> of a table's cell.
package markdown

import (
	"errors"
	"iter"
	"net/url"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
	"sujip/internal/html/tree"
)

// ErrTooLarge is the answer for markup whose links and indentation would make it many times its size.
var ErrTooLarge = errors.New("its Markdown would be over 16 times the size of the HTML")

const (
	maxGrowth = 16
	allowance = 256 << 10 // bytes that any page may have, whatever its size
)

// Options say how to write an element. The zero Options are usable.
type Options struct {
	Base *url.URL // what links are relative to
	// Replace gives the element to write in the place of another. A nil one leaves it out.
	Replace map[*html.Node]*html.Node
}

// Write returns an element as Markdown, without what is hidden inside it.
func Write(n *html.Node, options Options) (string, error) {
	c := converter{Options: options, labels: map[*html.Node]string{}}
	c.node(n)
	c.endParagraph()
	if c.tooLarge() {
		return "", ErrTooLarge
	}
	return string(c.out.text), nil
}

// FromString is Write for markup that is held in a string.
func FromString(markup string, base *url.URL) (string, error) {
	root, err := tree.Parse(markup)
	if err != nil {
		return "", err
	}
	return Write(root, Options{Base: base})
}

// FromText writes plain text so that it reads as it is, with its line breaks.
func FromText(text string) string {
	var spans []span
	for line := range strings.Lines(text) {
		spans = append(spans, span{text: line}, span{kind: lineBreak})
	}
	return writeSpans(spans, inParagraph)
}

// converter walks the tree. Text gathers in spans until its paragraph ends.
type converter struct {
	Options
	out   lines
	spans []span
	style style
	// oneLine is set in a heading or a cell, where the blocks inside become line breaks.
	oneLine bool
	labels  map[*html.Node]string // of the panels of tabs
	// read is about the size of the HTML so far, and added that of the addresses and rows made from it.
	read, added int
}

func (c *converter) tooLarge() bool {
	return max(len(c.out.text), c.added) > allowance+maxGrowth*c.read
}

func (c *converter) children(n *html.Node) {
	for child := n.FirstChild; child != nil && !c.tooLarge(); child = child.NextSibling {
		if shown := c.shown(child); shown != nil {
			c.node(shown)
		}
	}
}

// shown returns what to write for a node, or nil.
func (c *converter) shown(n *html.Node) *html.Node {
	if n.Type != html.ElementNode {
		return n
	}
	if other, replaced := c.Replace[n]; replaced {
		return other
	}
	if _, isPanel := c.labels[n]; dom.IsInert(n) || dom.Hidden(n) && !isPanel && !IsFolded(n) {
		return nil
	}
	return n
}

// IsFolded reports whether a hidden element is content that a click brings out: prose, or code in a tab.
func IsFolded(n *html.Node) bool {
	return dom.Folded(n) || dom.Attr(n, "role") == "tabpanel" || n.DataAtom != atom.Pre && startsWithCode(n)
}

func (c *converter) node(n *html.Node) {
	c.read += len(n.Data) + 2
	switch n.Type {
	case html.TextNode:
		c.spans = append(c.spans, span{text: n.Data, style: c.style})
	case html.ElementNode:
		if label := c.labels[n]; label != "" {
			c.block(func() { c.spans = append(c.spans, span{text: label, style: style{mark: strong}}) })
		}
		c.element(n)
	case html.DocumentNode:
		c.children(n)
	}
}

func (c *converter) element(n *html.Node) {
	switch n.DataAtom {
	case atom.Head, atom.Title, atom.Script, atom.Style, atom.Noscript, atom.Svg, atom.Iframe, atom.Object, atom.Video, atom.Audio,
		atom.Canvas, atom.Select, atom.Datalist, atom.Textarea, atom.Input, atom.Rt, atom.Rp, atom.Rtc, atom.Noembed, atom.Noframes:
	case atom.Button:
		if n.Parent != nil && (dom.IsHeading(n.Parent) || n.Parent.DataAtom == atom.Th) || inSentence(n) { // others are controls, such as "Copy"
			c.children(n)
		}
	case atom.Br:
		c.spans = append(c.spans, span{kind: lineBreak})
	case atom.Hr:
		c.rule()
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		c.heading(n)
	case atom.Pre, atom.Listing, atom.Xmp:
		c.codeBlock(n)
	case atom.Ul, atom.Ol, atom.Menu, atom.Dir:
		c.list(n)
	case atom.Dl:
		c.definitions(n)
	case atom.Table:
		c.table(n)
	case atom.Blockquote:
		c.quote(n)
	case atom.Summary, atom.Caption, atom.Legend, atom.Dt:
		c.block(func() { c.term(n) })
	case atom.Div, atom.Aside, atom.Section, atom.Nav:
		c.division(n)
	case atom.P, atom.Address, atom.Article, atom.Body, atom.Center, atom.Dd, atom.Details, atom.Dialog, atom.Fieldset, atom.Figcaption,
		atom.Figure, atom.Footer, atom.Form, atom.Header, atom.Hgroup, atom.Li, atom.Main, atom.Td, atom.Th, atom.Tr:
		c.block(func() { c.children(n) })
	default:
		c.inline(n)
	}
}

// inSentence reports whether an element has words straight before or after it.
func inSentence(n *html.Node) bool {
	for _, beside := range [...]*html.Node{n.PrevSibling, n.NextSibling} {
		if beside != nil && beside.Type == html.TextNode && strings.TrimSpace(beside.Data) != "" {
			return true
		}
	}
	return false
}

// hasWord reports whether any word of an element's classes is wanted.
func hasWord(n *html.Node, wanted func(word string) bool) bool {
	var buffer dom.WordBuffer
	for name := range classes(n) {
		for word := range dom.Words(name) {
			if wanted(string(word.Lower(&buffer))) {
				return true
			}
		}
	}
	return false
}

func classes(n *html.Node) iter.Seq[string] {
	for key, value := range dom.Attributes(n) {
		if key == "class" {
			return strings.FieldsSeq(value)
		}
	}
	return func(func(string) bool) {}
}

// elements returns the children of n that are elements.
func elements(n *html.Node) []*html.Node {
	var found []*html.Node
	for child := range n.ChildNodes() {
		if child.Type == html.ElementNode {
			found = append(found, child)
		}
	}
	return found
}
