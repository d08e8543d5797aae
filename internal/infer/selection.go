package infer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"sujip/internal/config"
	"sujip/internal/extract"
	"sujip/internal/html/dom"
	"sujip/internal/html/selector"
	"sujip/internal/model"
)

// Selection is the part of a source that a user has given. Either may be empty.
type Selection struct {
	Items  string
	Fields []Field // with Name and Select
}

// Complete makes a draft of a selection. It tells the page's format, and works out fields if none is given.
// Selectors that are wrong or match nothing are left for the config's check and the reader to report.
func Complete(site Site, given Selection) (*Draft, error) {
	if d, err := completeFile(site, given); d != nil || err != nil {
		return d, err
	}
	body, err := dom.Body(site.Page, site.Encoding)
	if err != nil {
		return nil, err
	}
	d := &Draft{URL: site.URL, Format: cmp.Or(builtInFormat(body), config.HTML), Encoding: site.Encoding, Items: given.Items, Fields: slices.Clone(given.Fields)}
	for i := range d.Fields {
		d.Fields[i].Type = impliedType(d.Fields[i].Select)
	}
	if d.Format != config.HTML {
		return d, nil
	}
	if data, ok := wholeJSON(body); ok {
		d.Format = config.JSON
		site.completeData(d, data)
		return d, nil
	}
	if len(d.Fields) > 0 {
		return d, nil
	}
	parsed, err := dom.Parse(site.Page, site.Encoding)
	if err != nil {
		return nil, err
	}
	site.completeElements(d, newDocument(parsed, site.context()))
	return d, nil
}

// completeFile is Complete for XML, CSV and a workbook. It returns nil for any other page.
func completeFile(site Site, given Selection) (*Draft, error) {
	format := site.sheetFormat()
	if text, _ := dom.Source(site.Page, site.Encoding); format == "" && builtInFormat([]byte(text[:min(len(text), 4096)])) == "" && extract.IsXML(text, site.Page.ContentType) {
		format = config.XML
	}
	switch {
	case format == "":
		return nil, nil
	case len(given.Fields) == 0 && format == config.XML:
		return site.xmlDraft(given.Items)
	case len(given.Fields) == 0:
		return site.sheetDraft(format)
	}
	d := &Draft{URL: site.URL, Format: format, Encoding: site.Encoding, Items: given.Items, Fields: slices.Clone(given.Fields)}
	for i := range d.Fields {
		d.Fields[i].Type = impliedType(d.Fields[i].Select)
	}
	return d, nil
}

// completeData keeps JSON's numbers as numbers. With no fields, each value of the items becomes one.
func (s Site) completeData(d *Draft, data gjson.Result) {
	objects := []gjson.Result{data}
	if d.Items != "" && selector.CheckJSON(d.Items) == nil {
		objects = data.Get(d.Items).Array()
	}
	if len(d.Fields) == 0 {
		d.Fields = keyFields(objects)
	}
	for i, f := range d.Fields {
		var kinds []gjson.Type
		for _, object := range objects {
			for _, path := range f.Select {
				if selector.CheckJSON(path) == nil && object.Get(path).Type != gjson.Null {
					kinds = append(kinds, object.Get(path).Type)
				}
			}
		}
		only := func(wanted ...gjson.Type) bool {
			return len(kinds) > 0 && !slices.ContainsFunc(kinds, func(kind gjson.Type) bool { return !slices.Contains(wanted, kind) })
		}
		switch {
		case only(gjson.Number):
			d.Fields[i].Type = model.Number
		case only(gjson.True, gjson.False):
			d.Fields[i].Type = model.Bool
		default:
			d.Fields[i].Type = model.Text
		}
	}
}

// keyFields gives a field for each key of the objects, under a name that a column may have.
func keyFields(objects []gjson.Result) (fields []Field) {
	const most, longest = 100, 60
	keys, names := map[string]bool{}, map[string]bool{}
	for _, object := range objects {
		if !object.IsObject() {
			continue
		}
		for key := range object.ForEach {
			if keys[key.Str] || key.Str == "" || len(fields) == most {
				continue
			}
			base := strings.Join(strings.FieldsFunc(key.Str, func(r rune) bool { return r > 0xFFFF || !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "_")
			base = cmp.Or(strings.ToValidUTF8(base[:min(len(base), longest)], ""), "field")
			name := base
			for n := 2; names[strings.ToLower(name)] || !config.IsColumnName(name); n++ {
				name = fmt.Sprint(base, n)
			}
			keys[key.Str], names[strings.ToLower(name)] = true, true
			fields = append(fields, Field{Name: name, Select: []string{gjson.Escape(key.Str)}})
		}
	}
	if len(fields) == 0 {
		return []Field{{Name: "value", Select: []string{"@this"}}}
	}
	return fields
}

// completeElements finds fields as for a list that was found. Items that have no title give their text.
func (s Site) completeElements(d *Draft, doc *document) {
	var members []*node
	if items, err := selector.Parse(d.Items); err == nil {
		for element := range doc.search.Matches(items, doc.Root) {
			if n := doc.byHTML[element]; n != nil && n.up != nil {
				members = append(members, n)
			}
		}
	}
	if len(members) > 1 {
		if listed := listItems(members, align(sample(members, sampleSize))); 2*len(listed) > len(members) {
			if d.Fields = fieldsOf(listed); d.has("title") {
				s.complete(d, doc, listed)
				return
			}
		}
	}
	d.Fields = []Field{{Name: "text", Select: []string{"."}, Type: model.Text}}
}
