package dashboard

import (
	"cmp"
	"encoding/json"
	"errors"
	"html/template"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"sujip/internal/app"
	"sujip/internal/model"
)

const (
	policyHeader = "Content-Security-Policy"
	// inertPolicy is for the page that is pointed at. Its markup can do nothing in any case, and this holds if that were ever wrong.
	inertPolicy = "sandbox allow-same-origin; default-src 'none'; style-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
)

func editingPages() map[string]func(*visit) error {
	return map[string]func(*visit) error{
		"GET /add":                    (*visit).addForm,
		"POST /add":                   (*visit).openNewSource,
		"POST /sources/{name}/editor": (*visit).openSource,
		"POST /sources/{name}/repair": (*visit).applyRepair,
		"GET /editor/{editor}":        (*visit).editor,
		"POST /editor/{editor}":       (*visit).changeEditor,
		"GET /editor/{editor}/page":   (*visit).inertPage,
		"POST /runs/{id}/accept":      (*visit).accept,
		"GET /runs/{id}/undo":         (*visit).previewUndo,
		"POST /runs/{id}/undo":        (*visit).undo,
	}
}

type addPage struct {
	URL     string
	Browser bool
	Sample  string // a practice page, in the demo
	Refusal *refusal
}

func (v *visit) addForm() error {
	if !v.config.Server.Edit {
		return app.ErrEditOff
	}
	return v.showAdd(http.StatusOK, addPage{URL: v.r.FormValue("url")})
}

func (v *visit) showAdd(status int, p addPage) error {
	if len(v.Samples) > 0 {
		if site, err := url.Parse(v.Samples[0]); err == nil {
			p.Sample = site.Scheme + "://" + site.Host + "/news"
		}
	}
	return show(v, status, "add", v.say("Add a source"), p)
}

func (v *visit) openNewSource() error {
	if err := v.readForm(); err != nil {
		return err
	}
	p := addPage{URL: strings.TrimSpace(v.r.PostFormValue("url")), Browser: v.r.PostForm.Has("browser")}
	e, err := v.Daemon.NewSourceEditor(v.ctx, p.URL, p.Browser)
	if err == nil {
		return v.redirect("/editor/" + e.ID)
	} else if p.Refusal = v.refusal(err, "No source could be made of this page"); p.Refusal == nil {
		return err
	}
	return v.showAdd(http.StatusUnprocessableEntity, p)
}

func (v *visit) openSource() error {
	name := v.r.PathValue("name")
	e, err := v.Daemon.SourceEditor(v.ctx, name)
	if err != nil {
		return v.showRefusal(err, "The page could not be read", name)
	}
	return v.redirect("/editor/" + e.ID)
}

type editorPage struct {
	app.EditorView
	ID, Target string
	MarksJSON  string
	Cells      [][]cell
	Lines      []diffLine
	Types      []model.Type
	Schedules  []choice
	Refusal    *refusal
}

type choice struct{ Value, Label string }

func (v *visit) editor() error {
	e, err := v.Daemon.Editor(v.r.PathValue("editor"))
	if err != nil {
		return err
	}
	return v.showEditor(e, http.StatusOK, nil)
}

func (v *visit) showEditor(e *app.Editor, status int, refused *refusal) error {
	view := e.View()
	marks, err := json.Marshal(view.Marks)
	if err != nil {
		return err
	}
	p := editorPage{
		EditorView: view, ID: e.ID, Target: target(view, v.r.FormValue("target")), MarksJSON: string(marks), Refusal: refused,
		Types: []model.Type{model.Text, model.URL, model.Price, model.Int, model.Number, model.Date, model.DateTime, model.Bool, model.Currency, model.HTML},
		Schedules: []choice{
			{"", v.say("No schedule")}, {"@every 1h", v.say("Every hour")}, {"@every 6h", v.say("Every 6 hours")}, {"0 4 * * *", v.say("Every day at 04:00")},
		},
	}
	if view.Diff != "" {
		p.Lines = diffLines(view.Diff)
	}
	for _, row := range view.Rows {
		cells := make([]cell, len(view.Fields))
		for i, field := range view.Fields {
			if cells[i] = v.cell(field.Column, row[field.Name], inTable); row[field.Name].State == model.Invalid {
				cells[i] = cell{Text: clip(row[field.Name].Text, inTable), Kind: "invalid"}
			}
		}
		p.Cells = append(p.Cells, cells)
	}
	title := v.say("Add a source")
	if !view.New {
		title = v.say("Edit {0}", view.Name)
	}
	v.w.Header().Set(policyHeader, v.w.Header().Get(policyHeader)+"; frame-src 'self'")
	return show(v, status, "editor", title, p)
}

// target is what the next click on the page is for: the visitor's choice, or else what most needs it.
func target(view app.EditorView, chosen string) string {
	pointable := func(f app.EditorField) bool { return f.Name == chosen && !f.Fixed }
	empty := slices.IndexFunc(view.Fields, func(f app.EditorField) bool { return f.Saved && !f.Fixed && !f.Changed && f.Filled == 0 })
	switch {
	case view.ReadsData:
		return app.PointAtItems
	case chosen == app.PointAtItems, chosen == app.PointAtNewField, slices.ContainsFunc(view.Fields, pointable):
		return chosen
	case view.Found == 0:
		return app.PointAtItems
	case empty >= 0:
		return view.Fields[empty].Name
	}
	return app.PointAtNewField
}

func (v *visit) changeEditor() error {
	e, err := v.Daemon.Editor(v.r.PathValue("editor"))
	if err = cmp.Or(err, v.readForm()); err != nil {
		return err
	}
	in, err := editorInput(v.r.PostForm)
	if err != nil {
		return err
	}
	saving, written := v.r.PostForm.Has("save"), false
	if err = e.Change(in); err == nil && saving {
		written, err = e.Save(v.ctx)
	}
	switch {
	case err != nil:
		refused := v.refusal(err, "That change cannot be made")
		if refused == nil {
			return err
		}
		return v.showEditor(e, http.StatusUnprocessableEntity, refused)
	case written:
		return v.runAndShow(e.View().Name, false)
	case saving:
		return v.redirect(sourcePath(e.View().Name))
	case in.Element != 0:
		return v.redirect(v.r.URL.Path)
	}
	return v.redirect(v.with("target", in.Target))
}

func editorInput(form url.Values) (app.EditorInput, error) {
	in := app.EditorInput{Name: form.Get("name"), Schedule: form.Get("schedule"), Items: form.Get("items"), Remove: form.Get("remove"), Target: form.Get("target")}
	names, selectors, types := form["field"], form["selector"], form["type"]
	var err error
	in.Element, err = strconv.Atoi(cmp.Or(form.Get("element"), "0"))
	if n := len(form["was"]); err != nil || len(names) != n || len(selectors) != n || len(types) != n {
		return in, errors.Join(errBadLink, err)
	}
	for i, was := range form["was"] {
		in.Fields = append(in.Fields, app.FieldInput{Was: was, Name: names[i], Selector: selectors[i], Type: model.Type(types[i])})
	}
	return in, nil
}

func (v *visit) inertPage() error {
	e, err := v.Daemon.Editor(v.r.PathValue("editor"))
	if err != nil {
		return err
	}
	markup, whole, err := e.Page()
	if err != nil {
		return err
	}
	style, err := assetURL("inert.css")
	if err != nil {
		return err
	}
	if !whole {
		markup += "<p>" + template.HTMLEscapeString(v.say("The page is too long to show whole. A run reads all of it.")) + "</p>"
	}
	v.w.Header().Set(policyHeader, inertPolicy)
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	// A visitor who has gone cannot be told of a failed write.
	_, _ = io.WriteString(v.w, `<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="`+style+`"><body>`+markup)
	return nil
}
