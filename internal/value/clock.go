package value

import (
	"errors"
	"slices"
)

var errNoSuchTime = errors.New("no such time of day: pick the date out with `regex:`")

// clock is a time of day.
type clock struct {
	hour, minute, second int
	machine              bool // it has seconds or follows a T, so a dash after it starts an offset
	at                   int  // its place among the tokens
	err                  error
}

// takeClocks puts one token in place of each time of day, and returns the first of them.
func takeClocks(ts tokens) (tokens, *clock) {
	var first *clock
	for i := 0; i < len(ts); i++ {
		k, end := ts.clockAt(i)
		if end == 0 {
			continue
		}
		start, part := i, 0
		if next := ts.dayPartAfter(end); next > 0 {
			part, end = ts[next].n, next+1
		} else if before := ts.dayPartBefore(i); before >= 0 {
			part, start = ts[before].n, before
		} else {
			part = ts.sharedDayPart(k, end)
		}
		k.settle(part)
		t := token{meaning: meaning{kind: clockToken, n: -1}, spaced: ts[start].spaced}
		if end-start == 3 && ts[start+1].text == ":" {
			t.n = k.hour*100 + k.minute
		}
		ts = slices.Replace(ts, start, end, t)
		if i, k.at = start, start; first == nil {
			first = new(k)
		}
	}
	return ts, first
}

// couldBeOffset reports whether the token is a bare hh:mm within the range of zones.
func (t token) couldBeOffset() bool { return t.kind == clockToken && t.n >= 0 && t.n <= 1400 }

// clockAt reads the time that starts at i, and returns where it ends, or 0.
func (ts tokens) clockAt(i int) (k clock, end int) {
	t, next := ts[i], ts.at(i+1)
	if isPhrase(t.text, "noon|midday|midi|mediodia|정오|正午") && next.kind != numberToken {
		return clock{hour: 12}, i + 1
	}
	if t.kind != numberToken && t.kind != countWord || ts.at(i-1).text == "+" && !t.spaced || ts.at(i-1).touching(":") && ts.at(i-3).text == "+" {
		return k, 0
	}
	k.hour = t.n
	k.machine = ts.at(i-1).text == "t" && ts.at(i-2).kind == numberToken
	switch {
	case t.kind == countWord:
		if isPhrase(t.text, "a|an") || !next.is(unitWord, oclock) && next.kind != dayPartWord {
			return k, 0
		}
		return ts.spokenClock(k, i)
	case t.digits(1, 2) && isPhrase(next.text, "-|~|to") && ts.at(i+2).digits(1, 2) && isPhrase(ts.at(i+3).text, "am|pm") &&
		ts.at(i-1).kind != monthWord && t.spaced && t.n <= 12:
		return k, i + 1 // 2-4pm
	case t.digits(6, 6) && (k.machine || ts.at(i-1).digits(8, 8)):
		k.hour, k.minute, k.second, k.machine = t.n/10000, t.n/100%100, t.n%100, true
		return k, ts.pastFraction(i + 1)
	case t.digits(4, 4) && (k.machine || ts.at(i-1).digits(8, 8)):
		k.hour, k.minute = t.n/100, t.n%100
		return k, i + 1
	case !t.digits(1, 2):
		return k, 0
	case next.text == ":" && ts.at(i+2).digits(1, 2) && next.spaced == ts[i+2].spaced, next.touching(".") && ts.isDottedClock(i):
		k.minute, end = ts[i+2].n, i+3
		if ts.at(end).text == next.text && ts.at(end+1).digits(1, 2) && ts[end].spaced == ts[end+1].spaced {
			k.second, k.machine, end = ts[end+1].n, true, ts.pastFraction(end+2)
		}
		if isPhrase(ts.at(end).text, "uhr|h|hs|hrs|horas") {
			end++
		}
		return k, end
	case k.machine:
		return k, i + 1
	}
	return ts.spokenClock(k, i)
}

// spokenClock reads 2시 5분, 15h50min6s, 14 Uhr and 2 pm.
func (ts tokens) spokenClock(k clock, i int) (clock, int) {
	next := ts.at(i + 1)
	switch {
	case next.kind == dayPartWord && !isCJK(firstRune(next.text)) && ts.at(i+2).kind != numberToken,
		isPhrase(next.text, "am|pm") && k.hour <= 12 && !isPhrase(ts.at(i-1).text, "/|-|.") && ts.at(i+3).text != ":",
		isPhrase(ts.at(i-1).text, "las|la") && ts.dayPartAfter(i+1) > 0:
		return k, i + 1
	case !next.is(unitWord, oclock) && !isPhrase(next.text, "h|heure|heures|horas"):
		return k, 0
	}
	end := i + 2
	if ts.joinsClock(end) {
		end++
	}
	switch minute := ts.at(end); {
	case isPhrase(minute.text, "반|半|demie"):
		return clock{hour: k.hour, minute: 30}, end + 1
	case minute.text == "quart":
		return clock{hour: k.hour, minute: 15}, end + 1
	case ts.at(end+1).is(unitWord, seconds):
	case minute.digits(1, 2) && ts.at(end+1).is(unitWord, minutes):
		k.minute, end = minute.n, end+2
	case minute.digits(2, 2) && (!minute.spaced || ts.at(end+1).kind != monthWord && !isPhrase(ts.at(end+1).text, ".|/|-|de")):
		k.minute, end = minute.n, end+1
	}
	if ts.joinsClock(end) {
		end++
	}
	if ts.at(end).digits(1, 2) && ts.at(end+1).is(unitWord, seconds) {
		k.second, end = ts[end].n, end+2
	}
	return k, end
}

// joinsClock reports whether the token is the "and" of "20 heures et 20 secondes" or "8 heures et demie".
func (ts tokens) joinsClock(i int) bool {
	unit := ts.at(i + 2)
	return isPhrase(ts.at(i).text, "et|und|y|and|,") &&
		(isPhrase(ts.at(i+1).text, "demie|quart") || ts.at(i+1).digits(1, 2) && (unit.is(unitWord, minutes) || unit.is(unitWord, seconds)))
}

// isDottedClock tells 14.05 from a date, by a word beside it or by a whole date before it.
func (ts tokens) isDottedClock(i int) bool {
	before, after := ts.at(i-1), ts.at(i+3)
	if !ts.at(i+2).digits(2, 2) || ts[i+2].spaced || before.text == "." && !ts[i].spaced {
		return false
	}
	if isPhrase(after.text, "uhr|am|pm") || isPhrase(before.text, "um|at|kl|klo") {
		return true
	}
	if before.text == "," {
		i--
	}
	return ts.at(i-1).digits(4, 4) && (ts.at(i-3).kind == numberToken || ts.at(i-2).kind == monthWord) ||
		ts.at(i-5).digits(4, 4) && ts.at(i-3).digits(1, 2) && ts.at(i-1).digits(1, 2)
}

func (ts tokens) pastFraction(i int) int {
	if mark := ts.at(i); isPhrase(mark.text, ".|,|:") && !mark.spaced && ts.at(i+1).kind == numberToken && !ts[i+1].spaced {
		return i + 2
	}
	return i
}

// dayPartAfter finds the "pm" or "in the evening" that follows a time, or returns 0.
func (ts tokens) dayPartAfter(i int) int {
	start := i
	for i < start+2 && isPhrase(ts.at(i).text, "in|the|at|du|de|la|l") {
		i++
	}
	if ts.at(i).text == "'" {
		i++
	}
	t := ts.at(i)
	// German "am" leads a date, as in "14:05 Uhr am 3. Mai".
	german := t.text == "am" && (ts.at(i-1).text == "uhr" || ts.at(i+1).digits(1, 2) && ts.at(i+2).text == ".")
	if t.kind != dayPartWord || german || isCJK(firstRune(t.text)) && ts.at(i+1).kind == numberToken {
		return 0
	}
	return i
}

func (ts tokens) dayPartBefore(i int) int {
	if i--; isPhrase(ts.at(i).text, "at|um|の|a") {
		i--
	}
	if ts.at(i).kind != dayPartWord {
		return -1
	}
	return i
}

// sharedDayPart returns the "pm" of 7:30-9:30 pm, which holds for the start unless noon is between.
func (ts tokens) sharedDayPart(start clock, i int) int {
	if !isPhrase(ts.at(i).text, "-|~|to") || !ts.at(i+1).digits(1, 2) {
		return 0
	}
	last := i + 2
	if ts.at(last).text == ":" {
		last += 2
	}
	if ts.at(last).text == "pm" && start.hour%12 <= ts[i+1].n%12 {
		return afternoon
	}
	return 0
}

// settle applies the part of the day, and checks that there is such a time.
func (k *clock) settle(part int) {
	switch {
	case part == morning && k.hour > 12:
		k.err = errNoSuchTime
	case part == morning && k.hour == 12:
		k.hour = 0
	case part == afternoon && k.hour < 12, part == midday && k.hour < 7, part >= night && k.hour > 5 && k.hour <= 12:
		k.hour += 12
	}
	if k.hour > 24 || k.minute > 59 || k.second > 60 || k.hour == 24 && part < night && k.minute+k.second > 0 {
		k.err = errNoSuchTime
	}
}
