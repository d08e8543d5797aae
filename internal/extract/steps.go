package extract

import (
	"encoding/json"
	"slices"
	"strings"

	"sujip/internal/model"
	"sujip/internal/value"
)

// shape applies the steps that work on text alone.
func (f *form) shape(at *scope, inputs []input) []input {
	if len(inputs) == 0 {
		return nil
	}
	if inputs[0].text != "" {
		at.noteInputs(f, "input", inputs)
	}
	if inputs = f.cut(inputs); f.Regex != nil {
		at.noteInputs(f, "regex", inputs)
	}
	return f.rewrite(at, inputs)
}

// rewrite applies `replace`, `case` and `map`. A text that they leave empty is dropped.
func (f *form) rewrite(at *scope, inputs []input) []input {
	if !f.Rewrites() || len(inputs) > maxItems {
		return inputs
	}
	kept := inputs[:0]
	for _, in := range inputs {
		// Masking comes first, because a replacement could make a phone number unrecognisable.
		text, mapped := f.Rewrite(f.masked(in.text), func(step, text string) { at.noteText(f, step, text) })
		if at.opened.spend(max(0, len(text)-len(in.text))); at.opened.bytesLeft < 0 {
			return nil
		}
		in.text, in.unmapped = clean(text), !mapped
		if len(f.Map) > 0 && json.Valid([]byte(text)) {
			in.notation = value.JSON // it is from the config, whose numbers have no locale
		}
		if in.text != "" {
			kept = append(kept, in)
		}
	}
	return kept
}

// calculate applies `expr`. The field's own name stands for own, which is its value so far.
func (f *form) calculate(at *scope, item model.Item, own model.Value) model.Value {
	var lack model.Value
	for _, name := range f.Expr.Fields() {
		if v := item[name]; name != f.name && !v.IsSet() {
			if lack = either(lack, f.lacking(name, v)); v.State == model.Null {
				return model.Value{}
			}
		}
	}
	if lack.State != model.Null {
		return lack
	}
	result, err := f.Expr.Eval(func(name string) string {
		if name == f.name {
			return own.Text
		}
		return item[name].Text
	})
	switch {
	case err != nil:
		return model.Bad(f.Expr.String(), err.Error())
	case f.Type == model.Int && strings.Contains(result, "."):
		return model.Bad(result, "`expr` gives a fraction: use round(), or `type: number`")
	}
	// Reading it checks its size.
	as := model.Number
	if f.Type == model.Int {
		as = model.Int
	}
	at.opened.spend(len(result))
	return value.Read(as, result, value.Context{Notation: value.JSON})
}

// calculateAlone is calculate for a form with no input. Its own name is the value that the list gave it.
func (f *form) calculateAlone(at *scope, item model.Item) model.Value {
	own := item[f.name]
	if !own.IsSet() && slices.Contains(f.Expr.Fields(), f.name) {
		return f.lacking(f.name, own)
	}
	v := f.calculate(at, item, own)
	at.note(f, "expr", v)
	if f.All && v.IsSet() { // another of its fallbacks has `all`
		v.Text = "[" + v.Text + "]"
	}
	return v
}
