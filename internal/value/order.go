package value

import "errors"

var errOrder = errors.New("day, month and year could be in more than one order: set `locale:` (such as en-US, en-GB or ko)")

// dateStyle is what settles a date that is all numbers.
type dateStyle struct {
	locale
	stated bool    // the locale is the source's own, which outranks the column
	column *Column // nil unless this is the date that is being read
}

// The conventions of orderTopic, in the order of readings.
var readings = [...]string{"mdy", "dmy", "ymd"}

// roles settles a date that is all numbers: by its only possible reading, the source's locale,
// the other dates of its form, or the page's language.
func (ps parts) roles(style dateStyle) (string, error) {
	shortYear := len(ps) == 3 && ps[2].class == numberPart
	var fitting conventions
	for i, roles := range readings {
		yearLeads := roles == "ymd"
		if (yearLeads && shortYear && ps[0].digits == 2 || !yearLeads && (!shortYear || ps[2].digits == 2)) && ps.as(roles).exists() {
			fitting |= 1 << i
		}
	}
	preferred := -1
	switch o := style.order(); {
	case o == yearFirst && shortYear && ps[0].digits == 2:
		if preferred = 2; style.stated {
			return readings[preferred], nil
		}
		fitting &^= 1 << 1 // or one mistake, such as 25.02.30, would turn every date on the page round
	case o == yearFirst && len(ps) == 3 && !style.stated: // a date that ends with its year is not in this language's order
	case o == dayFirst:
		preferred = 1
	case o != unknownOrder:
		preferred = 0
	}
	if fitting == 0 {
		return readings[0], errNoSuchDay
	}
	q := question{orderTopic, ps.form()}
	if !style.stated || preferred < 0 {
		style.column.observe(q, fitting)
		if agreed := fitting & style.column.answer(q); agreed != 0 {
			fitting = agreed
		}
	}
	if preferred >= 0 && fitting&(1<<preferred) != 0 {
		style.column.assume(q, 1<<preferred)
		return readings[preferred], nil
	}
	found := ""
	for i, roles := range readings {
		switch {
		case fitting&(1<<i) == 0:
		case found != "" && ps.as(found) != ps.as(roles):
			return roles, errOrder
		default:
			found = roles
		}
	}
	return found, nil
}

// form names a numeric date's separator and shape.
func (ps parts) form() string {
	shape := [...]byte{ps[1].gap, 0}
	if len(ps) == 3 {
		shape[1] = ps[2].class
	}
	return string(shape[:])
}
