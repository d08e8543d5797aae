package edit

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"
)

// Value is something to write into a config.
type Value interface {
	// line returns the value on one line, or "" if it is empty. Inside [...] or {...}, more needs quotes.
	line(inFlow bool) string
}

// Text is a string. It reads back as it is, whatever it holds: it cannot become a key or a variable.
type Text string

// Raw is a number or a bool.
type Raw string

// List is a list of strings.
type List []string

// Lines is a list that is written an entry a line, where its place allows.
type Lines []Value

// Map is a mapping that is written on one line.
type Map []pair

// Block is a mapping that is written a key a line, where its place allows.
type Block Map

type pair struct {
	key   string
	value Value
}

// Texts returns one string as it is, and several as a list.
func Texts(texts []string) Value {
	if len(texts) == 1 {
		return Text(texts[0])
	}
	return List(texts)
}

// Add adds a key, unless its value is empty.
func (m *Map) Add(key string, value Value) {
	if value.line(false) != "" {
		*m = append(*m, pair{key, value})
	}
}

// With returns a copy of a Block in which each of the keys has the value given for it.
func With(mapping Value, keys Map) Block {
	block, _ := mapping.(Block)
	block = slices.Clone(block)
	for _, p := range keys {
		if at := slices.IndexFunc(block, func(old pair) bool { return old.key == p.key }); at >= 0 {
			block[at] = p
		} else {
			block = append(block, p)
		}
	}
	return block
}

func (t Text) line(inFlow bool) string {
	text := strings.ReplaceAll(string(t), "${", "$${")
	switch {
	case text == "":
		return ""
	case strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }):
		return strconv.Quote(strings.ToValidUTF8(text, "\uFFFD"))
	case isPlain(text) && (!inFlow || !strings.ContainsAny(text, ",[]{}?")):
		return text
	case strings.ContainsAny(text, `"\`):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	default:
		return `"` + text + `"`
	}
}

// isPlain reports whether YAML reads text without quotes as that very string.
func isPlain(text string) bool {
	var document yaml.Node
	if yaml.Unmarshal([]byte("key: "+text), &document) != nil || strings.ContainsAny(text[:1], "-?:") || strings.HasSuffix(text, ":") {
		return false
	}
	read := document.Content[0].Content[1]
	return read.ShortTag() == "!!str" && read.Style == 0 && read.Value == text
}

func (r Raw) line(bool) string { return string(r) }

func (l List) line(bool) string {
	parts := make([]string, len(l))
	for i, text := range l {
		parts[i] = Text(text).line(true)
	}
	return enclose("[", parts, "]")
}

func (l Lines) line(bool) string {
	parts := make([]string, len(l))
	for i, entry := range l {
		parts[i] = entry.line(true)
	}
	return enclose("[", parts, "]")
}

func (m Map) line(bool) string {
	parts := make([]string, len(m))
	for i, p := range m {
		parts[i] = p.line(true)
	}
	return enclose("{", parts, "}")
}

func (b Block) line(inFlow bool) string { return Map(b).line(inFlow) }

func (p pair) line(inFlow bool) string { return Text(p.key).line(inFlow) + ": " + p.value.line(inFlow) }

func enclose(opener string, parts []string, closer string) string {
	if len(parts) == 0 {
		return ""
	}
	return opener + strings.Join(parts, ", ") + closer
}

// lines returns a value as the lines of a block, without indentation.
func lines(value Value) []string {
	block, ok := value.(Block)
	if !ok {
		return []string{value.line(false)}
	}
	var all []string
	for _, p := range block {
		if _, nested := p.value.(Block); nested {
			all = slices.Concat(all, []string{Text(p.key).line(false) + ":"}, indented("  ", lines(p.value)))
		} else if entries, listed := p.value.(Lines); listed {
			all = append(all, Text(p.key).line(false)+":")
			for _, entry := range entries {
				all = append(all, "  - "+entry.line(false))
			}
		} else {
			all = append(all, p.line(false))
		}
	}
	return all
}

// ListEntry returns a value as the lines of one entry of a list.
func ListEntry(value Value) []string {
	entry := indented("  ", lines(value))
	entry[0] = "- " + entry[0][2:]
	return entry
}

func indented(by string, lines []string) []string {
	moved := make([]string, len(lines))
	for i, line := range lines {
		moved[i] = by + line
	}
	return moved
}
