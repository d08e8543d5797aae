package schemaorg

import (
	"html"
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"sujip/internal/loosejson"
)

// deepest bounds the nesting that is read, because each level scans its text again.
const deepest = 16

// entity needs its semicolon, or `&copy=1` in a link would become ©.
var entity = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`&#?\w+;`) })

// readScript passes over a script that is broken, since its siblings may be sound.
func (p *Page) readScript(script string) {
	script = strings.Replace(script, "<![CDATA[", "", 1)
	if start := strings.IndexAny(script, "{["); start >= 0 {
		if data, err := loosejson.First(script[start:]); err == nil {
			p.linkedValues(data, nil, "", 0)
		}
	}
}

// linkedValues returns what a piece of JSON gives to a property of the parent.
func (p *Page) linkedValues(data gjson.Result, parent *Thing, via string, depth int) []Value {
	switch {
	case depth > deepest || data.Type == gjson.Null:
		return nil
	case data.IsArray():
		var values []Value
		for _, element := range data.ForEach {
			values = append(values, p.linkedValues(element, parent, via, depth+1)...)
		}
		return values
	case data.IsObject():
		if literal := data.Get(`\@value`); literal.Exists() {
			return p.linkedValues(literal, parent, via, depth+1)
		}
		return []Value{{Thing: p.linkedThing(data, parent, via, depth)}}
	case data.Type != gjson.String:
		return []Value{{Text: data.Raw, Number: data.Type == gjson.Number}}
	}
	text := data.Str
	if strings.Contains(text, "&") {
		text = entity().ReplaceAllStringFunc(text, html.UnescapeString)
	}
	if text = strings.TrimSpace(text); text == "" {
		return nil
	}
	return []Value{{Text: text}}
}

func (p *Page) linkedThing(object gjson.Result, parent *Thing, via string, depth int) *Thing {
	t := p.newThing(parent, via)
	for key, member := range object.ForEach {
		switch name := strings.ToLower(localName(key.Str)); name {
		case "@context":
		case "@graph":
			p.linkedValues(member, nil, "", depth+1)
		default:
			t.properties[name] = p.linkedValues(member, t, name, depth+1)
		}
	}
	for _, name := range t.properties["@type"] {
		t.types = append(t.types, localName(name.Text))
	}
	if id := t.Text("@id"); id != "" && (p.byID[id] == nil || len(p.byID[id].properties) < len(t.properties)) {
		p.byID[id] = t
	}
	return t
}

// resolveReferences puts each thing in the place of those that only name its @id.
func (p *Page) resolveReferences() {
	for _, t := range p.things {
		for name, values := range t.properties {
			for i, v := range values {
				if v.Thing == nil || len(v.Thing.properties) > 1+min(1, len(v.Thing.types)) {
					continue
				}
				target := p.byID[v.Thing.Text("@id")]
				if target == nil || target == v.Thing {
					continue
				}
				values[i].Thing, v.Thing.types = target, nil
				if target.parent == nil && target != t && (leadsToOthers(name) || name == "mainentity") {
					target.parent, target.via = t, name
				}
			}
		}
	}
}
