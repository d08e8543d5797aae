package value

import (
	"errors"
	"strconv"
	"strings"
)

// The most digits that a decimal has on each side of its point.
const (
	maxWhole    = 35
	maxFraction = 30
)

var (
	errGrouping = errors.New("its separators group no number: pick one out with `regex:`")
	errDigits   = errors.New("too many digits for a decimal: use `type: text`")
)

// numeral is a run of digits and separators, such as 1 299,90.
type numeral struct {
	groups     []string
	separators []byte // one before each group but the first
	end        int
}

// scanNumeral reads the numeral at i. A space joins only groups of three.
func scanNumeral(text string, i int) numeral {
	end := digitsEnd(text, i)
	n := numeral{groups: append(make([]string, 0, 4), text[i:end])}
	for end+1 < len(text) && isDigit(text[end+1]) {
		separator, next := text[end], digitsEnd(text, end+1)
		joins := separator == '.' || separator == ','
		if (separator == ' ' || separator == '\'') && len(n.groups[0]) <= 3 && !strings.HasPrefix(n.groups[0], "0") {
			joins = next-end-1 == 3 && (len(n.separators) == 0 || n.separators[len(n.separators)-1] == separator)
		}
		if !joins {
			break
		}
		n.groups, n.separators = append(n.groups, text[end+1:next]), append(n.separators, separator)
		end = next
	}
	n.end = end
	return n
}

// decimal returns the numeral as canonical text. The mark is the locale's, or 0; it decides
// only what the numeral itself leaves open.
func (n numeral) decimal(mark byte, money bool) (string, error) {
	groups, separators, fraction := n.groups, n.separators, ""
	if last := len(separators) - 1; last >= 0 && n.hasFraction(mark, money) {
		groups, separators, fraction = groups[:last+1], separators[:last], groups[last+1]
	}
	for i, separator := range separators {
		if separator != separators[0] || !isGrouped(groups, i+1) {
			return "", errGrouping
		}
	}
	return canonical(strings.Join(groups, ""), fraction), nil
}

func (n numeral) hasFraction(mark byte, money bool) bool {
	last := len(n.separators) - 1
	separator, head, tail := n.separators[last], n.groups[0], n.groups[last+1]
	switch {
	case separator != '.' && separator != ',':
		return false
	case last > 0:
		// Shops that print 1.550.00 can only mean cents.
		return separator != n.separators[0] || money && len(tail) == 2 && len(n.groups[last]) == 3
	case len(tail) == 4 && separator == ',' && mark == '.' && head != "0":
		return false // East Asia also groups by myriads
	case len(tail) != 3 || head == "" || head[0] == '0':
		return true
	case mark != 0:
		return separator == mark
	}
	return separator == '.'
}

// isOpen reports whether the numeral has one separator before three digits, which may or may not start a fraction.
// Thousands would have a second dot in 1234.567, but writers of 1417,500 do leave a comma out.
func (n numeral) isOpen() bool {
	if len(n.separators) != 1 || len(n.groups[1]) != 3 || n.groups[0] == "" || n.groups[0][0] == '0' {
		return false
	}
	return n.separators[0] == ',' || n.separators[0] == '.' && len(n.groups[0]) <= 3
}

// shownMark returns the decimal mark that a numeral with separators proves, or 0, and whether it has a fraction.
func (n numeral) shownMark(mark byte, money bool) (shown byte, fractional bool) {
	switch last := n.separators[len(n.separators)-1]; {
	case n.hasFraction(mark, money):
		return last, true
	case last == '.' || last == ',':
		return otherMark(last), false
	}
	return 0, false
}

// isGrouped accepts threes, India's twos before a last three, and fours.
func isGrouped(groups []string, i int) bool {
	size, last := len(groups[i]), len(groups)-1
	switch {
	case groups[0] == "" || groups[0][0] == '0':
		return false
	case len(groups[last]) == 4:
		return size == 4 && len(groups[0]) <= 4
	case size == 2:
		return i < last && len(groups[0]) <= 2 && len(groups[1]) == 2
	}
	return size == 3
}

func canonical(whole, fraction string) string {
	if whole = strings.TrimLeft(whole, "0"); whole == "" {
		whole = "0"
	}
	if fraction = strings.TrimRight(fraction, "0"); fraction == "" {
		return whole
	}
	return whole + "." + fraction
}

// shift multiplies a canonical, unsigned decimal by a power of ten.
func shift(number string, power int) string {
	whole, fraction, _ := strings.Cut(number, ".")
	digits, point := whole+fraction, len(whole)+power
	switch {
	case point < 0:
		digits, point = strings.Repeat("0", -point)+digits, 0
	case point > len(digits):
		digits += strings.Repeat("0", point-len(digits))
	}
	return canonical(digits[:point], digits[point:])
}

// scientific reads an unsigned number with an exponent, if that is all of text.
func scientific(text string) (number string, found bool, err error) {
	end := digitsEnd(text, 0)
	whole, fraction := text[:end], ""
	if end < len(text) && (text[end] == '.' || text[end] == ',') {
		next := digitsEnd(text, end+1)
		fraction, end = text[end+1:next], next
	}
	if whole == "" || end == len(text) || text[end]|0x20 != 'e' {
		return "", false, nil
	}
	power, err := strconv.Atoi(text[end+1:])
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		return "", false, nil
	case err != nil || power > maxText || power < -maxText:
		return "", true, errDigits
	}
	return shift(canonical(whole, fraction), power), true, nil
}
