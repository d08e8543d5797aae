package selector

import (
	"errors"
	"fmt"
	"strings"
)

// CheckJSON reports the mistakes in a gjson path that would otherwise just match nothing.
func CheckJSON(path string) error {
	if strings.TrimSpace(path) == "" {
		return errors.New("the JSON path is empty: write @this for the whole value")
	}
	if strings.HasPrefix(path, "$.") || strings.HasPrefix(path, "$[") {
		return fmt.Errorf("%q is JSONPath: write a gjson path, such as data.items or data.items.0.name", path)
	}
	var closers []byte
	quoted := false
	for i := 0; i < len(path); i++ {
		c := path[i]
		switch {
		case c == '\\':
			i++
		case c == '"' && len(closers) > 0:
			quoted = !quoted
		case quoted:
		case c == '[' && len(closers) == 0 && i > 0 && !strings.ContainsRune(".|#:!", rune(path[i-1])):
			return fmt.Errorf(`%q indexes with brackets: write items.0 for one element, items.#.name for all, or \[ for a bracket in a key`, path)
		case c == '(' || c == '[' || c == '{':
			closers = append(closers, ")]}"[strings.IndexByte("([{", c)])
		case len(closers) > 0 && c == closers[len(closers)-1]:
			closers = closers[:len(closers)-1]
		}
	}
	if len(closers) > 0 {
		return fmt.Errorf("the JSON path %q lacks a closing %c", path, closers[len(closers)-1])
	}
	return nil
}
