package config

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema returns the config's JSON Schema, for editors. It knows the keys and their shapes;
// the rules between keys are the loader's alone.
func Schema() ([]byte, error) {
	root := objectSchema(reflect.TypeFor[Config](), true)
	root.Schema = "https://json-schema.org/draft/2020-12/schema"
	root.Title = "sujip config"

	// Any key of a source but its name may come from `defaults`, so none of them is required here.
	source := objectSchema(reflect.TypeFor[Source](), false)
	source.Required = []string{"name"}
	defaults := objectSchema(reflect.TypeFor[Source](), false)
	defaults.Description = "Source keys that every source starts from. Mappings merge by key."
	delete(defaults.Properties, "name")
	defaults.PropertyOrder = defaults.PropertyOrder[1:]
	root.Properties["defaults"] = defaults

	form := &jsonschema.Schema{AnyOf: []*jsonschema.Schema{textSchema(), objectSchema(reflect.TypeFor[writtenField](), false)}}
	root.Defs = map[string]*jsonschema.Schema{
		"source":   source,
		"form":     form,
		"variable": {Type: "string", Pattern: `\$\{`, Description: "A value from the environment: ${NAME} or ${NAME:-default}."},
	}
	return json.MarshalIndent(root, "", "  ")
}

func objectSchema(t reflect.Type, whole bool) *jsonschema.Schema {
	object := &jsonschema.Schema{
		Types:                []string{"object", "null"},
		Properties:           map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	for _, key := range keysOf(t) {
		name := key.Tag.Get("yaml")
		property := typeSchema(key.Type, key.Tag, whole)
		property.Description = key.Tag.Get("doc")
		if text := key.Tag.Get("default"); text != "" {
			property.Default = appendJSONText(nil, text)
			if kind := key.Type.Kind(); kind == reflect.Int || kind == reflect.Bool {
				property.Default = json.RawMessage(text)
			}
		}
		if whole && key.Tag.Get("need") != "" {
			object.Required = append(object.Required, name)
		}
		object.Properties[name] = property
		object.PropertyOrder = append(object.PropertyOrder, name)
	}
	return object
}

func typeSchema(t reflect.Type, tag reflect.StructTag, whole bool) *jsonschema.Schema {
	const duration = `(0|([0-9.]+ *(ns|us|µs|ms|s|m|h|d) *)+)`
	switch t {
	case reflect.TypeFor[*Source]():
		return reference("source")
	case reflect.TypeFor[Replacements]():
		return typeSchema(reflect.TypeFor[Mapping](), tag, whole)
	case reflect.TypeFor[Fields]():
		return &jsonschema.Schema{Types: []string{"object", "null"}, AdditionalProperties: oneOrMany(func() *jsonschema.Schema { return reference("form") })}
	case reflect.TypeFor[json.RawMessage]():
		return &jsonschema.Schema{}
	case reflect.TypeFor[StartURL]():
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Type: "string"}, objectSchema(t, true)}}
	case reflect.TypeFor[*Browser]():
		return orVariable(&jsonschema.Schema{Type: "boolean"}, objectSchema(t.Elem(), whole))
	case reflect.TypeFor[time.Duration]():
		return patternSchema(`^` + duration + `$`)
	case reflect.TypeFor[Delay]():
		return patternSchema(`^` + duration + `( *\.\. *` + duration + `)?$`)
	case reflect.TypeFor[PageStep]():
		return orVariable(&jsonschema.Schema{Type: "integer"}, &jsonschema.Schema{Enum: []any{"items"}})
	case reflect.TypeFor[Window]():
		return patternSchema(`^([0-9]+d|month)$`)
	}
	if choices := strings.Fields(tag.Get("enum")); len(choices) > 0 && t.Kind() == reflect.String {
		enum := &jsonschema.Schema{}
		for _, choice := range choices {
			enum.Enum = append(enum.Enum, choice)
		}
		return orVariable(enum)
	}
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		return orVariable(&jsonschema.Schema{Type: "boolean"})
	case kind == reflect.Int:
		number := &jsonschema.Schema{Type: "integer"}
		if least, err := strconv.ParseFloat(tag.Get("min"), 64); err == nil {
			number.Minimum = &least
		}
		return orVariable(number)
	case scalarParser(t) != nil:
		return textSchema()
	case kind == reflect.Pointer:
		return typeSchema(t.Elem(), tag, whole)
	case kind == reflect.Slice:
		return oneOrMany(func() *jsonschema.Schema { return typeSchema(t.Elem(), tag, whole) })
	case kind == reflect.Map:
		return &jsonschema.Schema{Types: []string{"object", "null"}, AdditionalProperties: typeSchema(t.Elem(), tag, whole)}
	default:
		return objectSchema(t, whole)
	}
}

// textSchema takes any scalar, as the loader does: `game: 7` is the text "7".
func textSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Types: []string{"string", "number", "boolean", "null"}}
}

func patternSchema(pattern string) *jsonschema.Schema {
	return orVariable(&jsonschema.Schema{Type: "string", Pattern: pattern}, &jsonschema.Schema{Enum: []any{0}})
}

func reference(name string) *jsonschema.Schema { return &jsonschema.Schema{Ref: "#/$defs/" + name} }

func orVariable(shapes ...*jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{AnyOf: append(shapes, reference("variable"), &jsonschema.Schema{Type: "null"})}
}

// oneOrMany takes a function because the parts of a schema must form a tree.
func oneOrMany(element func() *jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Type: "array", Items: element()}, element()}}
}
