package config

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"maps"
	"slices"
	"strings"
)

// digest hashes named values. What it is given is stored in users' databases, so the names and their order
// are frozen. A zero value adds nothing, which lets a later key join without changing the hash of sources that lack it.
type digest struct {
	hash hash.Hash
	hide func(string) string
}

func add[T comparable](d digest, name string, values ...T) {
	var zero T
	for _, value := range values {
		if value != zero {
			text := d.hide(fmt.Sprint(value))
			fmt.Fprintf(d.hash, "%s %d %s\n", name, len(text), text)
		}
	}
}

// definition hashes the keys that decide what is read and stored. Secrets are hidden first, so a new token changes nothing.
func definition(s *Source, hide func(string) string) string {
	d := digest{sha256.New(), hide}
	add(d, "table", s.Table)
	add(d, "command", s.Command...)
	add(d, "external", s.External)
	add(d, "method", s.Method)
	var headers []string
	for name, text := range s.Headers {
		if !namesSecret(name) {
			headers = append(headers, strings.ToLower(name)+": "+text.Reveal())
		}
	}
	slices.Sort(headers)
	add(d, "header", headers...)
	for _, name := range slices.Sorted(maps.Keys(s.Form)) {
		add(d, "form", name, s.Form[name])
	}
	add(d, "json", string(s.JSON))
	d.browser(s.Browser)
	d.access(s)
	add(d, "format", s.Format)
	add(d, "json_in", s.JSONIn)
	add(d, "html_in", s.HTMLIn)
	add(d, "sheet", s.Sheet)
	add(d, "encoding", s.Encoding)
	add(d, "locale", s.Locale)
	add(d, "timezone", s.Timezone.String())
	add(d, "items", s.Items)
	d.fields(s.Fields)
	d.site(s.Site)
	if p := s.Pages; p != nil {
		add(d, "pages.start", p.Start)
		add(d, "pages.step", p.Step)
		add(d, "pages.max", p.Max)
		add(d, "pages.first", p.First)
		add(d, "pages.next", p.Next)
		add(d, "pages.cursor", p.Cursor)
		add(d, "pages.click", p.Click)
		add(d, "pages.total", p.Total)
	}
	if detail := s.Detail; detail != nil {
		add(d, "detail.from", detail.From)
		add(d, "detail.format", detail.Format)
		add(d, "detail.json_in", detail.JSONIn)
		add(d, "detail.html_in", detail.HTMLIn)
		add(d, "detail.frame", detail.Frame)
		add(d, "detail.posting", detail.Posting)
		add(d, "detail.required", detail.Required)
		d.browser(detail.Browser)
		d.fields(detail.Fields)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Keep)) {
		add(d, "keep", name, s.Keep[name].String())
	}
	if s.Since != nil {
		add(d, "since.field", s.Since.Field)
		add(d, "since.days", s.Since.Within.Days)
		add(d, "since.month", s.Since.Within.Month)
	}
	add(d, "key", s.Key...)
	add(d, "mode", s.Mode)
	add(d, "expect.min_items", s.Expect.MinItems)
	d.parts(s)
	return hex.EncodeToString(d.hash.Sum(nil))
}

func (d digest) browser(b *Browser) {
	if b == nil {
		return
	}
	add(d, "browser", true)
	add(d, "browser.wait", b.Wait)
	add(d, "browser.frame", b.Frame)
	for _, step := range b.Steps {
		add(d, "step.times", step.Times)
		add(d, "step.click", step.Click)
		add(d, "step.scroll", step.Scroll)
		add(d, "step.fill", step.Fill)
		add(d, "step.text", step.Text.Reveal())
		add(d, "step.wait", step.Wait)
		add(d, "step.goto", step.Goto)
	}
}

// fields sorts by name, because the order in which fields are written changes no value.
func (d digest) fields(fields Fields) {
	sorted := slices.SortedFunc(slices.Values(fields), func(a, b Field) int { return strings.Compare(a.Name, b.Name) })
	for _, field := range sorted {
		add(d, "field", field.Name)
		add(d, "required", field.Required)
		add(d, "may_be_empty", field.MayBeEmpty)
		add(d, "store", field.Store)
		d.forms(field)
	}
}

func (d digest) forms(field Field) {
	add(d, "redact", field.Redact)
	for _, form := range field.Forms {
		add(d, "type", form.Type)
		add(d, "select", form.Select)
		if form.Value != nil {
			add(d, "value", "="+*form.Value)
		}
		add(d, "from", form.From)
		add(d, "auto", form.Auto)
		if form.Regex != nil {
			add(d, "regex", form.Regex.String())
		}
		add(d, "template", form.Template)
		add(d, "future", form.Future)
		add(d, "all", form.All)
		add(d, "drop_params", form.DropParams...)
		add(d, "column", form.Column...)
		add(d, "strip_tags", form.StripTags)
		d.steps(form)
		add(d, "markdown", form.Markdown)
	}
}

func (d digest) steps(form Form) {
	add(d, "label", form.Label...)
	add(d, "schema", form.Schema...)
	for _, r := range form.Replace {
		add(d, "replace", "="+r.Pattern.String(), "="+r.Text)
	}
	add(d, "case", form.Case)
	for _, text := range slices.Sorted(maps.Keys(form.Map)) {
		add(d, "map", text, "="+form.Map[text])
	}
	if form.Expr != nil {
		add(d, "expr", form.Expr.String())
	}
}

// fieldDefinition hashes what decides one field's value: its own forms, those of the fields that it is
// made from, and how the page is read. The verdict expects a field to change when its hash has.
func fieldDefinition(s *Source, name string) string {
	d := digest{sha256.New(), s.Identity.Of}
	add(d, "page", string(s.Format), s.JSONIn, s.Encoding, s.Locale, s.Timezone.String(), s.Items, s.HTMLIn, s.Sheet)
	add(d, "timezone given", s.TimezoneGiven)
	d.passedField(s, name)
	d.file(*s.findOutput(name))
	fields := s.Fields
	if s.Detail != nil {
		fields = slices.Concat(fields, s.Detail.Fields)
	}
	for names, i := []string{name}, 0; i < len(names); i++ {
		for at, field := range fields {
			if field.Name != names[i] {
				continue
			}
			if d.forms(field); at >= len(s.Fields) {
				add(d, "detail", s.Detail.From, string(s.Detail.Format), s.Detail.JSONIn, s.Detail.Frame, s.Detail.HTMLIn)
			}
			for _, form := range field.Forms {
				add(d, "past", form.Past)
				for _, output := range s.Outputs {
					used := form.From == output.Name || strings.Contains(form.Template, "{"+output.Name+"}") || slices.Contains(form.Expr.Fields(), output.Name)
					if used && !slices.Contains(names, output.Name) {
						names = append(names, output.Name)
					}
				}
			}
		}
	}
	return hex.EncodeToString(d.hash.Sum(nil)[:4])
}
