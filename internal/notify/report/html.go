package report

import (
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"

	"sujip/internal/model"
)

//go:embed report.html
var layout string

// WriteHTML writes the report as one page that needs no other file.
func (r *Report) WriteHTML(out io.Writer) error {
	return r.render(out, func(s *Section) string {
		return "data:image/png;base64," + base64.StdEncoding.EncodeToString(s.Chart.PNG)
	})
}

func (r *Report) render(out io.Writer, chartURL func(*Section) string) error {
	page, err := template.New("").Funcs(template.FuncMap{
		// The URL is ours, and of a scheme that the template would otherwise refuse.
		"chartURL": func(s *Section) template.URL { return template.URL(chartURL(s)) },
		"excerpt":  model.Excerpt,
	}).Parse(layout)
	if err != nil {
		return err
	}
	return page.Execute(out, r)
}

// Ill returns how many sources need attention.
func (r *Report) Ill() int {
	count := 0
	for _, health := range r.Health {
		if !health.Well() {
			count++
		}
	}
	return count
}
