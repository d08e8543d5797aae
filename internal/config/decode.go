package config

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"sujip/internal/model"
)

// keysOf returns the fields of a struct that the YAML may set.
func keysOf(t reflect.Type) []reflect.StructField {
	if keys, ok := keysByType.Load(t); ok {
		return keys.([]reflect.StructField)
	}
	var keys []reflect.StructField
	for field := range t.Fields() {
		if name := field.Tag.Get("yaml"); name != "" && name != "-" {
			keys = append(keys, field)
		}
	}
	keysByType.Store(t, keys)
	return keys
}

// keysByType spares a config of thousands of sources the same reflection for each.
var keysByType sync.Map

// setDefaults gives a struct the values of its `default` tags.
func (l *loader) setDefaults(v reflect.Value) {
	for _, key := range keysOf(v.Type()) {
		field := v.FieldByIndex(key.Index)
		if text := key.Tag.Get("default"); text != "" {
			l.decode(&node{kind: scalar, text: text}, field, "")
		} else if field.Kind() == reflect.Struct {
			l.setDefaults(field)
		}
	}
}

// decode stores a node in v, or reports why it cannot. The tag is that of the key it belongs to.
func (l *loader) decode(n *node, v reflect.Value, tag reflect.StructTag) {
	if n.broken {
		return
	}
	if n.kind == null {
		if n.comment != "" && v.Kind() == reflect.String {
			l.fail(n, "has no value, because YAML reads # as the start of a comment: put the value in quotes")
		}
		return
	}
	switch target := v.Addr().Interface().(type) {
	case *Fields:
		*target = l.decodeFields(n)
		return
	case *Replacements:
		*target = l.decodeReplacements(n)
		return
	case *Mapping:
		*target = l.decodeMapping(n)
		return
	case *json.RawMessage:
		*target = l.decodeBody(n)
		return
	case *StartURL:
		if n.kind == scalar {
			target.URL = n.text
			return
		}
	case **Browser:
		if n.kind == scalar {
			if on, err := parseBool(n.text); err != nil {
				l.reject(n, "must be true, false, or a mapping of wait, frame and steps")
			} else if on {
				*target = &Browser{}
			}
			return
		}
	}
	if parse := scalarParser(v.Type()); parse != nil {
		l.decodeScalar(n, v, tag, parse)
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		l.decode(n, v.Elem(), tag)
	case reflect.Slice:
		entries := n.entries()
		v.Set(reflect.MakeSlice(v.Type(), len(entries), len(entries)))
		for i, entry := range entries {
			if entry.kind == null {
				l.reject(entry, "an entry of the list is empty; put a value that starts with # in quotes")
			}
			if element := v.Index(i); entry.broken && element.Kind() == reflect.Pointer {
				element.Set(reflect.New(element.Type().Elem()))
			}
			l.decode(entry, v.Index(i), tag)
		}
	case reflect.Map:
		if !l.isMapping(n) {
			return
		}
		v.Set(reflect.MakeMap(v.Type()))
		for _, child := range n.children {
			element := reflect.New(v.Type().Elem()).Elem()
			l.decode(child, element, tag)
			v.SetMapIndex(reflect.ValueOf(child.key), element)
		}
	default:
		l.decodeStruct(n, v)
	}
}

func (l *loader) isMapping(n *node) bool {
	if n.kind != mapping {
		l.reject(n, "must be a mapping of keys to values")
	}
	return n.kind == mapping
}

func (l *loader) decodeStruct(n *node, v reflect.Value) {
	l.setDefaults(v)
	if !l.isMapping(n) {
		return
	}
	keys := keysOf(v.Type())
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = key.Tag.Get("yaml")
	}
	var meant []string
	for _, child := range n.children {
		if i := slices.Index(names, child.key); i >= 0 {
			l.decode(child, v.FieldByIndex(keys[i].Index), keys[i].Tag)
			continue
		}
		if v.Type() == reflect.TypeFor[Config]() {
			names = append(names[:len(keys)], "defaults")
		}
		l.problems = append(l.problems, child.problem("unknown key; %s", suggest(child.key, names)))
		meant = append(meant, nearest(child.key, names))
	}
	for i, key := range keys {
		if key.Tag.Get("need") == "" || n.partial || slices.Contains(meant, names[i]) {
			continue
		}
		if given := n.get(names[i]); given == nil {
			l.fail(n, "`%s` is missing", names[i])
		} else if given.kind == scalar && strings.TrimSpace(given.text) == "" {
			l.reject(given, "cannot be empty")
		}
	}
	// A misspelt key stands in for the one that was meant, so that its absence is not a second problem.
	for _, name := range meant {
		if name != "" && n.get(name) == nil {
			n.children = append(n.children, &node{kind: scalar, key: name, broken: true})
		}
	}
}

func (l *loader) decodeScalar(n *node, v reflect.Value, tag reflect.StructTag, parse parser) {
	switch n.kind {
	case mapping:
		l.reject(n, "must be a single value; put text that starts with { in quotes")
		return
	case list:
		l.reject(n, "must be a single value; put text that starts with [ in quotes")
		return
	}
	text := n.text
	if choices := strings.Fields(tag.Get("enum")); len(choices) > 0 {
		i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, text) })
		if i < 0 {
			hint := ""
			if near := nearest(text, choices); near != "" {
				hint = "; did you mean `" + near + "`?"
			}
			l.reject(n, "%s is not one of %s%s", n.shown(), strings.Join(choices, ", "), hint)
			return
		}
		text = choices[i]
	}
	parsed, err := parse(text)
	if err != nil {
		l.reject(n, "%s %v", n.shown(), err)
		return
	}
	if least, err := strconv.ParseInt(tag.Get("min"), 10, 64); err == nil && parsed.Int() < least {
		if v.Type() == reflect.TypeFor[time.Duration]() {
			l.reject(n, "must be longer than 0s")
		} else {
			l.reject(n, "%s is less than %d, the least allowed", n.shown(), least)
		}
		return
	}
	v.Set(parsed.Convert(v.Type()))
}

// decodeBody turns YAML into JSON, keeping the order of keys and the digits of numbers.
func (l *loader) decodeBody(n *node) json.RawMessage {
	if n.kind != scalar {
		return l.appendJSON(nil, n)
	}
	if !json.Valid([]byte(withOnes(n.text))) {
		l.reject(n, "must be a mapping, a list, or text that is valid JSON")
		return nil
	}
	return json.RawMessage(strings.TrimSpace(n.text))
}

func (l *loader) appendJSON(out []byte, n *node) []byte {
	switch n.kind {
	case null:
		return append(out, "null"...)
	case scalar:
		if n.plain && isJSONLiteral(n.text) {
			return append(out, strings.ToLower(n.text)...)
		}
		return appendJSONText(out, n.text)
	}
	brackets := "[]"
	if n.kind == mapping {
		brackets = "{}"
		if len(n.children) == 1 && n.children[0].key == "page" && n.children[0].kind == null {
			l.reject(n, `YAML reads {page} as a mapping: write "{page}" in quotes`)
		}
	}
	out = append(out, brackets[0])
	for i, child := range n.children {
		if i > 0 {
			out = append(out, ',')
		}
		if n.kind == mapping {
			out = append(appendJSONText(out, child.key), ':')
		}
		out = l.appendJSON(out, child)
	}
	return append(out, brackets[1])
}

func isJSONLiteral(text string) bool {
	if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		return true
	}
	return strings.IndexAny(text, "-0123456789") == 0 && json.Valid([]byte(text))
}

func appendJSONText(out []byte, text string) []byte {
	return model.Of(text).AppendJSON(out, model.Text)
}
