package app

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sujip/internal/config"
	"sujip/internal/infer"
	"sujip/internal/model"
)

// fallbackSeparator stands between a field's selectors where they are typed on one line. It is neither CSS nor XPath.
const fallbackSeparator = " || "

// What can be pointed at beside a field that exists. No field has such a name.
const (
	PointAtItems    = "*"
	PointAtNewField = "+"
)

// EditorInput is an editor's form as a person has left it, and at most one thing more to do.
type EditorInput struct {
	Name, Schedule, Items string
	Fields                []FieldInput
	Remove                string // a field to drop, or one of the saved source whose change is taken back
	Target                string // what Element is for: a field's name, PointAtItems or PointAtNewField
	Element               int    // 0 if nothing was pointed at
}

// FieldInput is one field in the form.
type FieldInput struct {
	Was            string // its name in the view; empty for one that is being typed in
	Name, Selector string
	Type           model.Type
}

// Change applies what differs from the view, whole or not at all.
func (e *Editor) Change(in EditorInput) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.saved {
		return nil
	}
	picker, err := e.picker()
	if err != nil {
		return err
	}
	c := editorChange{Editor: e, picker: picker, editorState: e.state}
	c.draft, c.pointed = c.draft.Clone(), maps.Clone(c.pointed)
	if e.original == nil {
		c.name, c.schedule = strings.TrimSpace(in.Name), strings.TrimSpace(in.Schedule)
	}
	if items := strings.TrimSpace(in.Items); items != e.view.Items && (items != "" || e.original == nil) {
		c.draft.Items, c.reshaped = items, true
	}
	var typed FieldInput
	for _, field := range in.Fields {
		if field.Was == "" && field.Selector == "" {
			typed = FieldInput{Name: strings.TrimSpace(field.Name), Type: field.Type}
		}
		if field.Was != "" && field.Was == in.Remove {
			c.draft.Fields, c.reshaped = slices.DeleteFunc(c.draft.Fields, func(f infer.Field) bool { return f.Name == in.Remove }), true
		} else if err := c.typeIn(field); err != nil {
			return err
		} else if field.Was != "" && field.Was == in.Target {
			in.Target = cmp.Or(strings.TrimSpace(field.Name), field.Was)
		}
	}
	if in.Element != 0 && picker != nil {
		if err := c.point(cmp.Or(in.Target, PointAtNewField), in.Element, typed); err != nil {
			return err
		}
	}
	if c.reshaped && e.original == nil && picker != nil && c.draft.Format == config.HTML {
		picker.Adjust(c.draft)
	}
	return e.take(c.editorState)
}

// editorChange is a state in the making.
type editorChange struct {
	*Editor
	editorState
	picker   *infer.Picker
	reshaped bool // the items or the fields have changed
}

// shown returns a field as the view has it, or none.
func (c *editorChange) shown(name string) EditorField {
	if at := slices.IndexFunc(c.view.Fields, func(f EditorField) bool { return f.Name == name }); at >= 0 {
		return c.view.Fields[at]
	}
	return EditorField{}
}

// put replaces the draft's field of that name, or adds one.
func (c *editorChange) put(name string, field infer.Field) {
	if at := slices.IndexFunc(c.draft.Fields, func(f infer.Field) bool { return f.Name == name }); at >= 0 {
		c.draft.Fields[at] = field
	} else {
		c.draft.Fields = append(c.draft.Fields, field)
	}
	c.reshaped = true
}

func (c *editorChange) typeIn(in FieldInput) error {
	shown := c.shown(in.Was)
	in.Name, in.Selector = strings.TrimSpace(in.Name), strings.TrimSpace(in.Selector)
	if shown.Saved {
		in.Name, in.Type = shown.Name, shown.Type // a column that has data is changed by a migration
	}
	switch {
	case in.Was == "" && (in.Selector == "" || in.Name == ""), in.Was != "" && (shown.Name == "" || shown.Fixed):
		return nil
	case in.Name == shown.Name && in.Type == shown.Type && (in.Selector == shown.Selector || in.Selector == ""):
		return nil
	case in.Name != shown.Name && (!config.IsColumnName(in.Name) || c.shown(in.Name).Name != ""):
		return ErrFieldName
	case in.Type == "file":
		return Invalidf("`type: file` downloads files, which only the config's file may ask for")
	}
	var field infer.Field
	switch element := c.pointed[in.Was]; {
	case in.Selector != shown.Selector && in.Selector != "":
		for text := range strings.SplitSeq(in.Selector, strings.TrimSpace(fallbackSeparator)) {
			field.Select = append(field.Select, strings.TrimSpace(text))
		}
		delete(c.pointed, in.Was)
	case in.Type != shown.Type && element != 0:
		var err error
		if field, err = c.picker.Field(c.draft.Items, element, in.Type); err != nil {
			return err
		}
	default:
		if at := slices.IndexFunc(c.draft.Fields, func(f infer.Field) bool { return f.Name == in.Was }); at >= 0 {
			field = c.draft.Fields[at]
		}
	}
	if at := slices.Index(c.draft.Key, in.Was); at >= 0 {
		c.draft.Key[at] = in.Name
	} else if in.Was == "url" && in.Name != "url" && c.draft.Key == nil && !c.draft.Keyless {
		c.draft.Key = []string{in.Name}
	}
	field.Name, field.Type, c.pointed[in.Name] = in.Name, cmp.Or(in.Type, model.Text), c.pointed[in.Was]
	c.put(in.Was, field)
	return nil
}

// point takes the element for the target. A new field has the name and the type that were typed for it, if any were.
func (c *editorChange) point(target string, element int, typed FieldInput) error {
	if target == PointAtItems || c.view.ReadsData {
		draft, err := c.picker.List(element)
		if err != nil {
			return err
		}
		if c.original != nil {
			c.draft.Items = draft.Items
			return nil
		}
		draft.Browser = c.draft.Browser
		c.draft, c.page, c.pointed, c.reshaped = draft, c.site.Page, map[string]int{}, true
		return nil
	}
	shown := c.shown(target)
	if shown.Fixed {
		return nil
	}
	if target == PointAtNewField && typed.Type != model.Text {
		shown.readAs = typed.Type
	}
	field, err := c.picker.Field(c.draft.Items, element, shown.readAs)
	if err != nil {
		return err
	}
	switch {
	case shown.Saved:
		field.Name = shown.Name
	case shown.Name != "" || target != PointAtNewField:
		field.Name = target
	case typed.Name != "":
		if field.Name = typed.Name; !config.IsColumnName(field.Name) || c.shown(field.Name).Name != "" {
			return ErrFieldName
		}
	default:
		field.Name = infer.FreeName(field.Name, c.view.outputs)
	}
	c.pointed[field.Name] = element
	c.put(field.Name, field)
	return nil
}
