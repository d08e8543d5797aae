package extract

import (
	"cmp"
	"encoding/json"
	"html"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/value"
)

// Converter reads a source's stored values as the types that its fields have now. It has no page to go by,
// so only the source's own settings and the field's other values settle what a text leaves open.
type Converter struct {
	source  *config.Source
	site    *url.URL // the one origin of the start URLs, or nil
	columns map[string]*value.Column
}

// NewConverter returns the converter of a source.
func NewConverter(source *config.Source) *Converter {
	c := &Converter{source: source, columns: map[string]*value.Column{}}
	for _, start := range source.URLs {
		at, err := url.Parse(start.URL)
		if err != nil || c.site != nil && (c.site.Scheme != at.Scheme || c.site.Host != at.Host) {
			c.site = nil
			break
		}
		c.site = &url.URL{Scheme: at.Scheme, Host: at.Host}
	}
	return c
}

// Settle ends a pass over the values, and reports whether what they showed would change one of them.
func (c *Converter) Settle() (again bool) {
	for _, column := range c.columns {
		again = column.Settle() || again
	}
	return again
}

// Convert returns a value of the field's type, given the time at which the text was read. If that has not
// all that the text had, it also says why. The value is then what is left, which may be nothing.
func (c *Converter) Convert(from model.Type, to model.Column, text string, at time.Time) (v model.Value, loss string) {
	if to.Type == model.List {
		element := model.Column{Name: to.Name, Type: c.form(to.Name).Type}
		if v, loss = c.Convert(from, element, text, at); v.IsSet() {
			v = model.Of("[" + string(v.JSON(element.Type)) + "]")
		}
		return v, loss
	}
	if from != model.List {
		return c.convertOne(from, to, text, at)
	}
	elements := gjson.Parse(text).Array()
	if len(elements) == 0 {
		return model.Value{}, ""
	}
	from, text = model.Text, elements[0].String()
	if elements[0].Type == gjson.Number {
		from, text = model.Number, elements[0].Raw
	}
	if v, loss = c.convertOne(from, to, text, at); loss == "" && len(elements) > 1 {
		loss = "only the first of the list is kept"
	}
	return v, loss
}

func (c *Converter) convertOne(from model.Type, to model.Column, text string, at time.Time) (v model.Value, loss string) {
	if from == to.Type {
		return model.Of(text), ""
	}
	if from == model.HTML {
		if strings.Contains(text, "<") {
			loss = "its markup goes"
		}
		from, text = model.Text, fragment{html: text}.show().text.Text
	}
	context, dated := c.context(from, to, at), from == model.Date || from == model.DateTime
	switch {
	case strings.TrimSpace(text) == "":
		return model.Value{}, loss
	case to.Type == model.HTML:
		text = html.EscapeString(text)
	case dated && to.Type.Numeric():
		return model.Value{}, "a date is no number"
	case from == model.DateTime && to.Type == model.Date:
		if moment, err := time.Parse(time.RFC3339, text); err == nil {
			moment = moment.In(cmp.Or(context.Zone, time.UTC))
			if moment.Format(time.TimeOnly) != "00:00:00" {
				loss = "its time of day goes"
			}
			return model.Of(moment.Format(time.DateOnly)), loss
		}
	case to.Type == model.URL && strings.HasPrefix(text, "/") && !c.inDetail(to.Name):
		context.Base = c.site // any other relative link depends on the page that had it
	}
	switch v = value.Read(to.Type, text, context); {
	case v.State == model.Invalid:
		return model.Value{}, v.Why
	case !v.IsSet():
		return v, "it is no " + string(to.Type)
	case to.Type == model.URL:
		v.Text = value.DropParams(v.Text, c.form(to.Name).DropParams)
	}
	return v, loss
}

func (c *Converter) context(from model.Type, to model.Column, at time.Time) value.Context {
	context, form := pageContext(c.source, &model.Page{Fetched: at}), c.form(to.Name)
	if c.columns[to.Name] == nil {
		c.columns[to.Name] = new(value.Column)
	}
	context.Column, context.Past, context.Future = c.columns[to.Name], form.Past, form.Future
	if from.Numeric() {
		context.Notation = value.JSON
	}
	return context
}

// form returns a field's first form. One that only the format or a start URL gives is text.
func (c *Converter) form(name string) config.Form {
	fields := c.source.Fields
	if c.source.Detail != nil {
		fields = slices.Concat(fields, c.source.Detail.Fields)
	}
	for _, field := range fields {
		if field.Name == name {
			return field.Forms[0]
		}
	}
	return config.Form{Type: model.Text}
}

func (c *Converter) inDetail(name string) bool {
	return slices.ContainsFunc(c.source.Outputs, func(o config.Output) bool { return o.Name == name && o.InDetail })
}

// IsStoredForm reports whether a text, which is not empty, is written as a stored value of that type is.
func IsStoredForm(t model.Type, text string) bool {
	switch t {
	case model.Text, model.HTML:
		return true
	case model.List:
		return text[0] == '[' && json.Valid([]byte(text))
	default:
		return value.Read(t, text, value.Context{Notation: value.JSON}).Text == text
	}
}
