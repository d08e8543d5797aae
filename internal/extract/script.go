package extract

import (
	"cmp"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"

	"sujip/internal/html/dom"
	"sujip/internal/loosejson"
	"sujip/internal/model"
)

// embeddedJSON returns the data that json_in names. Of several pieces, it is the one that has the
// items, or else the one on which the most fields match.
func (s *openPage) embeddedJSON(l *layout, items *path) (gjson.Result, error) {
	var best gjson.Result
	var broken error
	scripts, bestScore := 0, -1
	for n := range s.search.Matches(l.jsonIn, s.doc.Root) {
		scripts++
		source := scriptSource(n, l.jsonIn.Attr())
		s.search.Spend(len(source))
		for data, err := range loosejson.Literals(source) {
			if err != nil {
				broken = cmp.Or(broken, err)
			} else if score := l.fit(data, items); score > bestScore {
				best, bestScore = data, score
			}
		}
	}
	switch {
	case s.err() != nil:
		return best, s.err()
	case scripts == 0:
		return best, model.Faultf(model.Unreadable, "`json_in` matches nothing: the page no longer has that script, so look for its data again")
	case bestScore <= 0 && broken != nil: // the data may well be in the piece that could not be read
		return best, model.Faultf(model.Unreadable, "the data in the `json_in` script cannot be read (%v): if the script computes it, set `browser: true`", broken)
	case bestScore < 0:
		return best, model.Faultf(model.Unreadable, "the `json_in` script holds no JSON or JavaScript literal: name the script that has the data")
	}
	return best, nil
}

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
		return 2 + l.fit(rows[0], nil)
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
