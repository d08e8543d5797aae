package value

import (
	"errors"
	"strings"
	"time"
)

var errNoSuchDay = errors.New("no such day: check `locale:`, or pick the date out with `regex:`")

// day is a date on the calendar. Its year is 0 while unknown.
type day struct{ year, month, day int }

func dayOf(t time.Time) day {
	year, month, n := t.Date()
	return day{year, int(month), n}
}

func (d day) at(k clock, zone *time.Location) time.Time {
	return time.Date(d.year, time.Month(d.month), d.day, k.hour, k.minute, k.second, 0, zone)
}

// exists counts on the year 0 being a leap year.
func (d day) exists() bool { return dayOf(d.at(clock{}, time.UTC)) == d }

func (d day) laterInYear(than day) bool { return d.month*100+d.day > than.month*100+than.day }

// nearest gives a yearless day the year of the last or the next such day, today included.
func (d day) nearest(today day, future bool) day {
	step := -1
	if future {
		step = 1
	}
	if d.year = today.year; future && today.laterInYear(d) || !future && d.laterInYear(today) {
		d.year += step
	}
	for !d.exists() { // 29 February
		d.year += step
	}
	return d
}

// shapes are the ways to write a date, best first: the classes of its parts, and their roles.
// Roles are empty where the locale decides.
var shapes = [...]struct{ classes, roles string }{
	{"Ynn", "ymd"}, {"YmD", "ymd"}, {"Ymn", "ymd"}, {"YnD", "ymd"}, {"mDY", "mdy"}, {"DmY", "dmy"}, {"mnY", "mdy"}, {"nmY", "dmy"},
	{"nMY", "dmy"}, {"DMY", "dmy"}, {"MnY", "mdy"}, {"MDY", "mdy"}, {"YMn", "ymd"}, {"YMD", "ymd"}, {"YDM", "ydm"},
	{"nnY", ""}, {"nMn", "dmy"}, {"DMn", "dmy"}, {"Mnn", "mdy"}, {"MDn", "mdy"}, {"nnn", ""},
	{"mD", "md"}, {"Mn", "md"}, {"MD", "md"}, {"nM", "dm"}, {"DM", "dm"}, {"nn", ""},
}

// match is a date among the parts.
type match struct {
	day
	until      day // the end of a range that has no year
	start, end int
	classes    string
	dayLeads   bool
	err        error
}

// find returns the first date. One without a year gives way to a full date that shares a part
// with it, and a bare pair of numbers to any date but the end of its own range.
func (ps parts) find(style dateStyle) (match, bool) {
	var first match
	for i := range ps {
		m, ok := ps.matchAt(i, style)
		switch {
		case !ok:
		case first.end == 0:
			if first = m; len(m.classes) == 3 {
				return ps.rangeStart(m, style), true
			}
		case i < first.end && len(m.classes) == 3, first.classes == "nn" && m.classes != "nn" && !ps.at(first.end).inRange():
			return ps.rangeStart(m, style), true
		}
	}
	return ps.rangeStart(first, style), first.end > 0
}

func (ps parts) matchAt(i int, style dateStyle) (match, bool) {
	for _, shape := range shapes {
		if !ps.fits(i, shape.classes, style.locale) {
			continue
		}
		m := match{start: i, end: i + len(shape.classes), classes: shape.classes}
		roles := shape.roles
		if roles == "" {
			roles, m.err = ps[i:m.end].roles(style)
		}
		m.day, m.dayLeads = ps[i:m.end].as(roles), roles[0] == 'd'
		if at := strings.IndexByte(roles, 'y'); m.err == nil && at >= 0 && at < len(shape.classes) {
			m.year, m.err = style.gregorian(m.year, ps[i+at].class == numberPart || ps[i+at].short)
		}
		if m.err == nil && !m.exists() {
			m.err = errNoSuchDay
		}
		return m, true
	}
	return match{}, false
}

// fits reports whether the parts at i have the classes, and are not pieces of something else.
func (ps parts) fits(i int, classes string, l locale) bool {
	for j := range len(classes) {
		p := ps.at(i + j)
		if p.class != classes[j] || j > 0 && p.gap == '~' {
			return false
		}
	}
	for _, p := range ps[i : i+len(classes)] {
		// Croatian gives the Polish and Czech names to other months.
		if p.language != "" && p.language != l.language && (l.language == "hr" && isPhrase(p.language, "pl|cs") || classes[len(classes)-1] != yearPart && classes[0] != yearPart) {
			return false
		}
	}
	before, second, last, next := ps.at(i-1), ps[i+1], ps[i+len(classes)-1], ps.at(i+len(classes))
	if before.class == monthPart && second.class == monthPart && second.inRange() && ps[i].gap != '-' && ps.at(i+2).gap != '-' {
		return false // the 28 - Jan of Dec 28 - Jan 3
	}
	wordFollows := next.class == otherPart && (next.gap == ' ' || next.gap == 0)
	leads := ps[i].glued() && before.digits > 0 && ps[i].gap == second.gap
	trails := next.glued() && next.gap == last.gap
	switch classes {
	case "Ynn":
		if ps[i].digits == 0 && last.glued() { // 2025年9/3
			return true
		}
		return second.gap == last.gap && second.gap != ',' && (second.gap != ' ' || !next.glued())
	case "nnY":
		return second.gap != ',' && (second.gap == last.gap || second.gap != ' ' && second.gap != '-') && (last.gap != ' ' || !next.glued())
	case "nnn":
		return second.gap == last.gap && isNumericGap(last.gap) && !leads && !trails && (ps[i].digits == 2 || last.digits == 2)
	case "nn":
		return isNumericGap(last.gap) && !leads && !trails && next.class != monthPart && (last.gap == '/' || !wordFollows)
	case "YMn", "YMD":
		return next.class != yearPart
	case "nMn", "DMn", "Mnn", "MDn":
		return last.digits == 2 && (last.gap != '-' || second.gap == '-') && !next.glued() &&
			next.class != yearPart && next.class != monthPart && !ps.countFollows(i+2)
	case "Mn":
		if next.class == monthPart { // mar. 3 sept. is a Tuesday
			return next.inRange() && ps.at(i+3).gap != '-' // Dec 28 - Jan 3
		}
		return !next.glued() || next.gap == '-'
	}
	return last.class != yearPart || isYear(last.n) || !ps.countFollows(i+2)
}

func isNumericGap(gap byte) bool { return gap == '.' || gap == '/' || gap == '-' }

// countFollows reports whether the number at i counts the word after it, as in "12 comments".
func (ps parts) countFollows(i int) bool {
	next := ps.at(i + 1)
	return next.class == otherPart && next.digits == 0 && next.at == ps[i].end && ps[i].digits > 0
}

func (ps parts) as(roles string) day {
	var d day
	for i, p := range ps {
		switch roles[i] {
		case 'y':
			d.year = fullYear(p.n)
		case 'm':
			d.month = p.n
		default:
			d.day = p.n
		}
	}
	return d
}

// rangeStart completes a range whose ends share their month or year: 3-5 May 2025, May 3-5, 2025.
func (ps parts) rangeStart(m match, style dateStyle) match {
	if m.end == 0 || m.err != nil {
		return m
	}
	if before := ps.at(m.start - 1); m.dayLeads && ps[m.start].inRange() && (before.class == numberPart || before.class == dayPart) &&
		before.n >= 1 && before.n < m.day.day {
		m.day.day, m.start, m.end = before.n, m.start-1, m.start
	}
	if m.year != 0 || !ps.at(m.end).inRange() {
		return m
	}
	if end, ok := ps.matchAt(m.end, style); ok && end.err == nil && end.year == 0 {
		m.until = end.day
	} else if ok && end.err == nil {
		if m.year = end.year; m.laterInYear(end.day) {
			m.year--
		}
	} else if year := ps.at(m.end + 1); year.class == yearPart {
		m.year = year.n
	}
	if !m.exists() {
		m.err = errNoSuchDay
	}
	return m
}
