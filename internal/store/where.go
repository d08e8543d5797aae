package store

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sujip/internal/condition"
	"sujip/internal/model"
)

// test is a part of a WHERE clause.
type test struct {
	sql  string
	args []any
	// loose says that it also passes rows which the question does not want, so that each must be looked at again.
	loose bool
	// column is set where the test is about that column alone.
	column string
}

func (t test) join(word string, other test) test {
	if t.column != other.column {
		t.column = ""
	}
	return test{"(" + t.sql + " " + word + " " + other.sql + ")", slices.Concat(t.args, other.args), t.loose || other.loose, t.column}
}

func isText(t model.Type) bool {
	return !t.Numeric() && t != model.Date && t != model.DateTime && t != model.Bool
}

// textColumns returns the fields that a search looks in.
func (t Table) textColumns() []model.Column {
	return slices.DeleteFunc(slices.Clone(t.Columns), func(c model.Column) bool { return !isText(c.Type) })
}

// conjuncts returns the parts of a condition that must all hold.
func conjuncts(c condition.Condition) []condition.Condition {
	switch c := c.(type) {
	case nil:
		return nil
	case condition.And:
		return append(conjuncts(c.Left), conjuncts(c.Right)...)
	}
	return []condition.Condition{c}
}

// testOf makes SQL of a condition. The language has no `not`, so a loose part can only let more rows through.
func (d *dialect) testOf(c condition.Condition) (test, error) {
	both := func(left condition.Condition, word string, right condition.Condition) (test, error) {
		first, firstErr := d.testOf(left)
		second, secondErr := d.testOf(right)
		return first.join(word, second), cmp.Or(firstErr, secondErr)
	}
	switch c := c.(type) {
	case condition.And:
		return both(c.Left, "AND", c.Right)
	case condition.Or:
		return both(c.Left, "OR", c.Right)
	case condition.Comparison:
		return d.comparison(c)
	}
	return test{}, fmt.Errorf("stored rows cannot be asked for %T", c)
}

func (d *dialect) comparison(c condition.Comparison) (test, error) {
	name, key := d.quote(c.Column.Name), d.sortKey(c.Column)
	t := test{sql: key + " IS NOT NULL", column: c.Column.Name}
	switch {
	case !c.Value.IsSet():
		if c.Operator == condition.Equal {
			t.sql = key + " IS NULL"
		}
	case c.Operator == condition.Contains:
		sql, arg := d.asking.mayContain(name, condition.Fold(c.Value.Text))
		t.sql, t.args, t.loose = sql, []any{arg}, true
	case isText(c.Column.Type):
		// MySQL and SQL Server take more texts for equal than are: those that differ in spaces at the end, or in case.
		if t.loose = true; c.Operator == condition.Equal {
			t.sql, t.args = name+" = ?", []any{c.Value.Text}
		}
	case c.Column.Type.Numeric() && !d.holdsExactly(c.Value.Text):
		t.loose = true
	default:
		arg, err := d.bind(c.Column.Type, c.Value)
		if err != nil {
			return t, fmt.Errorf("compare %s: %w", c.Column.Name, err)
		}
		t.sql, t.args = key+" "+string(c.Operator)+" "+d.mark(c.Column.Type), []any{arg}
		if d.untyped && c.Column.Type.Numeric() { // A word in such a column counts as greater than any number.
			t.sql = "(" + t.sql + " AND typeof(" + name + ") IN ('integer', 'real'))"
		}
	}
	return t, nil
}

// holdsExactly reports whether the database can take a decimal without changing it.
func (d *dialect) holdsExactly(decimal string) bool {
	whole, places, _ := strings.Cut(strings.TrimPrefix(decimal, "-"), ".")
	return len(whole) < 20 && len(places) < 19 && d.decimal(decimal) == decimal
}

func (d *dialect) mark(t model.Type) string {
	if t == model.Number || t == model.Price {
		return cmp.Or(d.asking.decimalMark, "?")
	}
	return "?"
}

// sortKey returns the expression that a column is sorted and indexed by. It is null just where the column is.
func (d *dialect) sortKey(column model.Column) string {
	if isText(column.Type) {
		return fmt.Sprintf(d.asking.textKey, d.quote(column.Name))
	}
	return fmt.Sprintf(cmp.Or(d.asking.compared[column.Type], "%s"), d.quote(column.Name))
}

// searchTest passes the rows that may have all the words. No database reads entities, so it passes any text that has one.
func (d *dialect) searchTest(table Table, search condition.Search) test {
	names := d.names(table.textColumns())
	if len(names) == 0 {
		return test{sql: "1 = 0"}
	}
	// SQL Server joins no fewer than two texts, and PostgreSQL gives a function no more than 100 arguments.
	text := "CONCAT_WS(' ', '', " + strings.Join(names, ", ") + ")"
	if len(names) > 90 {
		return test{sql: "1 = 1", loose: true}
	}
	var parts []string
	var args []any
	for _, word := range longest(search, 4) {
		sql, arg := d.asking.mayContain(text, word)
		parts, args = append(parts, sql), append(args, arg)
	}
	return test{sql: "(" + strings.Join(parts, " AND ") + " OR " + text + " LIKE '%&%;%')", args: args, loose: true}
}

// longest returns at most n texts, the longest first. Those rule out the most rows.
func longest(texts []string, n int) []string {
	sorted := slices.SortedStableFunc(slices.Values(texts), func(a, b string) int { return len(b) - len(a) })
	return sorted[:min(n, len(sorted))]
}
