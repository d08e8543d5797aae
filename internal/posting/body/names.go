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

// isBoilerplate reports whether an element is, by its tag or its names, the site around the posting.
func isBoilerplate(n *html.Node, names string) bool {
	if n.DataAtom == atom.Html || n.DataAtom == atom.Body || n.DataAtom == atom.Main {
		return false
	}
	region := dom.RegionOf(n) | dom.NameRegion(dom.Attr(n, "data-testid"))
	if strings.Contains(n.Data, "-") {
		region |= dom.NameRegion(n.Data)
	}
	return region&dom.Boilerplate != 0 || n.DataAtom == atom.Form || strings.Contains(names, " comments ")
}

// isHidden is dom.Hidden, but for a transparent element, which waits for a script to fade it in.
func isHidden(n *html.Node) bool {
	return dom.Hidden(n) && !strings.Contains(strings.ReplaceAll(dom.Attr(n, "style"), " ", "")+";", "opacity:0;")
}

// namesDescription reports whether an element is named as a job's description.
func namesDescription(names string) bool {
	return hasAny(names, " job ", " jobs ", " posting ", " vacancy ", " position ", " recruit ") &&
		hasAny(names, " description ", " desc ", " detail ", " details ", " content ", " body ") ||
		hasAny(names, " jobdescription ", " jobdetail", " jd ")
}
