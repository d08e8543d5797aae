package value

import (
	"errors"
	"slices"
	"strings"
	"unicode"
)

var (
	errDot   = errors.New("the dot may group thousands or start a fraction: set `locale:` (such as en-US or de)")
	errSpace = errors.New("the space may group thousands or part two numbers: set `locale:` (such as en-US or fr)")
)

// The conventions of decimalTopic.
const (
	decimalPoint conventions = 1 << iota
	decimalComma
)

func conventionOf(mark byte) conventions {
	if mark == '.' {
		return decimalPoint
	}
	return decimalComma
}

func otherMark(mark byte) byte { return '.' + ',' - mark }

// settleSeparators decides, for each amount with one separator before three digits, whether that starts a fraction.
// Such an amount comes here read as thousands.
func (s scanner) settleSeparators(amounts []amount) {
	// The start of a range has its currency only at the end.
	var usual sign
	if i := slices.IndexFunc(amounts, amount.byCurrency); i >= 0 {
		usual = amounts[i].currency()
	}
	for i := range amounts {
		a := &amounts[i]
		if a.shows != 0 && (a.byCurrency() || len(amounts) == 1) {
			s.context.Column.observe(question{decimalTopic, a.currency().text}, conventionOf(a.shows))
		}
		if a.open == 0 || a.err != nil {
			continue
		}
		currency := usual
		if a.byCurrency() {
			currency = a.currency()
		}
		switch s.decimalMark(*a, currency) {
		case 0:
			a.unsettled = errDot
		case a.open:
			if a.number = shift(a.number, -3); a.lead != "" {
				a.lead = shift(a.lead, -3)
			}
		}
	}
}

// decimalMark asks the amount's unit and type, then its neighbours, then the page's language. It returns 0 if none says.
func (s scanner) decimalMark(a amount, currency sign) byte {
	dot, thousands := a.open == '.', otherMark(a.open)
	rest := s.text[a.end:]
	page := parseLocale(s.context.Lang)
	byLanguage := page.decimalMark()
	switch {
	case s.context.Notation == Schema:
		return '.'
	case dot && isPhrase(currency.codes, "KWD|BHD|OMR|JOD|TND|LYD"), dot && byLanguage != ',' && startsWithAny(rest, "%", " %"):
		return '.'
	case a.scaled:
	case s.whole, startsWithAny(rest, ",-", ".-"), isPhrase(currency.codes, "IDR|VND|CLP|COP|PYG|HUF|ISK|RSD|XOF|XAF"):
		return thousands
	// These have no cents either, but their own countries quote rates such as 9.123원.
	case isPhrase(currency.codes, "KRW|JPY|CNY:zh JPY") && (!dot || strings.HasSuffix(a.number, "0") || !isPhrase(page.language, "ko|ja|zh")):
		return thousands
	}
	q := question{decimalTopic, currency.text}
	var mark byte
	switch answer := s.context.Column.answer(q); {
	case answer == decimalPoint:
		mark = '.'
	case answer == decimalComma:
		mark = ','
	case !dot && page == locale{language: "es"} && currency.text == "$": // Mexico groups with commas, and Chile with dots
		mark = thousands
	case byLanguage != 0 && page.language != "en": // templates declare English on pages of every language
		mark = byLanguage
	case !dot, a.scaled && isEnglishMagnitude(s.text[a.start:a.end]):
		mark = '.'
	default:
		return 0
	}
	s.context.Column.assume(q, conventionOf(mark))
	return mark
}

func isEnglishMagnitude(amount string) bool {
	word := strings.ToLower(strings.TrimFunc(amount, func(r rune) bool { return !unicode.IsLetter(r) }))
	return isPhrase(word, "k|m|b|t|mm|mn|bn|tn|thousand|million|billion|trillion|lakh|crore")
}

// splitAtSpace tells the two numbers of "$5 100 pack" from the one of "5 100 kr". Where a currency that is written
// with other separators comes first, a space groups thousands only if the digits or the language show it.
func (s scanner) splitAtSpace(n numeral, from, start int) (numeral, error) {
	if len(n.separators) != 1 || n.separators[0] != ' ' || n.groups[1][0] == '0' {
		return n, nil
	}
	before, rest := signBefore(s.text[from:start]), s.text[n.end:]
	l := s.context.locale()
	if !strings.ContainsAny(before.text, "$£€¥₩₹") || signAfter(rest).text != "" || startsWithAny(rest, ",-", ".-") ||
		l.decimalMark() == ',' || l.region == "za" {
		return n, nil
	}
	wordFollows := unicode.IsLetter(firstRune(strings.TrimLeft(rest, " -")))
	switch spacedEuro := before.text == "€" && s.text[start-1] == ' '; {
	case wordFollows && (!spacedEuro || s.mark != 0):
		return numeral{groups: n.groups[:1], end: start + len(n.groups[0])}, nil
	case s.mark != 0, !wordFollows && before.text == "€":
		return n, nil
	}
	return n, errSpace
}
