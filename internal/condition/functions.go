package condition

import (
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
)

type function struct {
	least, most int // arguments
	usage       string
	// rounds says that a second argument is a number of places.
	rounds bool
	apply  func(arguments []*big.Rat) *big.Rat
}

var functions = map[string]function{
	"round": rounding("round", nearest),
	"floor": rounding("floor", floor),
	"ceil":  rounding("ceil", ceil),
	"abs":   {least: 1, most: 1, usage: "abs(x)", apply: func(a []*big.Rat) *big.Rat { return new(big.Rat).Abs(a[0]) }},
	"min":   {least: 2, most: MaxLength, usage: "min(x, y)", apply: func(a []*big.Rat) *big.Rat { return slices.MinFunc(a, (*big.Rat).Cmp) }},
	"max":   {least: 2, most: MaxLength, usage: "max(x, y)", apply: func(a []*big.Rat) *big.Rat { return slices.MaxFunc(a, (*big.Rat).Cmp) }},
}

// rounding makes a function of a number and its places, which are 0 unless given, and may be negative.
func rounding(name string, whole func(*big.Rat) *big.Int) function {
	return function{least: 1, most: 2, usage: name + "(x) or " + name + "(x, 2)", rounds: true, apply: func(a []*big.Rat) *big.Rat {
		scale := big.NewRat(1, 1)
		if len(a) == 2 {
			scale = decimal.New(1, int32(a[1].Num().Int64())).Rat()
		}
		result := new(big.Rat).SetInt(whole(new(big.Rat).Mul(a[0], scale)))
		return result.Quo(result, scale)
	}}
}

// nearest takes a half away from zero, as SQL and spreadsheets do.
func nearest(x *big.Rat) *big.Int { return decimal.NewFromBigRat(x, 0).BigInt() }

func floor(x *big.Rat) *big.Int { return new(big.Int).Div(x.Num(), x.Denom()) }

func ceil(x *big.Rat) *big.Int {
	below := floor(new(big.Rat).Neg(x))
	return below.Neg(below)
}

func checkCall(n *node) error {
	f, known := functions[strings.ToLower(n.token.text)]
	switch {
	case !known:
		return n.token.errorf("there is no function %s; choose from %s", n.token, strings.Join(slices.Sorted(maps.Keys(functions)), ", "))
	case len(n.operands) < f.least || len(n.operands) > f.most:
		return n.token.errorf("%s is written %s", n.token, f.usage)
	case !f.rounds || len(n.operands) == 1:
		return nil
	}
	// Places that came from a page could ask for a number of any size.
	places := n.operands[1]
	if places.kind == negationNode {
		places = places.operands[0]
	}
	if places.kind != numberNode || !places.number.IsInt() || places.number.Cmp(big.NewRat(maxPlaces, 1)) > 0 {
		return places.token.errorf("the places must be a whole number from -%d to %d", maxPlaces, maxPlaces)
	}
	return nil
}
