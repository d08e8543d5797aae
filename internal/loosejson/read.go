// Package loosejson reads JSON as servers, templates and scripts really write it, and gives sound JSON.
// It runs no code. Of a repeated key the last counts, as in a browser.
package loosejson

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// MaxDepth is how deeply JSON may nest: the same as the HTML parser allows.
const MaxDepth = 512

// The faults that more lenience cannot mend.
var (
	ErrCut     = errors.New("it stops before its end")
	ErrTooDeep = fmt.Errorf("it is nested more than %d deep", MaxDepth)
)

// Read reads a whole reply. Beyond JSON it takes only the bare NaN and Infinity that Python writes, as null.
// All of the text is checked, because gjson reads a cut array as a shorter one.
func Read(text string) (gjson.Result, error) {
	text, err := normalise(text)
	if err != nil {
		return gjson.Result{}, err
	}
	if gjson.Valid(text) {
		return gjson.Parse(text), nil
	}
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage)))
	switch {
	case !ok:
		return gjson.Result{}, errors.New("its syntax is wrong")
	case strings.Contains(syntax.Error(), "unexpected end"):
		return gjson.Result{}, ErrCut
	default:
		return gjson.Result{}, fmt.Errorf("%w at byte %d", syntax, syntax.Offset)
	}
}

// edit replaces a range of the text.
type edit struct {
	start, end int
	with       string
}

// member is the key of an object's member, and where its opening quote is.
type member struct {
	key   string
	start int
}

// normalise drops the members that a later one overrides, and writes null for what is not a number.
// Text that needs neither is not copied.
func normalise(text string) (string, error) {
	var edits []edit
	var members []member // of the objects that are open
	var opened []int     // for each open array or object, where its members start
	var last member
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			end := stringEnd(text, i+1)
			last, i = member{text[i+1 : end], i}, end
		case ':':
			members = append(members, last)
		case '{', '[':
			if opened = append(opened, len(members)); len(opened) > MaxDepth {
				return "", ErrTooDeep
			}
		case '}', ']':
			if top := len(opened) - 1; top >= 0 {
				edits = appendOverridden(edits, members[opened[top]:])
				members, opened = members[:opened[top]], opened[:top]
			}
		case 'N', 'I', '-':
			for _, word := range [...]string{"NaN", "Infinity", "-Infinity"} {
				if strings.HasPrefix(text[i:], word) {
					edits = append(edits, edit{i, i + len(word), "null"})
					i += len(word) - 1
					break
				}
			}
		}
	}
	return apply(text, edits), nil
}

// stringEnd returns the index of the quote that closes a string, or the length of the text.
func stringEnd(text string, i int) int {
	for {
		skip := strings.IndexByte(text[i:], '"')
		if skip < 0 {
			return len(text)
		}
		i += skip
		escaped := false
		for j := i - 1; text[j] == '\\'; j-- {
			escaped = !escaped
		}
		if !escaped {
			return i
		}
		i++
	}
}

// appendOverridden cuts each member of an object whose key comes again. The next member ends the cut.
func appendOverridden(edits []edit, members []member) []edit {
	const few = 24 // up to here, comparing each pair costs less than a map
	var latest map[string]int
	if len(members) > few {
		latest = make(map[string]int, len(members))
		for i, m := range members {
			latest[m.key] = i
		}
	}
	for i, m := range members {
		if latest[m.key] > i || latest == nil && slices.ContainsFunc(members[i+1:], func(later member) bool { return later.key == m.key }) {
			edits = append(edits, edit{start: m.start, end: members[i+1].start})
		}
	}
	return edits
}

func apply(text string, edits []edit) string {
	if len(edits) == 0 {
		return text
	}
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := 0
	for _, e := range edits {
		if e.start >= done { // otherwise it lies in a member that was cut
			out.WriteString(text[done:e.start])
			out.WriteString(e.with)
			done = e.end
		}
	}
	return out.String() + text[done:]
}
