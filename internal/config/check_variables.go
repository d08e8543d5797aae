package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sujip/internal/model"
)

// checkVariables checks every placeholder against every start URL, and then puts the combinations in the place of URLs.
// It comes last, since other checks find a start URL's line by its index.
func (l *loader) checkVariables(s *Source, n *node) {
	if n.unsure("each", "url") || n.get("each") != nil && n.get("each").hasBroken() {
		return
	}
	l.checkUnquoted(s, n)
	for _, v := range variableSecrets(s, n) {
		if len(v.where.variables) == 0 {
			l.noteLiteral(v.where)
		}
	}
	if s.URLSQL != "" {
		for _, start := range s.combine([]StartURL{{}}) {
			if !l.checkTemplates(s, n, nil, start) {
				break
			}
		}
		return
	}
	var all []StartURL
	lines := map[string]int{}
	for i, entry := range n.get("url").entries()[:len(s.URLs)] {
		starts := s.combine(s.URLs[i : i+1])
		if all = append(all, starts...); entry.hasBroken() || slices.ContainsFunc(starts, func(start StartURL) bool {
			return !l.checkTemplates(s, n, entry.at("url"), start)
		}) {
			continue
		}
		request := model.Key(Values{Set: starts[0].Set}.URL(starts[0].URL), fmt.Sprint(s.valuesElsewhere(starts[0])))
		if line, twice := lines[request]; twice {
			l.fail(entry.at("url"), "this start URL is already given on line %d", line)
		}
		lines[request] = entry.at("url").line
	}
	if s.Pages != nil && s.Pages.First != "" && len(s.URLs) == 1 {
		for _, name := range s.VariablesOf(all[0]).InURL {
			if len(s.Each[name]) > 1 && !urlTemplate(s.Pages.First).has(name) {
				l.fail(n.at("pages", "first"), "has no {%s}, so it would be the first page for all its values: put it in", name)
			}
		}
	}
	s.URLs = all
}

func (s *Source) valuesElsewhere(start StartURL) (values []string) {
	for _, name := range s.VariablesOf(start).Elsewhere {
		values = append(values, name, start.Set[name])
	}
	return values
}

// checkTemplates reports whether all of a start URL's placeholders can be filled.
func (l *loader) checkTemplates(s *Source, n, urlNode *node, start StartURL) bool {
	before := len(l.problems)
	for _, t := range s.templates(start) {
		for _, p := range t.placeholders {
			err := t.check(p, start.Set)
			if err == nil {
				continue
			}
			where := urlNode
			if len(t.keys) > 0 {
				where = n.at(t.keys...).holding(p.String())
			}
			givenElsewhere := slices.ContainsFunc(s.URLs, func(other StartURL) bool { _, isSet := other.Set[p.name]; return isSet })
			switch {
			case !errors.Is(err, errUnknownName):
				l.fail(where, "%v", err)
			case givenElsewhere:
				l.fail(urlNode, "has no `set: {%s: ...}`, which %s needs", p.name, p)
			case s.URLSQL != "": // it may be a column
			case t.place != inURL && !strings.Contains(where.written, p.String()): // the braces are a part of a secret
			case t.place == inURL, t.place == inHeader && len(s.Each) > 0: // without `each`, a header's braces may well be text
				l.fail(where, "%v", err)
			case t.place == inHeader, where.text == p.String():
				l.warn(where, "%v; it is sent as it is written", err)
			}
		}
	}
	return len(l.problems) == before
}

// holding returns the first value within the node that has a text, or else the node.
func (n *node) holding(text string) *node {
	found := n
	n.walk(func(child *node) {
		if found == n && strings.Contains(child.text, text) {
			found = child
		}
	})
	return found
}

// checkUnquoted finds `q: {kw}` in a JSON body, which YAML reads as a mapping.
func (l *loader) checkUnquoted(s *Source, n *node) {
	n.get("json").walk(func(child *node) {
		if child.kind != mapping || len(child.children) != 1 || child.children[0].kind != null {
			return
		}
		if p := (placeholder{name: child.children[0].key}); p.isDate() || s.gives(p.name) {
			l.fail(child, `YAML reads %s as a mapping: write "%s" in quotes`, p, p)
		}
	})
}

// gives reports whether `each` or a `set` has the name.
func (s *Source) gives(name string) bool {
	return slices.Contains(s.EachNames, name) ||
		slices.ContainsFunc(s.URLs, func(start StartURL) bool { _, isSet := start.Set[name]; return isSet })
}

type variableSecret struct {
	text  string
	where *node
}

// variableSecrets returns the values of `each` and `set` that are credentials: those that go into a header such as
// Authorization, and those from the environment that look like one. They are masked in their column too.
func variableSecrets(s *Source, n *node) (found []variableSecret) {
	given := []*node{n.get("each")}
	for _, entry := range n.get("url").entries() {
		given = append(given, entry.get("set"))
	}
	for _, values := range given {
		if values == nil {
			continue
		}
		for _, variable := range values.children {
			for _, entry := range variable.entries() {
				start := StartURL{Set: map[string]string{variable.key: entry.text}}
				if len(entry.variables) > 0 && s.uses(append(slices.Clip(s.URLs), start), variable.key) {
					for _, text := range secretsIn(variable.key, entry) {
						found = append(found, variableSecret{text, entry})
					}
				}
				if s.sendsAsSecret(start, variable.key) {
					found = append(found, variableSecret{entry.text, entry})
				}
			}
		}
	}
	return found
}
