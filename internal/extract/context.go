package extract

import (
	"strings"

	"github.com/tidwall/gjson"

	"sujip/internal/config"
	"sujip/internal/html/dom"
	"sujip/internal/model"
	"sujip/internal/value"
)

// pageContext returns what the source and the fetch say about a page's values. Opening the page adds its language.
func pageContext(source *config.Source, page *model.Page) value.Context {
	c := value.Context{Base: page.URL, Locale: source.Locale, Now: page.Fetched}
	if source.TimezoneGiven {
		c.Zone = source.Timezone
	}
	return c
}

// contextOf returns the context in which one input of a form is read.
func (s *openPage) contextOf(f *form, in input) value.Context {
	c := s.context
	if f.Type.Numeric() || f.Type == model.Date || f.Type == model.DateTime {
		c.Past, c.Future, c.Column, c.Notation = f.Past, f.Future, s.column(f.name), in.notation
	}
	return c
}

// column returns what the page's values of one field have shown so far.
func (s *openPage) column(name string) *value.Column {
	for _, c := range s.columns {
		if c.name == name && c.child == s.child {
			return c.Column
		}
	}
	s.columns = append(s.columns, namedColumn{s.child, name, &value.Column{}})
	return s.columns[len(s.columns)-1].Column
}

type namedColumn struct {
	child, name string
	*value.Column
}

// readSettled calls read, and calls it again if a value that was left open is settled by the others of its field.
func (s *openPage) readSettled(read func() error) error {
	const mostReadings = 3 // a field that is made from a settled one may need settling in its turn
	bytesLeft := s.bytesLeft
	for reading := 1; ; reading++ {
		if err := read(); err != nil {
			return err
		}
		again := false
		for _, c := range s.columns {
			again = c.Settle() || again
		}
		if err := s.err(); err != nil || !again || reading == mostReadings {
			return err
		}
		s.bytesLeft, s.children = bytesLeft, 0
	}
}

// detectLang looks at the page's letters, the first time that a value needs it.
func (s *openPage) detectLang() string {
	if s.context.DetectLang == nil {
		return s.context.Lang
	}
	s.context.DetectLang = nil
	if s.doc != nil && (s.innerHTML || !s.json.Exists()) && s.titles == nil {
		s.context.Lang = s.doc.Language()
		return s.context.Lang
	}
	scripts := dom.NewScripts(s.context.Lang)
	for _, title := range s.titles {
		scripts.Add(title)
	}
	if s.titles == nil {
		addStrings(scripts, s.json, 0)
	}
	s.context.Lang = scripts.Language()
	return s.context.Lang
}

func addStrings(scripts *dom.Scripts, data gjson.Result, depth int) (more bool) {
	const deepest = 12 // each level scans its text again
	if data.Type == gjson.String {
		return scripts.Add(data.Str)
	}
	more = true
	if data.Type == gjson.JSON && depth < deepest {
		data.ForEach(func(_, member gjson.Result) bool {
			more = addStrings(scripts, member, depth+1)
			return more
		})
	}
	return more
}

// isSchema reports whether JSON is schema.org data, whose numbers are written for machines even in strings.
func isSchema(data gjson.Result) bool {
	return strings.Contains(data.Raw[:min(len(data.Raw), 512)], `"@context"`) || strings.Contains(data.Raw[:min(len(data.Raw), 512)], `"@type"`)
}
