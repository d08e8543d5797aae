package config

import (
	"maps"
	"slices"
	"strings"
)

// Identity gives the form in which a URL or another setting goes into a stored hash: with a label in
// place of each secret, so that a new token keeps a source's rows and history. Stored rows are found by
// such hashes, so the rules in secrets.go are frozen. Masking for display may hide more or less.
type Identity struct {
	current, format1 *strings.Replacer // nil if there is no secret
}

func newIdentity(found secrets) Identity {
	// A literal such as ?token=bitcoin only looks like a secret, and tells one start URL from another.
	current := maps.Clone(found)
	maps.DeleteFunc(current, func(text, label string) bool { return label == hidden && isWord(text) })
	return Identity{current: current.replacer(), format1: found.replacer()}
}

// Of returns the text as it identifies something.
func (i Identity) Of(text string) string { return replace(i.current, text) }

// Former is what Of gave in format 1, which also replaced plain words. It finds the rows that must move to a new key.
func (i Identity) Former(text string) string { return replace(i.format1, text) }

func replace(replacer *strings.Replacer, text string) string {
	if replacer == nil {
		return text
	}
	return replacer.Replace(text)
}

// identify gives each source its identity and its hashes.
func (l *loader) identify() {
	identity := newIdentity(l.secrets)
	for _, source := range l.config.Sources {
		source.Identity = identity
		source.identifyParts()
		source.Definition = definition(source, identity.Of)
		for i := range source.Outputs {
			output := &source.Outputs[i]
			output.Definition, output.Constant = fieldDefinition(source, output.Name), !output.InDetail && source.isConstant(output.Name)
		}
	}
}

func (s *Source) isConstant(name string) bool {
	if at := slices.IndexFunc(s.Fields, func(f Field) bool { return f.Name == name }); at >= 0 {
		return !slices.ContainsFunc(s.Fields[at].Forms, func(f Form) bool { return f.Value == nil })
	}
	return slices.ContainsFunc(s.passed, func(o Output) bool { return o.Name == name }) ||
		slices.Contains(s.EachNames, name) || slices.ContainsFunc(s.URLs, func(start StartURL) bool { return start.Set[name] != "" })
}
