package body

import (
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
)

// names returns what an element's author called it, as lower-case words with a space on each side of each.
func names(n *html.Node) string {
	var out strings.Builder
	add := func(name string) {
		out.WriteByte(' ')
		last := ' '
		for _, r := range name {
			switch {
			case !unicode.IsLetter(r):
				r = ' '
			case unicode.IsUpper(r) && unicode.IsLower(last):
				out.WriteByte(' ')
			}
			if r != ' ' || last != ' ' {
				out.WriteRune(unicode.ToLower(r))
			}
			last = r
		}
	}
	if strings.Contains(n.Data, "-") {
		add(n.Data)
	}
	for _, attr := range n.Attr {
		switch attr.Key {
		case "class":
			for class := range strings.FieldsSeq(attr.Val) {
				// These say what the element has or how it looks, and not what it is.
				if !strings.ContainsAny(class, ":[") && !hasAny(class, "has-", "with-", "no-") {
					add(class)
				}
			}
		case "id", "itemprop", "data-testid", "data-test", "data-qa", "data-cy", "data-ui", "data-automation", "data-automation-id":
			add(attr.Val)
		}
	}
	return out.String() + " "
}

// isChrome reports whether an element is, by its tag or its names, the site around the posting.
func isChrome(n *html.Node, names string) bool {
	switch n.DataAtom {
	case atom.Html, atom.Body, atom.Main:
		return false
	case atom.Nav, atom.Footer, atom.Aside, atom.Form, atom.Dialog:
		return true
	}
	switch dom.Attr(n, "role") {
	case "navigation", "contentinfo", "complementary", "search", "dialog", "alertdialog", "menu", "menubar":
		return true
	}
	for word := range strings.FieldsSeq(names) {
		switch word {
		case "nav", "navbar", "navigation", "menu", "gnb", "lnb", "snb", "breadcrumb", "breadcrumbs", "footer", "sidebar", "aside",
			"cookie", "cookies", "consent", "modal", "popup", "dropdown", "newsletter", "subscribe", "share", "sharing", "social",
			"similar", "related", "recommend", "recommended", "recommendations", "ads", "advert", "advertisement", "promo",
			"pagination", "paging", "comments", "skip", "login", "signin", "signup", "toast":
			return true
		}
	}
	return isHidden(n)
}

func isHidden(n *html.Node) bool {
	for _, attr := range n.Attr {
		switch attr.Key {
		case "hidden":
			return true
		case "style":
			if hasAny(strings.ReplaceAll(attr.Val, " ", ""), "display:none", "visibility:hidden") {
				return true
			}
		case "class":
			for class := range strings.FieldsSeq(attr.Val) {
				switch class {
				case "sr-only", "visually-hidden", "screen-reader-text", "blind":
					return true
				case "hidden", "d-none":
					// "hidden md:block" shows on a desktop.
					return !hasAny(attr.Val, ":", "d-md-", "d-lg-", "d-sm-")
				}
			}
		}
	}
	return false
}

// namesDescription reports whether an element is named as a job's description.
func namesDescription(names string) bool {
	return hasAny(names, " job ", " jobs ", " posting ", " vacancy ", " position ", " recruit ") &&
		hasAny(names, " description ", " desc ", " detail ", " details ", " content ", " body ") ||
		hasAny(names, " jobdescription ", " jobdetail", " jd ")
}
