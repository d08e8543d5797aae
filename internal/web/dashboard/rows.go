package dashboard

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"sujip/internal/app"
	"sujip/internal/model"
)

const rowsPerPage = 50

// rowsForm is what a table's page is asked for, as its controls show it.
type rowsForm struct{ Search, Where, Source, Show, Sort string }

func (v *visit) rowsForm() rowsForm {
	get := func(name string) string { return strings.TrimSpace(v.r.FormValue(name)) }
	return rowsForm{Search: get("q"), Where: get("where"), Source: get("source"), Show: get("show"), Sort: get("sort")}
}

// Filters reports whether some rows may be left out.
func (f rowsForm) Filters() bool { return f.Search+f.Where+f.Source+f.Show != "" }

// link returns a path with the form's choices, and further parameters given as names and values.
func (f rowsForm) link(path string, pairs ...string) string {
	query := url.Values{}
	for pair := range slices.Chunk(append([]string{"q", f.Search, "where", f.Where, "source", f.Source, "show", f.Show, "sort", f.Sort}, pairs...), 2) {
		if query.Del(pair[0]); pair[1] != "" {
			query.Set(pair[0], pair[1])
		}
	}
	return (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}

// view is a ready-made filter.
type view struct{ Name, Label, condition string }

// rowsAsked is a request for a table's rows, with what is known of the sources that fill it.
type rowsAsked struct {
	Table   string
	Form    rowsForm
	Sources []string
	Views   []view

	lastRuns map[string]int64 // by source
	question app.Question
}

func (v *visit) rowsAsked() (asked rowsAsked, err error) {
	asked = rowsAsked{Table: v.r.PathValue("table"), Form: v.rowsForm(), lastRuns: map[string]int64{}}
	states, err := v.Daemon.Sources(v.ctx)
	if err != nil {
		return asked, err
	}
	for _, state := range states {
		if !slices.Contains(state.Tables(), asked.Table) {
			continue
		}
		if asked.Sources = append(asked.Sources, state.Name); state.LastRun != nil {
			asked.lastRuns[state.Name] = state.LastRun.ID
		}
	}
	form, since := asked.Form, func(days int) string { return time.Now().AddDate(0, 0, -days).UTC().Format(time.RFC3339) }
	asked.Views = []view{
		{"", v.say("All rows"), ""},
		{"day", v.say("New in the last 24 hours"), "_first_seen >= " + since(1)},
		{"week", v.say("New or changed in the last 7 days"), "_updated >= " + since(7)},
		{"provisional", v.say("Provisional"), "_first_run = null"},
	}
	// Sources that share a table have each their own last run.
	if len(asked.Sources) == 1 {
		last := view{"last", v.say("New or changed in the last run"), fmt.Sprint("_run >= ", asked.lastRuns[asked.Sources[0]])}
		asked.Views = slices.Insert(asked.Views, 1, last)
	}
	shown := slices.IndexFunc(asked.Views, func(view view) bool { return view.Name == form.Show })
	if shown < 0 {
		return asked, errBadLink
	}
	asked.question = app.Question{Source: form.Source, Search: form.Search, Where: []string{form.Where, asked.Views[shown].condition}, Sort: form.Sort}
	return asked, nil
}

type rowsPage struct {
	rowsAsked
	MaxSearch int
	Example   string // a condition on this table's fields
	Refusal   string // what is wrong with the condition
	Count     string
	Headings  []heading
	Rows      []rowLine
	Downloads []download
	// These are links, of which any may be empty.
	Unfiltered, First, Previous, Next string
}

// heading is a column's name, which sorts by it.
type heading struct {
	model.Column
	Link, Order string // the order is a value of aria-sort
}

type rowLine struct {
	ID    string
	Mark  rowMark
	Cells []cell
}

// rowMark says how a row stands since its source's last run. Most have none.
type rowMark struct{ Class, Label string }

func (v *visit) rows() error {
	asked, err := v.rowsAsked()
	if err != nil {
		return err
	}
	q, before := asked.question, v.r.FormValue("before")
	q.Newest, q.Limit, q.Cursor, q.Back = true, rowsPerPage, cmp.Or(before, v.r.FormValue("cursor")), before != ""
	answer, err := v.Daemon.Ask(v.ctx, asked.Table, q)
	form, path := asked.Form, v.r.URL.Path
	p := rowsPage{rowsAsked: asked, MaxSearch: app.MaxSearch, Example: exampleCondition(answer.Table.Columns), Unfiltered: rowsForm{Sort: form.Sort}.link(path)}
	if form.Source != "" && !slices.Contains(p.Sources, form.Source) {
		p.Sources = append(p.Sources, form.Source) // It has left the config, and the control must still show it.
	}
	if bad, ok := errors.AsType[*app.BadQuestion](err); ok && bad.Part == "where" {
		p.Refusal = bad.Cause.Error()
		return show(v, http.StatusBadRequest, "rows", p.Table, p)
	} else if err != nil {
		return err
	}
	if len(answer.Rows) == 0 && q.Cursor != "" { // The rows past the cursor have gone since it was made.
		return v.redirect(form.link(path))
	}
	if p.Count, err = v.rowCount(answer, form.Filters()); err != nil {
		return err
	}
	p.Headings = headings(answer.Table.Columns, len(p.Sources) != 1, form, path)
	for _, row := range answer.Rows {
		line := rowLine{ID: row["_id"].Text, Mark: v.rowMark(row, asked.lastRuns[row["_source"].Text])}
		for _, h := range p.Headings {
			line.Cells = append(line.Cells, v.cell(h.Column, row[h.Name], inTable))
		}
		p.Rows = append(p.Rows, line)
	}
	for _, format := range fileFormats() {
		p.Downloads = append(p.Downloads, download{format.label, form.link(path+"/download", "format", format.name)})
	}
	if answer.Previous != "" {
		p.First, p.Previous = form.link(path), form.link(path, "before", answer.Previous)
	}
	if answer.Next != "" {
		p.Next = form.link(path, "cursor", answer.Next)
	}
	return show(v, http.StatusOK, "rows", p.Table, p)
}

func (v *visit) rowCount(answer app.Answer, filtered bool) (string, error) {
	count, more, err := v.Daemon.Count(v.ctx, answer)
	switch {
	case more:
		return v.say("More than {0} matching rows", number(count)), err
	case filtered:
		return v.count(count, "{0} matching row", "{0} matching rows"), err
	}
	return v.count(count, "{0} row", "{0} rows"), err
}

// headings gives each column the link to its next order: rising, then falling, then none.
func headings(fields []model.Column, withSource bool, form rowsForm, path string) (list []heading) {
	columns := slices.Clone(fields)
	if withSource {
		columns = append(columns, model.Column{Name: "_source", Type: model.Text})
	}
	for _, column := range append(columns, model.Column{Name: "_updated", Type: model.DateTime}) {
		h, next := heading{Column: column}, column.Name
		switch {
		case strings.EqualFold(form.Sort, column.Name):
			h.Order, next = "ascending", "-"+column.Name
		case strings.EqualFold(form.Sort, "-"+column.Name):
			h.Order, next = "descending", ""
		}
		h.Link = form.link(path, "sort", next)
		list = append(list, h)
	}
	return list
}

func (l locale) rowMark(row model.Item, lastRun int64) rowMark {
	sinceLastRun := func(column string) bool {
		run, _ := strconv.ParseInt(row[column].Text, 10, 64)
		return lastRun > 0 && run >= lastRun
	}
	switch {
	case !row["_first_run"].IsSet():
		return rowMark{"warn", l.say("Provisional")}
	case sinceLastRun("_first_run"):
		return rowMark{"good", l.say("New")}
	case sinceLastRun("_run"):
		return rowMark{"changed", l.say("Changed")}
	}
	return rowMark{}
}

func exampleCondition(columns []model.Column) string {
	var parts []string
	if at := slices.IndexFunc(columns, func(c model.Column) bool { return c.Type.Numeric() && isAmount(c.Name) }); at >= 0 {
		parts = append(parts, columns[at].Name+" < 50000")
	}
	if at := slices.IndexFunc(columns, func(c model.Column) bool { return c.Type == model.Text }); at >= 0 {
		parts = append(parts, columns[at].Name+" ~ abc")
	}
	return cmp.Or(strings.Join(parts, " and "), "_id > 100")
}
