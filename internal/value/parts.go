package value

import "strings"

// Classes of the parts of a date.
const (
	yearPart     = 'Y' // 2025, 25년, '25
	monthPart    = 'M' // September
	cjkMonthPart = 'm' // 9월
	dayPart      = 'D' // 3rd, 3일
	numberPart   = 'n' // one or two digits
	otherPart    = 'x'
)

// part is a token that matters to the calendar date. Times, weekdays and small words are left out.
type part struct {
	class    byte
	n        int
	digits   int
	short    bool   // a year of two digits
	gap      byte   // what parts it from the last: one of / - . , ( ~, a space, or 0
	spaced   bool   // the gap has a space
	language string // of a month name that needs its locale
	at, end  int    // its tokens
}

type parts []part

func (ps parts) at(i int) part {
	if i < 0 || i >= len(ps) {
		return part{}
	}
	return ps[i]
}

func (p part) inRange() bool { return p.gap == '~' || p.gap == '-' }

// glued reports whether the part is a number that a mark ties to the one before.
func (p part) glued() bool {
	return p.digits > 0 && !p.spaced && (p.gap == '.' || p.gap == '/' || p.gap == '-')
}

func toParts(ts tokens) parts {
	ps := make(parts, 0, 8)
	var gap byte
	spaced := false
	for i := 0; i < len(ts); i++ {
		t := ts[i]
		spaced = spaced || t.spaced
		switch {
		case t.kind == rangeWord, t.text == "~":
			gap = '~'
			continue
		case t.kind == markToken:
			if t.text == "-" && gap != '~' || gap == 0 && strings.Contains("/.,(", t.text) {
				gap = t.text[0]
			}
			continue
		case t.kind == clockToken:
			gap, spaced, i = ',', true, ts.beforeYear(i)
			continue
		case t.kind == fillerWord, t.kind == weekdayWord, isPhrase(t.text, "in|jour|day|dia|ngay|thang|thg|năm|l"),
			isPhrase(t.text, "year|annee|ano|jahr|jahres") && ts.at(i+1).digits(4, 4), t.text == "des" && ts.at(i+1).text == "jahres":
			continue
		}
		p := ts.partAt(i, ps.at(len(ps)-1).digits > 0 && gap != 0 && gap != '~' && gap != ',')
		if p.gap, p.spaced = gap, spaced; gap == 0 && spaced {
			p.gap = ' '
		}
		if t.digits(8, 8) && isYear(t.n/10000) { // 20250903
			ps = append(ps, part{class: yearPart, n: t.n / 10000, gap: p.gap, at: i, end: i + 1},
				part{class: numberPart, n: t.n / 100 % 100, gap: '/', at: i, end: i + 1})
			p.class, p.n, p.digits, p.gap, p.spaced = numberPart, t.n%100, 2, '/', false
		}
		ps, i, gap, spaced = append(ps, p), p.end-1, 0, false
	}
	return ps
}

// beforeYear steps over a zone between the time at i and the year, as in 14:05:00 +1000 2025.
func (ts tokens) beforeYear(i int) int {
	end := i
	if name := ts.at(end + 1); name.kind == unknownWord && len(name.text) <= 5 && isAlphabetic(firstRune(name.text)) {
		end++
	}
	if isPhrase(ts.at(end+1).text, "+|-") && ts.at(end+2).digits(4, 4) {
		end += 2
	}
	if !ts.at(end+1).digits(4, 4) {
		return i
	}
	return end
}

// isYear reports whether a number that could be anything else is likely to be a year.
func isYear(n int) bool { return n >= 1900 && n < 2100 }

// partAt reads the part at i. In a row of numbers, a 월 or 月 that follows is Monday.
func (ts tokens) partAt(i int, inRow bool) part {
	t, next := ts[i], ts.at(i+1)
	p := part{class: otherPart, n: t.n, at: i, end: i + 1}
	if t.kind == monthWord {
		p.class, p.language = monthPart, t.language
		return p
	}
	if t.kind != numberToken {
		if day, end := ts.spelledDay(i); day > 0 {
			p.class, p.n, p.end = dayPart, day, end
		}
		return p
	}
	p.digits = len(t.text)
	switch {
	case isPhrase(next.text, "년|年") && p.digits >= 2 && p.digits <= 4:
		p.class, p.n, p.short, p.digits, p.end = yearPart, fullYear(t.n), p.digits == 2, 0, i+2
	case p.digits == 4 && t.n >= 1000,
		p.digits == 3 && t.n >= 100 && t.n < 130 && isPhrase(next.text, "/|.|-") && ts.at(i+3).text == next.text && ts.at(i+4).digits(1, 2): // Taiwan's 112/04/19
		p.class = yearPart
	case p.digits > 2:
	case isPhrase(ts.at(i-1).text, "thang|thg"):
		p.class, p.digits = monthPart, 0
	case isPhrase(next.text, "월|月") && (!inRow || ts.at(i+2).kind == numberToken):
		p.class, p.digits, p.end = cjkMonthPart, 0, i+2
	case isPhrase(next.text, "일|日|号|號") && !inRow, isPhrase(next.text, "st|nd|rd|th|er"),
		!next.spaced && isPhrase(next.text, "e|eme|ere|ᵉʳ|º|°|o|ro|ero|do|to|mo|vo|no|ter|ten"):
		p.class, p.digits, p.end = dayPart, 0, i+2
	case p.digits == 2 && ts.at(i-1).text == "'" && !t.spaced:
		p.class, p.n = yearPart, fullYear(t.n)
	default:
		p.class = numberPart
	}
	return p
}

// fullYear gives a two-digit year its century as POSIX does.
func fullYear(n int) int {
	switch {
	case n < 69:
		return 2000 + n
	case n < 100:
		return 1900 + n
	}
	return n
}

// spelledDay reads "third", "twenty-third", "dritten" and the count of "dos de mayo".
func (ts tokens) spelledDay(i int) (day, end int) {
	t, end := ts[i], i+1
	if day = ordinals()[t.text]; t.kind == countWord {
		day = t.n
	}
	if t.kind == countWord && (day == 20 || day == 30 || day == 10) {
		next := end
		for isPhrase(ts.at(next).text, "-|et|y") {
			next++
		}
		ones := ordinals()[ts.at(next).text]
		if ts.at(next).kind == countWord {
			ones = ts[next].n
		} else if ts.at(next).text == "sept" {
			ones = 7
		}
		if ones > 0 && ones < 10 && (ts[next].kind != monthWord || ts[end].text == "-") {
			return day + ones, next + 1
		}
	}
	if t.kind == countWord && ts.at(end).kind != monthWord && (ts.at(end).text != "de" || ts.at(end+1).kind != monthWord) &&
		(ts.at(i-1).kind != monthWord || day == 1 || ts.at(end).kind == unknownWord && end < len(ts)) || isPhrase(t.text, "a|an") {
		return 0, end
	}
	return day, end
}
