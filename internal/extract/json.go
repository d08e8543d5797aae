package extract

import (
	"errors"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
	"github.com/tidwall/gjson"

	"sujip/internal/loosejson"
	"sujip/internal/model"
	"sujip/internal/value"
)

// readJSON reads a whole reply, and says what to do about one that is not JSON.
func readJSON(text string) (gjson.Result, error) {
	// Some APIs put this before their JSON, to stop other sites from running it as a script.
	text = strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(text, ")]}',"), ")]}'"))
	switch {
	case text == "":
		return gjson.Result{}, model.Faultf(model.Unreadable, "the body is empty where JSON was expected: check the URL, `method` and `headers`")
	case text[0] == '<':
		return gjson.Result{}, model.Faultf(model.Unreadable, "the body is HTML or XML where JSON was expected: check the URL, or name the script that holds the JSON with `json_in`")
	}
	data, err := loosejson.Reply(text)
	return data, jsonFault(err, len(text))
}

func jsonFault(err error, size int) error {
	switch {
	case errors.Is(err, loosejson.ErrExpands):
		return model.Faultf(model.TooLarge, "the data cannot be read, because %v: read the page itself, or the API behind it", err)
	case errors.Is(err, loosejson.ErrTooDeep):
		return model.Faultf(model.Unreadable, "the JSON is nested more than %d deep: check that the URL gives the data that you expect", loosejson.MaxDepth)
	case errors.Is(err, loosejson.ErrCut):
		return model.Faultf(model.Unreadable, "the JSON stops before its end, after %d bytes: the reply was cut, so try again", size)
	case err != nil:
		return model.Faultf(model.Unreadable, "the body is not JSON (%v): check the URL and `format`", err)
	}
	return nil
}

// jsonItems returns an array's elements. An object is one item, as APIs made from XML give a list of one.
// It stops one past maxItems, for the caller to refuse.
func jsonItems(found gjson.Result) []gjson.Result {
	if found.IsObject() && !isEmpty(found) {
		return []gjson.Result{found}
	}
	var items []gjson.Result
	if found.IsArray() {
		for _, element := range found.ForEach {
			if element.Type != gjson.Null {
				items = append(items, element)
			}
			if len(items) > maxItems {
				break
			}
		}
	}
	return items
}

// isEmpty reports whether an array or an object has nothing in it.
func isEmpty(container gjson.Result) bool {
	return len(strings.TrimSpace(container.Raw[1:])) <= 1
}

func jsonInputs(found gjson.Result, f *form, schema bool) []input {
	if !found.IsArray() || !f.All && f.Type == model.Text {
		if in := f.jsonInput(found, schema); in.text != "" {
			return []input{in}
		}
		return nil
	}
	var inputs []input
	for _, element := range found.ForEach {
		if in := f.jsonInput(element, schema); in.text != "" {
			if inputs = append(inputs, in); !f.All || len(inputs) > maxItems {
				break
			}
		}
	}
	return inputs
}

func (f *form) jsonInput(found gjson.Result, schema bool) input {
	in := jsonInput(found)
	switch {
	case found.Type == gjson.JSON:
		in.compound = f.Type != model.Text && f.Regex == nil
	case found.Type == gjson.Number:
		in.text = trimZeros(in.text)
	case schema:
		in.notation = value.Schema
	}
	return in
}

// trimZeros gives a number one spelling, so that an id written 12 one day and 12.0 the next is one row.
func trimZeros(number string) string {
	if strings.Contains(number, ".") && !strings.ContainsAny(number, "eE") {
		return strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
	}
	return number
}

func jsonInput(found gjson.Result) input {
	switch found.Type {
	case gjson.String:
		return input{text: clean(found.Str)}
	case gjson.Number:
		return input{text: plainNumber(found), notation: value.JSON}
	case gjson.True, gjson.False:
		return input{text: found.String()}
	case gjson.JSON:
		if !isEmpty(found) {
			return input{text: clean(found.Get("@ugly").Raw)}
		}
	}
	return input{}
}

// plainNumber returns a number's own digits, never those of a float, and without an exponent.
func plainNumber(number gjson.Result) string {
	if number.Raw == "" {
		return number.String()
	}
	if at := strings.IndexAny(number.Raw, "eE"); at >= 0 && at < 100 {
		if exponent, err := strconv.Atoi(number.Raw[at+1:]); err == nil && exponent > -100 && exponent < 100 {
			if exact, err := decimal.NewFromString(number.Raw); err == nil {
				return exact.String()
			}
		}
	}
	return number.Raw
}
