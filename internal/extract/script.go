package extract

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"

	"sujip/internal/html/dom"
	"sujip/internal/loosejson"
	"sujip/internal/model"
)

// embeddedJSON returns the data that json_in names. Of several pieces, it is the one that has the
// items, or else the one on which the most fields match. Where several scripts have items, it sets s.values to them all.
func (s *openPage) embeddedJSON(l *layout, items *path) (gjson.Result, error) {
	var best gjson.Result
	var broken error
	var withItems []gjson.Result
	var brokenSources []string
	scripts, bestScore := 0, -1
	for n := range s.search.Matches(l.jsonIn, s.doc.Root) {
		scripts++
		source := scriptSource(n, l.jsonIn.Attr())
		s.search.Spend(len(source))
		own, ownScore, err := l.bestLiteral(source, items)
		if broken = cmp.Or(broken, err); err != nil && ownScore <= 0 {
			brokenSources = append(brokenSources, source)
		}
		if ownScore > bestScore {
			best, bestScore = own, ownScore
		}
		// A breadcrumb is a menu, though it has the keys of a list.
		if items != nil && ownScore >= hasItems && own.Get(`\@type`).Str != "BreadcrumbList" {
			withItems = append(withItems, own)
		}
	}
	if scripts > 1 && len(withItems) > 0 {
		s.values, s.passOver = gjsonValues(withItems), l.hasNoField
	}
	kind := best.Get(`\@type`)
	switch {
	case s.err() != nil:
		return best, s.err()
	case items != nil && kind.Type == gjson.String && slices.ContainsFunc(brokenSources, func(source string) bool { return strings.Contains(source, kind.Raw) }):
		return best, model.Faultf(model.Unreadable, "one of the `json_in` scripts that hold %s cannot be read (%v), so items would be missing: tell the site", kind.Raw, broken)
	case scripts == 0:
		return best, model.Faultf(model.Unreadable, "`json_in` matches nothing: the page no longer has that script, so look for its data again")
	case bestScore <= 0 && broken != nil: // the data may well be in the piece that could not be read
		return best, model.Faultf(model.Unreadable, "the data in the `json_in` script cannot be read (%v): if the script computes it, set `browser: true`", broken)
	case bestScore < 0:
		return best, model.Faultf(model.Unreadable, "the `json_in` script holds no JSON or JavaScript literal: name the script that has the data")
	}
	return best, nil
}

// bestLiteral returns the piece of one script that fits best, and the first fault among them. With none, the score is -1.
func (l *layout) bestLiteral(source string, items *path) (best gjson.Result, bestScore int, broken error) {
	bestScore = -1
	for data, err := range loosejson.Literals(source) {
		if err != nil {
			broken = cmp.Or(broken, err)
		} else if score := l.fit(data, items); score > bestScore {
			best, bestScore = data, score
		}
	}
	return best, bestScore, broken
}

// hasNoField reports whether the fields select something, and none of them finds it in the item.
func (l *layout) hasNoField(item gjson.Result) bool {
	return l.selects() && l.fit(item, nil) == 0
}

// hasItems is the least score of data that has items.
const hasItems = 2

func (l *layout) fit(data gjson.Result, items *path) int {
	if items != nil {
		found := data.Get(items.json)
		if !found.Exists() {
			return 0
		}
		rows := jsonItems(found)
		if len(rows) == 0 {
			return 1
		}
		return hasItems + l.fit(rows[0], nil)
	}
	score := 0
	for _, f := range l.fields {
		for _, form := range f.forms {
			if form.path != nil && data.Get(form.path.json).Exists() {
				score++
				break
			}
		}
	}
	return score
}

func scriptSource(n *html.Node, attr string) string {
	switch {
	case attr != "":
		return dom.Attr(n, attr)
	case n.Type == html.TextNode:
		return n.Data
	case n.FirstChild != nil && n.FirstChild == n.LastChild && n.FirstChild.Type == html.TextNode:
		return n.FirstChild.Data
	default:
		return dom.Text(n)
	}
}
