package infer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html/atom"

	"sujip/internal/loosejson"
)

// array is an array of objects in a page's data.
type array struct {
	jsonIn   string // the selector of its script; "" if the page is JSON
	data     gjson.Result
	path     string
	elements []gjson.Result
}

// arraysIn returns the arrays of objects in data, the largest first.
func arraysIn(data gjson.Result, jsonIn string) []array {
	const deepest, mostEntered = 12, 8
	var found []array
	var visit func(at gjson.Result, path string, depth int)
	visit = func(at gjson.Result, path string, depth int) {
		var objects []gjson.Result
		index := 0
		for key, inner := range at.ForEach {
			name := gjson.Escape(key.Str)
			if at.IsArray() {
				name = strconv.Itoa(index)
			}
			if inner.IsObject() && at.IsArray() {
				objects = append(objects, inner)
			}
			if index++; inner.Type == gjson.JSON && name != "" && depth < deepest && (at.IsObject() || index <= mostEntered) {
				visit(inner, joinPath(path, name), depth+1)
			}
		}
		if len(objects) > 0 {
			found = append(found, array{jsonIn, data, cmp.Or(path, "@this"), objects})
		}
	}
	if data.Type == gjson.JSON {
		visit(data, "", 0)
	}
	return largest(found)
}

func largest(arrays []array) []array {
	slices.SortStableFunc(arrays, func(a, b array) int { return len(b.elements) - len(a.elements) })
	return arrays[:min(len(arrays), mostGroups)]
}

func joinPath(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

// arrays returns the arrays of objects in the page's scripts.
func (doc *document) arrays() []array {
	const shortest = 60
	var found []array
	for _, n := range doc.nodes {
		if n.DataAtom != atom.Script || n.FirstChild == nil || len(n.FirstChild.Data) < shortest {
			continue
		}
		jsonIn := "script"
		if id, kind := n.attr("id"), n.attr("type"); isIdentifier(id) && nameRisk(id) < riskGenerated {
			jsonIn += "#" + id
		} else if kind == "application/json" || kind == "application/ld+json" {
			jsonIn += `[type="` + kind + `"]`
		}
		for data, err := range loosejson.Literals(n.FirstChild.Data) {
			if err == nil {
				found = append(found, arraysIn(data, jsonIn)...)
			}
		}
	}
	return largest(found)
}

// leaf is a path into some objects, and what each has there.
type leaf struct {
	path   string
	texts  []string // "" for none
	number bool
}

// leavesOf returns the strings and numbers in objects, in the order first met. Of an array it takes the first element.
func leavesOf(objects []gjson.Result) []*leaf {
	const deepest, most = 6, 2000
	var leaves []*leaf
	byPath := map[string]*leaf{}
	var visit func(row int, at gjson.Result, path string, depth int)
	visit = func(row int, at gjson.Result, path string, depth int) {
		switch {
		case at.IsArray() && depth < deepest:
			visit(row, at.Get("0"), joinPath(path, "0"), depth+1)
		case at.IsObject() && depth < deepest:
			for key, inner := range at.ForEach {
				if key.Str != "" {
					visit(row, inner, joinPath(path, gjson.Escape(key.Str)), depth+1)
				}
			}
		case at.Type == gjson.JSON || at.Type == gjson.Null:
		case byPath[path] != nil:
			byPath[path].texts[row] = strings.TrimSpace(at.String())
		case len(leaves) < most:
			l := &leaf{path, make([]string, len(objects)), at.Type == gjson.Number}
			l.texts[row], byPath[path], leaves = strings.TrimSpace(at.String()), l, append(leaves, l)
		}
	}
	for row, object := range objects {
		visit(row, object, "", 0)
	}
	return leaves
}

// share returns the part of the objects whose text passes a test.
func (l *leaf) share(test func(string) bool) float64 {
	count := 0
	for _, text := range l.texts {
		if text != "" && test(text) {
			count++
		}
	}
	return float64(count) / float64(len(l.texts))
}

func (l *leaf) distinct() float64 {
	seen := map[string]bool{}
	return l.share(func(text string) bool {
		repeated := seen[text]
		seen[text] = true
		return !repeated
	})
}

// named returns 1 if the path has the first of the words, a little less for each later one, and 0 for none.
// A key is worth less the deeper it lies, and the more else it says: author.name and brandName name other things.
func (l *leaf) named(wanted string) float64 {
	parts := words(l.path)
	for i, word := range strings.Fields(wanted) {
		if slices.Contains(parts, word) {
			return 1 / (1 + 0.05*float64(i) + 0.15*float64(len(parts)-1))
		}
	}
	return 0
}
