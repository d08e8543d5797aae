package config

import (
	"errors"
	"fmt"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"

	"sujip/internal/model"
)

// Schedule says when a job is due.
type Schedule interface {
	// Next returns the first time that is after the given one.
	Next(time.Time) time.Time
}

// ParseSchedule reads five-field cron in a zone, a word such as @daily, or `@every 6h`. `@auto 15m..1d` is due every 15m.
// A job with fixed hours runs once on the days when clocks change.
func ParseSchedule(text string, zone *time.Location) (Schedule, error) {
	text = strings.TrimSpace(text)
	if interval, found := strings.CutPrefix(text, "@every "); found {
		period, err := parseDuration(interval)
		if err != nil || period < time.Second {
			return nil, errors.New("@every takes a duration of a second or more, such as 6h or 1d")
		}
		return every(period), nil
	}
	if isAuto(text) {
		bounds, err := parseAuto(text)
		if err != nil {
			return nil, err
		}
		return every(bounds.Min), nil
	}
	if strings.Contains(text, "TZ=") {
		return nil, errors.New("give the zone in `timezone`, not in the schedule")
	}
	if !strings.HasPrefix(text, "@") && len(strings.Fields(text)) != 5 {
		return nil, errors.New(`a schedule has five fields (minute, hour, day, month, weekday) as in "0 4 * * *", or is "@every 6h"`)
	}
	// As in crontab and Kubernetes, either of a day of the month and a weekday is enough.
	const syntax = cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor | cron.DowOrDom | cron.LenientSteps
	parsed, err := cron.MustNewParser(syntax).Parse(text)
	if err != nil {
		return nil, fmt.Errorf("not a cron schedule: %w", err)
	}
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return nil, errors.New(`write an interval as "@every 6h"`)
	}
	spec.Location = time.UTC
	spec.MaxSearchYears = 9 // the 29th of February can be eight years away
	if spec.Next(time.Unix(0, 0).UTC()).IsZero() {
		return nil, errors.New("this day never comes")
	}
	const allHours = 1<<24 - 1
	if spec.Hour&allHours == allHours {
		spec.Location = zone
		return spec, nil
	}
	return wallClock{spec, zone}, nil
}

func isAuto(schedule string) bool { return strings.HasPrefix(strings.TrimSpace(schedule), "@auto") }

func parseAuto(schedule string) (model.Bounds, error) {
	span, found := strings.CutPrefix(strings.TrimSpace(schedule), "@auto ")
	from, to, _ := strings.Cut(span, "..")
	least, errFrom := parseDuration(from)
	most, errTo := parseDuration(to)
	if !found || errFrom != nil || errTo != nil || least < time.Second || most < least {
		return model.Bounds{}, errors.New(`@auto takes the shortest and then the longest wait, each of a second or more, as in "@auto 15m..1d"`)
	}
	return model.Bounds{Min: least, Max: most}, nil
}

// Auto returns the bounds of an `@auto` schedule, and zero for any other.
func (s *Source) Auto() model.Bounds {
	bounds, _ := parseAuto(s.Schedule)
	return bounds
}

func (l *loader) checkAuto(s *Source, n *node) {
	switch {
	case !isAuto(s.Schedule):
	case s.Mode.Removes():
		l.fail(n, "`mode: snapshot` must read all its start URLs in each run, to tell which rows are gone: use `@every` or cron, or `mode: upsert`")
	case !s.Mode.FindsRows():
		l.fail(n, "`mode: append` adds rows at each read, so `@auto` would leave holes in the series: use `@every` or cron, or `mode: upsert`")
	}
}

type every time.Duration

func (e every) Next(after time.Time) time.Time { return after.Add(time.Duration(e)) }

// wallClock searches on a clock that never changes, so no reading of it comes twice or is skipped.
type wallClock struct {
	spec *cron.SpecSchedule
	zone *time.Location
}

func (w wallClock) Next(after time.Time) time.Time {
	reading := after.UTC().Add(w.offset(after))
	for {
		if reading = w.spec.Next(reading); reading.IsZero() {
			return reading
		}
		if moment := w.first(reading); moment.After(after) {
			return moment
		}
	}
}

// first returns the first moment at which the zone's clocks show a reading, or have jumped past it.
func (w wallClock) first(reading time.Time) time.Time {
	const day = 24 * time.Hour
	earlier := w.offset(reading.Add(-day))
	for _, offset := range []time.Duration{earlier, w.offset(reading.Add(day))} {
		if moment := reading.Add(-offset); w.offset(moment) == offset {
			return moment.In(w.zone)
		}
	}
	jump, _ := reading.Add(-earlier).In(w.zone).ZoneBounds()
	return jump
}

func (w wallClock) offset(moment time.Time) time.Duration {
	_, seconds := moment.In(w.zone).Zone()
	return time.Duration(seconds) * time.Second
}
