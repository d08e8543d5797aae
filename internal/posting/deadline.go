package posting

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"sujip/internal/model"
	"sujip/internal/value"
)

var deadlineForms = sync.OnceValue(func() (forms struct{ stamp, clock, period, year *regexp.Regexp }) {
	forms.stamp = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)T\d`)
	forms.clock = regexp.MustCompile(`(?:(?:\bat|오전|오후|,)\s*)?\b(?:\d\d?:\d\d(?::\d\d)?(?:\s*(?i:[ap]\.?m\b\.?))?|\d\d?\s*(?i:[ap]\.?m\b\.?)|\d\d?\s*시(?:\s*\d\d?\s*분)?)` +
		`(?:\s*\(?(?:(?:UTC|GMT|Z|[A-Z]{1,3}T)\b)?(?:[+-]\d\d(?::?\d\d)?\b|[+-]\d\b)?\)?)`)
	forms.period = regexp.MustCompile(`^(.*)(?:[~∼～〜]|부터|\s(?:[-–—]|to|until)\s)(.*)$`)
	forms.year = regexp.MustCompile(`\b(?:19|20)\d\d\b`)
	return forms
})

// readDeadline returns the last day to apply, which for a period is its end. It is the day that is written:
// the hour and its zone are dropped first, so that no zone can move it. zone only says which day today is.
func readDeadline(text string, korean bool, zone *time.Location, now time.Time) model.Value {
	c := value.Context{Zone: zone, Now: now, Nearest: true}
	if korean {
		c.Lang = "ko"
	}
	forms := deadlineForms()
	if m := forms.stamp.FindStringSubmatch(text); m != nil {
		return value.Read(model.Date, m[1], c)
	}
	timed := forms.clock.MatchString(text)
	text = strings.TrimSpace(forms.clock.ReplaceAllString(text, " "))
	m := forms.period.FindStringSubmatch(text)
	if m == nil {
		return value.Read(model.Date, text, c)
	}
	start := value.Read(model.Date, m[1], c)
	if end := strings.TrimSpace(m[2]); end == "" || end == "까지" {
		if timed && start.IsSet() {
			return start // "2030-01-31 09:00 ~ 18:00"
		}
		return model.Value{}
	}
	day, err := time.ParseInLocation(time.DateOnly, start.Text, zone)
	if err != nil || !forms.year.MatchString(m[1]) {
		return value.Read(model.Date, m[2], c)
	}
	c.Now, c.Nearest, c.Future = day, false, true // an end without a year follows its start, even in an old posting
	if strings.HasPrefix(strings.TrimSpace(m[1]), start.Text[:4]) {
		c.Lang = "ko" // a start with its year first shows that the month comes before the day
	}
	return value.Read(model.Date, m[2], c)
}
