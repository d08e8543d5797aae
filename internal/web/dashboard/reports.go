package dashboard

import (
	"bytes"
	"encoding/base64"
	"html/template"
	"net/http"
	"time"

	"sujip/internal/config"
	"sujip/internal/notify/report"
)

// mailPolicy is for a page that has its styles inline, as mail clients need. It may do nothing else.
const mailPolicy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; sandbox"

type reportLine struct {
	*config.Report
	Next time.Time
}

func (v *visit) reports() error {
	var lines []reportLine
	for _, definition := range v.config.Reports {
		lines = append(lines, reportLine{definition, v.Daemon.NextReport(definition.Name)})
	}
	return show(v, http.StatusOK, "reports", v.say("Reports"), lines)
}

type reportPage struct {
	*report.Report
	Definition *config.Report
	Results    []result
	Sent       bool
	SendError  string
}

// result is a section of a report, in the dashboard's own dress.
type result struct {
	*report.Section
	Picture template.URL
	Cells   [][]cell
}

// build runs the queries of the report in the path.
func (v *visit) build() (p reportPage, err error) {
	if p.Definition, err = v.app.FindReport(v.r.PathValue("name")); err != nil {
		return p, errNoPage
	}
	err = v.Daemon.LongRead(v.ctx, func() (err error) {
		p.Report, err = v.app.Report(v.ctx, p.Definition)
		return err
	})
	return p, err
}

func (v *visit) report() error {
	p, err := v.build()
	if err != nil {
		return err
	}
	p.Sent = v.r.URL.Query().Has("sent")
	return v.showReport(http.StatusOK, p)
}

func (v *visit) sendReport() error {
	p, err := v.build()
	if err != nil {
		return err
	}
	if err := p.Send(v.ctx); err != nil {
		p.SendError = v.config.Hide(err.Error())
		return v.showReport(http.StatusBadGateway, p)
	}
	return v.redirect(v.with("sent", "1")) // so that a reload sends nothing
}

func (v *visit) showReport(status int, p reportPage) error {
	for _, section := range p.Sections {
		r := result{Section: &section}
		if section.Chart != nil {
			r.Picture = template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(section.Chart.PNG))
		}
		for _, values := range section.Shown() {
			cells := make([]cell, len(values))
			for i, value := range values {
				cells[i] = v.cell(section.Columns[i], value, inTable)
			}
			r.Cells = append(r.Cells, cells)
		}
		p.Results = append(p.Results, r)
	}
	return show(v, status, "report", p.Subject, p)
}

func (v *visit) reportAsMail() error {
	p, err := v.build()
	if err != nil {
		return err
	}
	var body bytes.Buffer
	if err := p.WriteHTML(&body); err != nil {
		return err
	}
	v.w.Header().Set("Content-Security-Policy", mailPolicy)
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = v.w.Write(body.Bytes()) // a visitor who has gone cannot be told
	return nil
}
