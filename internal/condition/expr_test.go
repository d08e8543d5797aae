package condition

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"pgregory.net/rapid"
)

func eval(t interface{ Fatalf(string, ...any) }, text string, row map[string]string) string {
	e, err := ParseExpr(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	result, err := e.Eval(func(name string) string { return row[name] })
	if err != nil {
		return err.Error()
	}
	return result
}

func TestArithmeticIsExact(t *testing.T) {
	row := map[string]string{"price": "1999", "kg": "2.5", "zero": "0", "가격": "9007199254740993", "52w": "-7", "round": "4", "word": "1e999999"}
	for text, want := range map[string]string{
		"price / 100":                     "19.99",
		"round(price / 100 / kg, 2)":      "8",
		"0.1 + 0.2":                       "0.3",
		"가격 + 1":                          "9007199254740994",
		"price / 3 * 3":                   "1999",
		"2 / 3":                           "0.666666666666666667",
		"1 / 1073741824":                  "0.000000000931322574615478515625",
		"-1 / 3 / 1000000000000000000000": "0",
		"2 + 3 * 4":                       "14",
		"(2 + 3) * 4":                     "20",
		"10 - 4 - 3":                      "3",
		"100 / 10 / 5":                    "2",
		"price-1":                         "1998",
		"--52w * -.5":                     "3.5",
		"round(2.675, 2)":                 "2.68",
		"round(2.5) - round(-2.5)":        "6",
		"ROUND(price, -2)":                "2000",
		"round(round)":                    "4",
		"floor(-kg)":                      "-3",
		"ceil(-kg)":                       "-2",
		"floor(price / 1000, 2)":          "1.99",
		"ceil(1.001, 2)":                  "1.01",
		"abs(52w)":                        "7",
		"min(price, kg, 3)":               "2.5",
		"max(0, 52w)":                     "0",
		"price / zero":                    "division by zero",
		"0 * (1 / (kg - 2.5))":            "division by zero",
		"word + 1":                        "`word` is not a number",
	} {
		if got := eval(t, text, row); got != want {
			t.Errorf("%s = %s, want %s", text, got, want)
		}
	}
}

func TestErrorsSayWhatAndWhere(t *testing.T) {
	for text, want := range map[string]string{
		"":                   "character 1, a number or a field's name is needed before the end",
		"가격 /":               "character 5, a number or a field's name is needed before the end",
		"price kg":           "character 7, an operator is needed before `kg`",
		"(price + 1":         "an operator or `)` is needed before the end",
		"price + 1)":         "an operator is needed before `)`",
		"price ** 2":         "character 8",
		"price ^ 2":          "'^' has no meaning",
		"{price} / 100":      "without braces",
		"price * 10%":        "write 10% as 0.1",
		"price * 0,9":        "write numbers as 1000 and 0.5",
		"min(1,000, price)":  "without separators",
		"item.price":         "neither a number nor a field's name",
		"1.2.3":              "neither a number nor a field's name",
		"price <= 5":         "`<=` compares",
		"price / 0.0":        "divides by zero",
		"sqrt(price)":        "choose from abs, ceil, floor, max, min, round",
		"round(price, 1, 2)": "is written round(x) or round(x, 2)",
		"round(price, kg)":   "the places must be a whole number",
		"round(price, 1.5)":  "the places must be a whole number",
		"round(price, -31)":  "the places must be a whole number",
		"max(price)":         "is written max(x, y)",

		strings.Repeat("(", MaxDepth+1) + "1": "nested more than 32 deep",
		strings.Repeat("-", MaxDepth+1) + "1": "nested more than 32 deep",
		strings.Repeat("1+", MaxLength) + "1": "limit of 1000 characters",
	} {
		_, err := ParseExpr(text)
		if _, syntax := errors.AsType[*SyntaxError](err); !syntax || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", text, err, want)
		}
	}
	if got := eval(t, strings.Repeat("(", MaxDepth)+"1"+strings.Repeat(")", MaxDepth), nil); got != "1" {
		t.Errorf("at the limit of nesting: got %s", got)
	}
}

func TestOneSpellingForEachMeaning(t *testing.T) {
	e, err := ParseExpr("Round( (b*1.50)/(a*b) - (a-(-b)) ,2)")
	if err != nil {
		t.Fatal(err)
	}
	if want := "round(b * 1.5 / (a * b) - (a - -b), 2)"; e.String() != want || !slices.Equal(e.Fields(), []string{"b", "a"}) {
		t.Errorf("got %s of %v, want %s", e, e.Fields(), want)
	}
}

// The decimal library adds, subtracts and multiplies exactly, so it can judge any expression of those.
func TestAgreesWithDecimals(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		row := map[string]string{}
		var build func(depth int) (string, decimal.Decimal)
		build = func(depth int) (string, decimal.Decimal) {
			operator := rapid.SampledFrom([]string{"", "+", "-", "*", "round"}).Draw(t, "operator")
			if depth == 0 || operator == "" {
				number := decimal.New(rapid.Int64().Draw(t, "digits"), -rapid.Int32Range(0, 3).Draw(t, "places"))
				name := fmt.Sprint("f", len(row))
				row[name] = number.String()
				return name, number
			}
			left, a := build(depth - 1)
			if operator == "round" {
				places := rapid.Int32Range(-3, 3).Draw(t, "round")
				return fmt.Sprintf("round(%s, %d)", left, places), a.Round(places)
			}
			right, b := build(depth - 1)
			return "(" + left + operator + right + ")", map[string]decimal.Decimal{"+": a.Add(b), "-": a.Sub(b), "*": a.Mul(b)}[operator]
		}
		text, want := build(3)
		row["by"] = fmt.Sprint(rapid.IntRange(1, 1_000_000).Draw(t, "by"))
		e, err := ParseExpr(text)
		if err != nil {
			t.Fatal(err)
		}
		for _, same := range []string{text, e.String(), text + " / by * by"} {
			if got := eval(t, same, row); got != want.String() {
				t.Fatalf("%s of %v = %s, want %s", same, row, got, want)
			}
		}
	})
}

func FuzzExpr(f *testing.F) {
	for _, seed := range []string{"round(price / kg, 2)", "-(a - .5) * max(1, b, 가격)", "a <= 1,000", "ceil(1/3, -30)"} {
		f.Add(seed, "2.5")
	}
	f.Fuzz(func(t *testing.T, text, number string) {
		e, err := ParseExpr(text)
		if err != nil {
			if _, syntax := errors.AsType[*SyntaxError](err); !syntax {
				t.Fatalf("%q: %v has no place", text, err)
			}
			return
		}
		if len(e.String()) > MaxLength {
			return
		}
		again, err := ParseExpr(e.String())
		if err != nil || again.String() != e.String() {
			t.Fatalf("%q is written %q, which reads as %v, %v", text, e, again, err)
		}
		field := func(string) string { return number }
		first, firstErr := e.Eval(field)
		second, secondErr := again.Eval(field)
		if first != second || (firstErr == nil) != (secondErr == nil) {
			t.Fatalf("%q gives %q, and %q gives %q", text, first, e, second)
		}
	})
}
