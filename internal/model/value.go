// Package model holds the few types that cross packages.
package model

import (
	"encoding/json"
	"unicode/utf8"
)

// Type is what a field's text is read as.
type Type string

// The field types. Each has one canonical text form, which is what a Value holds.
const (
	Text     Type = "text"
	HTML     Type = "html"
	URL      Type = "url"
	Int      Type = "int"      // -1417500
	Number   Type = "number"   // 19.9: no exponent and no trailing zeros
	Price    Type = "price"    // as Number
	Currency Type = "currency" // KRW
	Date     Type = "date"     // 2025-09-03
	DateTime Type = "datetime" // 2025-09-03T05:05:00Z: UTC, whole seconds
	Bool     Type = "bool"     // true, false
	List     Type = "list"     // a JSON array: the column type of a field with `all: true`
)

// Numeric reports whether values of the type are numbers.
func (t Type) Numeric() bool { return t == Int || t == Number || t == Price }

// Column is a named, typed column of a table.
type Column struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
}

// State says what became of a field in one item.
type State uint8

// The numbers are stored in staged batches and sent through Redis: never renumber them.
const (
	Null    State = 0 // the page was read, and has no value
	Set     State = 1
	Invalid State = 2 // the page has text, which is not of the field's type
	Unread  State = 3 // the page that holds the field was not read
)

// Value is one field of one item. The zero Value is null.
type Value struct {
	State State `json:"s,omitempty"`
	// Relative marks a date worked out from a phrase such as "2 days ago".
	Relative bool `json:"r,omitempty"`
	// Text is the canonical text of a set value, and the text seen for an invalid one.
	Text string `json:"t,omitempty"`
	// Why says what is wrong with an invalid value, and which key would settle it.
	Why string `json:"w,omitempty"`
	// Extra never leaves the collector.
	Extra *Extra `json:"-"`
}

// Of returns a set value. The text must be canonical for the value's type.
func Of(text string) Value { return Value{State: Set, Text: text} }

// Bad returns an invalid value.
func Bad(seen, why string) Value { return Value{State: Invalid, Text: seen, Why: why} }

// IsSet reports whether there is a value to store.
func (v Value) IsSet() bool { return v.State == Set }

// JSON returns the value as JSON output shows it. Whatever is not set is null.
func (v Value) JSON(t Type) json.RawMessage { return v.AppendJSON(nil, t) }

// AppendJSON appends what JSON returns.
func (v Value) AppendJSON(dst []byte, t Type) []byte {
	if !v.IsSet() {
		return append(dst, "null"...)
	}
	// Validity is checked because SQLite lets a user put any text into a typed column.
	if (t.Numeric() || t == Bool || t == List) && json.Valid([]byte(v.Text)) {
		return append(dst, v.Text...)
	}
	return appendQuoted(dst, v.Text)
}

// appendQuoted leaves &, < and > as they are, so that URLs stay readable in a terminal.
func appendQuoted(dst []byte, text string) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r == '\n':
			dst = append(dst, '\\', 'n')
		case r < ' ':
			dst = append(dst, '\\', 'u', '0', '0', hex[r>>4], hex[r&15])
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}

// Item is the fields of one item by name. A missing name is null.
type Item map[string]Value

// AppendJSON appends the item as an object with the given columns, in their order.
func (item Item) AppendJSON(dst []byte, columns []Column) []byte {
	dst = append(dst, '{')
	for i, column := range columns {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(appendQuoted(dst, column.Name), ':')
		dst = item[column.Name].AppendJSON(dst, column.Type)
	}
	return append(dst, '}')
}
