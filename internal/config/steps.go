package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sujip/internal/value"
)

// Replacements are a field's `replace`, in the order written.
type Replacements []Replacement

// Replacement replaces every match of a pattern.
type Replacement struct {
	Pattern  *regexp.Regexp
	Text     string // as written
	template string // as regexp expands it
}

// Case is a field's `case`.
type Case string

// The cases.
const (
	Lower Case = "lower"
	Upper Case = "upper"
)

func (c Case) apply(text string) string {
	switch c {
	case Lower:
		return strings.ToLower(text)
	case Upper:
		return strings.ToUpper(text)
	default:
		return text
	}
}

// Mapping is a field's `map`. Its keys are as mapKey makes them, and an empty value is null.
type Mapping map[string]string

// otherText is the key of a Mapping for all the texts that it does not name.
const otherText = "*"

func mapKey(text string) string { return value.Compose(value.Collapse(text)) }

// Rewrites reports whether the form has `replace`, `case` or `map`.
func (f *Form) Rewrites() bool { return len(f.Replace) > 0 || f.Case != "" || len(f.Map) > 0 }

// Rewrite applies `replace`, `case` and `map`, and tells seen the text after each. It stops at an empty text,
// which is null. If the map lacks the text, that text is returned with false.
func (f *Form) Rewrite(text string, seen func(step, text string)) (result string, mapped bool) {
	if len(f.Replace) > 0 {
		for _, r := range f.Replace {
			text = r.Pattern.ReplaceAllString(text, r.template)
		}
		text = strings.TrimSpace(text)
		seen("replace", text)
	}
	if f.Case != "" && text != "" {
		// A secret that a site echoes would not be recognised in another case.
		if f.mask != nil && f.mask(text) != text && f.mask(f.Case.apply(text)) == f.Case.apply(text) {
			text = f.mask(text)
		}
		text = f.Case.apply(text)
		seen("case", text)
	}
	if len(f.Map) == 0 || text == "" {
		return text, true
	}
	if result, mapped = f.Map[mapKey(text)]; !mapped {
		if result, mapped = f.Map[otherText]; !mapped {
			return text, false
		}
	}
	seen("map", result)
	return result, true
}

func (l *loader) decodeReplacements(n *node) Replacements {
	if n.kind != mapping {
		l.reject(n, "must be a mapping of patterns to their replacements, such as {'^Re: ': ''}")
		return nil
	}
	var all Replacements
	for _, child := range n.children {
		pattern, err := parseRegex(child.key)
		if err != nil {
			l.fail(child, "%q %v", child.key, err)
			continue
		}
		text := l.decodeText(child)
		template, err := expansion(text, pattern)
		if err != nil {
			l.fail(child, "%v", err)
		}
		all = append(all, Replacement{pattern, text, template})
	}
	return all
}

// expansion makes $1 to $9 the only references. Left to itself, regexp takes "$1st" and "$US" for groups, and drops them without a word.
func expansion(text string, pattern *regexp.Regexp) (string, error) {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		numbered := i+1 < len(text) && text[i+1] >= '0' && text[i+1] <= '9'
		switch {
		case text[i] == '\\' && numbered:
			return "", fmt.Errorf("a group is written $%c, not \\%[1]c", text[i+1])
		case text[i] != '$':
			out.WriteByte(text[i])
		case numbered && int(text[i+1]-'0') > pattern.NumSubexp():
			return "", fmt.Errorf("the pattern has no group %c: write $$ for a dollar sign", text[i+1])
		case numbered:
			i++
			out.WriteString("${" + text[i:i+1] + "}")
		case slices.ContainsFunc(pattern.SubexpNames(), func(name string) bool { return name != "" && strings.HasPrefix(text[i+1:], name) }):
			return "", fmt.Errorf("a group is written by its number, as in $1, and not by its name")
		default:
			if out.WriteString("$$"); strings.HasPrefix(text[i:], "$$") {
				i++
			}
		}
	}
	return out.String(), nil
}

func (l *loader) decodeMapping(n *node) Mapping {
	if !l.isMapping(n) {
		return nil
	}
	m := Mapping{}
	for _, child := range n.children {
		key := mapKey(child.key)
		if _, twice := m[key]; twice {
			l.fail(child, "differs from another key only in its spaces")
		} else if key == "" {
			l.fail(child, "an empty text is null, and stays null: give the field a fallback, as in [{select: …, map: …}, {value: …}]")
		}
		m[key] = strings.TrimSpace(l.decodeText(child))
	}
	return m
}
