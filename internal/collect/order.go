package collect

import (
	"cmp"

	"sujip/internal/model"
)

// order watches where a list puts its new items, since an early stop is only safe if that is at its head.
type order struct {
	*startURL
	dates []dateTrend
	// Among the items so far: some was known; an unknown one on the first page came before a known one; the last was unknown.
	known, unknownAtHead, newAtHead, newAtEnd bool
	// shifted counts the pages with unknown items, by which all later items have moved on.
	shifted, lastShifted int
}

// dateTrend counts the steps from one item's date to the next.
type dateTrend struct {
	field, last  string
	rises, falls int
}

func newOrder(s *startURL) *order {
	o := &order{startURL: s}
	if s.source.Pages == nil {
		return o
	}
	for _, output := range s.source.Outputs {
		since := s.source.Since
		if since != nil && output.Name == since.Field || since == nil && output.InList && (output.Type == model.Date || output.Type == model.DateTime) {
			o.dates = append(o.dates, dateTrend{field: output.Name})
		}
	}
	return o
}

// addDates takes the items in the list's order. Canonical dates sort as their texts do.
func (o *order) addDates(item model.Item) {
	for i := range o.dates {
		trend := &o.dates[i]
		v := item[trend.field]
		if !v.IsSet() {
			continue
		}
		if trend.last != "" && v.Text > trend.last {
			trend.rises++
		} else if v.Text < trend.last {
			trend.falls++
		}
		trend.last = v.Text
	}
}

func (o *order) addItem(known bool, page int) {
	if o.newAtEnd = !known && o.known; known {
		o.known, o.newAtHead = true, o.unknownAtHead
		return
	}
	if o.unknownAtHead = o.unknownAtHead || page == 1; page != o.lastShifted {
		o.shifted, o.lastShifted = o.shifted+1, page
	}
}

// byDates allows for the step from a block of pinned rows to the others.
func (o *order) byDates() (found model.Order) {
	for _, trend := range o.dates {
		if trend.falls > 0 && trend.falls >= 2*trend.rises {
			return model.NewestFirst
		}
		if trend.rises > 1 && trend.rises > 2*trend.falls {
			found = model.OldestFirst
		}
	}
	return found
}

// shown returns the order that this read has shown, if any.
func (o *order) shown(ending model.Ending) model.Order {
	switch dates := o.byDates(); {
	case dates != "" || o.source.Pages == nil || !o.gapless():
		return dates
	case o.newAtHead:
		return model.NewestFirst
	case o.newAtEnd && ending == model.Whole:
		return model.OldestFirst
	}
	return ""
}

// stopsAtOlder reports whether a page of only older items means that all later ones are older too.
func (o *order) stopsAtOlder() bool {
	return cmp.Or(o.byDates(), o.history.Order) == model.NewestFirst
}

// stopsAtKnown reports whether a page of only known items means that all later ones are known too.
func (o *order) stopsAtKnown(page int) bool {
	if !o.source.Mode.SkipsKnown() || !o.resumable() || o.history.MissedTo > 0 && page < o.history.MissedTo+o.shifted {
		return false
	}
	shown := o.shown("")
	return shown == model.NewestFirst || shown == "" && o.trustsHead()
}
