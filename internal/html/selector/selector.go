// Package selector compiles and runs the selectors of a config: CSS, XPath and JSON paths.
package selector

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// allSteps bounds one call of All to a few seconds.
const allSteps = 200_000_000

// Selector finds nodes in an HTML tree. It is safe for concurrent use.
type Selector struct {
	attr  string
	css   group
	xpath *xpathExpr

	entersNoscript bool
}

// Parse compiles CSS, CSS@attribute, @attribute, "." or XPath.
func Parse(text string) (*Selector, error) { return parse(text, false) }

func parse(text string, xml bool) (*Selector, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, errors.New(`the selector is empty: write "." for the item's own text`)
	}
	if isXPath(text) || xml && indexOutside(text, "/") < len(text) {
		expr, err := parseXPath(text, xml)
		if err != nil {
			return nil, fmt.Errorf("%q is not valid XPath: %w", text, err)
		}
		return &Selector{attr: expr.attr, xpath: expr, entersNoscript: EntersNoscript(text)}, nil
	}
	css, attr := cutAttr(text, xml)
	s := &Selector{attr: attr, entersNoscript: EntersNoscript(text)}
	if css == "" || css == "." {
		return s, nil
	}
	var err error
	if s.css, err = parseGroup(css, xml); err != nil {
		return nil, fmt.Errorf("%q is not a valid CSS selector: %w", text, err)
	}
	return s, nil
}

// cutAttr splits "a@href". An @ inside brackets or quotes is followed by a closer, which no name has.
func cutAttr(text string, xml bool) (css, attr string) {
	at := strings.LastIndexByte(text, '@')
	if at < 0 || !isAttrName(text[at+1:]) || strings.HasSuffix(text[:at], `\`) {
		return text, ""
	}
	if attr = text[at+1:]; !xml {
		attr = strings.ToLower(attr)
	}
	return strings.TrimSpace(text[:at]), attr
}

func isAttrName(name string) bool {
	return name != "" && !strings.ContainsAny(name, " \t\r\n\"'()[]<>=/,|*@")
}

// Attr returns the attribute that the selector reads, or "" when it reads text.
func (s *Selector) Attr() string { return s.attr }

// All returns the matches inside n, n included. Where the selector reads an attribute, they are its elements.
// A search that fails matches nothing; a Search says why.
func (s *Selector) All(n *html.Node) []*html.Node {
	search := NewSearch(allSteps)
	if nodes := slices.Collect(search.Matches(s, n)); search.Err() == nil {
		return nodes
	}
	return nil
}
