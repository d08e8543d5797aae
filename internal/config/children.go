package config

import (
	"maps"
	"slices"
	"strings"

	"sujip/internal/model"
)

// Child is a repeated part of an item, such as its reviews, which becomes rows of a table of its own.
type Child struct {
	Items   string     `yaml:"items" need:"true" doc:"The selector of each part, inside its item or on its page."`
	Fields  Fields     `yaml:"fields" need:"true" doc:"What to read from each part, by column name."`
	Key     []string   `yaml:"key" doc:"The fields that identify a row among those of its parent. Without them, a part that changes is a new row in the place of the old."`
	Mode    model.Mode `yaml:"mode" enum:"upsert snapshot" doc:"With upsert, a part that leaves its item keeps its row. By default snapshot if the source is one or there is no key, and else upsert."`
	Was     string     `yaml:"was" doc:"The former name, from which migrate renames the table."`
	MayVary bool       `yaml:"may_vary" doc:"Swings in the number of parts, down to none at all, raise no doubt."`

	Name     string `yaml:"-"`
	InDetail bool   `yaml:"-"`
	// Source is the child as a source of its own, with its parent's name, and the table PARENT_NAME.
	Source *Source `yaml:"-"`
}

// ChildSources returns the children of the list and then those of the detail, each by name.
func (s *Source) ChildSources() []*Child { return s.children }

// Parts returns the source's levels and children, each as a source.
func (s *Source) Parts() []*Source {
	var parts []*Source
	for _, level := range s.Via {
		parts = append(parts, level.Source)
	}
	for _, child := range s.children {
		parts = append(parts, child.Source)
	}
	return parts
}

// Tables returns the source's table, and then those of its children.
func (s *Source) Tables() []string {
	tables := []string{s.Table}
	for _, child := range s.children {
		tables = append(tables, child.Source.Table)
	}
	return tables
}

func (l *loader) checkChildren(s *Source, n *node) {
	if len(s.Children) > 0 && (s.Format.lacksSelectors() != "" || s.Format == WholeSite) {
		l.refuse(n, "needs items of HTML, JSON or XML to look in: read each item's page with `detail`, and put it there", "children")
		s.Children = nil
	}
	l.addChildren(s, s.Children, n.get("children"), s.selectorFormat(n), false)
	if s.Detail == nil {
		return
	}
	format := s.Detail.Format
	if n.get("detail").unsure("format") {
		format = ""
	}
	l.addChildren(s, s.Detail.Children, n.get("detail").get("children"), format, true)
}

func (l *loader) addChildren(s *Source, children map[string]*Child, written *node, format Format, inDetail bool) {
	for _, name := range slices.Sorted(maps.Keys(children)) {
		child, n, table := children[name], written.at(name), s.Table+"_"+name
		twice := slices.ContainsFunc(s.children, func(other *Child) bool { return strings.EqualFold(other.Name, name) })
		switch {
		case child == nil:
			l.fail(n, "%s needs `items` and `fields`", name)
		case n.broken || n.get("fields") == nil || n.get("items") == nil:
		case identifierFault(name) != "":
			l.fail(n, "the name of children %s", identifierFault(name))
		case tableFault(s.Table) == "" && tableFault(table) != "":
			l.fail(n, "as the name of a table, %s %s: choose another name", table, tableFault(table))
		case twice || s.findOutput(name) != nil:
			l.fail(n, "the source has a field or other children called %s: choose another name", name)
		case child.Mode == model.Upsert && len(child.Key) == 0:
			l.fail(n.at("mode"), "needs a `key`, or every change to a part would add a row")
		default:
			child.Name, child.InDetail = name, inDetail
			child.Source = &Source{Name: s.Name, Table: table, Format: format, Items: child.Items, Fields: child.Fields, Key: child.Key, Mode: child.modeUnder(s),
				Encoding: s.Encoding, Locale: s.Locale, Timezone: s.Timezone, TimezoneGiven: s.TimezoneGiven, File: s.File, Line: n.line,
				Expect: Expect{MayVary: child.MayVary}}
			l.checkChild(child.Source, n)
			s.children = append(s.children, child)
		}
	}
}

func (c *Child) modeUnder(parent *Source) model.Mode {
	switch {
	case parent.Mode == model.Append:
		return model.Append
	case c.Mode != "":
		return c.Mode
	case parent.Mode.Removes() || len(c.Key) == 0:
		return model.Snapshot
	}
	return model.Upsert
}

func (l *loader) checkChild(s *Source, n *node) {
	l.checkSelector(n.get("items"), s.Format)
	l.compileFields(s, n)
	seen := map[string]bool{}
	for _, entry := range n.get("key").entries() {
		if l.output(s, n, entry, entry.text); seen[entry.text] {
			l.fail(entry, "%s is named twice", entry.shown())
		}
		seen[entry.text] = true
	}
	if s.Mode == model.Append {
		s.Key = nil
	}
}

// checkChildTables checks that a table of children holds nothing else, and that its columns have one type each.
func (l *loader) checkChildTables(nodes []*node) {
	type use struct{ parent, child *Source }
	tables := map[string][]use{}
	for _, source := range l.config.Sources {
		table := strings.ToLower(source.Table)
		tables[table] = append(tables[table], use{parent: source})
	}
	for i, source := range l.config.Sources {
		for _, child := range source.children {
			own, n := child.Source, nodes[i].at("children", child.Name)
			if child.InDetail {
				n = nodes[i].at("detail", "children", child.Name)
			}
			table := strings.ToLower(own.Table)
			for _, other := range tables[table] {
				if other.child == nil || other.parent.Table != source.Table || other.child.Table != own.Table {
					l.fail(n, "its table, %s, is one that source %s fills with other rows: choose another name", own.Table, other.parent.Name)
					continue
				}
				for _, output := range own.Outputs {
					if slices.ContainsFunc(other.child.Outputs, func(o Output) bool {
						return o.Stored && output.Stored && strings.EqualFold(o.Name, output.Name) && o.Column != output.Column
					}) {
						l.fail(n.field(output.Name), "column %s of table %s has another type or spelling in source %s: make them alike, or rename one",
							output.Name, own.Table, other.parent.Name)
					}
				}
			}
			tables[table] = append(tables[table], use{source, own})
		}
	}
}

// identifyParts gives the source's levels and children their hashes. It comes before the source's own.
func (s *Source) identifyParts() {
	for _, part := range s.Parts() {
		part.Identity = s.Identity
		part.Definition = definition(part, s.Identity.Of)
		for i := range part.Outputs {
			output := &part.Outputs[i]
			output.Definition, output.Constant = fieldDefinition(part, output.Name), part.isConstant(output.Name)
		}
	}
}

// parts adds what `via`, `children` and `type: file` do to a source.
func (d digest) parts(s *Source) {
	for _, level := range s.Via {
		add(d, "via", level.Source.Definition)
	}
	for _, child := range s.children {
		add(d, "children", child.Name, child.Source.Definition)
		add(d, "children.in_detail", child.InDetail)
	}
	for _, output := range s.Outputs {
		d.file(output)
	}
}

// passedField adds what decides the value that the levels give a field.
func (d digest) passedField(s *Source, name string) {
	for _, level := range s.Via {
		if level.Source.declares(name) {
			add(d, "via", level.Source.findOutput(name).Definition)
		}
	}
}
