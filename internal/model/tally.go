package model

import (
	"maps"
)

// Tally counts a start URL's items, before `keep`, `since` and known keys thin them.
type Tally struct {
	Items    int                   `json:"items"`
	Rejected int                   `json:"rejected,omitempty"`
	Known    int                   `json:"known,omitempty"`    // already stored, and so not sent
	Unwanted int                   `json:"unwanted,omitempty"` // left out by `keep`
	Older    int                   `json:"older,omitempty"`    // left out by `since`
	Fields   map[string]FieldTally `json:"fields,omitempty"`
	Text     TextTally             `json:"text,omitzero"`
	// Digest is the same for two reads whose first pages have the same items, in any order.
	Digest uint32 `json:"digest,omitempty"`
	// Children is by their name.
	Children map[string]ChildTally `json:"children,omitempty"`
}

// TextTally counts the text values that are not plain ASCII.
type TextTally struct {
	Values  int    `json:"values"`
	Garbled int    `json:"garbled,omitempty"`
	Damage  int    `json:"damage,omitempty"` // damaged characters in the garbled values
	Seen    string `json:"seen,omitempty"`   // the first garbled value
}

// Count adds one text value.
func (t *TextTally) Count(text string) {
	damaged, sound := Damage(text)
	if damaged+sound == 0 {
		return
	}
	if t.Values++; 10*damaged >= sound {
		if t.Garbled, t.Damage = t.Garbled+1, t.Damage+damaged; t.Seen == "" {
			t.Seen = Excerpt(text)
		}
	}
}

// FieldTally counts one field over the items in which it was looked for.
type FieldTally struct {
	Read       int    `json:"read"`
	Filled     int    `json:"filled,omitempty"`
	Invalid    int    `json:"invalid,omitempty"`
	Gap        int    `json:"gap,omitempty"` // items running, up to the last, that lack it
	LongestGap int    `json:"longest_gap,omitempty"`
	Zero       bool   `json:"zero,omitempty"`     // some value is 0
	Relative   bool   `json:"relative,omitempty"` // some date was worked out from a phrase
	Seen       string `json:"seen,omitempty"`     // the first invalid text
	Why        string `json:"why,omitempty"`
}

// Count adds one item's value of a field.
func (t *Tally) Count(name string, v Value) {
	if v.State == Unread {
		return
	}
	if t.Fields == nil {
		t.Fields = map[string]FieldTally{}
	}
	field := t.Fields[name]
	field.Read++
	field.Gap++
	switch v.State {
	case Set:
		field.Filled++
		field.Gap, field.Zero, field.Relative = 0, field.Zero || v.Text == "0", field.Relative || v.Relative
	case Invalid:
		if field.Invalid++; field.Invalid == 1 {
			field.Seen, field.Why = Excerpt(v.Text), v.Why
		}
	}
	field.LongestGap = max(field.LongestGap, field.Gap)
	t.Fields[name] = field
}

// Clone returns a copy that later counting does not change.
func (t Tally) Clone() Tally {
	t.Fields, t.Children = maps.Clone(t.Fields), maps.Clone(t.Children)
	for name, child := range t.Children {
		child.Tally = child.Clone()
		t.Children[name] = child
	}
	return t
}

// Excerpt shortens collected text for a message.
func Excerpt(text string) string {
	const most = 120
	count := 0
	for at := range text {
		if count++; count > most {
			return text[:at] + "…"
		}
	}
	return text
}
