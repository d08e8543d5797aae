package loosejson

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Nuxt 2 writes its state as a function that is called at once, with each repeated value as an argument:
//
//	window.__NUXT__=(function(a,b){b.name="x";return {sold:a,shop:b}}(false,{}));
//
// It is not run. Its statements may only assign to members of its arguments, and its names are replaced by their values.

// reference stands on both sides of a name in the parser's output. Sound JSON has no such byte.
const reference = 0

// variable is an argument of the function, and what is assigned to its members.
type variable struct {
	value        []byte
	keys, values [][]byte
	open         bool // it is being written out, so a reference to it is a circle
}

// nuxtState reads the function, if the script has one.
func nuxtState(script string) (data gjson.Result, found bool, err error) {
	at := strings.Index(script, "__NUXT_")
	if at < 0 {
		return data, false, nil
	}
	skip := strings.Index(script[at:min(len(script), at+longestWrapper)], "function")
	if skip < 0 || !strings.HasSuffix(strings.TrimSpace(script[at:at+skip]), "(") {
		return data, false, nil
	}
	p := &parser{text: script, at: at + skip + len("function"), variables: map[string]*variable{}}
	result, err := p.function()
	if err != nil {
		return data, true, err
	}
	p.out = nil
	if err := p.expand(result, 0); err != nil {
		return data, true, err
	}
	data, err = Read(string(p.out))
	return data, true, err
}

// function reads the parameters, the body and the arguments, and returns what the body returns.
func (p *parser) function() (result []byte, err error) {
	if err := p.expect("("); err != nil {
		return nil, err
	}
	var parameters []*variable
	for !p.take(")") {
		name := p.bare()
		if p.take(","); name == "" {
			return nil, p.unexpected()
		}
		p.variables[name] = &variable{value: []byte("null")}
		parameters = append(parameters, p.variables[name])
	}
	for err = p.expect("{"); err == nil && !p.takeReturn(); p.take(";") {
		err = p.assignment()
	}
	if err != nil {
		return nil, err
	}
	if result, err = p.piece(); err != nil {
		return nil, err
	}
	p.take(";")
	if err := p.expect("}"); err != nil {
		return nil, err
	}
	p.take(")")
	for err = p.expect("("); err == nil && len(parameters) > 0 && !p.take(")"); p.take(",") {
		parameters[0].value, err = p.piece()
		parameters = parameters[1:]
	}
	if err == nil && p.at == len(p.text) {
		err = ErrCut
	}
	return result, err
}

func (p *parser) takeReturn() bool {
	p.space()
	start := p.at
	if p.bare() == "return" {
		return true
	}
	p.at = start
	return false
}

// piece reads one value into a buffer of its own.
func (p *parser) piece() ([]byte, error) {
	p.out = nil
	err := p.value(0)
	return p.out, err
}

// assignment reads a.key=VALUE or a[KEY]=VALUE.
func (p *parser) assignment() (err error) {
	name, member, dotted := strings.Cut(p.bare(), ".")
	target := p.variables[name]
	var key, value []byte
	switch {
	case target == nil || strings.Contains(member, "."):
		return p.unexpected()
	case dotted:
		p.out = nil
		p.writeString(member)
		key = p.out
	case !p.take("["):
		return p.unexpected()
	default:
		if key, err = p.piece(); err != nil || !p.take("]") {
			return p.unexpected()
		}
	}
	if err := p.expect("="); err != nil {
		return err
	}
	value, err = p.piece()
	target.keys, target.values = append(target.keys, key), append(target.values, value)
	return err
}

// constructed reads what only Nuxt's function has, and reports whether that was next: an empty container that
// assignments will fill, or a set or a map, which become arrays.
func (p *parser) constructed(depth int) (found bool, err error) {
	switch {
	case p.take("Object.create(null)"):
		p.out = append(p.out, "{}"...)
		return true, nil
	case p.take("Array("):
		p.bare()
		p.out = append(p.out, "[]"...)
	case p.take("new Set("), p.take("new Map("):
		if p.take(")") {
			p.out = append(p.out, "[]"...)
			return true, nil
		}
		if err := p.value(depth + 1); err != nil {
			return true, err
		}
	default:
		return false, nil
	}
	return true, p.expect(")")
}

// expand appends a piece to the output, with the values of its references.
func (p *parser) expand(piece []byte, depth int) error {
	for {
		before, rest, found := bytes.Cut(piece, []byte{reference})
		switch p.out = append(p.out, before...); {
		case depth > MaxDepth:
			return ErrTooDeep
		case len(p.out) > expansionLimit(len(p.text)):
			return ErrExpands
		case !found:
			return nil
		}
		name, rest, _ := bytes.Cut(rest, []byte{reference})
		if err := p.expandVariable(p.variables[string(name)], depth+1); err != nil {
			return err
		}
		piece = rest
	}
}

func (p *parser) expandVariable(v *variable, depth int) error {
	if v.open {
		p.out = append(p.out, "null"...)
		return nil
	}
	v.open = true
	defer func() { v.open = false }()
	isArray := string(v.value) == "[]"
	if !isArray && string(v.value) != "{}" || v.keys == nil {
		return p.expand(v.value, depth)
	}
	p.out = append(p.out, v.value[0])
	for i, key := range v.keys {
		if i > 0 {
			p.out = append(p.out, ',')
		}
		if _, err := strconv.Atoi(string(key)); err == nil {
			key = strconv.AppendQuote(nil, string(key))
		}
		if !isArray {
			if err := p.expand(key, depth); err != nil {
				return err
			}
			p.out = append(p.out, ':')
		}
		if err := p.expand(v.values[i], depth); err != nil {
			return err
		}
	}
	p.out = append(p.out, v.value[1])
	return nil
}
