package loosejson

import (
	"errors"
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// First reads the value at the start of text, whatever follows it. It may be written as in JavaScript, or as a
// template writes JSON: with comments, spare commas, and raw line breaks and unescaped quotes in strings.
func First(text string) (gjson.Result, error) {
	p := &parser{text: text, template: true}
	return p.next()
}

// Literals yields the data in a script: all of it, or the state of a Nuxt page, or each object and array that it assigns or passes on.
// A piece that cannot be read gives an error, and the search goes on after it.
func Literals(script string) iter.Seq2[gjson.Result, error] {
	return func(yield func(gjson.Result, error) bool) {
		script = strings.TrimSpace(script)
		if script != "" && strings.IndexByte(`{["`, script[0]) >= 0 {
			if data, err := Read(script); err == nil {
				yield(revive(data))
				return
			}
		}
		if data, found, err := nuxtState(script); found && (!yield(data, err) || err == nil) {
			return
		}
		for _, wrapper := range [...]string{"//", "/*", "<!--", "<![CDATA[", "*/"} {
			if rest := strings.TrimSpace(strings.TrimPrefix(script, wrapper)); wrapper[0] != '/' || strings.HasPrefix(rest, "<![CDATA[") {
				script = rest
			}
		}
		p := &parser{text: script}
		for end, expected := 0, true; p.seek(expected); {
			start := p.at
			// Only a script that is nothing but data comes from a template. In code, "a" + "b" is no one string.
			p.template = expected && strings.Trim(script[end:start], " \t\r\n,;") == ""
			data, err := p.next()
			if !yield(data, err) || errors.Is(err, ErrCut) || errors.Is(err, ErrTooDeep) {
				return
			}
			p.at, expected = max(p.at, start+1), p.template && err == nil
			end = p.at
		}
	}
}

// next reads the value at the parser's place.
func (p *parser) next() (gjson.Result, error) {
	p.out = p.out[:0]
	if err := p.value(0); err != nil {
		return gjson.Result{}, err
	}
	text, err := normalise(string(p.out))
	return gjson.Parse(text), err
}

// seek moves to the next literal: one that is expected here, or that follows =, ( or ||.
func (p *parser) seek(expected bool) bool {
	for p.space(); p.at < len(p.text); p.space() {
		c := p.text[p.at]
		if expected && (c == '{' || c == '[') || strings.HasPrefix(p.text[p.at:], jsonParse) {
			return true
		}
		expected = c == '=' || c == '(' || c == '|' || expected && (c == ',' || c == ';')
		p.at++
		if c != '"' && c != '\'' {
			continue
		}
		// A quote may be part of a regular expression, so a string is taken to end with its line.
		for ; p.at < len(p.text) && p.text[p.at] != c && p.text[p.at] != '\n'; p.at++ {
			if p.text[p.at] == '\\' {
				p.at++
			}
		}
		p.at = min(p.at+1, len(p.text))
	}
	return false
}
