package model

import (
	"cmp"
	"maps"
)

// LevelPlan is what the verdict needs to know of a level of `via`.
type LevelPlan struct {
	// Expected is as in Plan.
	Expected []string `json:"expected,omitempty"`
	MayVary  bool     `json:"may_vary,omitempty"`
}

// Branch is one list that `via` has read for a start URL: a level's, or one of those that give the rows.
// It has a History of its own, under its ID.
type Branch struct {
	ID string `json:"id"`
	// Level is an index into Plan.Levels, or its length for a list that gives rows.
	Level int `json:"level"`
	BranchPlace
	// Read has no problems or evidence, which are the start URL's.
	Read Read `json:"read"`
}

// BranchPlace is what a run must know of a branch that no link leads to any more.
type BranchPlace struct {
	Start string `json:"start"` // the ID of its start URL
	URL   string `json:"url"`
	// Keys holds the keys of a few of its rows in a snapshot, by which to tell whether other branches now have them.
	Keys []string `json:"keys,omitempty"`
}

// Plus returns the tally of one list that is followed by another.
func (t Tally) Plus(next Tally) Tally {
	sum := t.Clone()
	sum.Items, sum.Rejected, sum.Known = t.Items+next.Items, t.Rejected+next.Rejected, t.Known+next.Known
	sum.Unwanted, sum.Older, sum.Digest = t.Unwanted+next.Unwanted, t.Older+next.Older, t.Digest+next.Digest
	sum.Text = TextTally{Values: t.Text.Values + next.Text.Values, Garbled: t.Text.Garbled + next.Text.Garbled,
		Damage: t.Text.Damage + next.Text.Damage, Seen: cmp.Or(t.Text.Seen, next.Text.Seen)}
	if sum.Fields == nil {
		sum.Fields = maps.Clone(next.Fields)
	} else {
		for name, field := range next.Fields {
			sum.Fields[name] = t.Fields[name].plus(field)
		}
	}
	for name, child := range next.Children {
		if sum.Children == nil {
			sum.Children = map[string]ChildTally{}
		}
		before := t.Children[name]
		sum.Children[name] = ChildTally{Tally: before.Plus(child.Tally), Collision: cmp.Or(before.Collision, child.Collision)}
	}
	return sum
}

func (f FieldTally) plus(next FieldTally) FieldTally {
	gap := next.Gap
	if next.Filled == 0 {
		gap += f.Gap
	}
	return FieldTally{Read: f.Read + next.Read, Filled: f.Filled + next.Filled, Invalid: f.Invalid + next.Invalid,
		Gap: gap, LongestGap: max(f.LongestGap, next.LongestGap, gap), Zero: f.Zero || next.Zero, Relative: f.Relative || next.Relative,
		Seen: cmp.Or(f.Seen, next.Seen), Why: cmp.Or(f.Why, next.Why)}
}
