package infer

import (
	"maps"
	"slices"

	"sujip/internal/config"
	"sujip/internal/edit"
	"sujip/internal/model"
)

// usesOtherFields reports whether a form's `expr` needs more than the field's own value. What is stored is then no sign of its place on a page.
func usesOtherFields(field string, form config.Form) bool {
	return form.Expr != nil && slices.ContainsFunc(form.Expr.Fields(), func(name string) bool { return name != field })
}

// isCalculatedWith reports whether another field's `expr` uses a field. Nothing stored shows what such a helper gave.
func isCalculatedWith(name string, fields config.Fields) bool {
	return slices.ContainsFunc(fields, func(f config.Field) bool {
		return f.Name != name && slices.ContainsFunc(f.Forms, func(form config.Form) bool { return slices.Contains(form.Expr.Fields(), name) })
	})
}

// rewritten applies a form's `replace`, `case` and `map`. What the map lacks is empty.
func rewritten(form config.Form, text string) string {
	if text, mapped := form.Rewrite(text, func(string, string) {}); mapped {
		return text
	}
	return ""
}

// calculated applies an `expr` that is over the field's own value.
func calculated(form config.Form, v model.Value) model.Value {
	if form.Expr == nil || !v.IsSet() {
		return v
	}
	result, err := form.Expr.Eval(func(string) string { return v.Text })
	if err != nil {
		return model.Value{}
	}
	return model.Of(result)
}

// addRewriting writes a form's `replace`, `case` and `map` out.
func addRewriting(long *edit.Map, form config.Form) {
	text := func(text string) edit.Value {
		if text == "" {
			return edit.Raw(`""`)
		}
		return edit.Text(text)
	}
	var replace, mapping edit.Map
	for _, r := range form.Replace {
		replace.Add(r.Pattern.String(), text(r.Text))
	}
	for _, key := range slices.Sorted(maps.Keys(form.Map)) {
		mapping.Add(key, text(form.Map[key]))
	}
	long.Add("replace", replace)
	long.Add("case", edit.Text(form.Case))
	long.Add("map", mapping)
}
