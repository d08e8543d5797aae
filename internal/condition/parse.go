package condition

import (
	"fmt"
	"math/big"
	"strings"
	"unicode/utf8"
)

// The limits of a text: its characters, and how deep its brackets, calls and signs lie inside each other.
const (
	MaxLength = 1000
	MaxDepth  = 32
)

type nodeKind uint8

const (
	numberNode nodeKind = iota
	fieldNode
	negationNode
	binaryNode
	callNode
)

// node is a part of a parsed text. Its token is the number, the name or the operator.
type node struct {
	kind     nodeKind
	token    token
	number   *big.Rat
	operands []*node
}

// operators gives each binary operator its precedence. The higher binds tighter, and all group from the left.
type operators map[string]int

// parser reads operands joined by the operators of one grammar.
type parser struct {
	tokens    []token
	operators operators
	depth     int
}

func parse(text string, allowed operators) (*node, error) {
	if utf8.RuneCountInString(text) > MaxLength {
		return nil, &SyntaxError{Column: MaxLength + 1, Message: fmt.Sprintf("it passes the limit of %d characters", MaxLength)}
	}
	tokens, err := lex(text)
	if err != nil {
		return nil, err
	}
	p := &parser{tokens: tokens, operators: allowed}
	root, err := p.binary(1)
	if err == nil && p.peek().kind != endToken {
		return nil, p.unexpected("an operator")
	}
	return root, err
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

// unexpected is the error for what follows an operand in place of what was wanted.
func (p *parser) unexpected(wanted string) error {
	switch t := p.peek(); {
	case t.is(","):
		return t.errorf("a comma only parts a function's arguments: write numbers as 1000 and 0.5")
	case t.is("%"):
		return t.errorf("`%%` is not an operator: write 10%% as 0.1")
	case t.kind == symbolToken && strings.ContainsAny(t.text, "=<>~"):
		return t.errorf("%s compares, and only + - * / calculate", t)
	default:
		return t.errorf("%s is needed before %s", wanted, t)
	}
}

// binary reads operands and the operators between them, down to that precedence.
func (p *parser) binary(lowest int) (*node, error) {
	left, err := p.operand()
	for err == nil && p.operators[p.peek().text] >= lowest {
		operator := p.take()
		var right *node
		right, err = p.binary(p.operators[operator.text] + 1)
		left = &node{kind: binaryNode, token: operator, operands: []*node{left, right}}
	}
	return left, err
}

func (p *parser) operand() (*node, error) {
	t := p.take()
	if p.depth > MaxDepth {
		return nil, t.errorf("it is nested more than %d deep", MaxDepth)
	}
	p.depth++
	defer func() { p.depth-- }()
	switch {
	case t.kind == numberToken:
		number, _ := new(big.Rat).SetString(t.text) // the lexer has checked its digits
		return &node{kind: numberNode, token: t, number: number}, nil
	case t.kind == nameToken && p.skip("("):
		return p.call(t)
	case t.kind == nameToken:
		return &node{kind: fieldNode, token: t}, nil
	case t.is("-"):
		inner, err := p.operand()
		return &node{kind: negationNode, token: t, operands: []*node{inner}}, err
	case t.is("("):
		inner, err := p.binary(1)
		if err == nil && !p.skip(")") {
			err = p.unexpected("an operator or `)`")
		}
		return inner, err
	default:
		return nil, t.errorf("a number or a field's name is needed before %s", t)
	}
}

// call reads a function's arguments, from after the opening bracket.
func (p *parser) call(name token) (*node, error) {
	n := &node{kind: callNode, token: name}
	for {
		argument, err := p.binary(1)
		if err != nil {
			return nil, err
		}
		if n.operands = append(n.operands, argument); p.skip(")") {
			return n, nil
		}
		if !p.skip(",") {
			return nil, p.unexpected("an operator, `,` or `)`")
		}
	}
}

// walk visits a node and all within it, in the order written, until there is an error.
func (n *node) walk(visit func(*node) error) error {
	if err := visit(n); err != nil {
		return err
	}
	for _, operand := range n.operands {
		if err := operand.walk(visit); err != nil {
			return err
		}
	}
	return nil
}

// format writes a node with one spelling for each meaning, and with brackets only where they are needed.
// Hashes of it are stored in users' databases, so it must not change.
func (n *node) format(known operators, lowest int) string {
	const tightest = 100
	switch n.kind {
	case numberNode:
		places, _ := n.number.FloatPrec()
		return n.number.FloatString(places)
	case negationNode:
		return "-" + n.operands[0].format(known, tightest)
	case binaryNode:
		own := known[n.token.text]
		text := n.operands[0].format(known, own) + " " + n.token.text + " " + n.operands[1].format(known, own+1)
		if own < lowest {
			return "(" + text + ")"
		}
		return text
	case callNode:
		arguments := make([]string, len(n.operands))
		for i, argument := range n.operands {
			arguments[i] = argument.format(known, 0)
		}
		return strings.ToLower(n.token.text) + "(" + strings.Join(arguments, ", ") + ")"
	default:
		return n.token.text
	}
}
