package condition

import (
	"math/big"
	"slices"
	"strings"
	"time"

	"sujip/internal/model"
)

// Scope is what a condition may speak of.
type Scope struct {
	Columns []model.Column
	// Events allows `new`, `removed`, `changed`, `dropped` and `rose`. Without it, the tree has only And, Or and Comparison.
	Events bool
	// Zone is that of a day or a time that states none. It is UTC if nil.
	Zone *time.Location
}

var logic = operators{"or": 1, "and": 2}

// clauseParser reads a condition, and checks each clause as it goes.
type clauseParser struct {
	*parser
	Scope
}

// Parse reads a condition, such as `price < 50000 and (title ~ "oat flour" or new)`. Its error is a *SyntaxError.
func Parse(text string, scope Scope) (Condition, error) {
	tokens, err := newParser(text)
	if err != nil {
		return nil, err
	}
	p := &clauseParser{tokens, scope}
	c, err := p.clauses()
	if err != nil {
		return nil, err
	}
	if p.peek().kind != endToken {
		return nil, p.unjoined("`and` or `or`")
	}
	return c, nil
}

func (p *clauseParser) clauses() (Condition, error) {
	return binary(p.parser, logic, 1, p.clause, func(operator token, left, right Condition) Condition {
		if operator.says("and") {
			return And{left, right}
		}
		return Or{left, right}
	})
}

func (p *clauseParser) unjoined(wanted string) error {
	t := p.peek()
	if t.kind == nameToken || t.kind == numberToken {
		return t.errorf("%s is needed before %s; put a value that has spaces in quotes", wanted, t)
	}
	return t.errorf("%s is needed before %s", wanted, t)
}

// clause tells an event from a field by what follows it, so that a field may be called `new`.
func (p *clauseParser) clause() (Condition, error) {
	first := p.take()
	switch next := p.peek(); {
	case first.is("("):
		inner, err := p.clauses()
		if err == nil && !p.skip(")") {
			err = p.unjoined("`and`, `or` or `)`")
		}
		return inner, err
	case next.compares():
		return p.comparison(first)
	case next.says("dropped") || next.says("rose"):
		return p.moved(first)
	case first.says("new"):
		return New{}, p.allowEvent(first)
	case first.says("removed"):
		return Removed{}, p.allowEvent(first)
	case first.says("changed"):
		if err := p.allowEvent(first); err != nil {
			return nil, err
		}
		column, err := p.column(p.take())
		return Changed{column}, err
	default:
		if _, err := p.column(first); err != nil {
			return nil, err
		}
		return nil, next.errorf("one of = != < <= > >= ~ is needed before %s", next)
	}
}

func (p *clauseParser) allowEvent(word token) error {
	if !p.Events {
		return word.errorf("%s is something that happens in a run, and only comparisons can be used here", word)
	}
	return nil
}

func (p *clauseParser) find(name string) int {
	return slices.IndexFunc(p.Columns, func(c model.Column) bool { return strings.EqualFold(c.Name, name) })
}

func (p *clauseParser) column(name token) (model.Column, error) {
	if at := p.find(name.text); at >= 0 {
		return p.Columns[at], nil
	}
	if name.kind != nameToken {
		return model.Column{}, name.errorf("a field's name is needed before %s", name)
	}
	names := make([]string, len(p.Columns))
	for i, column := range p.Columns {
		names[i] = column.Name
	}
	return model.Column{}, name.errorf("there is no field %s; choose from %s", name, strings.Join(names, ", "))
}

// moved reads what follows the field in `price dropped 10%`, `price rose 500` and `price dropped`.
func (p *clauseParser) moved(name token) (Condition, error) {
	verb := p.take()
	if err := p.allowEvent(verb); err != nil {
		return nil, err
	}
	column, err := p.column(name)
	if err != nil {
		return nil, err
	}
	if !column.Type.Numeric() {
		return nil, verb.errorf("%s needs a number, and %s is %s: write `changed %s`", verb, name, column.Type, column.Name)
	}
	moved := Moved{Column: column, Rose: verb.says("rose"), By: new(big.Rat)}
	if p.peek().kind == numberToken {
		moved.By.SetString(p.take().text)
		moved.Percent = p.skip("%")
	}
	return moved, nil
}
