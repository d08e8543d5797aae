package app

import (
	"cmp"
	"slices"
	"strings"

	"sujip/internal/config"
	"sujip/internal/infer"
	"sujip/internal/model"
)

// editorRows is how many items an editor shows.
const editorRows = 20

// EditorView is what an editor's source reads on its page, as a run would. It holds no secret, and is read-only.
type EditorView struct {
	New                 bool
	Name, Schedule, URL string
	Format              config.Format
	Items               string // the selector
	Fields              []EditorField
	Paged               bool
	// Pointable says that there is a page to point at, and ReadsData that the source reads that page's feed or data instead.
	Pointable, ReadsData bool
	Marks                infer.Marks
	// Found counts the items, and Storable those that have their key and their required fields.
	Found, Storable int
	Rows            []model.Item // the first few
	Unreadable      string       // why the page gives none, where that is known
	Diff            string       // what saving would write
	Notes           []string

	outputs []config.Output
}

// EditorField is one field of the list, and how it does on the page.
type EditorField struct {
	model.Column
	Selector string
	Other    string // what it reads in place of a selector, such as `label: Price`
	// Saved says that the config has the field already, and Changed that it is to be given new selectors.
	Saved, Changed bool
	Fixed          bool // the format, the config or another field gives its value
	Key            bool
	Filled         int
	Invalid        model.Value // the first that cannot be read

	readAs model.Type
}

// Rejected counts the items that would not be stored.
func (v EditorView) Rejected() int { return v.Found - v.Storable }

// View returns the editor as it stands.
func (e *Editor) View() EditorView {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.view
}

// take makes a state the editor's, unless the config would refuse it.
func (e *Editor) take(state editorState) error {
	cfg := e.daemon.Config()
	picker, err := e.picker()
	if err != nil {
		return err
	}
	draft := state.draft
	view := EditorView{
		New: e.original == nil, Name: state.name, Schedule: state.schedule, URL: cfg.Hide(e.site.URL), Format: draft.Format,
		Items: cfg.Hide(draft.Items), Pointable: picker != nil, Notes: draft.Notes,
	}
	view.ReadsData = view.New && view.Pointable && draft.Format != config.HTML
	source := &config.Source{Items: draft.Items}
	if !view.New || len(draft.Fields) > 0 || draft.Format == config.Feed || draft.Format == config.Sitemap {
		if _, source, view.Diff, err = e.written(cfg, state); err != nil {
			return err
		}
		view.Format, view.Paged, view.Diff, view.outputs = source.Format, source.Pages != nil, cfg.Hide(view.Diff), source.Outputs
		items, err := infer.Items(source, state.page)
		if err != nil {
			view.Unreadable = cfg.Hide(err.Error())
		}
		for _, output := range source.Outputs {
			if output.InList {
				view.Fields = append(view.Fields, e.fieldView(cfg, source, output, draft))
			}
		}
		tally(&view, cfg, items)
	}
	if view.Pointable && !view.ReadsData {
		view.Marks = picker.Marks(source)
	}
	e.state, e.view = state, view
	return nil
}

func (e *Editor) fieldView(cfg *config.Config, source *config.Source, output config.Output, draft *infer.Draft) EditorField {
	named := func(f config.Field) bool { return f.Name == output.Name }
	field := EditorField{Column: output.Column, Key: slices.Contains(source.Key, output.Name), Fixed: true}
	field.Saved = e.original != nil && slices.ContainsFunc(e.original.Outputs, func(o config.Output) bool { return o.Name == output.Name })
	field.Changed = field.Saved && slices.ContainsFunc(draft.Fields, func(f infer.Field) bool { return f.Name == output.Name })
	at := slices.IndexFunc(source.Fields, named)
	if at < 0 {
		return field
	}
	var selectors []string
	for _, form := range source.Fields[at].Forms {
		switch {
		case form.Column != nil:
			field.Other = "column: " + form.Column[0]
		case form.Select != "":
			selectors = append(selectors, form.Select)
		case form.Label != nil:
			field.Other = "label: " + form.Label[0]
		case form.Schema != nil:
			field.Other = "schema"
		case form.Auto != "" && form.Auto != config.AutoPosition:
			field.Other = "auto: " + string(form.Auto)
		}
		field.readAs = cmp.Or(field.readAs, form.Type)
	}
	field.Selector, field.Other = cfg.Hide(strings.Join(selectors, fallbackSeparator)), cfg.Hide(field.Other)
	field.Fixed = field.Saved && field.Selector == "" && field.Other == ""
	return field
}

func tally(v *EditorView, cfg *config.Config, items []model.Item) {
	v.Found = len(items)
	for n, item := range items {
		storable, row := true, model.Item{}
		for i := range v.Fields {
			field := &v.Fields[i]
			value := item[field.Name]
			if value.IsSet() {
				field.Filled++
			} else if field.Key || slices.ContainsFunc(v.outputs, func(o config.Output) bool { return o.Name == field.Name && o.Required && !o.InDetail }) {
				storable = storable && value.State == model.Unread
			}
			if value.Text = cfg.Mask(value.Text); value.State == model.Invalid && field.Invalid.State != model.Invalid {
				field.Invalid = value
			}
			row[field.Name] = value
		}
		if storable {
			v.Storable++
		}
		if n < editorRows {
			v.Rows = append(v.Rows, row)
		}
	}
}
