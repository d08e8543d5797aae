package dashboard

import (
	"bufio"
	"cmp"
	"mime"
	"net/http"
	"slices"
	"strings"
	"time"

	"sujip/internal/app"
	"sujip/internal/config"
	"sujip/internal/store"
)

const tablesPerPage = 120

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
	skip, err := v.cursor()
	if err != nil {
		return err
	}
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
	lines, links := paged(v, lines, skip, tablesPerPage)
	return show(v, http.StatusOK, "tables", v.say("Data"), struct {
		Tables     []tableLine
		Pager      pager
		AddCommand string
	}{lines, links, v.Command("add", "URL")})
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

// download streams every row that the page would list, as `sujip export` writes them.
func (v *visit) download() error {
	formats := fileFormats()
	at := slices.IndexFunc(formats, func(f fileFormat) bool { return f.name == v.r.FormValue("format") })
	if at < 0 {
		return errBadLink
	}
	asked, err := v.rowsAsked()
	if err != nil {
		return err
	}
	// Whatever is wrong with the question must be found before the file begins.
	format, trial := formats[at], asked.question
	trial.Limit = 1
	first, err := v.Daemon.Ask(v.ctx, asked.Table, trial)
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
		in := app.ExportInput{Table: table.Name, Format: format.name, Question: asked.question}
		if err := cmp.Or(v.app.Export(v.ctx, in, out), out.Flush()); err != nil {
			if v.ctx.Err() == nil {
				v.Daemon.Log.Error("a download failed", "table", table.Name, "error", v.config.Hide(err.Error()))
			}
			panic(http.ErrAbortHandler) // a reply that ended in good order would pass for the whole table
		}
		return nil
	})
}
