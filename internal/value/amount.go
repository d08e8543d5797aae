package value

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"sujip/internal/model"
)

var (
	errNoNumber  = errors.New("no number in it: check `select:`, or use `type: text`")
	errSeveral   = errors.New("several numbers: pick one with `regex:`")
	errFraction  = errors.New("not a whole number: use `type: number`, or check `locale:` if the mark groups thousands")
	errOverflow  = errors.New("too large for 64 bits: use `type: number` or `type: text`")
	errLooseDash = errors.New("the dash may be a minus sign or a bullet: settle it with `regex:`")
	errTriangle  = errors.New("△ is a loss in accounts and a rise in quotes: settle it with `regex:` and `template:`")
	errRangeUnit = errors.New("the start of the range has no unit: add it with `regex:` and `template:`")
)

// readNumber reads an int or a number: the text's one number, or its one sum of money.
func readNumber(text string, t model.Type, c Context) (model.Value, error) {
	if a, ok := plainAmount(text, c); ok {
		return a.value(t)
	}
	s := newScanner(text, c, t)
	amounts := s.joinRanges(s.joinParts(s.amounts()))
	if len(amounts) == 2 && isScore(text[amounts[0].end:amounts[1].start], amounts[1].number) {
		amounts = amounts[:1]
	}
	if len(amounts) > 1 {
		if amounts = slices.DeleteFunc(amounts, func(a amount) bool { return !a.byCurrency() }); len(amounts) != 1 {
			return model.Value{}, errSeveral
		}
	}
	switch {
	case len(amounts) == 0:
		return model.Value{}, errNoNumber
	case strings.HasSuffix(strings.TrimSpace(text[:amounts[0].start]), "△"):
		return model.Value{}, errTriangle
	case text[:amounts[0].start] == "- ":
		return model.Value{}, errLooseDash
	}
	return s.signed(amounts[0]).value(t)
}

// isScore reports whether two numbers are a score and its scale, as in 4.5/5.
func isScore(between, scale string) bool {
	between = strings.ToLower(strings.TrimSpace(between))
	return isPhrase(scale, "5|10|100") && isPhrase(between, "/|out of|von|sur|de|su")
}

// plainAmount is the fast path for bare digits, and reads exponents, which only stand alone.
func plainAmount(text string, c Context) (amount, bool) {
	digits, negative := strings.CutPrefix(text, "-")
	if digits != "" && digitsEnd(digits, 0) == len(digits) {
		if digits != "0" {
			c.Column.observe(question{topic: bracketTopic}, bracketsNegate)
		}
		return amount{number: canonical(digits, ""), negative: negative}, true
	}
	number, ok, err := scientific(strings.TrimPrefix(digits, "+"))
	return amount{number: number, negative: negative, err: err}, ok
}

// joinRanges turns each range into its start, which takes the currency and unit of its end.
func (s scanner) joinRanges(amounts []amount) []amount {
	joined := amounts[:0]
	for i := 0; i < len(amounts); i++ {
		a := amounts[i]
		if i+1 < len(amounts) {
			if start, ok := s.rangeStart(a, amounts[i+1]); ok {
				a = start
				i++
			}
		}
		joined = append(joined, a)
	}
	return joined
}

func (s scanner) rangeStart(a, b amount) (amount, bool) {
	from, to := a.end+a.after.size, b.start-b.before.size
	if from > to || a.err != nil || b.err != nil || b.before.text != "" && !a.byCurrency() {
		return a, false
	}
	link := strings.ToLower(strings.TrimSpace(s.text[from:to]))
	if b.negative && link != "-" {
		link = strings.TrimSpace(strings.TrimSuffix(link, "-"))
	}
	link, _ = cutAny(link, "%", "개", "명", "년", "세")
	if !isPhrase(strings.TrimSpace(link), "-|~|to|bis|à|a|al|hasta|tot|до|에서|부터|から|至|到") {
		return a, false
	}
	start, end := decimal.RequireFromString(a.number), decimal.RequireFromString(b.number)
	if b.scaled && !a.scaled && a.after.text == "" {
		lead, _ := decimal.NewFromString(b.lead)
		switch {
		case lead.IsPositive() && start.LessThanOrEqual(lead): // 3~5만
			a.number = start.Mul(end.Div(lead)).String()
		case start.Shift(3).LessThan(end): // 8,000~1억
			a.err = errRangeUnit
		}
	}
	// What falls is no range, and 02-1234 is a code.
	if !a.negative && start.GreaterThan(end) && a.unsettled == nil || s.text[a.start] == '0' && digitsEnd(s.text, a.start) > a.start+1 {
		return a, false
	}
	if a.end = b.end; !a.byCurrency() {
		a.after = b.after
	}
	return a, true
}

// value returns the amount as a value of the type, if it fits.
func (a amount) value(t model.Type) (model.Value, error) {
	if err := cmp.Or(a.err, a.unsettled); err != nil {
		return model.Value{}, err
	}
	number := a.number
	if a.negative && number != "0" {
		number = "-" + number
	}
	whole, fraction, _ := strings.Cut(a.number, ".")
	switch {
	case len(whole) > maxWhole || len(fraction) > maxFraction:
		return model.Value{}, errDigits
	case t != model.Int:
		return model.Of(number), nil
	case fraction != "":
		return model.Value{}, errFraction
	}
	if _, err := strconv.ParseInt(number, 10, 64); err != nil {
		return model.Value{}, errOverflow
	}
	return model.Of(number), nil
}
