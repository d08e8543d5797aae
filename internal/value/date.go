package value

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"

	"sujip/internal/model"
)

// clockSkew is how far a site's clock may be ahead of ours.
const clockSkew = 10 * time.Minute

var (
	errNoDate  = errors.New("no date with a day in it: check `select:`, or reshape it with `regex:` and `template:`")
	errNoClock = errors.New("its time of day cannot be read: use `type: date`, or reshape it with `regex:` and `template:`")
	errNoNow   = errors.New("it depends on the time of the fetch, which is unknown")
	errNoZone  = errors.New("a time of day with no zone: set `timezone:` (such as America/New_York or UTC)")
	errLunar   = errors.New("a date of the lunar calendar: pick the solar date out with `regex:`, or use `type: text`")
	errCounted = errors.New("it is counted from another day: use `type: text`, or pick that day out with `regex:`")
	errYear    = errors.New("outside the years 1000 to 9999: use `type: text`")
)

// moment is what a text says: an instant, or a day with no time.
type moment struct {
	time.Time
	day      day // set if the text's own day holds in the source's zone
	relative bool
}

// phrase is a date's text on its way to a moment.
type phrase struct {
	text    string
	tokens  tokens
	clock   *clock
	context Context
	zone    *time.Location // the source's, else UTC until a time of day takes that of its language
	timed   bool           // the time of day is wanted
}

func readDate(text string, t model.Type, c Context) (model.Value, error) {
	p := phrase{text: text, context: c, zone: cmp.Or(c.Zone, time.UTC), timed: t == model.DateTime}
	if text == "0" { // an unset Unix time
		return model.Value{}, nil
	}
	m, err := p.read()
	if err != nil {
		return model.Value{}, err
	}
	return p.value(m)
}

// ReadStamp reads a <time> element: its attribute, or else the text that it shows.
// An attribute that has only the day takes its hour from the text.
func ReadStamp(t model.Type, stamp, shown string, c Context) model.Value {
	if at, err := time.Parse(time.DateOnly, stamp); err == nil && t == model.DateTime && len(shown) <= maxText {
		p := phrase{text: fold(shown), context: c, zone: cmp.Or(c.Zone, time.UTC), timed: true}
		raw := lex(p.text)
		_, _, isDistance := raw.distance(false)
		if p.tokens, p.clock = takeClocks(raw); p.clock != nil && !isDistance {
			m, err := p.onDay(dayOf(at))
			v, rangeErr := p.value(m)
			if err = cmp.Or(err, rangeErr); err != nil {
				return model.Bad(shown, err.Error())
			}
			return v
		}
	}
	v := Read(t, stamp, c)
	if !v.IsSet() && shown != "" {
		// "3 hours ago" may stand in for a time without a zone, but the day alone would lose its hour.
		if other := Read(t, shown, c); Needs(v) == "" || other.IsSet() && !strings.HasSuffix(other.Text, "T00:00:00Z") {
			return other
		}
	}
	return v
}

func (p phrase) value(m moment) (model.Value, error) {
	at, layout := m.UTC(), time.RFC3339
	if !p.timed {
		if at, layout = m.In(p.zone), time.DateOnly; m.day.year != 0 {
			at = m.day.at(clock{}, time.UTC)
		} else if p.context.Zone == nil {
			at = m.Time // in the zone that it was written in
		}
	}
	if at.Year() < 1000 || at.Year() > 9999 {
		return model.Value{}, errYear
	}
	return model.Value{State: model.Set, Text: at.Format(layout), Relative: m.relative}, nil
}

func (p phrase) read() (moment, error) {
	if at, ok := standardTime(p.text); ok {
		return moment{Time: at}, nil
	}
	if d, ok := standardDay(p.text); ok {
		return p.onDay(d)
	}
	if at, ok, err := p.allDigits(); ok {
		return at, err
	}
	raw := lex(p.text)
	switch {
	case raw.isLunar():
		return moment{}, errLunar
	case raw.countsFromAnotherDay():
		return moment{}, errCounted
	}
	if away, ok, err := p.bareAge(raw); ok {
		if err != nil {
			return moment{}, err
		}
		return p.fromNow(away)
	}
	away, rest, isDistance := raw.distance(!p.context.Past)
	if isDistance {
		raw, rest = slices.Clone(raw), slices.Clone(rest)
	}
	p.tokens, p.clock = takeClocks(raw)
	ps := toParts(p.tokens)
	m, found := ps.find(p.style())
	if found && (!isDistance || m.classes != "nn" || m.err == nil) {
		return p.onCalendar(ps, m)
	}
	if isDistance {
		p.tokens, p.clock = takeClocks(rest)
	}
	if p.clock != nil && p.context.Zone == nil { // the day of "yesterday 23:00" is counted where that clock is
		written, _ := p.writtenZone(p.context.Now.Year())
		p.zone = cmp.Or(written, p.clockZone(), time.UTC)
	}
	if isDistance {
		return p.fromNow(away)
	}
	deadline := !p.context.Past && p.isDeadline()
	p.context.Future = p.context.Future || deadline
	if ahead, ok := p.tokens.namedDay(p.context.Now.In(p.zone).Weekday(), p.context); ok && !ps.hasDateLeft() {
		return p.fromNow(span{days: ahead, countdown: deadline && ahead >= 0})
	}
	if p.clock == nil || !p.tokens.onlyFiller(func(token) bool { return false }) {
		return moment{}, errNoDate
	}
	return p.timeAlone()
}

func (p phrase) style() dateStyle {
	return dateStyle{locale: p.locale(), stated: p.context.Locale != "", column: p.context.Column}
}

// locale falls back on the script: a Korean, Japanese or Chinese word settles 25.09.03(수).
func (p phrase) locale() locale {
	l := p.context.locale()
	switch {
	case strings.ContainsFunc(p.text, func(r rune) bool { return unicode.Is(unicode.Thai, r) }):
		return locale{language: "th"}
	case p.context.Locale == "" && l.order() != dayFirst && l.order() != yearFirst && strings.ContainsFunc(p.text, isCJK):
		return locale{language: "ko"}
	}
	return l
}

// isLunar reports whether the first date is of the lunar calendar, and not just followed by one.
func (ts tokens) isLunar() bool {
	i := slices.IndexFunc(ts, func(t token) bool { return t.kind == lunarWord })
	if i < 0 {
		return false
	}
	_, solar := toParts(ts[:i]).find(dateStyle{locale: locale{language: "ko"}})
	return !solar || !slices.ContainsFunc(ts[i:], func(t token) bool { return t.kind == numberToken })
}

// hasDateLeft reports whether there are pieces of a date that could not be read.
func (ps parts) hasDateLeft() bool {
	return slices.ContainsFunc(ps, func(p part) bool { return p.class != otherPart && p.class != numberPart })
}

func (p phrase) onCalendar(ps parts, m match) (moment, error) {
	if m.err != nil {
		return moment{}, m.err
	}
	d := m.day
	if d.year == 0 {
		var err error
		if d, err = p.withYear(ps, m); err != nil {
			return moment{}, err
		}
	}
	if p.clock != nil && !ps.owns(m, p.clock.at, p.locale()) {
		p.clock = nil
	} else if p.timed && p.clock == nil && p.tokens.hintsAtTime(ps[m.end-1].end) && !ps.at(m.end).inRange() {
		return moment{}, errNoClock
	}
	return p.onDay(d)
}

// owns reports whether the time at a token belongs to the date, and not to a later one.
func (ps parts) owns(m match, clockAt int, l locale) bool {
	for i := m.end; i < len(ps) && ps[i].at < clockAt; i++ {
		if _, another := ps.matchAt(i, dateStyle{locale: l}); another || ps[i].inRange() && ps[i].class != otherPart {
			return false
		}
	}
	return true
}

// hintsAtTime reports whether a date that ends at i has a time of day that was not read.
func (ts tokens) hintsAtTime(i int) bool {
	for ts.at(i).kind == fillerWord || isPhrase(ts.at(i).text, ",|a|@") {
		i++
	}
	next := ts.at(i)
	counts := ts.isLength(i) || ts.at(i+1).kind == unknownWord && i+1 < len(ts) // 5 min read, 12 comments
	return (next.kind == countWord || next.kind == numberToken) && !counts ||
		slices.ContainsFunc(ts, func(t token) bool { return t.kind == dayPartWord && t.text != "am" || t.is(unitWord, oclock) }) ||
		isPhrase(next.text, "half|quarter|halb|viertel")
}

// onDay puts the text's time, or else the start of the day, on a day.
func (p phrase) onDay(d day) (moment, error) {
	if p.clock == nil {
		at := d.at(clock{}, p.zone)
		if dayOf(at) != d { // the clocks skipped midnight
			at = d.at(clock{hour: 1}, p.zone)
		}
		return moment{Time: at, day: d}, nil
	}
	if p.clock.err != nil {
		return moment{}, p.clock.err
	}
	zone, err := p.writtenZone(d.year)
	switch {
	case err != nil:
		return moment{}, err
	case zone != nil && p.context.Zone != nil:
		return moment{Time: d.at(*p.clock, zone)}, nil
	case zone != nil, !p.timed:
		return moment{Time: d.at(*p.clock, cmp.Or(zone, p.zone)), day: d}, nil
	case slices.ContainsFunc(p.tokens, func(t token) bool {
		return isPhrase(t.text, "past|quarter|half|halb|viertel|quart|demie|cuarto|moins|menos|刻")
	}):
		return moment{}, errNoClock
	}
	if zone = p.clockZone(); zone == nil {
		return moment{}, errNoZone
	}
	return moment{Time: d.at(*p.clock, zone), day: d}, nil
}

func (p phrase) fromNow(away span) (moment, error) {
	if p.context.Now.IsZero() {
		return moment{}, errNoNow
	}
	m := moment{Time: away.from(p.context.Now.In(p.zone))}
	var err error
	if (p.clock != nil || away.countdown) && away.rest == 0 {
		m, err = p.onDay(dayOf(m.Time))
	}
	// A countdown names one day however often it is read, so another day is news.
	m.relative = !away.countdown || away.rest != 0
	return m, err
}

// timeAlone reads the bare time that boards show for recent posts as the last such time, or
// with `year: future` the next.
func (p phrase) timeAlone() (moment, error) {
	now, step := p.context.Now, -1
	if p.context.Future {
		step = 1
	}
	for ahead := -step; ; ahead += step {
		m, err := p.fromNow(span{days: ahead})
		if err != nil || step < 0 && !m.After(now.Add(clockSkew)) || step > 0 && !m.Before(now.Truncate(time.Minute)) {
			return m, err
		}
	}
}
