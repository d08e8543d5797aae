package extract

import (
	"cmp"

	"github.com/tidwall/gjson"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/value"
)

// childBytes is what a child counts for against a page's budget, beside its values.
const childBytes = 32

// childReader reads one kind of an item's repeated parts.
type childReader struct {
	name     string
	inDetail bool
	*Reader
}

func (c *compiler) children(source *config.Source) (readers []childReader) {
	for _, child := range source.ChildSources() {
		reader, err := New(child.Source)
		c.err = cmp.Or(c.err, err)
		readers = append(readers, childReader{child.Name, child.InDetail, reader})
	}
	return readers
}

// attach gives an item what its fields cannot hold: the children that its page shows, and the links of its files.
func (r *Reader) attach(at scope, item model.Item, inDetail bool) model.Item {
	s := at.opened
	for _, child := range r.children {
		if child.inDetail != inDetail {
			continue
		}
		var parts []model.Item
		s.child = child.name
		for part := range s.scopesIn(at, child.items) {
			if part.node != nil && part.node == at.node {
				continue
			}
			s.children++
			if s.spend(childBytes); s.children > maxItems {
				break
			}
			part.opened, part.position, s.matched = s, len(parts)+1, true
			parts = append(parts, child.fill(part, make(model.Item, len(child.source.Outputs)), nil))
		}
		s.child = ""
		item.SetChildren(child.name, parts)
	}
	for i := range r.source.Outputs {
		if output := &r.source.Outputs[i]; output.File && item[output.Name].IsSet() && item[output.Name].Extra == nil {
			item[output.Name] = s.withLinks(output, item[output.Name])
		}
	}
	return item
}

// withLinks attaches a file's links to its value. The text of a single one is its ID, since keys are made of it.
func (s *openPage) withLinks(output *config.Output, v model.Value) model.Value {
	v.Extra = new(model.Extra)
	if s.page.URL != nil {
		v.Extra.Page = s.page.URL.String()
	}
	add := func(link string) {
		v.Extra.Files = append(v.Extra.Files, model.FileLink{URL: link, ID: value.DropParams(link, output.DropParams)})
	}
	if output.Type != model.List {
		add(v.Text)
		v.Text = v.Extra.Files[0].ID
		return v
	}
	for _, link := range gjson.Parse(v.Text).Array() {
		add(link.Str)
	}
	return v
}
