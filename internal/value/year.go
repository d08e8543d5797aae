package value

import (
	"errors"
	"slices"
	"strings"
	"time"
)

var errEra = errors.New("its year may be of another calendar: set `locale:` (such as zh-TW or th), or use `type: text`")

// withYear gives a date that has no year the one that its words or the time of the fetch imply.
func (p phrase) withYear(ps parts, m match) (day, error) {
	if p.context.Now.IsZero() {
		return day{}, errNoNow
	}
	_, another := ps[m.end:].find(dateStyle{locale: p.locale()})
	misplaced := !another && slices.ContainsFunc(ps, func(q part) bool { return q.class == yearPart && isYear(q.n) })
	if misplaced || hasPhrase(strings.ToLower(p.text), "thousand|hundred|mil|mille|zweitausend") {
		return day{}, errNoDate // it has a year, in a place or a spelling that is not understood
	}
	if ps.hasStrayYear(m, p.tokens) {
		return day{}, errEra
	}
	d, now := m.day, p.context.Now.In(p.zone)
	if i := slices.IndexFunc(p.tokens, func(t token) bool { return t.kind == yearWord }); i >= 0 && (!another || i < ps[m.end-1].end) {
		if d.year = now.Year() + p.tokens[i].n; !d.exists() {
			return day{}, errNoSuchDay
		}
		return d, nil
	}
	// With no zone, the site's today may be any day that it now is somewhere.
	earliest, latest := now, now.Add(clockSkew)
	if p.context.Zone == nil {
		earliest, latest = now.Add(-12*time.Hour), now.Add(14*time.Hour)
	}
	end := d
	if m.until != (day{}) {
		end = m.until
	}
	switch weekday, named := p.weekdayBeside(ps[m.start].at, ps[m.end-1].end); {
	case p.context.Past:
	case p.context.Future: // a range that is under way began in the past
		return d.nearest(end.nearest(dayOf(earliest), true), false), nil
	case named:
		return d.closest(now, func(at time.Time) bool { return at.Weekday() == weekday }), nil
	case p.context.Nearest || p.isDeadline():
		return d.nearest(end.closest(now, func(time.Time) bool { return true }), false), nil
	}
	return d.nearest(dayOf(latest), false), nil
}

// closest gives a yearless day the fitting year that puts it closest to now. Little is announced over 18 months ahead.
func (d day) closest(now time.Time, fits func(time.Time) bool) day {
	const longestCycle = 40 // years between two 29 Februaries on one weekday
	best, distance := d, time.Duration(0)
	for d.year = now.Year() + 2; d.year >= now.Year()-longestCycle; d.year-- {
		at := d.at(clock{hour: 12}, now.Location())
		if !d.exists() || !fits(at) || at.After(now.AddDate(0, 18, 0)) {
			continue
		}
		if best.year != 0 && at.Sub(now).Abs() >= distance {
			break
		}
		best, distance = d, at.Sub(now).Abs()
	}
	return best
}

// isDeadline reports whether the text has the words of something that ends.
func (p phrase) isDeadline() bool {
	const words = "~|마감|까지|기한|만료|종료|締切|締め切り|〆切|まで|期限|截止|" +
		"deadline|until|till|through|thru|due|apply by|submit by|register by|respond by|closes|closing|ends|ending|expires|expiry|expiration|" +
		"bis|frist|bewerbungsfrist|jusqu|date limite|hasta|fecha límite|plazo|até|prazo|entro|scadenza|до"
	text := strings.ToLower(p.text)
	if startsWithAny(text, "posted", "published", "updated", "등록일", "작성일", "게시일") {
		return false
	}
	return strings.Contains(text, "~") || hasPhrase(text, words)
}

// shortWeekdays run from Sunday. They are other words elsewhere, so they count only beside a date on a page in their language.
var shortWeekdays = map[string]string{
	"de": "so mo di mi do fr sa", "fr": "dim lun mar mer jeu ven sam", "es": "dom lun mar mie jue vie sab",
	"it": "dom lun mar mer gio ven sab", "pt": "dom seg ter qua qui sex sab", "nl": "zo ma di wo do vr za",
}

// weekdayBeside returns the weekday that stands just before or after the tokens of a date.
func (p phrase) weekdayBeside(start, end int) (time.Weekday, bool) {
	ts := p.tokens
	for start--; isPhrase(ts.at(start).text, ".|,|)|the|den|le|el"); {
		start--
	}
	bracketed := false
	for ; isPhrase(ts.at(end).text, ".|,|(|["); end++ {
		bracketed = bracketed || isPhrase(ts[end].text, "(|[")
	}
	for _, t := range [...]token{ts.at(start), ts.at(end)} {
		if t.kind == weekdayWord {
			return time.Weekday(t.n), true
		}
	}
	if i := slices.Index(strings.Fields(shortWeekdays[p.locale().language]), ts.at(start).text); i >= 0 {
		return time.Weekday(i), true
	}
	if after := ts.at(end); bracketed || after.spaced {
		for _, names := range [...]string{"일 월 화 수 목 금 토", "日 月 火 水 木 金 土"} {
			if i := slices.Index(strings.Fields(names), after.text); i >= 0 {
				return time.Weekday(i), true
			}
		}
	}
	return 0, false
}

// hasStrayYear reports whether a date that seems to have no year follows one of another calendar, as in 7年9月3日.
func (ps parts) hasStrayYear(m match, ts tokens) bool {
	at := ps[m.start].at
	return isPhrase(ts.at(at-1).text, "년|年") && ts.at(at-2).kind == numberToken
}

// gregorian converts the year of a calendar that the locale uses, and refuses one that looks like another calendar's.
func (s dateStyle) gregorian(year int, short bool) (int, error) {
	const buddhist, korean = 543, 2333
	switch {
	case year == 0:
	case short && s.language == "th" && (year >= 2050 || year < 2000):
		return 2500 + year%100 - buddhist, nil
	case year >= 2400 && year < 2700 && isPhrase(s.language, "th|lo|km"):
		return year - buddhist, nil
	case year >= 4200 && year < 4500 && s.language == "ko":
		return year - korean, nil
	case year < 200 && s.region == "tw":
		return year + 1911, nil
	case year < 200, short && year < 2000 && s.region == "tw",
		year >= 2400 && year < 2700, year >= 4200 && year < 4500, year >= 5700 && year < 5900, // Buddhist, Korean, Hebrew
		year >= 1300 && year < 1500 && (isPhrase(s.language, "fa|ar|ps|ur") || year >= 1380 && year < 1460 && !s.stated): // Persian, Islamic
		return year, errEra
	}
	return year, nil
}
