package condition

import "slices"

// ComesToMeet reports whether a row meets the condition now, and either did not before or does so by something
// that has just happened to it. So `price < 100` holds once as the price falls, and `changed price` at each change.
func ComesToMeet(c Condition, row Row) bool {
	met := row.Before != nil && c.Holds(Row{Before: row.Before, After: row.Before})
	return c.Holds(row) && (!met || holdsByEvent(c, row))
}

func holdsByEvent(c Condition, row Row) bool {
	switch c := c.(type) {
	case And:
		return c.Holds(row) && (holdsByEvent(c.Left, row) || holdsByEvent(c.Right, row))
	case Or:
		return holdsByEvent(c.Left, row) || holdsByEvent(c.Right, row)
	case Comparison:
		return false
	default:
		return c.Holds(row)
	}
}

// Clauses returns what a condition joins with `and` and `or`, in the order written.
func Clauses(c Condition) []Condition {
	switch c := c.(type) {
	case And:
		return append(Clauses(c.Left), Clauses(c.Right)...)
	case Or:
		return append(Clauses(c.Left), Clauses(c.Right)...)
	default:
		return []Condition{c}
	}
}

// FieldsOf returns the fields that a condition names, each once.
func FieldsOf(c Condition) (names []string) {
	for _, clause := range Clauses(c) {
		var name string
		switch clause := clause.(type) {
		case Comparison:
			name = clause.Column.Name
		case Changed:
			name = clause.Column.Name
		case Moved:
			name = clause.Column.Name
		}
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
