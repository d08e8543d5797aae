package verdict

import (
	"maps"
	"math"
	"slices"

	"sujip/internal/model"
)

const (
	// changeReads is for how many reads a field's changes are remembered, and rememberedChanges how many of each read's.
	changeReads, rememberedChanges = 8, 16
	commonValues                   = 4
	// neverEmpty is the run of filled items after which a field that loses a third of its values is in doubt.
	neverEmpty = 100
)

// fieldCase is one field's changes, beside its past.
type fieldCase struct {
	*fieldChanges
	column model.Column
	rows   int // in which it could have changed
	past   model.ChangeBaseline
	fill   model.FieldBaseline
}

// pattern is one way in which a field's changes are unlike those of real values.
type pattern struct {
	finding model.Finding
	occurrences
	seen string
}

func (c *Case) fieldCase(column model.Column) fieldCase {
	f := fieldCase{fieldChanges: c.Changes.fields[column.Name], column: column,
		past: c.History.Baseline.Changes[column.Name], fill: c.History.Baseline.Fields[column.Name]}
	if f.fieldChanges == nil {
		f.fieldChanges = new(fieldChanges)
	}
	f.rows = max(f.changed, min(c.Changes.Compared-f.emptied.count, c.Read.Tally.Fields[column.Name].Filled)) + f.emptied.count
	return f
}

func (c *Case) valueDoubts() []model.Problem {
	var doubts []model.Problem
	reading, reported := c.History.Reading, map[string]bool{}
	for _, column := range c.Plan.Columns {
		if c.Changes.fields[column.Name] == nil || c.Plan.Fields[column.Name].MayVary || reported[column.Name] {
			continue
		}
		f := c.fieldCase(column)
		var found []pattern
		switch lost := (pattern{finding: emptied, occurrences: f.emptied}); {
		case reading.Edited(c.Plan, column.Name):
			if lost.count > 0 && (lost.count == f.rows || lost.count >= running && 2*lost.count > f.rows) {
				found = []pattern{lost}
			}
		case reading.Outdated(c.Plan):
		case slices.Contains(c.Plan.Expected, column.Name) && !f.fill.Optional && f.fill.Streak >= neverEmpty && lost.count >= enough && 3*lost.count >= f.rows:
			found = []pattern{lost}
		default:
			found = slices.DeleteFunc(f.patterns(), func(p pattern) bool { return f.past.Usual[p.finding] > 0 })
		}
		if len(found) > 0 {
			p := found[0]
			facts := model.Facts{Field: column.Name, Count: p.count, Of: f.rows, Seen: p.seen, Examples: p.examples}
			if p.other != "" {
				facts.Names, reported[p.other] = []string{p.other}, p.finding == swapped
			}
			doubts = append(doubts, c.problem(p.finding, facts))
		}
	}
	return doubts
}

// many reports whether so many rows are at least the given percentage, and more than chance. A short list needs all its rows.
func (f fieldCase) many(count, percent int) bool {
	return count >= 5 && 100*count >= percent*f.rows || count >= running && count == f.rows
}

// patterns returns all that are shown by enough rows, the most telling first.
func (f fieldCase) patterns() []pattern {
	var found []pattern
	single := func(finding model.Finding, percent int, holds bool) {
		if o := f.fieldChanges.patterns[finding]; o != nil && holds && f.many(o.count, percent) {
			found = append(found, pattern{finding: finding, occurrences: *o})
		}
	}
	single(swapped, 20, true)
	single(garbled, 15, true)
	if top := commonest(f.frequent); f.collapses(top) {
		found = append(found, pattern{finding: collapsed, occurrences: top.occurrences, seen: top.examples[0].After})
	}
	for _, s := range f.jumps {
		// A new unit moves every value by the same factor. A burst of real growth does not.
		if f.many(s.exact, 10) || f.many(s.count, 25) && s.deviation() < 0.15 {
			found = append(found, pattern{finding: rescaled, occurrences: s.occurrences})
		}
	}
	single(copied, 50, true)
	// A few states, such as "in stock" and "sold out", may well be written in different scripts.
	varied := len(f.fresh.hashes) >= min(5, f.changed)
	single(otherScript, 25, varied)
	// The same ending gone from every row is a label that was taken off.
	if cut := f.fieldChanges.patterns[truncated]; cut != nil {
		single(truncated, 25, 2*commonest(f.cutEnds).count <= cut.count)
	}
	single(shuffled, 50, !f.shortKeys)
	if f.column.Type == model.Text && f.largest == 0 && !f.shortKeys && f.changed >= enough && 2*f.changed >= f.rows &&
		20*len(f.fresh.hashes) >= 19*f.fresh.seen && 4*f.after.Shared(f.before) >= 3*len(f.after) {
		found = append(found, pattern{finding: shuffled, occurrences: occurrences{count: f.changed, examples: f.examples}})
	}
	if back, ordinary := f.returns(); varied && !ordinary && back.count >= 8 && 2*back.count >= f.changed && f.many(back.count, 15) {
		found = append(found, pattern{finding: wentBack, occurrences: back})
	}
	return found
}

// collapses reports whether values that differed would all become this one.
func (f fieldCase) collapses(top *frequentValue) bool {
	if top.count < running || len(top.old.hashes) < min(5, top.count) {
		return false
	}
	// A state that rows have reached before, such as "closed" or no stock, may be reached by many at once.
	known := slices.Contains(f.past.Common, top.hash)
	weighty := top.old.mostly() && 2*top.weighty > top.count
	switch value := top.examples[0].After; {
	case f.column.Type == model.Date || f.column.Type == model.DateTime:
		// Many rows are updated on one day, or have their deadline put off to one.
		return 2*top.backward > top.count && f.many(top.count, 30) || f.many(top.count, 90) && !f.volatile()
	case f.column.Type.Numeric() && value == "0":
		// A small count, such as stock, runs down to nothing. A price or a large number does not.
		switch known = known || f.fill.Zero; {
		case weighty && !known:
			return f.many(top.count, 10)
		case weighty || !known:
			return f.many(top.count, 50)
		}
		return f.many(top.count, 90)
	case f.column.Type.Numeric():
		// A clearance puts part of a shop at one price.
		return f.many(top.count, 80) || !known && f.many(top.count, 50)
	case f.column.Type == model.Bool:
		return false
	}
	return f.many(top.count, 80) || !known && (f.many(top.count, 50) || weighty && f.many(top.count, 10))
}

// volatile reports whether the field has changed in most rows at each of the last two reads.
func (f fieldCase) volatile() bool {
	rates := f.past.Rates
	return len(rates) >= 2 && min(rates[len(rates)-1], rates[len(rates)-2]) >= 50
}

// Volatile reports whether a field usually changes in most rows, so that it says nothing of which row an item is.
func Volatile(history model.History, field string) bool {
	return median(history.Baseline.Changes[field].Rates) >= 50
}

// returns estimates how many rows would go back to a value that they had in the latest reads. It is ordinary for prices
// to go back up when a sale ends, for a single rise to be taken back, and for small numbers such as ranks to recur.
func (f fieldCase) returns() (back occurrences, ordinary bool) {
	var share float64
	var moves [3]int
	for _, replaced := range f.past.Replaced {
		var tested, hits int
		for _, a := range f.arrivals {
			if !replaced.Covers(a.hash, rememberedChanges) {
				break
			}
			if tested++; replaced.Has(a.hash) {
				hits++
				moves[a.move]++
				back.add(a.at)
			}
		}
		if tested > 0 {
			share += float64(hits) / float64(tested)
		}
	}
	hits := back.count
	if back.count = int(min(share, 1) * float64(f.changed)); hits < running {
		back.count = 0
	}
	small := f.largest > 0 && f.largest <= float64(2*f.rows)
	return back, small || 10*moves[up] >= 9*hits || 10*moves[down] >= 9*hits && !f.volatile()
}

func (c *Case) learnChanges() map[string]model.ChangeBaseline {
	if c.Changes.Compared == 0 {
		return c.History.Baseline.Changes
	}
	next := map[string]model.ChangeBaseline{}
	for _, column := range c.Plan.Columns {
		f := c.fieldCase(column)
		// What a new definition or reader changes says nothing of the site.
		if reading := c.History.Reading; reading.Edited(c.Plan, column.Name) || reading.Outdated(c.Plan) {
			continue
		}
		if past := f.learn(); len(past.Usual) > 0 || slices.Max(past.Rates) > 0 || len(past.Common) > 0 {
			next[column.Name] = past
		}
	}
	return next
}

func (f fieldCase) learn() model.ChangeBaseline {
	past := f.past
	past.Rates = latest(past.Rates, int(math.Ceil(100*float64(f.changed)/float64(max(1, f.rows)))), changeReads)
	past.Usual = maps.Clone(past.Usual)
	for finding := range past.Usual {
		if past.Usual[finding]--; past.Usual[finding] == 0 {
			delete(past.Usual, finding)
		}
	}
	if f.changed == 0 {
		return past
	}
	past.Replaced = latest(past.Replaced, f.replaced, changeReads)
	if top := commonest(f.frequent); top.count > 1 && len(top.old.hashes) > 1 && !slices.Contains(past.Common, top.hash) {
		past.Common = latest(past.Common, top.hash, commonValues)
	}
	shown := f.patterns()
	// Values that move among a few levels go back all the time, and do so a little before they do so a lot.
	if back, ordinary := f.returns(); !ordinary && back.count > 0 && 6*back.count >= f.changed {
		shown = append(shown, pattern{finding: wentBack})
	}
	for _, p := range shown {
		if past.Usual == nil {
			past.Usual = map[model.Finding]int{}
		}
		past.Usual[p.finding] = changeReads
	}
	return past
}

// Together judges the changes of a source's small reads as one, since 200 start URLs with an item each show
// nothing one by one. It returns the doubts, and the history that the source keeps for this if there are none.
func Together(c *Case) ([]model.Problem, model.History) {
	next := c.History
	if doubts := c.valueDoubts(); len(doubts) > 0 && !c.Accept {
		return doubts, next
	}
	next.Baseline.Changes = c.learnChanges()
	next.Baseline.Fields = map[string]model.FieldBaseline{}
	for _, column := range c.Plan.Columns {
		if c.History.Baseline.Fields[column.Name].Zero || c.Read.Tally.Fields[column.Name].Zero {
			next.Baseline.Fields[column.Name] = model.FieldBaseline{Zero: true}
		}
	}
	return nil, next
}

// Small reports whether a read has too few items for its changes to be judged alone.
func Small(tally model.Tally) bool { return tally.Items < enough }

// Touches reports whether the read would change the field.
func (c *Changes) Touches(field string) bool { return c.fields[field] != nil }
