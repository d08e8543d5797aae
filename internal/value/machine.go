package value

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"time"
)

var errDigitsDate = errors.New("these digits may be a date or Unix time: add separators with `regex:` and `template:`")

// standardTime is the fast path for what feeds and APIs mostly send.
func standardTime(text string) (time.Time, bool) {
	layout := time.RFC3339
	switch {
	case len(text) >= len("2025-09-03T05:05:00Z") && text[10] == 'T':
	case len(text) == len(time.RFC1123Z) && text[3] == ',':
		layout = time.RFC1123Z
	case len(text) == len(time.RFC1123) && strings.HasSuffix(text, " GMT"):
		layout = "Mon, 02 Jan 2006 15:04:05 GMT"
	default:
		return time.Time{}, false
	}
	at, err := time.ParseInLocation(layout, text, time.UTC)
	_, offset := at.Zone()
	return at, err == nil && max(offset, -offset) <= 14*60*60 && (at.Year() < 2400 || at.Year() >= 2700) // not a Buddhist year
}

// standardDay is the fast path for 2025-09-03 and 2025.09.03, as most lists write their dates.
func standardDay(text string) (day, bool) {
	if len(text) != len(time.DateOnly) || text[4] != text[7] || !isNumericGap(text[4]) ||
		digitsEnd(text, 0) != 4 || digitsEnd(text, 5) != 7 || digitsEnd(text, 8) != 10 {
		return day{}, false
	}
	var d day
	d.year, _ = strconv.Atoi(text[:4])
	d.month, _ = strconv.Atoi(text[5:7])
	d.day, _ = strconv.Atoi(text[8:])
	return d, isYear(d.year) && d.exists()
}

// allDigits reads Unix time, and dates without separators other than 20250903.
func (p phrase) allDigits() (moment, bool, error) {
	text := p.text
	if inner, ok := strings.CutPrefix(text, "/Date("); ok { // ASP.NET's JSON, in milliseconds
		n, err := strconv.ParseInt(inner[:digitsEnd(inner, min(1, len(inner)))], 10, 64)
		return moment{Time: time.UnixMilli(n).UTC()}, err == nil, nil
	}
	if number, ok, err := scientific(text); ok && err == nil {
		text = number
	}
	digits, fraction, _ := strings.Cut(text, ".")
	if len(digits) < 6 || digitsEnd(digits, 0) != len(digits) || digitsEnd(fraction, 0) != len(fraction) {
		return moment{}, false, nil
	}
	compact := func(layout string) (time.Time, bool) {
		at, err := time.ParseInLocation(layout, digits, p.zone)
		return at, err == nil && isYear(at.Year())
	}
	switch len(digits) {
	case 6:
		if p.locale().order() != yearFirst {
			return moment{}, true, errOrder
		}
		at, ok := compact("060102")
		return moment{Time: at}, ok && fraction == "", nil
	case 12, 14:
		if at, ok := compact("20060102150405"[:len(digits)]); ok || len(digits) == 14 || digits[0] < '3' {
			zone := p.clockZone()
			if ok && zone == nil && p.timed {
				return moment{}, true, errNoZone
			}
			return moment{Time: dayOf(at).at(clock{hour: at.Hour(), minute: at.Minute(), second: at.Second()}, cmp.Or(zone, time.UTC))}, ok, nil
		}
		digits = digits[:9]
	case 10:
		if _, ok := compact("2006010215"); ok && digits[0] == '2' {
			return moment{}, true, errDigitsDate
		}
	case 13, 16, 19:
		digits = digits[:10]
	case 9:
	default:
		return moment{}, false, nil
	}
	// Past the year 2100, the digits are more likely an id or a phone number.
	n, err := strconv.ParseInt(digits, 10, 64)
	return moment{Time: time.Unix(n, 0).UTC()}, err == nil && digits[0] != '0' && n < 4102444800, nil
}
