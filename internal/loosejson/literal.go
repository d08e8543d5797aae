package loosejson

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"sujip/internal/model"
)

const jsonParse = "JSON.parse("

// parser rewrites a JavaScript literal as JSON. It runs nothing: a value that needs running is an error.
type parser struct {
	text string
	at   int
	out  []byte
	// template allows the quotes and backslashes that a template forgot to escape.
	template bool
	// variables holds the names that a value may use. Only the function of Nuxt 2 has any.
	variables map[string]*variable
}

// space skips white space and comments.
func (p *parser) space() {
	for p.at < len(p.text) {
		rest := p.text[p.at:]
		switch {
		case rest[0] <= ' ':
			p.at++
			continue
		case strings.HasPrefix(rest, "//"):
			_, rest, _ = strings.Cut(rest, "\n")
		case strings.HasPrefix(rest, "/*"):
			_, rest, _ = strings.Cut(rest[2:], "*/")
		default:
			return
		}
		p.at = len(p.text) - len(rest)
	}
}

func (p *parser) take(token string) bool {
	p.space()
	found := strings.HasPrefix(p.text[p.at:], token)
	if found {
		p.at += len(token)
	}
	return found
}

func (p *parser) expect(token string) error {
	if !p.take(token) {
		return p.unexpected()
	}
	return nil
}

func (p *parser) unexpected() error {
	if p.at >= len(p.text) {
		return ErrCut
	}
	return fmt.Errorf("there is code, not data, at byte %d", p.at)
}

func (p *parser) value(depth int) error {
	switch {
	case depth > MaxDepth:
		return ErrTooDeep
	case p.take("{"):
		return p.members(depth, "{", "}")
	case p.take("["):
		return p.members(depth, "[", "]")
	case p.take(jsonParse):
		p.template = false
		return p.parsedString()
	case p.take("new Date("):
		p.template = false
		if err := p.value(depth + 1); err != nil {
			return err
		}
		return p.expect(")")
	case p.atQuote():
		text, err := p.quoted()
		p.writeString(text)
		return err
	case p.take("void 0"):
		p.out = append(p.out, "null"...)
		return nil
	case p.variables != nil:
		if found, err := p.constructed(depth); found {
			return err
		}
	}
	return p.word()
}

func (p *parser) members(depth int, opener, closer string) error {
	p.out = append(p.out, opener...)
	for first := true; !p.take(closer); first = false {
		if !first {
			p.out = append(p.out, ',')
		}
		if opener == "{" {
			if err := p.key(); err != nil {
				return err
			}
		}
		if err := p.value(depth + 1); err != nil {
			return err
		}
		if !p.take(",") && !strings.HasPrefix(p.text[p.at:], closer) {
			return p.unexpected()
		}
		for p.template && p.take(",") {
		}
	}
	p.out = append(p.out, closer...)
	return nil
}

func (p *parser) key() (err error) {
	var name string
	if p.atQuote() {
		if name, err = p.quoted(); err != nil {
			return err
		}
	} else if name = p.bare(); name == "" {
		return p.unexpected()
	}
	p.writeString(name)
	p.out = append(p.out, ':')
	return p.expect(":")
}

func (p *parser) parsedString() error {
	if !p.atQuote() {
		return p.unexpected()
	}
	text, err := p.quoted()
	if err != nil {
		return err
	}
	data, err := Read(text)
	if errors.Is(err, ErrTooDeep) {
		return err
	} else if err != nil {
		return errors.New("what it gives to JSON.parse is not JSON")
	}
	p.out = append(p.out, data.Raw...)
	return p.expect(")")
}

// bare reads a name or a number.
func (p *parser) bare() string {
	start := p.at
	for p.at < len(p.text) && p.text[p.at] > ' ' && strings.IndexByte(",:;{}[]()/=\"'`", p.text[p.at]) < 0 {
		p.at++
	}
	return p.text[start:p.at]
}

func (p *parser) word() error {
	word := p.bare()
	if p.variables[word] != nil {
		p.out = append(append(append(p.out, reference), word...), reference)
		return nil
	}
	switch word {
	case "true", "!0":
		word = "true"
	case "false", "!1":
		word = "false"
	case "null", "undefined", "NaN", "Infinity", "-Infinity":
		word = "null"
	default:
		if word = jsonNumber(word); word == "" {
			return p.unexpected()
		}
	}
	p.out = append(p.out, word...)
	return nil
}

// jsonNumber returns a JavaScript number as JSON spells it, or "".
func jsonNumber(word string) string {
	digits, negative := strings.CutPrefix(strings.TrimPrefix(word, "+"), "-")
	if strings.HasPrefix(digits, "0x") || strings.HasPrefix(digits, "0X") {
		if n, err := strconv.ParseUint(digits[2:], 16, 64); err == nil {
			digits = strconv.FormatUint(n, 10)
		}
	}
	if strings.HasPrefix(digits, ".") && len(digits) > 1 {
		digits = "0" + digits
	}
	if digits = strings.TrimSuffix(digits, "."); digits == "" || digits[0] < '0' || digits[0] > '9' || !gjson.Valid(digits) {
		return ""
	}
	if negative {
		return "-" + digits
	}
	return digits
}

func (p *parser) writeString(text string) {
	p.out = model.Of(text).AppendJSON(p.out, model.Text)
}

func (p *parser) atQuote() bool {
	p.space()
	return p.at < len(p.text) && strings.IndexByte("\"'`", p.text[p.at]) >= 0
}

// quoted reads a string. It allows raw line breaks, which hand-made JSON-LD often has.
func (p *parser) quoted() (string, error) {
	quote := p.text[p.at]
	var text []byte
	for p.at++; p.at < len(p.text); {
		c := p.text[p.at]
		p.at++
		switch {
		case c == quote && (!p.template || quote != '"' || endsString(p.text[p.at:])):
			return string(text), nil
		case c == '$' && quote == '`' && strings.HasPrefix(p.text[p.at:], "{"):
			return "", p.unexpected()
		case c == '\\' && p.at < len(p.text):
			text = p.escape(text)
		default:
			text = append(text, c)
		}
	}
	return "", ErrCut
}

// endsString tells a closing quote from one that a template forgot to escape, by what follows it.
func endsString(rest string) bool {
	rest = strings.TrimLeft(rest, " \t\r\n")
	return rest == "" || strings.IndexByte(",:}]", rest[0]) >= 0 || strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*")
}

func (p *parser) escape(text []byte) []byte {
	c := p.text[p.at]
	if r, size := codeEscape(p.text[p.at:]); size > 0 {
		p.at += size
		if rest, ok := strings.CutPrefix(p.text[p.at:], `\`); ok && utf16.IsSurrogate(r) {
			if low, size := codeEscape(rest); utf16.DecodeRune(r, low) != utf8.RuneError {
				r, p.at = utf16.DecodeRune(r, low), p.at+1+size
			}
		}
		return utf8.AppendRune(text, r)
	}
	p.at++
	if i := strings.IndexByte("ntrbfv0", c); i >= 0 {
		return append(text, "\n\t\r\b\f\v\x00"[i])
	}
	if c == '\n' {
		return text
	}
	if p.template && strings.IndexByte(`"'\/`, c) < 0 { // no escape, as in C:\Users
		text = append(text, '\\')
	}
	return append(text, c)
}

// codeEscape reads xHH, uHHHH or u{H...}. The size is 0 for anything else.
func codeEscape(text string) (r rune, size int) {
	var digits string
	switch {
	case strings.HasPrefix(text, "u{"):
		if end := strings.IndexByte(text[:min(len(text), 10)], '}'); end > 0 {
			digits, size = text[2:end], end+1
		}
	case strings.HasPrefix(text, "u") && len(text) >= 5:
		digits, size = text[1:5], 5
	case strings.HasPrefix(text, "x") && len(text) >= 3:
		digits, size = text[1:3], 3
	}
	code, err := strconv.ParseUint(digits, 16, 24)
	if err != nil {
		return 0, 0
	}
	return rune(code), size
}
