package selector

import (
	"regexp"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

var pastNoscript = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)noscript(?:[.#:][\w-]+|\[[^\]]*\])*(?:\s*>|\s+[^\s,@+~|)]|/[^@]|:has\()`)
})

// EntersNoscript reports whether a selector looks for elements inside a noscript element, and not for its text.
func EntersNoscript(text string) bool {
	return strings.Contains(text, "noscript") && pastNoscript().MatchString(strings.ReplaceAll(text, "/text()", ""))
}

// SkipNoscripts is for a tree whose noscript elements have been opened. What they hold is mostly a copy of what
// stands beside them, so from then on only a selector that enters them finds it.
func (s *Search) SkipNoscripts() { s.skipsNoscripts = true }

// hides reports whether a match lies in a noscript element below top, which the selector does not enter.
func (s *Search) hides(sel *Selector, n, top *html.Node) bool {
	if !s.skipsNoscripts || sel.entersNoscript {
		return false
	}
	for ; n != top && n.Parent != nil && n.Parent != top && s.Spend(1); n = n.Parent {
		if n.Parent.DataAtom == atom.Noscript {
			return true
		}
	}
	return false
}
