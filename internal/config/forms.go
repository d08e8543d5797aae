package config

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"sujip/internal/condition"
	"sujip/internal/html/schemaorg"
	"sujip/internal/model"
)

// writtenField is the long form of a field.
type writtenField struct {
	Select     []string        `yaml:"select" doc:"A selector, or a list of them as ordered fallbacks."`
	Column     []string        `yaml:"column" doc:"The heading of a table's column, or a list of them as ordered fallbacks. With select, that looks inside the cell."`
	Label      []string        `yaml:"label" doc:"A label, or a list of them as ordered fallbacks. The input is the value beside it: in the next cell, in its dd, or after its colon."`
	Schema     schemaorg.Path  `yaml:"schema" doc:"A schema.org path, such as Product.offers.price, read from JSON-LD, microdata or OpenGraph."`
	Value      *string         `yaml:"value" doc:"A constant."`
	From       string          `yaml:"from" doc:"Another field, whose text is the input."`
	Auto       Auto            `yaml:"auto" enum:"text markdown title image published position" doc:"A built-in input."`
	StripTags  bool            `yaml:"strip_tags" doc:"The input is markup, as a JSON or XML string may hold: keep only its text."`
	Regex      *regexp.Regexp  `yaml:"regex" doc:"Keeps the first group, or the whole match."`
	Replace    Replacements    `yaml:"replace" doc:"Patterns and what replaces their matches, in order. $1 is the first group."`
	Case       Case            `yaml:"case" enum:"lower upper" doc:"Changes the letters' case."`
	Map        Mapping         `yaml:"map" doc:"Texts and the value for each. Any other text is invalid, unless the key * gives it a value."`
	Template   string          `yaml:"template" doc:"Builds the value from other fields: /view?id={id}."`
	Type       model.Type      `yaml:"type" enum:"text html markdown url int number price currency date datetime bool file" doc:"What the text is read as. A file is a link that is downloaded, and its value is the path under files."`
	Expr       *condition.Expr `yaml:"expr" doc:"Exact arithmetic over fields, its own name among them: price / 100."`
	Year       string          `yaml:"year" enum:"past future" doc:"Where a date without a year falls, whatever its weekday or wording suggests."`
	All        bool            `yaml:"all" doc:"Every match, as a JSON array."`
	Required   bool            `yaml:"required" doc:"An item without it is rejected."`
	MayBeEmpty bool            `yaml:"may_be_empty" doc:"It may be null in every item without raising doubt."`
	MayVary    bool            `yaml:"may_vary" doc:"Swings in its values raise no doubt."`
	DropParams []string        `yaml:"drop_params" doc:"Query parameters to take out of a URL, by name or with * and ?: [page, utm_*]. jsessionid and PHPSESSID always go."`
	Store      bool            `yaml:"store" default:"true" doc:"With false, it is only a helper for other fields."`
	Redact     bool            `yaml:"redact" doc:"Masks e-mail addresses and phone numbers."`
	Was        string          `yaml:"was" doc:"The former name, from which migrate renames the column."`
}

// formOrigin is where a form is written: the whole of it, and its selector if it has one.
type formOrigin struct{ whole, selector *node }

// decodeFields leaves a form's Type empty unless it is stated.
func (l *loader) decodeFields(n *node) Fields {
	if !l.isMapping(n) {
		return nil
	}
	var fields Fields
	for _, child := range n.children {
		field := Field{Name: child.key, Store: true}
		var origins []formOrigin
		if len(child.entries()) == 0 {
			l.reject(child, "needs a selector; put one that starts with # in quotes")
		}
		for _, entry := range child.entries() {
			origins = append(origins, l.decodeForms(&field, entry)...)
		}
		markdown := field.IsMarkdown()
		for i, origin := range origins {
			field.Forms[i].Markdown = markdown && field.Forms[i].Auto != AutoMarkdown
			l.forms[&field.Forms[i]] = origin
		}
		fields = append(fields, field)
	}
	return fields
}

// decodeForms adds one fallback to a field, or several if it has several selectors.
func (l *loader) decodeForms(field *Field, n *node) []formOrigin {
	switch n.kind {
	case scalar:
		field.Forms = append(field.Forms, Form{Select: n.text})
		return []formOrigin{{n, n}}
	case null, list:
		l.reject(n, "a fallback is a selector or a mapping; put a selector that starts with # or [ in quotes")
		return nil
	}
	var w writtenField
	l.decodeStruct(n, reflect.ValueOf(&w).Elem())
	field.Required = field.Required || w.Required
	field.MayBeEmpty = field.MayBeEmpty || w.MayBeEmpty
	field.MayVary = field.MayVary || w.MayVary
	field.Redact = field.Redact || w.Redact
	field.Store = field.Store && w.Store

	var inputs []string
	for _, key := range []string{"select", "column", "label", "schema", "value", "from", "auto"} {
		if n.get(key) != nil && (key != "column" || len(inputs) == 0) {
			inputs = append(inputs, key)
		}
	}
	if len(inputs) > 1 {
		l.reject(n.get(inputs[1]), "cannot go with `%s`: a field has one input, and a list of fields is fallbacks", inputs[0])
	}
	form := Form{
		Value: w.Value, From: w.From, Auto: w.Auto, Regex: w.Regex, Template: w.Template,
		Type: w.Type, Future: w.Year == "future", Past: w.Year == "past", All: w.All, DropParams: w.DropParams,
		Label: w.Label, Schema: w.Schema, Replace: w.Replace, Case: w.Case, Map: w.Map, Expr: w.Expr,
		Column: w.Column, StripTags: w.StripTags,
	}
	if w.Type == "markdown" {
		form.Type, form.Markdown = model.Text, true
	}
	if w.Case != "" {
		form.mask = l.config.Mask
	}
	if len(w.Select) == 0 {
		field.Forms = append(field.Forms, form)
		return []formOrigin{{whole: n}}
	}
	var origins []formOrigin
	for _, entry := range n.get("select").entries() {
		form.Select = entry.text
		field.Forms = append(field.Forms, form)
		origins = append(origins, formOrigin{n, entry})
	}
	return origins
}

// IsMarkdown reports whether the field's text is Markdown.
func (f *Field) IsMarkdown() bool {
	return slices.ContainsFunc(f.Forms, func(form Form) bool { return form.Markdown || form.Auto == AutoMarkdown })
}

func (f *Form) hasInput() bool {
	return f.Selects() || f.Value != nil || f.From != "" || f.Auto != ""
}

// placeholders returns the names in a template's braces. Braces round anything else are plain text.
func placeholders(template string) []string {
	var names []string
	for _, part := range strings.Split(template, "{")[1:] {
		name, _, closed := strings.Cut(part, "}")
		if closed && name != "" && !strings.ContainsFunc(name, func(r rune) bool { return !isNameRune(r) }) {
			names = append(names, name)
		}
	}
	return names
}

// needs returns the fields whose values a form of the named field uses.
func (f *Form) needs(field string) []string {
	var names []string
	if f.From != "" {
		names = append(names, f.From)
	}
	for _, name := range placeholders(f.Template) {
		if name != field || !f.hasInput() {
			names = append(names, name)
		}
	}
	for _, name := range f.Expr.Fields() {
		if name != field || !f.hasInput() && f.Template == "" {
			names = append(names, name)
		}
	}
	return names
}

// impliedType is the type that a form has if none is stated, given the attribute that it reads. It is "" for no opinion.
func (f *Form) impliedType(field, attribute string) model.Type {
	link := strings.EqualFold(attribute, "href") || strings.EqualFold(attribute, "src") || f.Auto == AutoImage
	switch {
	case f.Expr != nil:
		return model.Number
	case len(f.Map) > 0 && f.Template == "":
		return ""
	case link && f.Regex != nil && f.Template == "" && !namesLink(field):
		// What a pattern cuts out of a link is mostly an id, which would be ruined by making it absolute.
		return ""
	case link:
		return model.URL
	case f.Regex != nil || f.Template != "":
		return ""
	case f.Auto == AutoPosition:
		return model.Int
	case f.Auto == AutoPublished:
		return model.DateTime
	default:
		return f.schemaType()
	}
}

func namesLink(field string) bool {
	for _, ending := range []string{"url", "link", "href", "src", "image"} {
		if strings.HasSuffix(strings.ToLower(field), ending) {
			return true
		}
	}
	return false
}

// shareDropParams gives every form of a name all the `drop_params` that any has, so that a row's link
// does not depend on which fallback, or which page, gave it.
func (l *loader) shareDropParams(fields []*Field) {
	var all []string
	for _, field := range fields {
		for i := range field.Forms {
			form := &field.Forms[i]
			if len(form.DropParams) > 0 && form.Type != model.URL {
				l.fail(l.forms[form].whole.at("drop_params"), "only a URL has parameters, and %s is %s: add `type: url`", field.Name, form.Type)
				return
			}
			for _, glob := range form.DropParams {
				if !slices.Contains(all, glob) {
					all = append(all, glob)
				}
			}
		}
	}
	for _, field := range fields {
		for i := range field.Forms {
			field.Forms[i].DropParams = all
		}
	}
}
