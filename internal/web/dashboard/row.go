package dashboard

import (
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"sujip/internal/chart"
	"sujip/internal/model"
	"sujip/internal/store"
)

// shownChanges is how many of a row's changes are listed, and charted unless all are asked for.
const shownChanges = 100

type rowPage struct {
	Table, ID, Source string
	Configured        bool // its source still has a page
	Provisional       bool
	Run               string
	FirstSeen         time.Time
	Updated           time.Time
	LastSeen          time.Time // zero unless a later run has found its item again
	Fields            []field
	Charts            []chart.History
	Changes           []changeLine // the newest first
	HasEarlier        bool         // there are more changes than are listed
	ChartsAll         bool
	ChangesCommand    string
	Family            family
}

type field struct {
	model.Column
	Value cell
}

type changeLine struct {
	Field     string
	Old, New  cell
	Edits     []diffPiece // in place of both, for a long text
	MoreEdits int
	Run       int64
	At        time.Time
}

func (v *visit) row() error {
	id, err := v.id()
	if err != nil {
		return err
	}
	table, row, err := v.app.Row(v.ctx, v.r.PathValue("table"), id)
	if err != nil {
		return err
	}
	p := rowPage{
		Table: table.Name, ID: row["_id"].Text, Source: row["_source"].Text, Run: row["_run"].Text,
		Configured: v.config.Source(row["_source"].Text) != nil, Provisional: !row["_first_run"].IsSet(),
		ChangesCommand: v.Command("changes", table.Name),
	}
	// Either is zero, and is not shown, if the table's user has overwritten it.
	p.FirstSeen, _ = time.Parse(time.RFC3339, row["_first_seen"].Text)
	p.Updated, _ = time.Parse(time.RFC3339, row["_updated"].Text)
	if p.LastSeen, err = v.app.LastSeen(v.ctx, table.Name, p.Source, id); err != nil {
		return err
	} else if p.LastSeen.Before(p.FirstSeen) { // That was another row, in a table which has since been made again.
		p.LastSeen = time.Time{}
	}
	for _, column := range table.Columns {
		p.Fields = append(p.Fields, field{column, v.cell(column, row[column.Name], whole)})
	}
	if p.Family, err = v.family(table.Name, id, row); err != nil {
		return err
	}
	if err := v.readHistory(&p, id); err != nil {
		return err
	}
	return show(v, http.StatusOK, "row", v.rowTitle(p), p)
}

// rowTitle is the first of a row's fields that reads as a name.
func (v *visit) rowTitle(p rowPage) string {
	for _, f := range p.Fields {
		if f.Type == model.Text && f.Value.Kind == "words" && strings.TrimSpace(f.Value.Text) != "" {
			return clip(f.Value.Text, 80)
		}
	}
	return v.say("Row {0}", p.ID)
}

func (v *visit) readHistory(p *rowPage, id int64) error {
	limit := shownChanges + 1
	if p.ChartsAll = v.r.URL.Query().Get("chart") == "all"; p.ChartsAll {
		limit = 0
	}
	var readSince time.Time
	series, earliest := map[string][]chart.Point{}, map[string]store.Change{}
	err := v.app.EachRowChange(v.ctx, p.Table, id, limit, func(c store.Change) error {
		if p.HasEarlier = len(p.Changes) == shownChanges; !p.HasEarlier {
			p.Changes = append(p.Changes, v.changeLine(c))
		}
		if name := c.Column.Name; c.Column.Type.Numeric() {
			series[name], earliest[name] = append(series[name], chart.PointOf(c.At, c.New)), c
		}
		readSince = c.At
		return nil
	})
	// What a value was before its earliest change is known only as far back as changes are kept, and were read.
	since := p.FirstSeen
	if kept := v.config.Retention.Changes; p.HasEarlier && !p.ChartsAll {
		since = readSince
	} else if kept > 0 && time.Since(since) > kept {
		since = time.Now().Add(-kept)
	}
	for _, f := range p.Fields {
		points := series[f.Name]
		if c := earliest[f.Name]; c.Old.IsSet() && !since.IsZero() && !since.After(c.At) {
			points = append(points, chart.PointOf(since, c.Old))
		}
		slices.Reverse(points)
		if drawn, ok := chart.NewHistory(f.Name, points, p.LastSeen, chart.Format{Number: grouped, Moment: v.when, Tick: v.timeTick}); ok {
			p.Charts = append(p.Charts, drawn)
		}
	}
	return err
}

func (l locale) changeLine(c store.Change) changeLine {
	line := changeLine{Field: c.Column.Name, Old: l.cell(c.Column, c.Old, inHistory), New: l.cell(c.Column, c.New, inHistory), Run: c.Run, At: c.At}
	if c.Old.IsSet() && c.New.IsSet() && max(utf8.RuneCountInString(c.Old.Text), utf8.RuneCountInString(c.New.Text)) > longText {
		line.Edits, line.MoreEdits = textDiff(l.cell(c.Column, c.Old, whole).Text, l.cell(c.Column, c.New, whole).Text)
	}
	return line
}

// timeTick writes a time as finely as an axis of that length needs.
func (l locale) timeTick(at time.Time, span time.Duration) string {
	layout := time.DateOnly
	switch {
	case span < time.Hour:
		layout = time.TimeOnly
	case span < 4*24*time.Hour:
		layout = l.say("Jan 2, 15:04")
	case span < 300*24*time.Hour:
		layout = l.say("Jan 2")
	}
	return at.In(l.zone).Format(layout)
}
