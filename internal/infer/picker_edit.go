package infer

import (
	"slices"

	"sujip/internal/config"
	"sujip/internal/edit"
)

// Clone returns a draft that can be edited apart from this one.
func (d *Draft) Clone() *Draft {
	clone := *d
	clone.Fields, clone.Key, clone.Notes = slices.Clone(d.Fields), slices.Clone(d.Key), slices.Clone(d.Notes)
	return &clone
}

// Adjust gives a draft the key, locale and zone that its fields need, after a person has changed them.
func (p *Picker) Adjust(d *Draft) {
	site, notes := p.site, d.Notes
	items := d.read(site)
	lang := languageOf(items, p.doc)
	country := countryOf(site.Page.URL.Hostname(), lang)
	if d.Locale == "" {
		items = site.setLocale(d, items, country)
	}
	if d.Timezone == "" {
		items = site.setTimezone(d, items, country, lang)
	}
	if d.Keyless || slices.ContainsFunc(d.Key, func(name string) bool { return !d.has(name) }) || d.has("url") && slices.Equal(d.Key, []string{"title"}) {
		d.Key, d.Keyless = nil, false
	}
	switch {
	case d.Key != nil || d.Items == "":
	case d.has("url") || d.has("id") || d.has("title"):
		d.setKey(items, nil)
	default:
		d.Keyless = true
	}
	d.Notes = notes
}

// ItemsChange gives a source that exists another selector for its items.
func ItemsChange(items string) edit.Change {
	return edit.Change{Path: []string{"items"}, Selectors: []string{items}, Whole: edit.Text(items)}
}

// FieldChange gives a source that exists a new field, or gives its field of that name new selectors. The field's type, steps and flags stay.
func FieldChange(source *config.Source, f Field) edit.Change {
	change := edit.Change{Path: []string{"fields", f.Name}, Selectors: f.Select, Whole: f.configValue()}
	at := slices.IndexFunc(source.Fields, func(old config.Field) bool { return old.Name == f.Name })
	if at < 0 {
		return change
	}
	old := source.Fields[at]
	form := old.Forms[0]
	if old.IsMarkdown() {
		form.Type = "markdown"
	} else if slices.ContainsFunc(source.Outputs, func(o config.Output) bool { return o.Name == f.Name && o.File }) {
		form.Type = "file"
	}
	change.Whole = wholeField(&storedField{field: old, form: form}, f.Select)
	change.Replace = slices.ContainsFunc(old.Forms, func(form config.Form) bool { return form.Select == "" || form.Column != nil })
	if implied := impliedType(f.Select); source.Format != config.JSON && implied != form.Type && implied != impliedType([]string{form.Select}) {
		change.Type = string(form.Type)
	}
	return change
}
