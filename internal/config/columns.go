package config

import (
	"fmt"
	"slices"
	"strings"

	"sujip/internal/model"
)

// fromQuery is the Definition of a column of `url_sql`.
const fromQuery = "url_sql"

// WithColumns returns a copy of the source that also has the columns which its `url_sql` gave, as text fields.
func (s *Source) WithColumns(names []string) (*Source, error) {
	wider := *s
	wider.Outputs = slices.Clone(s.Outputs)
	for _, name := range names {
		at := slices.IndexFunc(wider.Outputs, func(o Output) bool { return strings.EqualFold(o.Name, name) })
		switch fault := columnFault(name); {
		case fault != "":
			return nil, fmt.Errorf("`url_sql` gives a column %q, but a field's name %s: rename it with AS", name, fault)
		case at < 0:
			wider.Outputs = append(wider.Outputs, Output{Column: model.Column{Name: name, Type: model.Text}, Stored: true, MayBeEmpty: true, Constant: true, Definition: fromQuery, InList: true})
		case wider.Outputs[at].Name != name || wider.Outputs[at].Type != model.Text && !s.declares(name):
			return nil, fmt.Errorf("`url_sql` gives a text column %q, which clashes with the field `%s`: rename it with AS", name, wider.Outputs[at].Name)
		}
	}
	for _, name := range s.Key {
		if name != "url" && wider.findOutput(name) == nil {
			return nil, fmt.Errorf("`key` names %q, which is neither a field nor a column of `url_sql`", name)
		}
	}
	for name := range s.Keep {
		if wider.findOutput(name) == nil {
			return nil, fmt.Errorf("`keep` names %q, which is neither a field nor a column of `url_sql`", name)
		}
	}
	return &wider, nil
}

func (s *Source) declares(name string) bool {
	return slices.ContainsFunc(s.Fields, func(f Field) bool { return f.Name == name })
}
