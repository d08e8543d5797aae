// Package condition is the small language that users write over a row's fields: the arithmetic of `expr`,
// and the conditions that choose rows. It is pure, and its text never reaches a database.
package condition

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// SyntaxError says what is wrong with a text, and where.
type SyntaxError struct {
	Column  int // in characters, from 1
	Message string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("at character %d, %s", e.Column, e.Message) }

type tokenKind uint8

const (
	endToken tokenKind = iota
	numberToken
	nameToken
	symbolToken
	valueToken // what follows a comparison, with its quotes if it has any
)

type token struct {
	kind   tokenKind
	text   string
	column int
}

func (t token) is(symbol string) bool { return t.kind == symbolToken && t.text == symbol }

// says reports whether the token is that word, in any case.
func (t token) says(word string) bool { return t.kind == nameToken && strings.EqualFold(t.text, word) }

func (t token) compares() bool { return t.kind == symbolToken && strings.ContainsAny(t.text, "=<>~") }

func (t token) String() string {
	if t.kind == endToken {
		return "the end"
	}
	return "`" + t.text + "`"
}

func (t token) errorf(format string, args ...any) error {
	return &SyntaxError{Column: t.column, Message: fmt.Sprintf(format, args...)}
}

// symbols has each before those that it starts with.
var symbols = [...]string{"==", "<>", "!=", "<=", ">=", "=", "<", ">", "~", "+", "-", "*", "/", "%", "(", ")", ","}

// lex splits a text into tokens, of which the last is an endToken.
func lex(text string) ([]token, error) {
	var tokens []token
	for column := 1; ; {
		rest := strings.TrimLeftFunc(text, unicode.IsSpace)
		column += utf8.RuneCountInString(text[:len(text)-len(rest)])
		read := firstToken
		if len(tokens) > 0 && tokens[len(tokens)-1].compares() {
			read = firstValue
		}
		t, err := read(rest, column)
		if err != nil {
			return nil, err
		}
		if tokens = append(tokens, t); t.kind == endToken {
			return tokens, nil
		}
		text, column = rest[len(t.text):], column+utf8.RuneCountInString(t.text)
	}
}

func firstToken(text string, column int) (token, error) {
	t := token{column: column}
	if text == "" {
		return t, nil
	}
	for _, symbol := range symbols {
		if strings.HasPrefix(text, symbol) {
			t.kind, t.text = symbolToken, symbol
			return t, nil
		}
	}
	t.text = text[:len(text)-len(strings.TrimLeftFunc(text, func(r rune) bool { return isNameRune(r) || r == '.' }))]
	whole, fraction, _ := strings.Cut(t.text, ".")
	switch r, _ := utf8.DecodeRuneInString(text); {
	case r == '{':
		return t, t.errorf("a field's name goes without braces")
	case r == '&' || r == '|':
		return t, t.errorf("conditions are joined by `and` and `or`")
	case t.text == "":
		return t, t.errorf("%q has no meaning", r)
	case !strings.Contains(t.text, ".") && !isDigits(t.text): // a name may start with a digit, as 52w_high does
		t.kind = nameToken
	case !isDigits(whole+fraction) || strings.HasSuffix(t.text, "."):
		return t, t.errorf("%s is neither a number nor a field's name", "`"+t.text+"`")
	case len(whole) > 1 && whole[0] == '0': // or min(1,000, x) would have three arguments
		return t, t.errorf("write a number without separators or leading zeros, such as 1000")
	default:
		t.kind = numberToken
	}
	return t, nil
}

// firstValue reads text in quotes, in which a quote is written twice, or else up to a space or a closing bracket.
func firstValue(text string, column int) (token, error) {
	t := token{kind: valueToken, text: text, column: column}
	switch first, _ := utf8.DecodeRuneInString(text); {
	case text == "" || strings.ContainsRune("()=<>~", first):
		return firstToken(text, column)
	case strings.ContainsRune("“”‘’", first):
		return t, t.errorf(`write straight quotes, " or '`)
	case first != '"' && first != '\'':
		if end := strings.IndexFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == ')' }); end >= 0 {
			t.text = text[:end]
		}
		return t, nil
	}
	for i := 1; i < len(text); i++ {
		if text[i] != text[0] {
			continue
		}
		if i++; i == len(text) || text[i] != text[0] {
			t.text = text[:i]
			return t, nil
		}
	}
	return t, t.errorf("a quote is never closed")
}

// unquoted returns what a value says, and whether it was in quotes.
func (t token) unquoted() (text string, quoted bool) {
	quote := t.text[:1]
	if quote != `"` && quote != "'" {
		return t.text, false
	}
	return strings.ReplaceAll(t.text[1:len(t.text)-1], quote+quote, quote), true
}

func isNameRune(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
