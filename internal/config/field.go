package config

import (
	"regexp"

	"sujip/internal/condition"
	"sujip/internal/html/schemaorg"
	"sujip/internal/model"
)

// Fields is a source's or a detail's fields, in the order written.
type Fields []Field

// Field is one declared field. The flags hold if any of its forms sets them.
type Field struct {
	Name string
	// Forms are ordered fallbacks, all of one type. `select: [a, b]` is two forms.
	Forms      []Form
	Required   bool
	MayBeEmpty bool
	MayVary    bool
	Store      bool
	Redact     bool
}

// Form is one way to get a field's value. At most one of Select, Label, Schema, Value, From and Auto is set;
// with none of them and no Column, Template or Expr alone builds the value.
type Form struct {
	Select   string
	Label    []string // as fallbacks
	Schema   schemaorg.Path
	Value    *string
	From     string
	Auto     Auto
	Regex    *regexp.Regexp
	Replace  Replacements
	Case     Case
	Map      Mapping
	Template string          // {name} is another field; the field's own name is its input after Map
	Type     model.Type      // never empty; with All, the type of each element
	Expr     *condition.Expr // the field's own name is its value after Type
	Future   bool            // `year: future`
	Past     bool            // `year: past`, where it is written
	All      bool
	// DropParams holds the names or globs of query parameters that are taken out of a URL.
	DropParams []string
	// Column holds the headings, as fallbacks, of the table cell that is read. Select then looks inside that cell.
	Column    []string
	StripTags bool
	// Markdown says that the input is markup, which is written as Markdown. Its Type is text.
	Markdown bool
	// mask is Config.Mask, for a form that has a Case.
	mask func(string) string
}

// Auto is a built-in input.
type Auto string

// The built-in inputs.
const (
	AutoText      Auto = "text"
	AutoMarkdown  Auto = "markdown"
	AutoTitle     Auto = "title"
	AutoImage     Auto = "image"
	AutoPublished Auto = "published"
	AutoPosition  Auto = "position"
)

// FeedColumns returns what `format: feed` gives.
func FeedColumns() []model.Column {
	return []model.Column{
		{Name: "title", Type: model.Text},
		{Name: "url", Type: model.URL},
		{Name: "guid", Type: model.Text},
		{Name: "published", Type: model.DateTime},
		{Name: "author", Type: model.Text},
		{Name: "summary", Type: model.Text},
		{Name: "content", Type: model.HTML},
		{Name: "text", Type: model.Text},
		{Name: "image", Type: model.URL},
		{Name: "tags", Type: model.List},
	}
}

// SitemapColumns returns what `format: sitemap` gives.
func SitemapColumns() []model.Column {
	return []model.Column{{Name: "url", Type: model.URL}, {Name: "modified", Type: model.DateTime}}
}

// PostingColumns returns what `detail: {posting: true}` gives.
func PostingColumns() []model.Column {
	return []model.Column{
		{Name: "title", Type: model.Text},
		{Name: "company", Type: model.Text},
		{Name: "company_intro", Type: model.Text},
		{Name: "location", Type: model.Text},
		{Name: "employment_type", Type: model.Text},
		{Name: "salary", Type: model.Text},
		{Name: "deadline", Type: model.Date},
		{Name: "responsibilities", Type: model.List},
		{Name: "requirements", Type: model.List},
		{Name: "preferred", Type: model.List},
		{Name: "hiring_process", Type: model.List},
		{Name: "benefits", Type: model.List},
		{Name: "skills", Type: model.List},
		{Name: "body", Type: model.Text},
	}
}
