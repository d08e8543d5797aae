package config

import (
	"strings"

	"sujip/internal/html/selector"
)

// IsSheet reports whether the format is rows under headings.
func (f Format) IsSheet() bool { return f == CSV || f == XLSX }

// lacksSelectors names a format in which nothing outside the items can be selected. It is "" for the others.
func (f Format) lacksSelectors() string {
	switch f {
	case Feed, Sitemap:
		return "a " + string(f)
	case CSV:
		return "a CSV file"
	case XLSX:
		return "a workbook"
	default:
		return ""
	}
}

// checkFormat checks the keys that say how a body is read.
func (l *loader) checkFormat(s *Source, n *node) {
	l.checkHTMLIn(&s.HTMLIn, &s.Format, n)
	if s.Format != JSON {
		l.refuse(n, "needs `format: json`", "json_in")
		s.JSONIn = ""
	}
	if s.Format != XLSX {
		l.refuse(n, "needs `format: xlsx`", "sheet")
		s.Sheet = ""
	}
	if name := s.Format.lacksSelectors(); name != "" {
		l.refuse(n, name+" has items of its own: leave this out, or change `format`", "items")
		s.Items = ""
	}
	if s.Format.IsSheet() {
		l.refuse(n, "a browser does not show "+s.Format.lacksSelectors()+": leave this out", "browser")
		s.Browser = nil
	}
	if s.JSONIn != "" {
		l.checkSelector(n.get("json_in"), HTML)
	}
	if s.Items != "" {
		l.checkSelector(n.get("items"), s.selectorFormat(n))
	}
}

// checkHTMLIn leaves the format as HTML, which is what the fields select in, whether the reply is called html or json.
func (l *loader) checkHTMLIn(path *string, format *Format, n *node) {
	switch {
	case *path == "":
	case *format != HTML && *format != JSON || n.get("json_in") != nil:
		l.refuse(n, "names HTML inside a JSON reply, so it cannot go with `json_in` or a format other than json", "html_in")
		*path = ""
	default:
		l.checkSelector(n.get("html_in"), JSON)
		*format = HTML
	}
}

// pagingFormat is the format of the selectors under `pages`.
func (s *Source) pagingFormat(n *node) Format {
	if s.HTMLIn != "" {
		return JSON
	}
	return s.selectorFormat(n)
}

// ParseSelector compiles a selector of a page in that format.
func ParseSelector(text string, format Format) (*selector.Selector, error) {
	if format == XML || format == Feed {
		return selector.ParseXML(text)
	}
	return selector.Parse(text)
}

// Selects reports whether the form looks for its input on the page.
func (f *Form) Selects() bool {
	return f.Select != "" || len(f.Column) > 0 || len(f.Label) > 0 || len(f.Schema) > 0
}

// checkColumn checks that a form's `column` has a table to look in.
func (l *loader) checkColumn(form *Form, format Format) {
	where := l.forms[form].whole.at("column")
	switch {
	case len(form.Column) == 0 || format == "":
	case format != HTML && !format.IsSheet():
		l.fail(where, "names a heading of an HTML table, a CSV file or a workbook: in %s, use `select`", format)
	case format.IsSheet() && form.Select != "":
		l.fail(where, "cannot go with `select` in %s, where both name a heading", format.lacksSelectors())
	}
	for _, heading := range form.Column {
		if strings.TrimSpace(heading) == "" {
			l.fail(where, "needs the text of a heading; put one that starts with # in quotes")
		}
	}
}
