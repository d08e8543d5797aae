package extract

import (
	"cmp"
	"slices"

	"sujip/internal/config"
	"sujip/internal/html/selector"
	"sujip/internal/model"
)

// path is a selector in the language of its page. For JSON it is both where it can be,
// because a page that holds its list as JSON may still link to the next page in HTML.
type path struct {
	json string
	html *selector.Selector
	xml  bool
	// headings names a column, by ordered fallbacks. Beside holds those of all the fields that are read with it.
	headings []string
	beside   *headingSet
}

// compiler keeps the first error, so that its callers need not check each step.
type compiler struct {
	types map[string]model.Type
	err   error
	// noscript says that some selector enters a noscript element.
	noscript bool
}

func newCompiler(source *config.Source) *compiler {
	c := &compiler{types: map[string]model.Type{}}
	for _, output := range source.Outputs {
		c.types[output.Name] = output.Type
	}
	return c
}

func (c *compiler) selector(text string) *selector.Selector {
	if text == "" {
		return nil
	}
	sel, err := selector.Parse(text)
	c.err, c.noscript = cmp.Or(c.err, err), c.noscript || selector.EntersNoscript(text)
	return sel
}

func (c *compiler) path(text string, format config.Format) *path {
	switch {
	case text == "":
		return nil
	case format == config.HTML || format == "":
		return &path{html: c.selector(text)}
	case format.IsSheet():
		return &path{headings: []string{text}}
	case format == config.XML || format == config.Feed:
		sel, err := selector.ParseXML(text)
		if err == nil {
			return &path{json: text, html: sel, xml: true} // a feed may be a JSON Feed
		} else if format == config.XML {
			c.err = cmp.Or(c.err, err)
		}
		return &path{json: text, xml: true}
	case text == ".":
		return &path{json: "@this"}
	}
	sel, _ := selector.Parse(text) // most JSON paths are not CSS as well
	return &path{json: text, html: sel}
}

func (c *compiler) layout(format config.Format, jsonIn string, fields config.Fields) layout {
	l := layout{format: cmp.Or(format, config.HTML), jsonIn: c.selector(jsonIn), headings: &headingSet{}}
	for _, declared := range fields {
		f := &field{name: declared.Name, redact: declared.Redact}
		for _, written := range declared.Forms {
			f.forms = append(f.forms, c.form(f, written, l.format))
		}
		l.fields = append(l.fields, f)
	}
	for _, f := range l.fields {
		for _, form := range f.forms {
			l.headings.add(form.path)
			form.keepText = form.Type.Numeric() && slices.ContainsFunc(fields, func(other config.Field) bool {
				return slices.ContainsFunc(other.Forms, func(w config.Form) bool { return w.From == f.name && w.Type == model.Currency })
			})
		}
	}
	l.fields = inOrder(l.fields, func(f *field) (string, []string) { return f.name, f.needs })
	return l
}

func (c *compiler) form(f *field, written config.Form, format config.Format) *form {
	compiled := &form{Form: written, name: f.name, redact: f.redact, fromType: c.types[written.From]}
	compiled.Type = cmp.Or(written.Type, model.Text)
	if written.Markdown {
		compiled.Type = model.HTML // every step before the last sees markup
	}
	if compiled.path = c.path(written.Select, format); len(written.Column) > 0 {
		compiled.path = &path{html: c.selector(cmp.Or(written.Select, ".")), headings: written.Column}
	}
	compiled.template = parseTemplate(written.Template, c.types)
	if written.From != "" {
		f.needs = append(f.needs, written.From)
	}
	f.needs = append(f.needs, written.Expr.Fields()...)
	for _, part := range compiled.template {
		if part.field != "" {
			f.needs = append(f.needs, part.field)
		}
	}
	return compiled
}

// inOrder sorts steps so that each comes after those that it needs. In a circle, which a detail may
// close by reading a list field that is made from the detail's, the step met first goes last.
func inOrder[T any](steps []T, describe func(T) (name string, needs []string)) []T {
	sorted := make([]T, 0, len(steps))
	met := map[string]bool{}
	var visit func(step T)
	visit = func(step T) {
		name, needs := describe(step)
		if met[name] {
			return
		}
		met[name] = true
		for _, other := range steps {
			if otherName, _ := describe(other); slices.Contains(needs, otherName) {
				visit(other)
			}
		}
		sorted = append(sorted, step)
	}
	for _, step := range steps {
		visit(step)
	}
	return sorted
}
