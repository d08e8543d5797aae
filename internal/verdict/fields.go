package verdict

import (
	"maps"
	"slices"

	"sujip/internal/model"
)

// proven is the run of filled items after which a field that was once missing counts as
// always filled again. Without it, one gap would switch the rule off for years.
const proven = 50

// fieldDoubts returns the doubts about empty fields, then those about invalid values.
func (c *Case) fieldDoubts() []model.Problem {
	tally, base := c.Read.Tally, c.History.Baseline
	var empty, invalid []model.Problem
	for _, name := range slices.Sorted(maps.Keys(tally.Fields)) {
		field, past := tally.Fields[name], base.Fields[name]
		expected := slices.Contains(c.Plan.Expected, name) && !past.EmptyAccepted
		present := field.Filled + field.Invalid
		blank := func(finding model.Finding, count int) {
			empty = append(empty, c.problem(finding, model.Facts{Field: name, Count: count, Of: field.Read}))
		}
		cannotRead := func() {
			if !past.InvalidAccepted {
				invalid = append(invalid, c.problem(unreadable, model.Facts{Field: name, Count: field.Invalid, Of: field.Read, Seen: field.Seen, Why: field.Why}))
			}
		}

		if len(base.Reads) > 0 && field.Read < enough {
			switch gap := gapAcrossReads(field, past); {
			case !expected || gap < running || (past.Optional && past.Streak < proven):
			case field.Invalid > 0:
				cannotRead()
			default:
				blank(emptyRunning, gap)
			}
			continue
		}
		switch {
		case expected && present == 0:
			blank(alwaysEmpty, field.Read)
		case expected && 2*present < field.Read && wasFull(past) && !c.Plan.Fields[name].MayVary:
			blank(mostlyEmpty, field.Read-present)
		case mostlyInvalid(field):
			cannotRead()
		}
	}
	return append(empty, invalid...)
}

// textDoubts needs no stored rows, so it guards a first read too.
func (c *Case) textDoubts() []model.Problem {
	if text := c.Read.Tally.Text; isGarbled(c.Read.Tally) && !c.accepted(garbledPage) {
		return []model.Problem{c.problem(garbledPage, model.Facts{Count: text.Garbled, Of: text.Values, Seen: text.Seen})}
	}
	return nil
}

// Garbled returns the problem of a page whose texts are garbled, for a look that has no history, or nil.
func Garbled(plan *model.Plan, tally model.Tally) *model.Problem {
	if doubts := (&Case{Plan: plan, Read: &model.Read{Tally: tally}}).textDoubts(); len(doubts) > 0 {
		return &doubts[0]
	}
	return nil
}

// isGarbled lets a stray bad byte pass, and one bad value among many items.
func isGarbled(tally model.Tally) bool {
	text := tally.Text
	return 2*text.Garbled > text.Values && text.Damage >= running && (text.Garbled >= running || 2*text.Garbled >= tally.Items)
}

// gapAcrossReads joins gaps only through reads in which no item had the field. Otherwise one
// sold-out product, seen on three days, would count as three items.
func gapAcrossReads(field model.FieldTally, past model.FieldBaseline) int {
	if field.Filled == 0 {
		return past.Gap + field.Read
	}
	return field.LongestGap
}

func wasFull(past model.FieldBaseline) bool {
	read, filled := 0, 0
	for _, fill := range past.Fills {
		read, filled = read+fill.Read, filled+fill.Filled
	}
	return read > 0 && 10*filled >= 9*read
}

// mostlyInvalid lets one or two odd values pass in a field that most items leave empty.
func mostlyInvalid(field model.FieldTally) bool {
	return field.Invalid > field.Filled && (field.Invalid >= running || 2*field.Invalid > field.Read)
}

func learnField(past model.FieldBaseline, field model.FieldTally, accept bool) model.FieldBaseline {
	past.Fills = latest(past.Fills, model.Fill{Read: field.Read, Filled: field.Filled + field.Invalid}, remembered)
	past.Zero = past.Zero || field.Zero
	past.EmptyAccepted = (accept || past.EmptyAccepted) && field.Filled+field.Invalid == 0
	past.InvalidAccepted = (accept || past.InvalidAccepted) && field.Invalid > field.Filled
	switch {
	case field.Filled == 0:
		past.Gap += field.Read
	case field.Filled < field.Read:
		past.Optional, past.Streak, past.Gap = true, 0, 0
	case past.Gap > 0:
		past.Optional, past.Streak, past.Gap = true, field.Read, 0
	default:
		past.Streak += field.Read
	}
	return past
}
