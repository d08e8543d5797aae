package extract

import (
	"golang.org/x/net/html"

	"sujip/internal/config"
	"sujip/internal/html/dom"
	htmlform "sujip/internal/html/form"
	"sujip/internal/html/query"
)

// Submission is the request that a page's form makes.
type Submission = htmlform.Submission

// Charset is what a page sends its links and forms in.
type Charset = query.Charset

// CharsetOf returns the one that the `encoding` of a source of HTML names. That of a file or an API says nothing of its URL.
func CharsetOf(source *config.Source) Charset {
	if source.Format != config.HTML || source.HTMLIn != "" {
		return ""
	}
	return dom.CharsetNamed(source.Encoding)
}

// AsksForPassword reports whether the page has a login form, though it may be no login page.
func (p *Parsed) AsksForPassword() bool { return p != nil && p.doc != nil && p.doc.HasPasswordInput() }

// press returns the request that clicking a next link or button sends by a form, or nil.
// The selector may name the control itself, its label, or what is round it.
func (s *openPage) press(n *html.Node) *Submission {
	isControl := func(n *html.Node) bool {
		_, _, postsBack := htmlform.PostBack(n)
		return postsBack || htmlform.IsSubmitButton(n)
	}
	control := n
	for inner := range n.Descendants() {
		if !isControl(control) && isControl(inner) {
			control = inner
		}
	}
	for outer := range n.Ancestors() {
		if !isControl(control) && isControl(outer) {
			control = outer
		}
	}
	// Without its own script, a button would send the form as it stands and get the same page again.
	if _, _, postsBack := htmlform.PostBack(control); !isControl(control) || isDisabled(control) || !postsBack && pagingCall(control) != "" {
		return nil
	}
	return htmlform.Press(s.doc, s.page.URL, control)
}
