package value

import (
	"slices"
	"strings"

	"sujip/internal/model"
)

// Column gathers what one field's values on one page show about how they are written: 37.5665 shows that
// the dot of 37.566 is a decimal point. Read each value with it, and once more if Settle says so.
// Ordinary lists are read once. The zero Column is ready for use, and a nil one learns nothing.
type Column struct {
	findings []finding
	invalid  bool // some value was left open
}

// conventions is a set of the ways to answer one question.
type conventions uint8

const anyConvention = ^conventions(0)

// question is something that a value may leave open. Only values of one form answer for each other.
type question struct {
	topic topic
	form  string // a currency's sign, or a date's shape
}

type topic uint8

const (
	decimalTopic topic = iota
	bracketTopic
	orderTopic
)

type finding struct {
	question
	possible conventions // those that fit every value so far
	settled  conventions // possible, as it was after the last full reading
	assumed  conventions // those by which open values were read
}

// find returns nil past a number of forms that no real column has.
func (c *Column) find(q question) *finding {
	const mostForms = 32
	if c == nil {
		return nil
	}
	for i := range c.findings {
		if c.findings[i].question == q {
			return &c.findings[i]
		}
	}
	if len(c.findings) == mostForms {
		return nil
	}
	c.findings = append(c.findings, finding{question: q, possible: anyConvention, settled: anyConvention})
	return &c.findings[len(c.findings)-1]
}

// observe notes that a value fits only these conventions.
func (c *Column) observe(q question, fitting conventions) {
	if f := c.find(q); f != nil {
		f.possible &= fitting
	}
}

// answer returns the conventions that fit all the values, or any if they disagree or are not yet known.
func (c *Column) answer(q question) conventions {
	if f := c.find(q); f != nil {
		return f.settled
	}
	return anyConvention
}

// assume notes the convention by which an open value was read.
func (c *Column) assume(q question, used conventions) {
	if f := c.find(q); f != nil {
		f.assumed |= used
	}
}

// Settle ends a reading of the values, and reports whether what they showed would change one of them.
func (c *Column) Settle() bool {
	changes := false
	for i := range c.findings {
		f := &c.findings[i]
		if f.possible != 0 && f.possible != f.settled {
			changes = changes || c.invalid || f.assumed&^f.possible != 0
			f.settled = f.possible
		}
		f.assumed = 0
	}
	c.invalid = false
	return changes
}

// ReadAll reads the values that one field has on one page, each in the context of the others.
func ReadAll(t model.Type, texts []string, c Context) []model.Value {
	c.Column = &Column{}
	values := make([]model.Value, len(texts))
	for again := true; again; again = c.Column.Settle() {
		for i, text := range texts {
			values[i] = Read(t, text, c)
		}
	}
	return values
}

// Needs returns the source's key that would settle an invalid value, "locale" or "timezone", or else "".
func Needs(v model.Value) string {
	keys := []string{"locale", "timezone"}
	if i := slices.IndexFunc(keys, func(key string) bool { return strings.Contains(v.Why, ": set `"+key+":`") }); i >= 0 {
		return keys[i]
	}
	return ""
}
