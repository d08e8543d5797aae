package config

import (
	"slices"
	"strings"
)

// checkAfter checks that each name in `after` is a source's, and that no source waits for itself.
func (l *loader) checkAfter(nodes []*node) {
	sources := l.config.Sources
	index, names := make(map[string]int, len(sources)), make([]string, len(sources))
	for i, source := range sources {
		index[source.Name], names[i] = i, source.Name
	}
	done := make([]bool, len(sources))
	var trail []string
	var visit func(i int)
	visit = func(i int) {
		source := sources[i]
		done[i], trail, source.After = true, append(trail, source.Name), nil
		for _, entry := range nodes[i].get("after").entries() {
			at, known := index[entry.text]
			switch start := slices.Index(trail, entry.text); {
			case entry.broken, entry.inherited && entry.text == source.Name: // `defaults` may name the source that all others follow
			case !known:
				l.fail(entry, "there is no source %s; %s", entry.shown(), suggest(entry.text, names))
			case start >= 0:
				l.fail(entry, "sources wait for each other in a cycle: %s → %s", strings.Join(trail[start:], " → "), entry.text)
			default:
				if !done[at] {
					visit(at)
				}
				source.After = append(append(source.After, sources[at].After...), entry.text)
			}
		}
		slices.Sort(source.After)
		trail, source.After = trail[:len(trail)-1], slices.Compact(source.After)
	}
	for i := range sources {
		if !done[i] {
			visit(i)
		}
	}
}

// InOrder returns the sources with each behind those that it follows, and otherwise as they were.
func InOrder(sources []*Source) []*Source {
	// After holds all that a source follows, so it is longer than that of any among them.
	return slices.SortedStableFunc(slices.Values(sources), func(a, b *Source) int { return len(a.After) - len(b.After) })
}
