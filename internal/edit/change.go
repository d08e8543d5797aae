package edit

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Change gives one key of a source new selectors.
type Change struct {
	// Path leads from the source to the key: items, pages.next, fields.NAME and the like.
	Path      []string
	Selectors []string
	// Type is set where the new selectors would not imply the field's type, as the old ones did.
	Type string
	// Whole is the key's new value in full, for a source that takes the key from `defaults` or an alias.
	Whole Value
	// Replace says that more than the selectors changes, so Whole is written in any case.
	Replace bool
}

// Apply returns a file's text with the changes made to the source that starts on the given line.
// The name tells it from others on that line.
func Apply(data []byte, line int, name string, changes []Change) ([]byte, error) {
	index := -1
	for _, change := range changes {
		f, err := parse(data)
		if err != nil {
			return nil, err
		}
		sources := f.sources()
		if index < 0 {
			index = find(sources, line, name)
		}
		if index < 0 {
			return nil, fmt.Errorf("source %s is not written out on line %d: make the change by hand", name, line)
		}
		data = f.apply(sources[index], change)
	}
	return data, nil
}

// sources returns the sources of a main file, or of an included one.
func (f *file) sources() []*yaml.Node {
	holder := f.root
	if holder == nil {
		return nil
	}
	if _, list := lookup(holder, "sources"); list != nil {
		holder = list
	}
	if holder.Kind == yaml.SequenceNode {
		return holder.Content
	}
	return []*yaml.Node{holder}
}

func find(sources []*yaml.Node, line int, name string) int {
	named := slices.IndexFunc(sources, func(n *yaml.Node) bool {
		_, written := lookup(n, "name")
		return written != nil && written.Value == name
	})
	if named >= 0 {
		return named
	}
	return slices.IndexFunc(sources, func(n *yaml.Node) bool { return n.Line == line && n.Kind == yaml.MappingNode })
}

func (f *file) apply(holder *yaml.Node, change Change) []byte {
	for depth, name := range change.Path {
		key, value := lookup(holder, name)
		own, last := change.Whole, depth == len(change.Path)-1
		for _, inner := range slices.Backward(change.Path[depth+1:]) {
			own = Map{{inner, own}}
		}
		switch {
		case key == nil:
			return f.addKey(holder, pair{name, own})
		case value.Kind == yaml.AliasNode && !last:
			// What the alias holds is shared, so the source takes it and overrides one key.
			return f.replace(key, value, Raw("{<<: *"+value.Value+" , "+strings.TrimPrefix(own.line(true), "{")), isFlow(holder))
		case value.Kind == yaml.AliasNode, isNull(value), last && change.Replace:
			return f.replace(key, value, own, isFlow(holder))
		case last:
			return f.setSelectors(key, value, change, isFlow(holder))
		case value.Kind != yaml.MappingNode:
			return f.replace(key, value, own, isFlow(holder))
		}
		holder = value
	}
	return []byte(f.text)
}

// setSelectors changes the selectors in a field of any form, and keeps the rest of it.
func (f *file) setSelectors(key, field *yaml.Node, change Change, inFlow bool) []byte {
	selectors := Texts(change.Selectors)
	switch field.Kind {
	case yaml.MappingNode:
		selectKey, old := lookup(field, "select")
		if selectKey == nil {
			break
		}
		if _, stated := lookup(field, "type"); stated != nil {
			change.Type = ""
		}
		data := f.setSelectors(selectKey, old, Change{Selectors: change.Selectors, Whole: selectors}, isFlow(field))
		if change.Type == "" {
			return data
		}
		// The type goes before the selectors, where the first edit has moved nothing.
		at, separator := f.start(selectKey), ", "
		if !isFlow(field) {
			separator = f.newline + f.indent(at)
		}
		return slices.Insert(data, at, []byte("type: "+change.Type+separator)...)
	case yaml.SequenceNode:
		written := f.text[f.start(field):f.end(field)]
		long := slices.ContainsFunc(field.Content, func(n *yaml.Node) bool { return n.Kind != yaml.ScalarNode })
		if !long && isFlow(field) && !strings.Contains(written, f.newline) {
			return f.replace(key, field, withType(selectors, change.Type), inFlow)
		}
		// Fallbacks on lines of their own may have comments, so only the first is replaced.
		for _, form := range field.Content {
			if selectKey, _ := lookup(form, "select"); selectKey != nil {
				return f.setSelectors(key, form, change, isFlow(field))
			}
			if form.Kind == yaml.ScalarNode {
				return f.replaceEntry(form, change, isFlow(field))
			}
		}
	case yaml.ScalarNode:
		return f.replace(key, field, withType(selectors, change.Type), inFlow)
	}
	return f.replace(key, field, change.Whole, inFlow)
}

func withType(selectors Value, as string) Value {
	if as == "" {
		return selectors
	}
	return Map{{"select", selectors}, {"type", Text(as)}}
}

// replaceEntry puts the selectors in place of one entry of a list.
func (f *file) replaceEntry(entry *yaml.Node, change Change, inFlow bool) []byte {
	at := f.start(entry)
	separator := ", "
	if !inFlow {
		separator = "\n" + f.text[f.lineStart(at):at]
	}
	parts := make([]string, len(change.Selectors))
	for i, text := range change.Selectors {
		parts[i] = withType(Text(text), change.Type).line(inFlow)
	}
	return f.splice(at, f.end(entry), strings.Join(parts, separator))
}

func (f *file) replace(key, old *yaml.Node, value Value, inFlow bool) []byte {
	if isNull(old) && old.Value == "" {
		at := f.end(key)
		return f.splice(at, f.afterColon(key), ": "+value.line(inFlow))
	}
	text := value.line(inFlow)
	if old.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		header := f.text[f.start(old):f.lineEnd(f.start(old))]
		if _, comment, found := strings.Cut(header, "#"); found {
			text += " #" + comment
		}
	}
	return f.splice(f.start(old), f.end(old), text)
}

func (f *file) addKey(mapping *yaml.Node, p pair) []byte {
	if isFlow(mapping) {
		return f.addInFlow(mapping, p.line(true))
	}
	return f.addLines(f.lineEnd(f.end(mapping)), []string{f.indent(f.start(mapping.Content[0])) + p.line(false)})
}
