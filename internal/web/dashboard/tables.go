package dashboard

import (
	"bufio"
	"cmp"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"sujip/internal/app"
	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/store"
)

const rowsPerPage = 50

type tableLine struct {
	Name    string
	Stored  bool
	Sources int
	Fields  []string
	LastOK  time.Time
}

// with adds a source that fills the table.
func (line tableLine) with(source *config.Source, lastOK time.Time) tableLine {
	line.Name, line.Sources = source.Table, line.Sources+1
	for _, output := range source.Outputs {
		if output.Stored && !slices.Contains(line.Fields, output.Name) {
			line.Fields = append(line.Fields, output.Name)
		}
	}
	if lastOK.After(line.LastOK) {
		line.LastOK = lastOK
	}
	return line
}

func (v *visit) tables() error {
	stored, err := v.app.TableNames(v.ctx)
	if err != nil {
		return err
	}
	states, err := v.Daemon.Sources(v.ctx)
	if err != nil {
		return err
	}
	byName := map[string]tableLine{}
	for _, name := range stored {
		byName[name] = tableLine{Name: name, Stored: true}
	}
	for _, state := range states {
		byName[state.Table] = byName[state.Table].with(state.Source, state.LastOK)
		for _, child := range state.ChildSources() {
			byName[child.Source.Table] = byName[child.Source.Table].with(child.Source, state.LastOK)
		}
	}
	var lines []tableLine
	for _, line := range byName {
		lines = append(lines, line)
	}
	slices.SortFunc(lines, func(a, b tableLine) int { return strings.Compare(a.Name, b.Name) })
	return show(v, http.StatusOK, "tables", v.say("Data"), struct {
		Tables     []tableLine
		AddCommand string
	}{lines, v.Command("add", "URL")})
}

type rowsPage struct {
	Table     string
	Query     store.RowQuery
	MaxSearch int
	Sources   []string // those of the config that fill the table
	Columns   []model.Column
	Rows      []rowLine
	Downloads []download
	Pager     pager
}

type rowLine struct {
	ID    string
	Cells []cell
}

type download struct{ Label, Link string }

type fileFormat struct{ name, label, media string }

func fileFormats() []fileFormat {
	return []fileFormat{
		{"csv", "CSV", "text/csv; charset=utf-8"},
		{"xlsx", "XLSX", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"},
		{"tsv", "TSV", "text/tab-separated-values; charset=utf-8"},
		{"jsonl", "JSONL", "application/jsonl"},
		{"parquet", "Parquet", "application/vnd.apache.parquet"},
	}
}

func (v *visit) rowQuery() store.RowQuery {
	return store.RowQuery{Search: strings.TrimSpace(v.r.FormValue("q")), Source: v.r.FormValue("source")}
}

func (v *visit) rows() (err error) {
	query := v.rowQuery()
	query.Newest, query.Limit = true, rowsPerPage
	if query.Cursor, err = v.cursor(); err != nil {
		return err
	}
	found, err := v.Daemon.Rows(v.ctx, v.r.PathValue("table"), query)
	if err != nil {
		return err
	}
	p := rowsPage{Table: found.Table.Name, Query: query, MaxSearch: app.MaxSearch, Pager: v.pager(query.Cursor, found.Next)}
	for _, source := range v.config.Sources {
		if slices.Contains(source.Tables(), p.Table) {
			p.Sources = append(p.Sources, source.Name)
		}
	}
	p.Columns = slices.Clone(found.Table.Columns)
	if len(p.Sources) != 1 {
		p.Columns = append(p.Columns, model.Column{Name: "_source", Type: model.Text})
	}
	p.Columns = append(p.Columns, model.Column{Name: "_updated", Type: model.DateTime})
	for _, row := range found.Rows {
		line := rowLine{ID: row["_id"].Text}
		for _, column := range p.Columns {
			line.Cells = append(line.Cells, v.cell(column, row[column.Name], inTable))
		}
		p.Rows = append(p.Rows, line)
	}
	for _, format := range fileFormats() {
		address := url.URL{Path: v.r.URL.Path + "/download", RawQuery: url.Values{
			"format": {format.name}, "q": {query.Search}, "source": {query.Source},
		}.Encode()}
		p.Downloads = append(p.Downloads, download{format.label, address.String()})
	}
	return show(v, http.StatusOK, "rows", p.Table, p)
}

// download streams every row that the search finds, as `sujip export` writes them.
func (v *visit) download() error {
	formats := fileFormats()
	at := slices.IndexFunc(formats, func(f fileFormat) bool { return f.name == v.r.FormValue("format") })
	if at < 0 {
		return errBadLink
	}
	format, query := formats[at], v.rowQuery()
	first, err := v.Daemon.Rows(v.ctx, v.r.PathValue("table"), store.RowQuery{Search: query.Search, Source: query.Source, Limit: 1})
	if err != nil {
		return err
	}
	table := first.Table
	if len(table.Columns) == 0 {
		return store.ErrNoTable
	}
	return v.Daemon.LongRead(v.ctx, func() error {
		name := table.Name + "-" + time.Now().In(v.zone).Format(time.DateOnly) + "." + format.name
		v.w.Header().Set("Content-Type", format.media)
		v.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
		out := bufio.NewWriterSize(v.w, 64<<10)
		in := app.ExportInput{Table: table.Name, Format: format.name, Source: query.Source, Search: query.Search}
		if err := cmp.Or(v.app.Export(v.ctx, in, out), out.Flush()); err != nil {
			if v.ctx.Err() == nil {
				v.Daemon.Log.Error("a download failed", "table", table.Name, "error", v.config.Hide(err.Error()))
			}
			panic(http.ErrAbortHandler) // a reply that ended in good order would pass for the whole table
		}
		return nil
	})
}
