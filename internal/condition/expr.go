package condition

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
)

// ErrDivisionByZero is what Eval gives for one.
var ErrDivisionByZero = errors.New("division by zero")

// A result that does not end within maxPlaces, as that of 1 / 3 does not, is rounded to roundedPlaces.
const maxPlaces, roundedPlaces = 30, 18

// Expr is arithmetic over a row's fields. It is safe for concurrent use.
type Expr struct {
	root   *node
	fields []string
}

// ParseExpr reads numbers, fields' names, + - * /, brackets and the functions. Its error is a *SyntaxError.
func ParseExpr(text string) (*Expr, error) {
	p, err := newParser(text)
	if err != nil {
		return nil, err
	}
	root, err := p.sum()
	if err != nil {
		return nil, err
	}
	if p.peek().kind != endToken {
		return nil, p.unexpected("an operator")
	}
	e := &Expr{root: root}
	err = root.walk(func(n *node) error {
		switch {
		case n.kind == fieldNode && !slices.Contains(e.fields, n.token.text):
			e.fields = append(e.fields, n.token.text)
		case n.kind == callNode:
			return checkCall(n)
		case n.token.is("/") && n.operands[1].kind == numberNode && n.operands[1].number.Sign() == 0:
			return n.token.errorf("it divides by zero")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return e, nil
}

// Fields returns the names that the expression uses, each once. A nil one uses none.
func (e *Expr) Fields() []string {
	if e == nil {
		return nil
	}
	return e.fields
}

// String is the same for expressions that differ only in spaces, spare brackets or the spelling of numbers.
func (e *Expr) String() string { return e.root.format(0) }

// Eval calculates with fractions, so nothing is rounded on the way: x / 3 * 3 is x. The values that
// field gives, and the result, are decimals with no exponent. The result has no trailing zeros.
func (e *Expr) Eval(field func(name string) string) (string, error) {
	result, err := e.root.eval(field)
	if err != nil {
		return "", err
	}
	places, exact := result.FloatPrec()
	if !exact || places > maxPlaces {
		places = roundedPlaces
	}
	return decimal.NewFromBigRat(result, int32(places)).String(), nil
}

func (n *node) eval(field func(name string) string) (*big.Rat, error) {
	switch n.kind {
	case numberNode:
		return n.number, nil
	case fieldNode:
		if number := readDecimal(field(n.token.text)); number != nil {
			return number, nil
		}
		return nil, fmt.Errorf("%s is not a number", n.token)
	}
	operands := make([]*big.Rat, len(n.operands))
	for i, operand := range n.operands {
		var err error
		if operands[i], err = operand.eval(field); err != nil {
			return nil, err
		}
	}
	result := new(big.Rat)
	switch operator := n.token.text; {
	case n.kind == callNode:
		return functions[strings.ToLower(operator)].apply(operands), nil
	case n.kind == negationNode:
		return result.Neg(operands[0]), nil
	case operator == "+":
		return result.Add(operands[0], operands[1]), nil
	case operator == "-":
		return result.Sub(operands[0], operands[1]), nil
	case operator == "*":
		return result.Mul(operands[0], operands[1]), nil
	case operands[1].Sign() == 0:
		return nil, ErrDivisionByZero
	default:
		return result.Quo(operands[0], operands[1]), nil
	}
}

// readDecimal returns nil for all but plain decimals. It checks the text first, because big.Rat also reads 1e999999, which takes long.
func readDecimal(text string) *big.Rat {
	const longest = 100
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	if len(text) > longest || !isDigits(whole+fraction) {
		return nil
	}
	number, _ := new(big.Rat).SetString(text)
	return number
}
