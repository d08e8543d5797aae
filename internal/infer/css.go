package infer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"
)

// css is a selector, with a guess at how likely the next release of the site is to break it.
type css struct {
	text string
	risk int
}

const (
	riskMeaningful = 2 // a name that says what the element is
	riskNamed      = 3
	riskTag        = 4
	riskLooks      = 9 // a name that says how the element looks
	riskPosition   = 10
	riskVarying    = 16
	riskGenerated  = 24 // a name that a build tool made up
)

func (c css) then(combinator string, next css) css {
	return css{c.text + combinator + next.text, c.risk + next.risk}
}

// safest sorts selectors by risk, drops repeats and keeps at most so many.
func safest(all []css, most int) []css {
	slices.SortStableFunc(all, func(a, b css) int { return cmp.Compare(a.risk, b.risk) })
	seen := map[string]bool{}
	all = slices.DeleteFunc(all, func(c css) bool {
		repeated := seen[c.text]
		seen[c.text] = true
		return repeated
	})
	return all[:min(len(all), most)]
}

// isIdentifier reports whether a name can stand in a selector as it is. Other names are not used,
// so that no text of the page needs escaping.
func isIdentifier(name string) bool {
	const longest = 60
	for i, r := range name {
		if !unicode.IsLetter(r) && r != '_' && (i == 0 || r != '-' && !unicode.IsDigit(r)) {
			return false
		}
	}
	return name != "" && len(name) <= longest
}

func (doc *document) risk(class string) int {
	if doc.risks[class] == 0 {
		doc.risks[class] = nameRisk(class)
	}
	return doc.risks[class]
}

func nameRisk(name string) int {
	switch p := patterns(); {
	case p.generated.MatchString(name) && (name != strings.ToUpper(name) || hasDigit(name)):
		return riskGenerated
	case varies(name):
		return riskVarying
	case p.utility.MatchString(name):
		return riskLooks
	case rolesOf(name)&^(menu|aside|chargeRole) != 0:
		return riskMeaningful
	default:
		return riskNamed
	}
}

func (n *node) tag() css {
	switch {
	case !isIdentifier(n.Data):
		return css{"*", riskPosition}
	case n.isHeading(), n.DataAtom == atom.Time, n.DataAtom == atom.Img, n.DataAtom == atom.Main, n.DataAtom == atom.Ins:
		return css{n.Data, riskMeaningful}
	case n.DataAtom == atom.Div, n.DataAtom == atom.Span:
		return css{n.Data, riskLooks - 2}
	default:
		return css{n.Data, riskTag}
	}
}

// descriptions returns the ways to describe n by itself, the safest first. Its tag is always among them.
func (n *node) descriptions() []css {
	if n.described != nil {
		return n.described
	}
	tag := n.tag()
	var all []css
	add := func(test string, risk int) {
		if n.DataAtom == atom.Div || n.DataAtom == atom.Span {
			all = append(all, css{test, risk}, css{tag.text + test, risk + 1})
		} else {
			all = append(all, css{tag.text + test, risk})
		}
	}
	if id := n.attr("id"); isIdentifier(id) {
		all = append(all, css{"#" + id, nameRisk(id)})
	}
	for _, class := range n.classes {
		// CSS modules keep the author's name for a class, and add a hash that changes.
		if parts := patterns().module.FindStringSubmatch(class); parts != nil {
			prefix := parts[1] + parts[2]
			if hash := class[len(prefix):]; strings.ContainsFunc(hash, unicode.IsDigit) || hash != strings.ToLower(hash) && len(hash) <= 6 {
				add("[class*="+prefix+"]", riskTag+1)
				continue
			}
		}
		if isIdentifier(class) {
			add("."+class, n.doc.risk(class))
		}
	}
	for _, a := range n.Attr {
		switch a.Key {
		case "itemprop", "data-testid", "data-test", "data-cy", "data-qa", "data-label", "role", "rel", "property", "name":
			if isIdentifier(strings.ReplaceAll(a.Val, ":", "")) && strings.Contains(a.Val, ":") {
				add("["+a.Key+`="`+a.Val+`"]`, riskNamed)
			} else if isIdentifier(a.Val) {
				add("["+a.Key+"="+a.Val+"]", max(riskNamed, nameRisk(a.Val)))
			}
		case "itemscope", "data-id":
			add("["+a.Key+"]", riskTag+1)
		}
	}
	n.described = slices.Clip(safest(append(safest(all, 5), tag), 6))
	return n.described
}

// positions returns the ways to describe n by its place among its siblings.
func (n *node) positions() []css {
	tag := n.tag().text
	all := []css{{tag + ":nth-child(" + strconv.Itoa(n.nth) + ")", riskPosition}}
	if n.nth == 1 {
		all[0].text = tag + ":first-child"
	}
	before, after := 0, 0
	for _, sibling := range n.up.children[:min(len(n.up.children), 200)] {
		if sibling.Data == n.Data && sibling.nth < n.nth {
			before++
		} else if sibling.Data == n.Data && sibling.nth > n.nth {
			after++
		}
	}
	all = append(all, css{tag + ":nth-of-type(" + strconv.Itoa(before+1) + ")", riskPosition + 1})
	switch fromEnd := len(n.up.children) - n.nth + 1; {
	case fromEnd == 1:
		all = append(all, css{tag + ":last-child", riskPosition})
	case after == 0:
		all = append(all, css{tag + ":last-of-type", riskPosition + 1})
		fallthrough
	default:
		all = append(all, css{tag + ":nth-last-child(" + strconv.Itoa(fromEnd) + ")", riskPosition + 2})
	}
	return all
}

// candidates returns selectors that may find n inside an item, or inside a whole page.
func (n *node) candidates(item *node) []css {
	if n == item {
		return []css{{".", riskTag}}
	}
	own := slices.Concat(n.descriptions(), n.positions())
	for i, d := range n.descriptions() {
		if n.sharesDescription(d, item) {
			own[i].risk = max(d.risk, riskPosition+3)
		}
	}
	all := slices.Clone(own)
	if n.nth > 1 {
		all = append(all, n.up.children[n.nth-2].descriptions()[0].then(" + ", css{n.tag().text, riskPosition}))
	}
	const mostLevels = 6
	tags, exact := own[slices.IndexFunc(own, func(c css) bool { return c.text == n.tag().text })], n.positions()[0]
	for up, level := n.up, 0; level < mostLevels; up, level = up.up, level+1 {
		if up == item {
			if item.up != nil {
				scope := css{":scope", riskTag}
				all = append(all, scope.then(" > ", tags), scope.then(" > ", exact))
			}
			break
		}
		for _, above := range slices.Concat(up.descriptions()[:min(3, len(up.descriptions()))], up.positions()) {
			for _, d := range own {
				if d.risk < riskPosition || above.risk < riskPosition && level == 0 {
					all = append(all, above.then(" ", d))
				}
			}
			all = append(all, above.then(" > ", css{tags.text, tags.risk + 1}), above.then(" > ", exact))
		}
		tags, exact = up.tag().then(" > ", tags), up.positions()[0].then(" > ", exact)
	}
	return all
}

// sharesDescription reports whether d also fits an element that n lies in, or a sibling. One of several cells
// is found by such a description only while those before it happen to be empty.
func (n *node) sharesDescription(d css, item *node) bool {
	if n.link == n || n.isHeading() || n.DataAtom == atom.P {
		return false // the first link, heading or paragraph is as a rule the one
	}
	fits := func(other *node) bool { return other != n && slices.Contains(other.descriptions(), d) }
	for up := n; up != item; {
		if up = up.up; fits(up) {
			return true
		}
	}
	return slices.ContainsFunc(n.up.children[:min(len(n.up.children), 30)], fits)
}
