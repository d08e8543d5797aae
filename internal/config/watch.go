package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sujip/internal/condition"
	"sujip/internal/model"
)

// Watch says who is told when a row comes to meet a condition.
type Watch struct {
	When string `yaml:"when" need:"true" doc:"A condition, such as price < 50000, new, removed, changed title or price dropped 10%."`
	// To keeps the mail addresses, and Services has the URLs.
	To []string `yaml:"to" doc:"Mail addresses, and URLs of webhooks and of chat and push services. By default, where alerts go."`

	Services  []Service           `yaml:"-"`
	Condition condition.Condition `yaml:"-"`
}

func (l *loader) checkWatches(s *Source, source *node) {
	scope := condition.Scope{Events: true, Zone: s.Timezone}
	for _, output := range s.Outputs {
		if output.Stored {
			scope.Columns = append(scope.Columns, output.Column)
		}
	}
	for i := range s.Watch {
		w, n := &s.Watch[i], source.get("watch").entries()[i]
		w.To, w.Services = l.sortRecipients(n.get("to"), fmt.Sprintf("%s.watch[%d].to", s.Name, i))
		if len(n.get("to").entries()) == 0 && len(l.config.Alerts.Channels()) == 0 {
			l.fail(n, "tells nobody: give it `to`, or set `alerts`")
		}
		when := n.get("when")
		if when == nil || source.unsure("fields", "format", "detail") {
			continue
		}
		// A message that waits in the outbox finds its recipients by this text.
		w.When = strings.TrimSpace(w.When)
		if slices.ContainsFunc(s.Watch[:i], func(earlier Watch) bool { return earlier.When == w.When }) {
			l.fail(when, "another watch has this condition: list all recipients in one `to`")
		}
		var err error
		if w.Condition, err = condition.Parse(w.When, scope); err != nil {
			l.fail(when, "%s: %v", when.shown(), err)
		} else if why := s.neverHappens(w.Condition); why != "" {
			l.warn(when, "%s", why)
		}
	}
}

// neverHappens says why a part of a condition cannot hold under the source's mode and key, if so.
func (s *Source) neverHappens(c condition.Condition) string {
	for _, clause := range condition.Clauses(c) {
		switch clause.(type) {
		case condition.Removed:
			if !s.Mode.Removes() {
				return "`removed` never holds, since only `mode: snapshot` removes rows"
			}
		case condition.Changed, condition.Moved:
			if s.Mode == model.New || s.Mode.KeepsIdentical(s.Key) {
				return "this source only adds or replaces whole rows, so no field changes: use `mode: upsert` or `snapshot`, with a `key`"
			}
		}
	}
	return ""
}

var comparisonStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*([<>]=?|[!=]=|[≤≥])\s*[-$₩€£¥]?\d`) })

// warnOfComparison is for an entry of `keep` such as price: "<50000", which is a valid pattern and matches nothing.
func (l *loader) warnOfComparison(entry *node) {
	if comparisonStart().MatchString(strings.TrimPrefix(entry.text, entry.key)) {
		l.warn(entry, "%s looks like a comparison, but `keep` takes a regular expression: to be told of such rows, "+
			"use `watch: [{when: \"%s < 50000\", to: ...}]`", entry.shown(), entry.key)
	}
}
