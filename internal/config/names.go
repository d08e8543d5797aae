package config

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"sujip/internal/model"
)

// maxIdentifier is PostgreSQL's limit in bytes, the lowest of the four databases.
const maxIdentifier = 63

// isNameRune stops at U+FFFF because MySQL's identifiers do.
func isNameRune(r rune) bool {
	return r == '-' || r == '_' || r <= 0xFFFF && (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r))
}

// checkName checks the name of a source or a report, which is also a word on a command line and a part of a URL.
func (l *loader) checkName(n *node) {
	const longest = 100
	switch {
	case n == nil:
	case !isName(n.text):
		l.reject(n, "%s "+nameRule, n.shown())
	case len(n.text) > longest:
		l.reject(n, "is over %d bytes", longest)
	}
}

const nameRule = "must be letters, digits, - and _, and not start with -"

func isName(text string) bool {
	return !strings.HasPrefix(text, "-") && !strings.ContainsFunc(text, func(r rune) bool { return !isNameRune(r) })
}

// CheckNewName says why one more source, with a table of the same name, cannot be called so.
func (c *Config) CheckNewName(name string) error {
	if !isName(name) {
		return fmt.Errorf("%q %s", name, nameRule)
	}
	if fault := tableFault(strings.ReplaceAll(name, "-", "_")); fault != "" {
		return fmt.Errorf("as the name of a table, %q %s", name, fault)
	}
	for _, source := range c.Sources {
		if strings.EqualFold(source.Name, name) {
			return fmt.Errorf("there is already a source called %s, at %s:%d: choose another name", source.Name, source.File, source.Line)
		}
	}
	return nil
}

// identifierFault says why a name cannot be that of a table or a column in every database, or returns "".
func identifierFault(name string) string {
	switch {
	case name == "" || strings.ContainsFunc(name, func(r rune) bool { return r == '-' || !isNameRune(r) }):
		return "must be letters, digits and _"
	case name[0] == '_':
		return "cannot start with _, which marks sujip's own columns"
	case len(name) > maxIdentifier:
		return "is over 63 bytes, which is 21 Korean letters"
	default:
		return ""
	}
}

// IsColumnName reports whether a field may have the name.
func IsColumnName(name string) bool { return columnFault(name) == "" }

func columnFault(name string) string {
	if slices.Contains([]string{"tableoid", "xmin", "xmax", "cmin", "cmax", "ctid"}, name) {
		return "is one that PostgreSQL keeps for itself"
	}
	return identifierFault(name)
}

func tableFault(name string) string {
	switch lower := strings.ToLower(name); {
	case strings.HasPrefix(lower, "sujip_") || lower == "job_postings":
		return "is kept for sujip's own tables, which are job_postings and those that start with sujip_"
	case strings.HasPrefix(lower, "sqlite_"):
		return "is kept for SQLite's own tables"
	default:
		return identifierFault(name)
	}
}

// checkTogether checks what no source shows by itself. The nodes are those of the config's sources.
func (l *loader) checkTogether(nodes []*node) {
	type column struct {
		model.Column
		source string
	}
	names := map[string]*node{}
	tables := map[string]*Source{}
	columns := map[[2]string]column{}
	for i, source := range l.config.Sources {
		n := nodes[i]
		if source.Name == "" {
			continue
		}
		// Names are compared without case: some databases and file systems, and Redis messages, ignore it.
		if first, twice := names[strings.ToLower(source.Name)]; twice {
			l.fail(n.at("name"), "%s is also the name of the source at %s:%d", n.at("name").shown(), first.file, first.line)
			continue
		}
		names[strings.ToLower(source.Name)] = n

		table := strings.ToLower(source.Table)
		if first, shared := tables[table]; !shared {
			tables[table] = source
		} else if first.Table != source.Table {
			l.fail(n.at("table"), "table %s differs only in case from %s, which source %s fills: spell them alike",
				source.Table, first.Table, first.Name)
		}
		for _, output := range source.Outputs {
			if !output.Stored {
				continue
			}
			id := [2]string{table, strings.ToLower(output.Name)}
			switch first, shared := columns[id]; {
			case !shared:
				columns[id] = column{output.Column, source.Name}
			case first.source == source.Name: // reported with its fields
			case first.Name != output.Name:
				l.fail(n.field(output.Name), "%s differs only in case from %s, which source %s puts in table %s: spell them alike",
					output.Name, first.Name, first.source, source.Table)
			case first.Type != output.Type:
				l.fail(n.field(output.Name), "column %s of table %s has type %s here and %s in source %s: give both one `type`, or rename one",
					output.Name, source.Table, output.Type, first.Type, first.source)
			}
		}
	}
}

// field returns where a source declares a field, or else the source.
func (n *node) field(name string) *node {
	for _, fields := range []*node{n.get("fields"), n.get("detail").get("fields")} {
		if field := fields.get(name); field != nil {
			return field
		}
	}
	return n
}
