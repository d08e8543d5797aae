package sheet

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

// numberFormat is what a cell's format says that its number means. How many places it shows does not matter.
type numberFormat struct {
	date, clock, elapsed, percent bool
	digits                        int // a code such as a postcode is padded to so many
}

// builtInFormat knows the formats of ECMA-376, part 1, section 18.8.30, with those of Korean, Japanese and Chinese Excel.
func builtInFormat(id string) numberFormat {
	switch n, _ := strconv.Atoi(id); {
	case n == 9 || n == 10:
		return numberFormat{percent: true}
	case n >= 14 && n <= 17, n >= 27 && n <= 31, n >= 34 && n <= 36, n >= 50 && n <= 58:
		return numberFormat{date: true}
	case n >= 18 && n <= 21, n == 32, n == 33, n == 45, n == 47:
		return numberFormat{clock: true}
	case n == 22:
		return numberFormat{date: true, clock: true}
	case n == 46:
		return numberFormat{clock: true, elapsed: true}
	default:
		return numberFormat{}
	}
}

// parseFormat reads the first section of a format code, without its quoted words, colours and currencies.
func parseFormat(code string) (f numberFormat) {
	var plain strings.Builder
	for code = strings.ToLower(code); code != "" && code[0] != ';'; {
		c, inside := code[0], ""
		switch code = code[1:]; c {
		case '"':
			_, code, _ = strings.Cut(code, `"`)
		case '[':
			inside, code, _ = strings.Cut(code, "]")
			f.elapsed = f.elapsed || inside != "" && strings.Trim(inside, "hms") == ""
		case '\\', '_', '*':
			code = code[min(1, len(code)):]
		default:
			plain.WriteByte(c)
		}
	}
	letters := strings.NewReplacer("general", "", "standard", "").Replace(plain.String())
	f.clock = f.elapsed || strings.ContainsAny(letters, "hs")
	f.date = strings.ContainsAny(letters, "yd") || !f.clock && strings.Contains(letters, "m")
	if f.percent = strings.Contains(letters, "%"); strings.Trim(letters, "0") == "" {
		f.digits = min(len(letters), 30)
	}
	return f
}

// cell writes a number as its format means it: a date in ISO 8601, a percentage with its sign, else plain digits.
func (f numberFormat) cell(text string, from1904 bool) Cell {
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return Cell{Text: text}
	}
	if (f.date || f.clock) && number >= 0 && number < 2958466 { // the serial of the year 10000
		return Cell{Text: f.moment(number, from1904)}
	}
	// A spreadsheet shows 15 digits, which hides that 0.1 + 0.2 is stored as 0.30000000000000004.
	if strings.ContainsAny(text, ".eE") || f.percent {
		exact, _ := decimal.NewFromString(strconv.FormatFloat(number, 'e', 14, 64))
		if text = exact.String(); f.percent {
			return Cell{Text: exact.Shift(2).String() + "%", Number: true}
		}
	}
	if len(text) < f.digits && strings.Trim(text, "0123456789") == "" {
		text = strings.Repeat("0", f.digits-len(text)) + text
	}
	return Cell{Text: text, Number: true}
}

func (f numberFormat) moment(serial float64, from1904 bool) string {
	const day = 24 * 60 * 60
	seconds := int64(math.Round(serial * day))
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if serial < 60 { // Excel counts a 29 February 1900, which never was
		epoch = epoch.AddDate(0, 0, 1)
	}
	at := time.Unix(epoch.Unix()+seconds, 0).UTC()
	switch {
	case f.elapsed:
		return strconv.FormatInt(seconds/3600, 10) + at.Format(":04:05")
	case !f.date && serial < 1:
		return at.Format(time.TimeOnly)
	case seconds%day == 0 && !f.clock:
		return at.Format(time.DateOnly)
	default:
		return at.Format(time.DateTime)
	}
}
