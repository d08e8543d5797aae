package infer

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"sujip/internal/condition"
	"sujip/internal/config"
	"sujip/internal/edit"
	"sujip/internal/html/schemaorg"
	"sujip/internal/model"
)

// Draft is a source that has been worked out from a page.
type Draft struct {
	URL      string
	Blogs    []Blog // in place of the URL
	Format   config.Format
	JSONIn   string
	Browser  bool
	Encoding string
	Locale   string
	Timezone string
	Form     []parameter
	Items    string
	Fields   []Field
	Key      []string // nil where it is the URL
	Keyless  bool     // a row is known by all its values
	Next     string
	Counted  *Counter
	Total    string // the selector of the stated number of items
	MaxPages int    // 0 for the default
	// Notes tell the user what the draft could not do.
	Notes []string

	columns []recordColumn // of a table that is read as records
}

// Field is one field of a draft. Its name has nothing of the page but the letters and digits of a label or a heading.
type Field struct {
	Name       string
	Column     string // the heading of the cell in which Select looks
	Select     []string
	Label      string
	Schema     string
	Auto       config.Auto
	Regex      string
	Template   string
	Type       model.Type
	Expr       string
	Future     bool
	DropParams []string
	MayBeEmpty bool
	yearless   bool // some date of it has no year
	ambiguous  bool // some value of it cannot be read by itself
}

// Counter is how pages are counted into the {page} of a draft's URL.
type Counter struct {
	Start, Step int
	First       string
}

// field returns the field of that name, or nil.
func (d *Draft) field(name string) *Field {
	if at := slices.IndexFunc(d.Fields, func(f Field) bool { return f.Name == name }); at >= 0 {
		return &d.Fields[at]
	}
	return nil
}

func (d *Draft) has(field string) bool { return d.field(field) != nil }

func (d *Draft) paged() bool { return d.Next != "" || d.Counted != nil }

func (d *Draft) note(format string, args ...any) {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
}

// read returns the items that the draft gives on a page, or none if it cannot be read.
func (d *Draft) read(site Site) []model.Item {
	source := &config.Source{Format: d.Format, JSONIn: d.JSONIn, Items: d.Items, Locale: d.Locale, Encoding: site.Encoding, Timezone: site.Zone}
	if zone, err := time.LoadLocation(d.Timezone); d.Timezone != "" && err == nil {
		source.Timezone = zone
	}
	source.TimezoneGiven = source.Timezone != nil
	for _, f := range d.Fields {
		field := config.Field{Name: f.Name}
		if len(f.Select) == 0 {
			f.Select = []string{""}
		}
		for _, text := range f.Select {
			form := config.Form{Select: text, Auto: f.Auto, Template: f.Template, Type: f.Type, Future: f.Future, DropParams: f.DropParams}
			if f.Regex != "" {
				form.Regex = regexp.MustCompile(f.Regex)
			}
			field.Forms = append(field.Forms, form)
		}
		f.addSteps(field.Forms)
		source.Fields = append(source.Fields, field)
	}
	items, _ := Items(source, site.Page)
	return items
}

// addSteps gives the forms the field's column, label, path and expression. Those are this package's own, and so they parse.
func (f Field) addSteps(forms []config.Form) {
	for i := range forms {
		if f.Column != "" {
			forms[i].Column = []string{f.Column}
		}
		if f.Label != "" {
			forms[i].Label = []string{f.Label}
		}
		if f.Schema != "" {
			forms[i].Schema, _ = schemaorg.ParsePath(f.Schema)
		}
		if f.Expr != "" {
			forms[i].Expr, _ = condition.ParseExpr(f.Expr)
		}
	}
}

// Entry returns the draft as the config holds it. The format is left out if it is the one that sources start from.
func (d *Draft) Entry(name string, usual config.Format) edit.Value {
	var source edit.Map
	source.Add("name", edit.Text(name))
	source.Add("url", edit.Text(config.EscapeBraces(d.URL)))
	var blogs edit.Lines
	for _, blog := range d.Blogs {
		var start, set edit.Map
		set.Add("blog", edit.Text(blog.Name))
		start.Add("url", edit.Text(blog.URL))
		start.Add("set", set)
		blogs = append(blogs, start)
	}
	source.Add("url", blogs)
	if d.Format != usual {
		source.Add("format", edit.Text(d.Format))
	}
	var form edit.Map
	for _, p := range d.Form {
		form.Add(p.name, edit.Text(p.value))
	}
	source.Add("form", form)
	if d.Browser {
		source.Add("browser", edit.Raw("true"))
	}
	source.Add("json_in", edit.Text(d.JSONIn))
	source.Add("encoding", edit.Text(d.Encoding))
	source.Add("locale", edit.Text(d.Locale))
	source.Add("timezone", edit.Text(d.Timezone))
	source.Add("items", edit.Text(d.Items))
	var fields edit.Map
	for _, f := range d.Fields {
		fields.Add(f.Name, f.configValue())
	}
	source.Add("fields", edit.Block(fields))
	if source.Add("key", edit.List(d.Key)); d.Keyless {
		source.Add("key", edit.Raw("[]"))
	}

	var pages edit.Map
	pages.Add("next", edit.Text(d.Next))
	if c := d.Counted; c != nil {
		pages.Add("start", edit.Raw(strconv.Itoa(c.Start)))
		if c.Step != 1 {
			pages.Add("step", edit.Raw(strconv.Itoa(c.Step)))
		}
		pages.Add("first", edit.Text(config.EscapeBraces(c.First)))
	}
	pages.Add("total", edit.Text(d.Total))
	if d.MaxPages > 0 {
		pages.Add("max", edit.Raw(strconv.Itoa(d.MaxPages)))
	}
	source.Add("pages", pages)
	return edit.Block(source)
}

func (f Field) configValue() edit.Value {
	if len(f.Select) > 0 && f.Column == "" && !f.MayBeEmpty && f.Regex == "" && f.Template == "" && f.DropParams == nil && f.Type == impliedType(f.Select) {
		return edit.Texts(f.Select)
	}
	var long edit.Map
	long.Add("column", edit.Text(f.Column))
	long.Add("select", edit.Texts(f.Select))
	long.Add("label", edit.Text(f.Label))
	long.Add("schema", edit.Text(f.Schema))
	long.Add("auto", edit.Text(f.Auto))
	long.Add("regex", edit.Text(f.Regex))
	long.Add("template", edit.Text(f.Template))
	if f.Type != model.Text {
		long.Add("type", edit.Text(f.Type))
	}
	long.Add("expr", edit.Text(f.Expr))
	if f.Future {
		long.Add("year", edit.Text("future"))
	}
	long.Add("drop_params", edit.List(f.DropParams))
	if f.MayBeEmpty {
		long.Add("may_be_empty", edit.Raw("true"))
	}
	return long
}

// impliedType is the type of a field that has these selectors and states none.
func impliedType(selectors []string) model.Type {
	if len(selectors) > 0 && (strings.HasSuffix(selectors[0], "@href") || strings.HasSuffix(selectors[0], "@src")) {
		return model.URL
	}
	return model.Text
}
