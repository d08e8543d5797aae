package infer

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sujip/internal/config"
	"sujip/internal/html/dom"
	"sujip/internal/html/tree"
	"sujip/internal/model"
	"sujip/internal/value"
)

// listSeparator joins the elements of a field with `all`. No value holds it.
const listSeparator = "\x00"

// storedField is a field that has selectors, with the means to know its value again on a page.
type storedField struct {
	field config.Field
	form  config.Form // its first form with a selector
	// as is the type in which want and got are compared.
	as model.Type
	// want returns what a stored row says that the field gave, or "".
	want func(row model.Item) string
	// values holds all that want gives for the stored rows.
	values map[string]bool
	// then finishes a value, where the evidence is another field that is made from this one.
	then func(text string, c value.Context) string
}

// storedFields returns one for each field that has a selector.
func storedFields(fields config.Fields, source *config.Source, rows []model.Item) []*storedField {
	all := source.Fields
	if source.Detail != nil {
		all = slices.Concat(all, source.Detail.Fields)
	}
	var found []*storedField
	for _, field := range fields {
		at := slices.IndexFunc(field.Forms, func(f config.Form) bool { return f.Select != "" || len(f.Column) > 0 })
		if at < 0 || usesOtherFields(field.Name, field.Forms[at]) {
			continue
		}
		sf := &storedField{field: field, form: field.Forms[at], as: field.Forms[at].Type}
		sf.want = func(row model.Item) string { return sf.stored(row[field.Name].Text) }
		if sf.form.Template != "" {
			sf.as, sf.want = model.Text, untemplate(field.Name, sf.form, field.Name)
		} else if !field.Store {
			if sf.throughDependent(all); sf.then == nil && isCalculatedWith(field.Name, all) {
				continue
			}
		}
		sf.values = make(map[string]bool, len(rows))
		for _, row := range rows {
			sf.values[sf.want(row)] = true
		}
		found = append(found, sf)
	}
	return found
}

// stored returns a stored value in the form in which it is compared.
func (sf *storedField) stored(text string) string {
	switch {
	case slices.ContainsFunc(sf.field.Forms, func(f config.Form) bool { return f.Value != nil && *f.Value == text }):
		return "" // the constant that stands in where the page has nothing
	case sf.form.All:
		var elements []string
		for _, element := range gjson.Parse(text).ForEach {
			elements = append(elements, element.String())
		}
		return strings.Join(elements, listSeparator)
	case sf.as == model.HTML:
		return textOfHTML(text)
	default:
		return text
	}
}

// textOfHTML is how markup is compared, since a redesign changes its tags.
func textOfHTML(markup string) string {
	root, err := tree.Parse(markup)
	if err != nil {
		return ""
	}
	return value.Compose(dom.Text(root))
}

// throughDependent finds the evidence for a helper field in a stored one that is made from it.
func (sf *storedField) throughDependent(fields config.Fields) {
	for _, other := range fields {
		for _, form := range other.Forms {
			switch {
			case !other.Store || form.All:
			case strings.Contains(form.Template, "{"+sf.field.Name+"}"):
				sf.want = untemplate(other.Name, form, sf.field.Name)
				return
			case form.From == sf.field.Name && form.Template != "":
				sf.want = untemplate(other.Name, form, other.Name)
				sf.then = func(text string, _ value.Context) string { return cut(form, text) }
				return
			case form.From == sf.field.Name && !usesOtherFields(other.Name, form):
				sf.want = func(row model.Item) string { return row[other.Name].Text }
				sf.then = func(text string, c value.Context) string { return convert(form, form.Type, text, c).Text }
				return
			}
		}
	}
}

// untemplate returns a function that reads back, from a stored field, what its template was given for a name.
func untemplate(field string, form config.Form, name string) func(model.Item) string {
	template, start := form.Template, "^"
	if form.Type == model.URL { // it has been made absolute since
		template, start = strings.TrimLeft(template, "."), ""
		if strings.HasPrefix(template, "{") {
			start = "^.*/"
		}
	}
	pattern := strings.Replace(regexp.QuoteMeta(template), regexp.QuoteMeta("{"+name+"}"), "(.+?)", 1)
	pattern = regexp.MustCompile(`\\\{[^{}]+\\\}`).ReplaceAllString(pattern, ".*?")
	inverse, err := regexp.Compile(start + pattern + "$")
	return func(row model.Item) string {
		if err != nil || inverse.NumSubexp() == 0 {
			return ""
		}
		groups := inverse.FindStringSubmatch(row[field].Text)
		if groups == nil {
			return ""
		}
		if plain, err := url.PathUnescape(groups[1]); err == nil && form.Type == model.URL {
			return plain
		}
		return groups[1]
	}
}

// cut applies a form's regex, and the steps that rewrite its text.
func cut(form config.Form, text string) string {
	if form.Regex == nil {
		return rewritten(form, text)
	}
	groups := form.Regex.FindStringSubmatch(text)
	if len(groups) > 1 {
		groups = groups[1:]
	}
	if at := slices.IndexFunc(groups, func(group string) bool { return group != "" }); at >= 0 {
		return rewritten(form, strings.TrimSpace(groups[at]))
	}
	return ""
}

// convert applies a form's regex and a type. What is not set is null.
func convert(form config.Form, as model.Type, text string, c value.Context) model.Value {
	return finish(form, c, func(c value.Context) model.Value { return value.Read(plain(as), cut(form, text), c) })
}

// plain returns the type in which a field's values are compared.
func plain(as model.Type) model.Type {
	if as == model.HTML {
		return model.Text
	}
	return as
}

func finish(form config.Form, c value.Context, read func(value.Context) model.Value) model.Value {
	c.Future, c.Past = form.Future, form.Past
	v := read(c)
	if !v.IsSet() && value.Needs(v) != "locale" {
		return model.Value{}
	}
	if form.Type == model.URL && form.Template == "" {
		v.Text = value.DropParams(v.Text, form.DropParams)
	}
	return calculated(form, v)
}

// got returns what the field would give for an input, in the form in which it is compared.
func (sf *storedField) got(form config.Form, text string, c value.Context) string {
	return sf.compared(form, c, func(c value.Context) model.Value { return value.Read(plain(sf.as), cut(form, text), c) })
}

func (sf *storedField) compared(form config.Form, c value.Context, read func(value.Context) model.Value) string {
	v := finish(form, c, read)
	// In a run, its neighbours would settle a value such as 03/04/2025. Here the stored ones do.
	if local := c; value.Needs(v) != "" {
		for _, local.Locale = range conventions {
			if settled := finish(form, local, read); settled.IsSet() && (!v.IsSet() || sf.values[settled.Text] && !sf.values[v.Text]) {
				v = settled
			}
		}
	}
	text := v.Text
	if sf.field.Redact {
		text = value.Redact(text)
	}
	if sf.then != nil && text != "" {
		return sf.then(text, c)
	}
	return text
}

func (sf *storedField) reader(form config.Form) reader {
	if form.Regex != nil || form.Rewrites() {
		return reader{as: model.Text, all: form.All, read: func(s location) string { return sf.got(form, s.input(model.Text), s.doc.context) }}
	}
	return reader{as: sf.as, all: form.All, read: func(s location) string {
		return sf.compared(form, s.doc.context, func(c value.Context) model.Value { return s.value(plain(sf.as), c) })
	}}
}

// locationsIn returns the locations of an element at which the field's value could be. Of text, it takes the innermost element.
func (sf *storedField) locationsIn(n *node, wanted int) []location {
	var locations []location
	fits := n.width <= longestTitle
	switch textual := sf.as == model.Text || sf.as == model.HTML; {
	case sf.form.Regex != nil || sf.form.Rewrites() || sf.field.Redact || sf.then != nil:
		fits = n.width <= 2000+2*wanted
	case textual && wanted > 0:
		fits = n.width == wanted
	case sf.as == model.URL:
		fits = fits && n.ownWidth > 0 && strings.HasPrefix(n.text(), "http")
	case !textual:
		fits = n.width <= 2*shortText
	}
	if fits && n.width > 0 && n.innermost() == n {
		locations = append(locations, location{node: n})
	}
	for _, a := range n.Attr {
		link := a.Key == "href" || a.Key == "src" || a.Key == "srcset" || strings.Contains(a.Val, "/")
		switch {
		case !isIdentifier(a.Key) || a.Val == "" || a.Key == "class" || a.Key == "width" || a.Key == "height":
		case sf.form.Regex != nil, sf.form.Rewrites(), sf.as == model.Text, sf.as == model.URL && link:
			locations = append(locations, location{n, a.Key})
		case sf.as != model.URL && (a.Key == "content" || a.Key == "title" || a.Key == "datetime" || a.Key == "value" || strings.HasPrefix(a.Key, "data-")):
			locations = append(locations, location{n, a.Key})
		}
	}
	return locations
}
