package condition

import (
	"cmp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"sujip/internal/model"
	"sujip/internal/value"
)

// comparison reads what follows a field's name, and makes the value canonical for the field's type.
func (p *clauseParser) comparison(name token) (Condition, error) {
	column, err := p.column(name)
	if err != nil {
		return nil, err
	}
	symbol, written := p.take(), p.take()
	if written.kind != valueToken {
		return nil, written.errorf("a value is needed before %s", written)
	}
	c := Comparison{Column: column, Operator: Operator(strings.NewReplacer("==", "=", "<>", "!=").Replace(symbol.text))}
	text, quoted := written.unquoted()
	switch {
	case !quoted && strings.EqualFold(text, "null"):
		if c.Operator != Equal && c.Operator != NotEqual {
			return nil, symbol.errorf("only = and != compare with null")
		}
		return c, nil
	case !quoted && p.find(text) >= 0 && !column.Type.Numeric():
		return nil, written.errorf("%s is a field, and a field is compared with a value: put it in quotes if the word is meant", written)
	case text == "":
		return nil, written.errorf("an empty field is null: write `%s = null` or `%s != null`", column.Name, column.Name)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return nil, written.errorf("the value is not text in UTF-8")
	}
	if allowed := operatorsOf(column.Type); !strings.Contains(" "+allowed+" ", " "+string(c.Operator)+" ") {
		return nil, symbol.errorf("%s is %s, which is compared with %s", name, column.Type, allowed)
	}
	if column.Type == model.DateTime {
		return p.timeComparison(c, written)
	}
	canonical, example := canonicalText(column.Type, text)
	if example != "" {
		return nil, written.errorf("%s is %s: write a value such as %s", name, column.Type, example)
	}
	c.Value = model.Of(canonical)
	return c, nil
}

// operatorsOf gives text no order, because each database has its own.
func operatorsOf(t model.Type) string {
	switch {
	case t.Numeric() || t == model.Date || t == model.DateTime:
		return "= != < <= > >="
	case t == model.Bool:
		return "= !="
	case t == model.List:
		return "~"
	default:
		return "= != ~"
	}
}

// canonicalText returns a value as its column holds it, or else an example of one.
func canonicalText(t model.Type, text string) (canonical, example string) {
	switch t {
	case model.Int:
		number, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return "", "50000, whole and with no separator or unit"
		}
		return strconv.FormatInt(number, 10), ""
	case model.Number, model.Price:
		number := readDecimal(text)
		if number == nil {
			return "", "50000 or 19.99, with no separator or unit"
		}
		places, _ := number.FloatPrec()
		return number.FloatString(places), ""
	case model.Date:
		if _, err := time.Parse(time.DateOnly, text); err != nil {
			return "", "2025-09-03"
		}
	case model.Bool:
		if text = strings.ToLower(text); text != "true" && text != "false" {
			return "", "true or false"
		}
	case model.Currency:
		return strings.ToUpper(text), ""
	case model.Text, model.List:
		return value.Compose(text), ""
	}
	return text, ""
}

// timeComparison takes a day for all of its hours, so that `published <= 2025-09-03` has that evening.
func (p *clauseParser) timeComparison(c Comparison, written token) (Condition, error) {
	zone := cmp.Or(p.Zone, time.UTC)
	with := func(operator Operator, moment time.Time) Condition {
		return Comparison{c.Column, operator, model.Of(moment.UTC().Format(time.RFC3339))}
	}
	// In any zone, these keep their four digits in UTC, and so their order as text.
	inRange := func(moment time.Time) bool { return moment.Year() > 1 && moment.Year() < 9999 }
	text, _ := written.unquoted()
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if moment, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), zone); err == nil && inRange(moment) {
			return with(c.Operator, moment), nil
		}
	}
	start, err := time.ParseInLocation(time.DateOnly, text, zone)
	if err != nil || !inRange(start) {
		return nil, written.errorf("`%s` is datetime: write a value such as 2025-09-03 or 2025-09-03T14:05:00+09:00", c.Column.Name)
	}
	switch end := start.AddDate(0, 0, 1); c.Operator {
	case Equal:
		return And{with(GreaterOrEqual, start), with(Less, end)}, nil
	case NotEqual:
		return Or{with(Less, start), with(GreaterOrEqual, end)}, nil
	case LessOrEqual:
		return with(Less, end), nil
	case Greater:
		return with(GreaterOrEqual, end), nil
	default:
		return with(c.Operator, start), nil
	}
}
