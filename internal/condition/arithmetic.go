package condition

import (
	"math/big"
	"strings"
)

type nodeKind uint8

const (
	numberNode nodeKind = iota
	fieldNode
	negationNode
	binaryNode
	callNode
)

// node is a part of an expression. Its token is the number, the name or the operator.
type node struct {
	kind     nodeKind
	token    token
	number   *big.Rat
	operands []*node
}

var arithmetic = operators{"+": 1, "-": 1, "*": 2, "/": 2}

func (p *parser) sum() (*node, error) {
	return binary(p, arithmetic, 1, p.term, func(operator token, left, right *node) *node {
		return &node{kind: binaryNode, token: operator, operands: []*node{left, right}}
	})
}

// unexpected is the error for what follows an operand in place of what was wanted.
func (p *parser) unexpected(wanted string) error {
	switch t := p.peek(); {
	case t.is(","):
		return t.errorf("a comma only parts a function's arguments: write numbers as 1000 and 0.5")
	case t.is("%"):
		return t.errorf("`%%` is not an operator: write 10%% as 0.1")
	case t.compares():
		return t.errorf("%s compares, and only + - * / calculate", t)
	default:
		return t.errorf("%s is needed before %s", wanted, t)
	}
}

// term reads a number, a field, a call, a negation or what brackets hold.
func (p *parser) term() (*node, error) {
	switch t := p.take(); {
	case t.kind == numberToken:
		number, _ := new(big.Rat).SetString(t.text) // the lexer has checked its digits
		return &node{kind: numberNode, token: t, number: number}, nil
	case t.kind == nameToken && p.skip("("):
		return p.call(t)
	case t.kind == nameToken:
		return &node{kind: fieldNode, token: t}, nil
	case t.is("-"):
		inner, err := nested(p, p.term)
		return &node{kind: negationNode, token: t, operands: []*node{inner}}, err
	case t.is("("):
		inner, err := p.sum()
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
		argument, err := p.sum()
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
func (n *node) format(lowest int) string {
	const tightest = 100
	switch n.kind {
	case numberNode:
		places, _ := n.number.FloatPrec()
		return n.number.FloatString(places)
	case negationNode:
		return "-" + n.operands[0].format(tightest)
	case binaryNode:
		own := arithmetic[n.token.text]
		text := n.operands[0].format(own) + " " + n.token.text + " " + n.operands[1].format(own+1)
		if own < lowest {
			return "(" + text + ")"
		}
		return text
	case callNode:
		arguments := make([]string, len(n.operands))
		for i, argument := range n.operands {
			arguments[i] = argument.format(0)
		}
		return strings.ToLower(n.token.text) + "(" + strings.Join(arguments, ", ") + ")"
	default:
		return n.token.text
	}
}
