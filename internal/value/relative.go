package value

import (
	"errors"
	"slices"
	"time"
)

var errBareAge = errors.New("it may be an age or a time of day: set `locale:`, or add \"ago\" with `template:`")

// span is a distance from the time of the fetch.
type span struct {
	months, days int
	rest         time.Duration
	countdown    bool // it counts whole days to or from a fixed one, as D-5 does
}

// from keeps the time of day across a change of the clocks, and stops at a short month's end.
func (s span) from(now time.Time) time.Time {
	if s.months != 0 {
		moved := now.AddDate(0, s.months, 0)
		if moved.Day() != now.Day() {
			moved = moved.AddDate(0, 0, -moved.Day())
		}
		now = moved
	}
	if s.days != 0 {
		now = now.AddDate(0, 0, s.days)
	}
	return now.Add(s.rest)
}

func (s *span) add(n, unit int) {
	switch unit {
	case seconds:
		s.rest += time.Duration(n) * time.Second
	case minutes:
		s.rest += time.Duration(n) * time.Minute
	case hours:
		s.rest += time.Duration(n) * time.Hour
	case days:
		s.days += n
	case weeks:
		s.days += 7 * n
	case months:
		s.months += n
	case years:
		s.months += 12 * n
	}
}

// distance reads "2 days ago", "1시간 30분 후" and "D-5". It returns the tokens that follow.
func (ts tokens) distance(mayBeAhead bool) (span, tokens, bool) {
	for i, t := range ts {
		if sign, n := ts.at(i+1).text, ts.at(i+2); t.text == "d" && ts.at(i-1).kind != numberToken && n.digits(1, 4) {
			switch sign {
			case "-":
				return span{days: n.n, countdown: true}, ts[i+3:], true
			case "+":
				return span{days: -n.n, countdown: true}, ts[i+3:], true
			}
		}
		if !ts.isLength(i) {
			continue
		}
		// The end of a longer number, as in 1.5 or twenty-one, would be read as all of it.
		if before := ts.at(i - 1); isPhrase(before.text, ".|,") && !t.spaced || before.kind == countWord ||
			t.kind == countWord && (before.text == "-" || isPhrase(before.text, "et|y|and") && ts.at(i-2).kind == countWord) {
			return span{}, nil, false
		}
		end := i + 2
		for {
			next := end
			for isPhrase(ts.at(next).text, ",|and|und|et|y") {
				next++
			}
			if !ts.isLength(next) || ts[next+1].n >= ts[end-1].n {
				break
			}
			end = next + 2
		}
		direction := ts.direction(i, end)
		if direction == 0 {
			continue
		}
		closes := mayBeAhead && ts.at(i-1).text == "마감"
		if closes { // 마감 3일 전: three days before it closes
			direction = 1
		}
		var s span
		for j := i; j < end; j++ {
			if ts.isLength(j) {
				s.add(direction*ts[j].n, ts[j+1].n)
			}
		}
		s.countdown = end == i+2 && ts[i+1].n == days && (closes || isPhrase(ts.at(end).text, "left|remaining|남음|남았") || isPhrase(ts.at(i-1).text, "あと|残り|还剩|noch|quedan"))
		return s, ts[end:], true
	}
	return span{}, nil, false
}

// bareAge reads the 3h and 2d that timelines show, if that is all of the text.
func (p phrase) bareAge(ts tokens) (away span, ok bool, err error) {
	if len(ts) != 2 || !ts.isLength(0) || ts[0].kind != numberToken || !isPhrase(ts[1].text, "s|m|min|h|hr|d|w|mo|y|yr") || p.context.Future {
		return away, false, nil
	}
	if language := p.locale().language; ts[1].text == "h" && language != "en" {
		return away, language == "", errBareAge // 14h is two o'clock in French
	}
	away.add(-ts[0].n, ts[1].n)
	return away, true, nil
}

// countsFromAnotherDay reports whether the text is like "two days after tomorrow".
func (ts tokens) countsFromAnotherDay() bool {
	for i := range ts {
		if next := ts.at(i + 3); ts.isLength(i) && isPhrase(ts.at(i+2).text, "before|after|from|nach|vor|avant|apres") &&
			(next.kind == dayWord || next.kind == weekdayWord || next.kind == monthWord || next.kind == numberToken) {
			return true
		}
	}
	return false
}

// isLength reports whether a count and its unit stand at i.
func (ts tokens) isLength(i int) bool {
	unit := ts.at(i + 1)
	return (ts.at(i).digits(1, 5) || ts.at(i).kind == countWord) && unit.kind == unitWord && unit.n != oclock
}

// direction returns -1 or 1 for the word beside a length of time, or 0.
func (ts tokens) direction(start, end int) int {
	if after := ts.at(end); after.kind == directionWord && !isPhrase(after.text, "in|en|dans|vor|last|next|tra|fra|через|za|ha") {
		return after.n
	}
	for start--; isPhrase(ts.at(start).text, "about|de|etwa|environ|ca|."); {
		start--
	}
	if before := ts.at(start); before.kind == directionWord && !isPhrase(before.text, "last|next|지난") {
		return before.n
	}
	return 0
}

// namedDay reads "yesterday" and "Monday" as days from today.
func (ts tokens) namedDay(today time.Weekday, c Context) (int, bool) {
	if i := slices.IndexFunc(ts, func(t token) bool { return t.kind == dayWord }); i >= 0 {
		// These are also ordinary words, as in "Apply now" and the German "hier klicken".
		common := isPhrase(ts[i].text, "now|지금|jetzt|gerade|maintenant|instant|ahora|agora|ora") ||
			ts[i].text == "hier" && c.locale().language != "fr"
		alone := ts.onlyFiller(func(t token) bool { return t.kind == dayWord || t.kind == dayPartWord || t.text == "l" })
		return ts[i].n, (alone || !common) && ts.at(i+1).text != "의"
	}
	for i, t := range ts {
		if t.kind != weekdayWord {
			continue
		}
		// "Next Friday" is this week's to some and next week's to others.
		before := ts.at(i - 1)
		if !ts.onlyFiller(func(t token) bool { return t.kind == weekdayWord || t.is(directionWord, -1) }) {
			return 0, false
		}
		ahead := (t.n - int(today) + 7) % 7
		if before.is(directionWord, -1) || !c.Future && ahead > 0 {
			return ahead - 7, true
		}
		return ahead, true
	}
	return 0, false
}

// onlyFiller reports whether the tokens hold nothing but times, zones, small words and the allowed.
func (ts tokens) onlyFiller(allowed func(token) bool) bool {
	for _, t := range ts {
		if t.kind != clockToken && t.kind != markToken && t.kind != fillerWord && t.kind != rangeWord && t.text != "a" &&
			zones()[t.text] == nil && !allowed(t) {
			return false
		}
	}
	return true
}
