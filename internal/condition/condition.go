package condition

import (
	"math/big"
	"strings"

	"sujip/internal/model"
)

// Condition is a checked tree of And, Or, Comparison, New, Removed, Changed and Moved. Its columns are among those
// that it was parsed with, and its values are canonical for their types, so they can be bound as parameters.
type Condition interface {
	// Holds reports whether a row meets the condition. It is safe for concurrent use.
	Holds(row Row) bool
}

// Row is a row before and after a run. Before is nil for a new row, and After for a removed one.
// A value that is not set counts as null.
type Row struct{ Before, After model.Item }

// Operator is how a Comparison compares. All but Contains are spelt as in SQL.
type Operator string

// The operators.
const (
	Equal          Operator = "="
	NotEqual       Operator = "!="
	Less           Operator = "<"
	LessOrEqual    Operator = "<="
	Greater        Operator = ">"
	GreaterOrEqual Operator = ">="
	Contains       Operator = "~" // whatever the letters' case
)

type (
	// And holds if both sides do.
	And struct{ Left, Right Condition }
	// Or holds if either side does.
	Or struct{ Left, Right Condition }

	// Comparison compares a field with a value. As in SQL, a null field meets none, not even NotEqual.
	// Only Equal and NotEqual take a null Value, and then stand for IS NULL and IS NOT NULL.
	// A removed row is compared as it last was.
	Comparison struct {
		Column   model.Column
		Operator Operator
		Value    model.Value
	}

	// New holds for a row that was added.
	New struct{}
	// Removed holds for a row that was removed.
	Removed struct{}
	// Changed holds for a row that stays, and whose field has another value, or has gained or lost one.
	Changed struct{ Column model.Column }
	// Moved holds for a number that dropped, or rose, by at least so much.
	Moved struct {
		Column  model.Column
		Rose    bool
		By      *big.Rat
		Percent bool // By is in hundredths of the earlier value
	}
)

// Holds implements Condition.
func (c And) Holds(row Row) bool { return c.Left.Holds(row) && c.Right.Holds(row) }

// Holds implements Condition.
func (c Or) Holds(row Row) bool { return c.Left.Holds(row) || c.Right.Holds(row) }

// Holds implements Condition.
func (New) Holds(row Row) bool { return row.Before == nil && row.After != nil }

// Holds implements Condition.
func (Removed) Holds(row Row) bool { return row.Before != nil && row.After == nil }

// Holds implements Condition.
func (c Changed) Holds(row Row) bool {
	before, after := row.Before[c.Column.Name], row.After[c.Column.Name]
	return row.Before != nil && row.After != nil && (before.IsSet() != after.IsSet() || after.IsSet() && before.Text != after.Text)
}

// Holds implements Condition.
func (c Moved) Holds(row Row) bool {
	before, after := numberOf(row.Before[c.Column.Name]), numberOf(row.After[c.Column.Name])
	if before == nil || after == nil {
		return false
	}
	moved, least := new(big.Rat).Sub(before, after), c.By
	if c.Rose {
		moved.Neg(moved)
	}
	if c.Percent {
		least = new(big.Rat).Mul(before.Abs(before), c.By)
		least.Quo(least, big.NewRat(100, 1))
	}
	return moved.Sign() > 0 && moved.Cmp(least) >= 0
}

// Holds implements Condition.
func (c Comparison) Holds(row Row) bool {
	v := row.After[c.Column.Name]
	if row.After == nil {
		v = row.Before[c.Column.Name]
	}
	switch {
	case !c.Value.IsSet():
		return v.IsSet() == (c.Operator == NotEqual)
	case !v.IsSet():
		return false
	case c.Operator == Contains:
		return strings.Contains(Fold(v.Text), Fold(c.Value.Text))
	case !c.Column.Type.Numeric():
		return c.Operator.accepts(strings.Compare(v.Text, c.Value.Text)) // canonical dates sort as text
	}
	have, want := numberOf(v), numberOf(c.Value)
	return have != nil && want != nil && c.Operator.accepts(have.Cmp(want))
}

func (o Operator) accepts(order int) bool {
	switch {
	case order < 0:
		return o == Less || o == LessOrEqual || o == NotEqual
	case order > 0:
		return o == Greater || o == GreaterOrEqual || o == NotEqual
	default:
		return o == Equal || o == LessOrEqual || o == GreaterOrEqual
	}
}

// numberOf returns nil for a value that is not a number: SQLite lets a user put any text into a typed column.
func numberOf(v model.Value) *big.Rat {
	if !v.IsSet() {
		return nil
	}
	return readDecimal(v.Text)
}
