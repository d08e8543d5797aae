package value

import (
	"strings"
	"unicode/utf8"

	"sujip/internal/model"
)

// amount is one number in a text.
type amount struct {
	start, end    int
	number        string // canonical and unsigned
	err           error
	lead          string // the numeral that its units multiply, if there is just one: the 5 of 5천만
	scaled        bool   // it has units
	negative      bool
	before, after sign

	open       byte  // its one separator, before three digits, which number takes to group thousands until that is settled
	shows      byte  // the decimal mark that its own separators prove, or 0
	fractional bool  // it is written with a fraction, though that may be zero
	unsettled  error // what its context leaves open
}

func (a amount) byCurrency() bool { return a.before.text != "" || a.after.text != "" }

// currency prefers a sign that names one currency to one that several share.
func (a amount) currency() sign {
	if a.before.text == "" || len(a.after.codes) == 3 {
		return a.after
	}
	return a.before
}

// scanner finds the amounts in a folded text.
type scanner struct {
	text         string
	context      *Context
	mark         byte // the decimal mark that the source states, or 0
	money, whole bool // what the field's type says
}

func newScanner(text string, c Context, t model.Type) scanner {
	s := scanner{text: text, context: &c, money: t == model.Price, whole: t == model.Int}
	if c.Notation == JSON {
		s.mark = '.'
	} else if c.Locale != "" {
		s.mark = parseLocale(c.Locale).decimalMark()
	}
	return s
}

func (s scanner) amounts() []amount {
	var found []amount
	for i, from := 0, 0; i < len(s.text); {
		a, ok := s.at(i, from)
		if !ok {
			_, size := utf8.DecodeRuneInString(s.text[i:])
			i += size
			continue
		}
		s.surround(&a, from)
		if n := len(found); n > 0 {
			s.share(&found[n-1], &a)
		}
		found = append(found, a)
		i, from = a.end, a.end
	}
	s.settleSeparators(found)
	return found
}

// at reads the amount that starts at i, if one does. The amount before it ended at from.
func (s scanner) at(i, from int) (amount, bool) {
	text := s.text
	switch b := text[i]; {
	case isDigit(b):
		return s.inDigits(i, from), true
	case b == '.' || b == ',':
		opens := i == 0 || i > from && strings.ContainsRune(" $€£-+(", lastRune(text[:i]))
		if opens && i+1 < len(text) && isDigit(text[i+1]) {
			return s.inDigits(i, from), true
		}
	case b >= utf8.RuneSelf:
		return s.inCharacters(i)
	}
	return amount{}, false
}

func (s scanner) inDigits(i, from int) amount {
	n, unsettled := s.splitAtSpace(scanNumeral(s.text, i), from, i)
	written := n.end
	if s.money {
		n = s.joinCents(s.joinThousands(n), from, i)
	}
	a, mark := amount{start: i, end: n.end, unsettled: unsettled}, s.mark
	if unitPower(firstRune(strings.TrimPrefix(s.text[n.end:], " "))) > 0 {
		if sum, err := scanMyriads(s.text, i, '.'); sum.end > n.end {
			a.end, a.number, a.err, a.scaled = sum.end, sum.value().String(), err, true
			if sum.numerals == 1 {
				a.lead, _ = n.decimal('.', false)
			}
			return a
		}
	}
	power, size, err := s.magnitude(s.text[from:i], s.text[n.end:])
	if n.isOpen() && mark == 0 {
		a.open, mark = n.separators[0], otherMark(n.separators[0])
	} else if len(n.separators) > 0 && n.end == written && power == 0 && !n.isOpen() {
		a.shows, a.fractional = n.shownMark(mark, s.money)
	}
	if a.number, a.err = n.decimal(mark, s.money); a.err != nil {
		return a
	}
	if a.err = err; power > 0 {
		a.lead, a.number, a.scaled = a.number, shift(a.number, power), true
		a.end += size
		return a
	}
	return s.withFraction(a)
}

// inCharacters reads a numeral such as 십만 or 三千. Ordinary words are made of the same
// characters, so it counts only by a currency, or as all that the text says.
func (s scanner) inCharacters(i int) (amount, bool) {
	r, before := firstRune(s.text[i:]), lastRune(s.text[:i])
	if spelledDigit(r) < 0 && unitPower(r) == 0 || isHangul(before) || spelledDigit(before) >= 0 || unitPower(before) > 0 {
		return amount{}, false
	}
	sum, err := scanMyriads(s.text, i, '.')
	if sum.end == 0 || isHangul(r) && sum.last == 0 {
		return amount{}, false
	}
	rest := strings.TrimPrefix(s.text[sum.end:], " ")
	uncounted, _ := cutAny(rest, counters...)
	alone := i == 0 && (rest == "" || uncounted == "" && !hasDigit(s.text))
	if !alone && signAfter(rest).text == "" && (rest != "" || signBefore(s.text[:i]).text == "") {
		return amount{}, false
	}
	return amount{start: i, end: sum.end, number: sum.value().String(), err: err, scaled: true}, true
}

// joinThousands rejoins $1, 299.00, whose separator was an element of its own.
func (s scanner) joinThousands(n numeral) numeral {
	rest := s.text[n.end:]
	if len(n.separators) > 0 || len(n.groups[0]) > 3 || !startsWithAny(rest, ", ", ". ") || digitsEnd(rest, 2) != 5 {
		return n
	}
	tail := scanNumeral(s.text, n.end+2)
	if after := s.text[tail.end:]; signAfter(after).size != len(after) {
		return n
	}
	return numeral{groups: append(n.groups, tail.groups...), separators: append([]byte{rest[0]}, tail.separators...), end: tail.end}
}

// joinCents rejoins a price whose cents are an element of their own: $119. 95, 35€ 99, $19 99.
func (s scanner) joinCents(n numeral, from, start int) numeral {
	rest := s.text[n.end:]
	gap := strings.IndexAny(rest, "0123456789")
	if gap < 1 || gap > len(" € ") || len(n.separators) > 0 && len(n.groups[len(n.groups)-1]) != 3 {
		return n
	}
	end := digitsEnd(rest, gap)
	after := signAfter(rest[end:])
	if end-gap != 2 || strings.Trim(rest[end+after.size:], " *.") != "" {
		return n
	}
	switch strings.TrimSpace(rest[:gap]) {
	case ".", ",":
	case "€":
		if after.text != "" || signBefore(s.text[from:start]).text != "" {
			return n
		}
	case "":
		if before := signBefore(s.text[:start]); before.size != start || (before.text == "") == (after.text == "") {
			return n
		}
	default:
		return n
	}
	mark := byte('.')
	if len(n.separators) > 0 && n.separators[0] == '.' {
		mark = ','
	}
	return numeral{groups: append(n.groups, rest[gap:end]), separators: append(n.separators, mark), end: n.end + end}
}

// surround reads the currency and the minus sign round an amount.
func (s scanner) surround(a *amount, from int) {
	before := s.text[from:a.start]
	before, inner := strings.CutSuffix(before, "-")
	if a.before = signBefore(before); a.before.text == "" && strings.HasSuffix(before, "(") { // $(1,730.00)
		if a.before = signBefore(before[:len(before)-1]); a.before.size == len(before)-1 && from == 0 && a.before.text != "" {
			a.before.size++
		} else {
			a.before = sign{}
		}
	}
	before = before[:len(before)-a.before.size]
	outer := false
	if !inner && a.before.text != "" {
		before, outer = strings.CutSuffix(before, "-")
	}
	// A dash that touches the word or the amount before it is a hyphen or a range.
	opens := before == "" && from == 0 || strings.ContainsRune(" ([:=~", lastRune(before))
	a.negative = (inner || outer) && opens || endsInFall(before)
	rest, _ := cutAny(s.text[a.end:], ",--", ".--", ",-", ".-", ". -", ", -")
	if a.after = signAfter(rest); a.after.text != "" {
		a.after.size += len(s.text) - a.end - len(rest)
	}
}

// share gives a currency that stands between two amounts to one of them.
func (s scanner) share(left, right *amount) {
	if left.after.text == "" || right.before.text == "" || left.end+left.after.size <= right.start-right.before.size {
		return
	}
	touchesLeft, touchesRight := s.text[left.end] != ' ', s.text[right.start-1] != ' '
	leads := strings.ContainsAny(right.before.text, "$£¥₩₹") && right.after.text == ""
	if left.before.text != "" || !touchesLeft && (touchesRight || leads) {
		left.after = sign{}
	} else {
		right.before = sign{}
	}
}
