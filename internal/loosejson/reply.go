package loosejson

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// Reply reads a body that is one value: JSON, the payload of a Nuxt page, or either inside a JSONP call.
func Reply(text string) (gjson.Result, error) {
	data, err := Read(text)
	if err == nil {
		return revive(data)
	}
	start := callStart(text)
	if start < 0 {
		return data, err
	}
	if data, found, err := nuxtState(text); found {
		return data, err
	}
	p := &parser{text: text, at: start}
	if data, err = p.next(); err == nil {
		err = p.expect(")")
	}
	for p.take(";") {
	}
	// A second call would hold more items.
	if rest := text[p.at:]; err == nil && rest != "" && (rest[0] != '}' || len(rest) > longestWrapper) {
		err = p.unexpected()
	}
	return data, err
}

// longestWrapper bounds the code before and after a JSONP call, such as `typeof f === 'function' && f(`.
const longestWrapper = 400

// callStart returns where the data of a JSONP call begins, or -1.
func callStart(text string) int {
	if text == "" || text[0] == '{' || text[0] == '[' || text[0] == '"' {
		return -1
	}
	for at := range min(len(text), longestWrapper) {
		if text[at] != '(' {
			continue
		}
		if rest := strings.TrimLeft(text[at+1:], " \t\r\n"); strings.HasPrefix(rest, "{") || strings.HasPrefix(rest, "[") || strings.HasPrefix(rest, "function(") {
			return at + 1
		}
	}
	return -1
}

// IsLines reports whether text is JSON Lines: its first line is a whole object or array, and more follows.
func IsLines(text string) bool {
	first, rest, _ := strings.Cut(text, "\n")
	if first = strings.TrimSpace(first); strings.TrimSpace(rest) == "" || first == "" {
		return false
	}
	data, err := Read(first)
	return err == nil && data.Type == gjson.JSON
}

// Lines yields the value of each line that is not blank. A line that cannot be read ends them with its error.
func Lines(text string) iter.Seq2[gjson.Result, error] {
	return func(yield func(gjson.Result, error) bool) {
		number := 0
		for line := range strings.Lines(text) {
			// Files that were joined keep their byte order marks.
			if number, line = number+1, strings.Trim(line, " \t\r\n\ufeff\x1a"); line == "" {
				continue
			}
			data, err := Read(line)
			if err != nil {
				err = fmt.Errorf("line %d: %w", number, err)
			}
			if !yield(data, err) || err != nil {
				return
			}
		}
	}
}

// ErrExpands means that data names its own parts so often that it could fill memory.
var ErrExpands = errors.New("its references expand to far more than its size")

// expansionLimit is how large data of that size may grow when its references are written out.
func expansionLimit(size int) int { return min(1<<20+32*size, 128<<20) }
