package condition

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// The limits of a text: its characters, and how deep its brackets, calls and signs lie inside each other.
const (
	MaxLength = 1000
	MaxDepth  = 32
)

// operators gives each binary operator its precedence. The higher binds tighter, and all group from the left.
type operators map[string]int

// parser holds the tokens that are still to be read. Its last is an endToken, which is never used up.
type parser struct {
	tokens []token
	depth  int
}

func newParser(text string) (*parser, error) {
	if utf8.RuneCountInString(text) > MaxLength {
		return nil, &SyntaxError{Column: MaxLength + 1, Message: fmt.Sprintf("it passes the limit of %d characters", MaxLength)}
	}
	tokens, err := lex(text)
	return &parser{tokens: tokens}, err
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) take() token {
	t := p.tokens[0]
	if t.kind != endToken {
		p.tokens = p.tokens[1:]
	}
	return t
}

// skip takes the next token if it is that symbol.
func (p *parser) skip(symbol string) bool {
	found := p.peek().is(symbol)
	if found {
		p.take()
	}
	return found
}

// binary reads operands and the operators between them, down to that precedence.
func binary[T any](p *parser, known operators, lowest int, operand func() (T, error), join func(token, T, T) T) (T, error) {
	left, err := nested(p, operand)
	for err == nil && known[strings.ToLower(p.peek().text)] >= lowest {
		operator := p.take()
		var right T
		right, err = binary(p, known, known[strings.ToLower(operator.text)]+1, operand, join)
		left = join(operator, left, right)
	}
	return left, err
}

// nested reads an operand, unless it lies too deep.
func nested[T any](p *parser, operand func() (T, error)) (T, error) {
	if p.depth > MaxDepth {
		var none T
		return none, p.peek().errorf("it is nested more than %d deep", MaxDepth)
	}
	p.depth++
	defer func() { p.depth-- }()
	return operand()
}
