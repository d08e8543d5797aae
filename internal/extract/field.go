package extract

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/value"
)

type field struct {
	name   string
	forms  []*form
	needs  []string // the fields named by `from`, `template` and `expr`
	redact bool
}

type form struct {
	config.Form
	name     string
	redact   bool
	path     *path
	template template
	fromType model.Type
	// keepText is set on an amount whose text another field reads its currency from.
	keepText bool
}

// input is one text on its way through a form's steps.
type input struct {
	text     string
	shown    string // what a <time> shows, where text is its attribute
	stated   string // the number in the element's own attribute, which settles a text that is left open
	whole    string // the text with what is struck out, if text is without it
	notation value.Notation
	compound bool // a JSON object or array, whose first number would mean nothing
	relative bool
	fault    string // why it cannot be used
	unmapped bool   // `map` does not have it
}

func (f *field) read(at *scope, item model.Item) model.Value {
	var result model.Value
	for _, form := range f.forms {
		if result = either(result, form.read(at, item)); !result.IsSet() {
			continue
		}
		if form.All && form.Expr == nil {
			return result // finishAll has made it anew
		}
		break
	}
	// No value may share its page's memory, which it would keep from being freed, and which a later page may overwrite.
	result.Text, result.Why = strings.Clone(result.Text), strings.Clone(result.Why)
	return result
}

// either returns the first value that is set, or else the first that says why it is not.
func either(first, second model.Value) model.Value {
	if first.State == model.Null || second.IsSet() && !first.IsSet() {
		return second
	}
	return first
}

// onPage reports whether the form needs its page, and not only other fields.
func (f *form) onPage() bool { return f.path != nil || f.Selects() || f.Auto != "" }

func (f *form) read(at *scope, item model.Item) model.Value {
	if at.traces(f) {
		at.steps = nil
		defer at.keepSteps(f)
	}
	var inputs []input
	switch {
	case len(f.Label) > 0:
		inputs = at.labelled(f)
		at.opened.matched = at.opened.matched || len(inputs) > 0
	case len(f.Schema) > 0:
		inputs = at.stated(f)
		at.opened.matched = at.opened.matched || len(inputs) > 0
	case f.path != nil:
		inputs = at.selected(f)
		at.opened.matched = at.opened.matched || len(inputs) > 0
	case f.Auto != "":
		inputs = at.auto(f)
	case f.Value != nil:
		inputs = []input{{text: clean(*f.Value)}}
	case f.From != "":
		origin := item[f.From]
		if !origin.IsSet() {
			return f.lacking(f.From, origin)
		}
		inputs = f.inputsFrom(at, origin)
	case f.Expr != nil && f.template == nil:
		return f.calculateAlone(at, item)
	default:
		inputs = []input{{text: item[f.name].Text}}
	}
	if f.StripTags {
		inputs = f.stripTags(at, inputs)
	}
	if i := slices.IndexFunc(inputs, func(in input) bool { return in.fault != "" }); i >= 0 {
		return model.Bad(f.masked(inputs[i].text), inputs[i].fault)
	}
	f.compose(at, inputs)
	switch inputs = f.shape(at, inputs); {
	case len(inputs) == 0:
		return model.Value{}
	case len(inputs) > maxItems:
		return model.Bad(f.masked(inputs[0].text), fmt.Sprintf("more than %d matches: narrow the selector", maxItems))
	case f.All:
		return f.finishAll(at, item, inputs)
	default:
		return f.finish(at, item, inputs[0])
	}
}

// lacking returns what becomes of a value that is made from one that is not set.
func (f *form) lacking(name string, origin model.Value) model.Value {
	if origin.State == model.Invalid {
		return model.Bad(f.masked(origin.Text), "it is made from `"+name+"`, which is invalid")
	}
	return model.Value{State: origin.State}
}

func (f *form) inputsFrom(at *scope, origin model.Value) []input {
	if f.All && f.fromType == model.List {
		return jsonInputs(gjson.Parse(origin.Text), f, false)
	}
	// An amount's value has lost the sign that its text had, and composed text the bytes that a URL needs.
	if text, ok := at.origins[f.From]; ok && (f.Type == model.Currency || f.Type == model.URL) {
		return []input{{text: text}}
	}
	return []input{valueInput(origin, f.fromType)}
}

// valueInput makes one field's value the input of another.
func valueInput(v model.Value, t model.Type) input {
	in := input{text: v.Text, relative: v.Relative}
	if t.Numeric() {
		in.notation = value.JSON
	}
	return in
}

// compose joins decomposed letters, unless they are part of a link: a server may know its file only by those bytes.
func (f *form) compose(at *scope, inputs []input) {
	if f.Type == model.URL || f.Type == model.HTML {
		return
	}
	for i, in := range inputs {
		composed := value.Compose(in.text)
		if composed == in.text || isWebURL(in.text) || strings.HasPrefix(in.text, "/") {
			continue
		}
		if inputs[i].text = composed; f.Type == model.Text && !f.All && !f.redact && f.template == nil && !f.Rewrites() {
			if kept := f.cut([]input{in}); len(kept) > 0 {
				at.keepOrigin(f.name, kept[0].text)
			}
		}
	}
}

// cut applies the regex. With `all`, a lone text gives each of its matches, and a selector's texts one each.
func (f *form) cut(inputs []input) []input {
	if f.Regex == nil || len(inputs) > maxItems {
		return inputs
	}
	limit := 1
	if f.All && f.path == nil && !f.Selects() && f.fromType != model.List {
		limit = maxItems + 1
	}
	var kept []input
	for _, in := range inputs {
		matches := f.Regex.FindAllStringSubmatch(in.text, limit)
		if matches == nil && in.whole != "" { // the pattern is after the former price
			matches = f.Regex.FindAllStringSubmatch(in.whole, limit)
		}
		for _, groups := range matches {
			// Past the limit even empty matches are kept, so that the list is refused and not cut.
			if in.text = firstGroup(groups); in.text != "" || len(matches) > maxItems {
				kept = append(kept, in)
			}
		}
	}
	return kept
}

// firstGroup returns the first group that took part, so that each branch of a|b may have its own.
func firstGroup(groups []string) string {
	if len(groups) > 1 {
		groups = groups[1:]
	}
	for _, group := range groups {
		if group != "" {
			return strings.TrimSpace(group)
		}
	}
	return ""
}

// finish applies the template, the type and the expression.
func (f *form) finish(at *scope, item model.Item, in input) model.Value {
	if in.compound {
		return model.Bad(f.masked(in.text), "a JSON object or array: select one value inside it")
	}
	if in.unmapped {
		v := model.Bad(f.masked(in.text), "it is not in `map`: add it there, or give \"*\" a value for all other texts")
		at.note(f, "map", v)
		return v
	}
	if f.template != nil {
		if name, lacks := f.template.lacks(item, f.name); lacks {
			v := f.lacking(name, item[name])
			if v.State == model.Unread && f.onPage() && !f.All {
				v.Text = f.masked(in.text) // the list page is gone by the time that the detail is read
			}
			return v
		}
		in = f.template.render(at, item, f.name, in, f.Type == model.URL)
		at.noteText(f, "template", in.text)
	}
	textual := f.Type == model.Text || f.Type == model.HTML || f.Type == model.URL
	if !textual {
		in.text, in.shown = f.masked(in.text), f.masked(in.shown)
	}
	var v model.Value
	if f.Markdown {
		v = readMarkdown(f.masked(in.text), at.opened.context.Base)
	} else {
		v = readInput(f.Type, in, at.opened.contextOf(f, in))
	}
	if f.Type == model.URL && v.IsSet() {
		v.Text = value.DropParams(v.Text, f.DropParams)
	}
	if textual {
		v.Text = f.masked(v.Text)
	}
	if v.IsSet() && f.keepText {
		at.keepOrigin(f.name, in.text)
	}
	at.opened.spend(len(v.Text))
	v.Relative = v.IsSet() && (v.Relative || in.relative)
	if f.Type != model.Text {
		at.note(f, "type", v)
	}
	if f.Expr != nil && v.IsSet() {
		v = f.calculate(at, item, v)
		at.note(f, "expr", v)
	}
	return v
}

func readInput(t model.Type, in input, c value.Context) model.Value {
	if in.shown != "" && (t == model.Date || t == model.DateTime) {
		return value.ReadStamp(t, in.text, in.shown, c)
	}
	v := value.Read(t, in.text, c)
	if in.stated != "" && value.Needs(v) != "" {
		c.Notation = value.Schema
		return either(v, value.Read(t, in.stated, c))
	}
	return v
}

// finishAll makes a JSON array. One invalid element makes it invalid: a list that is silently shorter is a misread.
func (f *form) finishAll(at *scope, item model.Item, inputs []input) model.Value {
	var fault model.Value
	array, relative := at.opened.scratch.array[:0], false
	defer func() { at.opened.scratch.array = array }()
	for _, in := range inputs {
		switch v := f.finish(at, item, in); v.State {
		case model.Set:
			array, relative = v.AppendJSON(append(array, ','), f.Type), relative || v.Relative
		case model.Invalid, model.Unread:
			fault = either(fault, v) // the rest are still read, since one of them may settle it
		}
	}
	if fault.State != model.Null {
		return fault
	}
	v := closeArray(array)
	v.Relative = relative
	return v
}

// closeArray makes a list of elements that each have a comma before them. With none it is null.
func closeArray(elements []byte) model.Value {
	if len(elements) == 0 {
		return model.Value{}
	}
	elements[0] = '['
	return model.Of(string(append(elements, ']')))
}

func (f *form) masked(text string) string {
	if f.redact {
		return value.Redact(text)
	}
	return text
}
