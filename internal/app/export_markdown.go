package app

import (
	"slices"

	"sujip/internal/export"
	"sujip/internal/html/markdown"
	"sujip/internal/model"
	"sujip/internal/store"
)

// markdownBody chooses the column that stands under a file's front matter: Markdown, else HTML, else text that is named as a body.
func (a *App) markdownBody(table store.Table) export.Body {
	declared := []string{"markdown"}
	for _, source := range a.Config.Sources {
		fields := source.Fields
		if source.Detail != nil {
			fields = slices.Concat(fields, source.Detail.Fields)
		}
		for _, field := range fields {
			if source.Table == table.Name && field.IsMarkdown() {
				declared = append(declared, field.Name)
			}
		}
	}
	named := func(names ...string) string {
		for _, name := range names {
			if slices.Contains(table.Columns, model.Column{Name: name, Type: model.Text}) {
				return name
			}
		}
		return ""
	}
	if name := named(declared...); name != "" {
		return export.Body{Column: name, Markdown: func(text string) (string, error) { return text, nil }}
	}
	if at := slices.IndexFunc(table.Columns, func(c model.Column) bool { return c.Type == model.HTML }); at >= 0 {
		return export.Body{Column: table.Columns[at].Name, Markdown: func(markup string) (string, error) { return markdown.FromString(markup, nil) }}
	}
	return export.Body{
		Column:   named("body", "content", "text", "description", "summary"),
		Markdown: func(text string) (string, error) { return markdown.FromText(text), nil },
	}
}
