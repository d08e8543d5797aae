package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"sujip/internal/config"
)

// schemaNode is the part of a JSON Schema that the reference shows.
type schemaNode struct {
	Description string
	Default     json.RawMessage
	Required    []string
	Enum        []json.RawMessage
	AnyOf       []*schemaNode
	Items       *schemaNode
	Values      *schemaNode            `json:"additionalProperties"`
	Defs        map[string]*schemaNode `json:"$defs"`
	Properties  schemaKeys
}

// UnmarshalJSON passes over the schemas `true` and `false`.
func (n *schemaNode) UnmarshalJSON(text []byte) error {
	if text[0] != '{' {
		return nil
	}
	type plain schemaNode
	return json.Unmarshal(text, (*plain)(n))
}

type schemaKey struct {
	name string
	*schemaNode
}

// schemaKeys keeps the schema's order, which a map would lose.
type schemaKeys []schemaKey

func (keys *schemaKeys) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	if _, err := decoder.Token(); err != nil {
		return err
	}
	for decoder.More() {
		name, err := decoder.Token()
		if err != nil {
			return err
		}
		key := schemaKey{fmt.Sprint(name), &schemaNode{}}
		if err := decoder.Decode(key.schemaNode); err != nil {
			return err
		}
		*keys = append(*keys, key)
	}
	return nil
}

// find returns the first shape that a value, or its elements, may take and that passes the test.
func (n *schemaNode) find(test func(*schemaNode) bool) *schemaNode {
	if n == nil || test(n) {
		return n
	}
	for _, shape := range slices.Concat(n.AnyOf, []*schemaNode{n.Items, n.Values}) {
		if found := shape.find(test); found != nil {
			return found
		}
	}
	return nil
}

func hasKeys(n *schemaNode) bool { return len(n.Properties) > 0 }

// choices returns the words that a key may be.
func (n *schemaNode) choices() (words []string) {
	if enum := n.find(func(n *schemaNode) bool { return len(n.Enum) > 0 && n.Enum[0][0] == '"' }); enum != nil {
		for _, word := range enum.Enum {
			words = append(words, asCode(word))
		}
	}
	return words
}

func asCode(value json.RawMessage) string { return "`" + strings.Trim(string(value), `"`) + "`" }

func configReference(t *testing.T) string {
	text, err := config.Schema()
	if err != nil {
		t.Fatal(err)
	}
	var root schemaNode
	if err := json.Unmarshal(text, &root); err != nil {
		t.Fatal(err)
	}
	w := keyWriter{t: t, listed: map[string]bool{}}
	w.section("Top-level keys", &root)
	w.section("Keys of a source", root.Defs["source"])
	w.section("Keys of a field", root.Defs["form"].find(hasKeys))
	return w.page.String()
}

type keyWriter struct {
	t    *testing.T
	page strings.Builder
	// listed has the keys whose own keys are on the page, so that `detail.browser` does not repeat `browser`.
	listed map[string]bool
}

func (w *keyWriter) section(title string, object *schemaNode) {
	fmt.Fprintf(&w.page, "\n## %s\n\n", title)
	w.keys(object, "")
}

func (w *keyWriter) keys(object *schemaNode, indent string) {
	for _, key := range object.Properties {
		if key.Description == "" {
			w.t.Errorf("the key %s has no doc tag", key.name)
		}
		var notes []string
		if slices.Contains(object.Required, key.name) {
			notes = append(notes, "required")
		}
		if choices := key.choices(); choices != nil {
			notes = append(notes, strings.Join(choices, ", "))
		}
		if key.Default != nil {
			notes = append(notes, "default "+asCode(key.Default))
		}
		label := "`" + key.name + "`"
		if notes != nil {
			label += " (" + strings.Join(notes, "; ") + ")"
		}
		fmt.Fprintf(&w.page, "%s- %s: %s\n", indent, label, markdown(key.Description))

		// `defaults` has the keys of a source.
		if inner := key.find(hasKeys); inner != nil && key.name != "defaults" {
			if id := key.name + " " + inner.Properties[0].name; !w.listed[id] {
				w.listed[id] = true
				w.keys(inner, indent+"  ")
			}
		}
	}
}
