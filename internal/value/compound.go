package value

import (
	"errors"
	"strings"

	"github.com/shopspring/decimal"
)

var errRaised = errors.New("its raised digits may be a power or a footnote: settle it with `regex:`")

// joinParts adds up an amount that is written in pieces: 2 million 500 thousand, 3元5角.
func (s scanner) joinParts(amounts []amount) []amount {
	joined := amounts[:0]
	for _, b := range amounts {
		if last := len(joined) - 1; last >= 0 {
			if part, ok := s.lesserPart(joined[last], b); ok {
				a := &joined[last]
				a.number = decimal.RequireFromString(a.number).Add(decimal.RequireFromString(part)).String()
				if a.end, a.lead = b.end, ""; !a.byCurrency() {
					a.after = b.after
				} else {
					a.after.size = 0
				}
				continue
			}
		}
		joined = append(joined, b)
	}
	return joined
}

// lesserPart returns what b adds to a, if it is a piece of it.
func (s scanner) lesserPart(a, b amount) (string, bool) {
	if a.err != nil || b.err != nil {
		return "", false
	}
	between := s.text[min(a.end+a.after.size, b.start):b.start]
	if a.scaled && b.scaled && between == " " && a.after.text == "" && isAlphabetic(lastRune(s.text[:a.end])) {
		// The piece must fit in the zeros of what comes before it.
		zeros := len(a.number) - len(strings.TrimRight(a.number, "0"))
		return b.number, a.lead != "" && len(b.number) <= min(zeros, len(a.number)-len(a.lead))
	}
	link := strings.Trim(between, " .")
	linked := link == "" && a.after.text != "" || isPhrase(link, "and|und|et|y|con") && a.byCurrency()
	if !linked || strings.Contains(a.number, ".") {
		return "", false
	}
	power := s.minorPower(b)
	return shift(b.number, power), power < 0 && len(b.number) <= -power
}

// minorPower returns the power of ten of the coin that follows an amount, or 0.
func (s scanner) minorPower(a amount) int {
	rest := strings.ToLower(strings.TrimPrefix(s.text[a.end:], " "))
	switch word := leadingWord(rest); {
	case startsWithAny(rest, "角", "毛"):
		return -1
	case strings.HasPrefix(rest, "¢"), isPhrase(word, "cent|cents|centime|centimes|céntimos|centavos|pence|коп|копеек"),
		word == "p" && s.text[a.end] == 'p' && len(a.number) <= 2:
		return -2
	}
	return 0
}

// inMajorUnits turns 99¢ into 0.99.
func (s scanner) inMajorUnits(a amount) amount {
	// An amount that has a currency of its own, or was joined to its cents, is in them already.
	if a.err == nil && a.before.text == "" && isPhrase(a.after.text, "|¢") {
		a.number = shift(a.number, s.minorPower(a))
	}
	return a
}

// withFraction reads the one character of 4½, and the raised cents of $19⁹⁹.
func (s scanner) withFraction(a amount) amount {
	const raised = "⁰¹²³⁴⁵⁶⁷⁸⁹"
	rest := s.text[a.end:]
	fraction, size := "", len(rest)-len(strings.TrimLeft(rest, raised))
	for _, r := range rest[:size] {
		fraction += string(rune('0' + len([]rune(raised[:strings.IndexRune(raised, r)]))))
	}
	whole := !strings.Contains(a.number, ".")
	switch trimmed := strings.TrimPrefix(rest, " "); {
	case startsWithAny(trimmed, "¼", "½", "¾") && whole:
		fraction, size = [...]string{"25", "5", "75"}[firstRune(trimmed)-'¼'], len(rest)-len(trimmed)+len("½")
	case size == 0:
		return a
	case whole && !a.fractional && len(fraction) == 2 && (s.money || signBefore(s.text[:a.start]).text != "" || signAfter(rest[size:]).text != ""):
	case isPhrase(a.number, "2|10") && !s.money:
		a.err = errRaised
		return a
	default: // a footnote
		a.end += size
		return a
	}
	a.number, a.end, a.open = canonical(a.number, fraction), a.end+size, 0
	return a
}
