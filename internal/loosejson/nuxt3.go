package loosejson

import (
	"errors"
	"strings"

	"github.com/tidwall/gjson"
)

// Nuxt 3 writes its payload in the form of the devalue library: one flat array, in which an object or an array
// holds the places of its members. An array that starts with a string is a value of that type.
//
//	[["ShallowReactive",1],{"data":2},{"name":3},"x"]

// isPayload knows a payload by its root, which is reactive or has the members that Nuxt gives it.
func isPayload(data gjson.Result) bool {
	if !data.IsArray() {
		return false
	}
	root := data.Get("0")
	if root.IsArray() {
		return strings.HasSuffix(root.Get("0").Str, "Reactive") && root.Get("1").Raw == "1" && !root.Get("2").Exists()
	}
	return root.Get("data").Raw == "1" && (root.Get("prerenderedAt").Type == gjson.Number || root.Get("serverRendered").Type == gjson.Number ||
		root.Get("state").Type == gjson.Number && !data.Get("1.data").Exists())
}

// revive returns the data that a Nuxt 3 payload stands for. Any other data is returned as it is.
func revive(data gjson.Result) (gjson.Result, error) {
	if !isPayload(data) {
		return data, nil
	}
	const mostValues = 2_000_000
	r := &reviver{limit: expansionLimit(len(data.Raw))}
	for _, value := range data.ForEach {
		if r.values = append(r.values, value.Raw); len(r.values) > mostValues {
			return gjson.Result{}, ErrExpands
		}
	}
	r.open = make([]bool, len(r.values))
	if r.write(gjson.Parse("0"), 0); r.err != nil {
		return gjson.Result{}, r.err
	}
	return Read(string(r.out))
}

type reviver struct {
	values []string
	open   []bool // the values that are being written, to which a reference is a circle
	out    []byte
	limit  int // falls with the work done, since a value may be read at length and write little
	err    error
}

// write appends the value at a place. A negative place stands for undefined, NaN and the like.
func (r *reviver) write(place gjson.Result, depth int) {
	at := place.Int()
	switch {
	case r.err != nil:
	case depth > MaxDepth:
		r.err = ErrTooDeep
	case r.limit < 0:
		r.err = ErrExpands
	case place.Type != gjson.Number || at >= int64(len(r.values)):
		r.err = errors.New("the Nuxt payload names a value that it does not have")
	case at < 0 || r.open[at]:
		r.out = append(r.out, "null"...)
	default:
		r.open[at], r.limit = true, r.limit-len(r.values[at])
		r.value(gjson.Parse(r.values[at]), depth+1)
		r.open[at] = false
	}
}

func (r *reviver) value(value gjson.Result, depth int) {
	switch {
	case value.Type != gjson.JSON:
		r.out = append(r.out, value.Raw...)
	case value.IsArray() && value.Get("0").Type == gjson.String:
		r.typed(value.Array(), depth)
	default:
		r.out = append(r.out, value.Raw[0])
		first := true
		for key, place := range value.ForEach {
			if r.separate(first); value.IsObject() {
				r.out = append(append(r.out, key.Raw...), ':')
			}
			r.write(place, depth)
			first = false
		}
		r.out = append(r.out, value.Raw[len(value.Raw)-1])
	}
}

func (r *reviver) separate(first bool) {
	if !first {
		r.out = append(r.out, ',')
	}
}

func (r *reviver) typed(parts []gjson.Result, depth int) {
	switch kind, rest := parts[0].Str, parts[1:]; {
	case kind == "Set":
		r.out = append(r.out, '[')
		for i, place := range rest {
			r.separate(i == 0)
			r.write(place, depth)
		}
		r.out = append(r.out, ']')
	case kind == "Map" || kind == "null": // the second is an object without a prototype, whose keys are written out
		r.out = append(r.out, '{')
		for i := 0; i+1 < len(rest); i += 2 {
			r.separate(i == 0)
			key := rest[i]
			if at := key.Int(); kind == "Map" && at >= 0 && at < int64(len(r.values)) {
				key = gjson.Parse(r.values[at])
			}
			r.out, r.limit = append(gjson.AppendJSONString(r.out, key.String()), ':'), r.limit-len(key.Raw)
			r.write(rest[i+1], depth)
		}
		r.out = append(r.out, '}')
	case len(rest) == 0:
		r.out = append(r.out, "null"...)
	case kind == "EmptyRef" || kind == "EmptyShallowRef": // it holds 0, false or the like as text
		text := "null"
		if at := rest[0].Int(); at >= 0 && at < int64(len(r.values)) && len(r.values[at]) < 10 && gjson.Valid(gjson.Parse(r.values[at]).Str) {
			text = gjson.Parse(r.values[at]).Str
		}
		r.out = append(r.out, text...)
	case kind == "Object" || rest[0].Type != gjson.Number: // a date, a big integer or a boxed value
		r.out = append(r.out, rest[0].Raw...)
	default:
		r.write(rest[0], depth)
	}
}
