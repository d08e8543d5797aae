package body

import (
	"github.com/tidwall/gjson"

	"sujip/internal/loosejson"
)

// JSON past either limit is treated as broken.
const (
	maxNodes = 500_000
	// maxScanned is in bytes. Each is scanned once for every level of nesting round it.
	maxScanned = 256 << 20
)

type nodeKind uint8

const (
	literal nodeKind = iota // a number or a boolean; null has no text
	text
	array
	object
)

// node is a JSON value. Members keep their order, which is the order of a posting's text.
type node struct {
	kind nodeKind
	key  string
	text string
	kids []*node
	ref  *node // what a flight reference points at
}

// resolved follows references. A loop of them is left unresolved.
func (n *node) resolved() *node {
	for range 8 {
		if n == nil || n.ref == nil {
			break
		}
		n = n.ref
	}
	return n
}

// get returns an object's member, or nil.
func (n *node) get(key string) *node {
	if n = n.resolved(); n != nil {
		for _, kid := range n.kids {
			if kid.key == key {
				return kid.resolved()
			}
		}
	}
	return nil
}

// str returns the text of a string or a literal.
func (n *node) str() string {
	if n = n.resolved(); n == nil {
		return ""
	}
	return n.text
}

// builder makes nodes of JSON, until its limits are reached.
type builder struct{ nodes, bytes int }

// all returns the objects and arrays in a script, whatever wraps or separates them. Broken ones are passed over.
func (b *builder) all(script string) []*node {
	var roots []*node
	for data, err := range loosejson.Literals(script) {
		if root := b.build(data); err == nil && root != nil {
			roots = append(roots, root)
		}
	}
	return roots
}

// first returns the value at the start of text, or nil.
func (b *builder) first(text string) *node {
	data, err := loosejson.First(text)
	if err != nil {
		return nil
	}
	return b.build(data)
}

func (b *builder) build(data gjson.Result) *node {
	if b.nodes, b.bytes = b.nodes+1, b.bytes+len(data.Raw); b.nodes > maxNodes || b.bytes > maxScanned {
		return nil
	}
	n := &node{kind: object}
	switch {
	case data.Type == gjson.Null:
		return &node{}
	case data.Type == gjson.String:
		return &node{kind: text, text: data.Str}
	case data.Type != gjson.JSON:
		return &node{text: data.Raw}
	case data.IsArray():
		n.kind = array
	}
	for key, value := range data.ForEach {
		kid := b.build(value)
		if kid == nil {
			return nil
		}
		kid.key, n.kids = key.Str, append(n.kids, kid)
	}
	return n
}
