package config

import (
	"fmt"
	"maps"
	"slices"

	"sujip/internal/model"
)

// maxCombinations bounds the start URLs that `each` makes for one source. Each has a history, and a line in every run's record.
const maxCombinations = 10_000

// checkEach checks `each`, and leaves EachNames empty if it cannot be used.
func (l *loader) checkEach(s *Source, n *node) {
	if len(s.Command) > 0 || s.External {
		l.refuse(n, "makes start URLs, and this source has none", "each")
		s.Each = nil
	}
	written := n.get("each")
	if written == nil || s.Each == nil {
		return
	}
	for _, variable := range written.children {
		name := variable.key
		switch used := s.URLSQL != "" || s.uses(s.URLs, name); {
		case variable.inherited && !used:
			continue
		case name == pageName || name == todayName:
			l.reject(variable, "{%s} has a meaning of its own: choose another name", name)
		case len(variable.entries()) == 0:
			l.reject(variable, "needs a list of values, such as [go, rust]; put a value that starts with # in quotes")
		case slices.ContainsFunc(s.URLs, func(start StartURL) bool { _, isSet := start.Set[name]; return isSet }):
			l.reject(variable, "is also given by `set`: keep one of them")
		case !used && columnFault(name) == "" && !n.hasBroken():
			l.fail(variable, "%v", unusedError(name))
		}
		lines := map[string]int{}
		for _, entry := range variable.entries() {
			if line, twice := lines[entry.text]; twice {
				l.fail(entry, "%s is already given on line %d", entry.shown(), line)
			} else if slices.ContainsFunc(placeholdersIn(name, entry.text), placeholder.isDate) {
				l.fail(entry, "a value is sent and stored as it is written: put the date in the URL, `form` or `json`")
			}
			lines[entry.text] = entry.line
		}
		s.EachNames = append(s.EachNames, name)
	}
	if err := s.countCombinations(max(1, len(s.URLs))); err != nil {
		l.reject(written, "%v", err)
	}
}

func unusedError(name string) error {
	return fmt.Errorf("no request holds {%s}, so all its values would ask for the same: put it in the URL, `headers`, `form` or `json`", name)
}

// uses reports whether a name changes what is asked for. A field may put it into the URL of a detail.
func (s *Source) uses(starts []StartURL, name string) bool {
	for _, field := range s.Fields {
		if s.Detail != nil && slices.ContainsFunc(field.Forms, func(f Form) bool { return slices.Contains(f.needs(field.Name), name) }) {
			return true
		}
	}
	return slices.ContainsFunc(starts, func(start StartURL) bool {
		return slices.ContainsFunc(s.templates(start), func(t template) bool { return t.has(name) })
	})
}

func (s *Source) countCombinations(count int) error {
	for _, name := range s.EachNames {
		if count *= len(s.Each[name]); count > maxCombinations {
			return fmt.Errorf("makes more than %d start URLs: share the values out among several sources", maxCombinations)
		}
	}
	return nil
}

// combine gives each start URL once for every combination of `each`. The last name changes fastest.
func (s *Source) combine(starts []StartURL) []StartURL {
	for _, name := range s.EachNames {
		combined := make([]StartURL, 0, len(starts)*len(s.Each[name]))
		for _, start := range starts {
			for _, text := range s.Each[name] {
				set := make(map[string]string, len(start.Set)+1)
				maps.Copy(set, start.Set)
				set[name] = text
				combined = append(combined, StartURL{URL: start.URL, Set: set})
			}
		}
		starts = combined
	}
	return starts
}

// Combine applies `each` to the start URLs and columns that `url_sql` gave. Those of `url` have it applied already.
func (s *Source) Combine(starts []StartURL, columns []string) ([]StartURL, error) {
	if err := s.countCombinations(len(starts)); err != nil {
		return nil, fmt.Errorf("with the %d rows of `url_sql`, `each` %w", len(starts), err)
	}
	for _, name := range s.EachNames {
		if slices.Contains(columns, name) {
			return nil, fmt.Errorf("`url_sql` gives a column %q, and so does `each`: keep one of them", name)
		}
		if len(starts) > 0 && !s.uses(starts, name) {
			return nil, unusedError(name)
		}
	}
	return s.combine(starts), nil
}

// addEach makes each name of `each` a text field.
func (l *loader) addEach(all *slots, s *Source, n *node) {
	for _, name := range s.EachNames {
		l.addBuiltIn(all, []model.Column{{Name: name, Type: model.Text}}, n.at("each", name), "`each`", false)
	}
}
