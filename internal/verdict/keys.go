package verdict

import (
	"slices"

	"sujip/internal/model"
)

// Moves is about the items that are new by key, and yet have the values of stored rows.
type Moves struct {
	Count    int
	Examples []model.Example
	// Field is the part of the key that changed, and Parameters the query parameters in which it did, if that is all.
	Field      string
	Parameters []string
	// Steady is a field that tells the items apart and did not change.
	Steady string
}

// MostlyNew reports whether so much of a read is new by key that the stored rows are worth searching for it.
func MostlyNew(changes *Changes, tally model.Tally) bool {
	return changes.New >= running && changes.New > changes.Compared+tally.Known
}

// KeysChanged reports whether most of a read's items are stored rows under new keys.
func KeysChanged(changes *Changes, tally model.Tally) bool {
	moved := changes.Moves.Count
	return moved >= running && 2*moved > changes.New+changes.Compared+tally.Known
}

func (c *Case) keyDoubts() []model.Problem {
	var doubts []model.Problem
	if moves := c.Changes.Moves; KeysChanged(&c.Changes, c.Read.Tally) {
		finding := newKeys
		facts := model.Facts{Field: moves.Field, Count: moves.Count, Of: c.Read.Tally.Items, Names: []string{moves.Steady}, Examples: moves.Examples}
		if len(moves.Parameters) > 0 {
			finding, facts.Names = newParameters, moves.Parameters
		}
		doubts = append(doubts, c.problem(finding, facts))
	}
	if found := c.Read.Collision; found != nil && !c.accepted(collision) {
		doubts = append(doubts, c.problem(collision, model.Facts{
			Field: found.Field, Count: found.Items, Names: append(slices.Clone(c.Plan.Key), found.Field), Examples: found.Examples}))
	}
	return doubts
}
