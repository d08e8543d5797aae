package extract

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/value"
)

// explained returns the page with what it shows of why it gave no items, or why a field is empty in all of them.
func (r *Reader) explained(s *openPage, items []model.Item) *Parsed {
	p := s.parsed()
	if len(items) == 0 {
		p.NoItems = r.whyNoItems(s, p)
		return p
	}
	for _, f := range r.list.fields {
		expected := slices.ContainsFunc(r.source.Fields, func(declared config.Field) bool { return declared.Name == f.name && !declared.MayBeEmpty })
		if !expected || slices.ContainsFunc(items, func(item model.Item) bool { return item[f.name].State != model.Null }) {
			continue
		}
		for first := range s.scopes(r.items) {
			if why := s.whyEmpty(first, f.forms[0]); why != "" {
				p.EmptyFields = append(p.EmptyFields, fmt.Sprintf("`%s` finds nothing, because %s", f.name, why))
			}
			break
		}
	}
	return p
}

func (r *Reader) whyNoItems(s *openPage, p *Parsed) string {
	const orEmpty = "; if the list may be empty, set `expect: {min_items: 0}`"
	switch {
	case s.sheet != nil:
		return s.sheetName() + " has no rows under its headings" + orEmpty
	case s.innerHTML && !s.json.Get(r.list.htmlIn).Exists():
		return fmt.Sprintf("`html_in: %s` matches nothing in the reply%s: correct it", r.list.htmlIn, quoteStatus(p.json))
	case s.xml != nil:
		return fmt.Sprintf("selector `%s` matches nothing in the XML%s: check the request, and the letter case of `items`%s", r.source.Items, quoteStatus(p.json), orEmpty)
	case r.items != nil && s.json.Exists() && escapedPath(s.json, r.items.json) != "":
		return fmt.Sprintf("selector `%s` matches nothing, because %s", r.items.json, dotAdvice(s.json, r.items.json))
	}
	return ""
}

// quoteStatus returns what a reply says of itself, such as that a service key is not registered.
func quoteStatus(reply gjson.Result) string {
	var said []string
	envelope(reply, "", func(_, name string, v gjson.Result) {
		if statusKey(name) != "" && v.Type != gjson.JSON && v.String() != "" && len(said) < 4 {
			said = append(said, name+": "+model.Excerpt(value.Redact(v.String())))
		}
	})
	if said == nil {
		return ""
	}
	return fmt.Sprintf(", which says %q", strings.Join(said, ", "))
}

func (s *openPage) whyEmpty(at scope, f *form) string {
	switch {
	case f.path == nil:
	case at.row != nil && s.columnsOf[f.path.headings[0]] == nil:
		return fmt.Sprintf("%s has no heading %q: it has %s", s.sheetName(), f.path.headings[0], value.Redact(s.sheet.Headings.String()))
	case at.node != nil && f.path.headings != nil:
		if t, row := s.finder(f.path.beside).Row(at.node); t != nil && t.Headers[row] != nil && t.Headers[row].Find(f.path.headings[0]) == nil {
			return fmt.Sprintf("the table has no heading %q: it has %s", f.path.headings[0], value.Redact(t.Headers[row].String()))
		}
	case at.json.Exists() && escapedPath(at.json, f.path.json) != "":
		return dotAdvice(at.json, f.path.json)
	}
	return ""
}

func dotAdvice(data gjson.Result, path string) string {
	return fmt.Sprintf("a dot in a key needs a backslash before it: write '%s'", escapedPath(data, path))
}

// escapedPath returns a path that finds nothing with those of its dots escaped that belong to a key, or "".
func escapedPath(data gjson.Result, path string) string {
	const mostSteps = 12
	steps := strings.Split(path, ".")
	if len(steps) > mostSteps || data.Get(path).Exists() {
		return ""
	}
	var found []string
	for len(steps) > 0 {
		count := len(steps)
		for count > 0 && !data.Get(strings.Join(steps[:count], `\.`)).Exists() {
			count--
		}
		if count == 0 {
			return ""
		}
		key := strings.Join(steps[:count], `\.`)
		data, found, steps = data.Get(key), append(found, key), steps[count:]
	}
	return strings.Join(found, ".")
}
