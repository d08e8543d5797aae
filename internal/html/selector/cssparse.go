package selector

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/andybalholm/cascadia"
)

const spaces = " \t\r\n\f"

// indexOutside returns the index of the first of chars that is outside brackets, quotes and escapes, or len(text).
func indexOutside(text, chars string) int {
	depth := 0
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i += escapeLength(text[i+1:])
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case depth == 0 && strings.IndexByte(chars, c) >= 0:
			return i
		case c == '"' || c == '\'':
			quote = c
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		}
	}
	return len(text)
}

// escapeLength measures what follows a backslash: one character, or up to six hex digits and a space.
func escapeLength(text string) int {
	digits := min(6, len(text)-len(strings.TrimLeft(text, "0123456789abcdefABCDEF")))
	if digits == 0 || digits < len(text) && strings.IndexByte(spaces, text[digits]) >= 0 {
		return digits + 1
	}
	return digits
}

func parseGroup(text string, xml bool) (group, error) {
	var g group
	for {
		end := indexOutside(text, ",")
		last, err := parseChain(text[:end], xml)
		if err != nil {
			return nil, err
		}
		if g = append(g, last); end == len(text) {
			return g, nil
		}
		text = text[end+1:]
	}
}

func parseChain(text string, xml bool) (*compound, error) {
	var last *compound
	for text = strings.TrimLeft(text, spaces); text != ""; text = strings.TrimLeft(text, spaces) {
		combinator := byte(' ')
		if strings.IndexByte(">+~", text[0]) >= 0 {
			combinator, text = text[0], strings.TrimLeft(text[1:], spaces)
			if last == nil && combinator != '>' {
				return nil, errors.New("CSS stays inside the item: for its siblings, write XPath such as ./following-sibling::dd[1]")
			}
			if last == nil {
				last = &compound{scope: true}
			}
		}
		end := indexOutside(text, spaces+">+~")
		next, err := parseCompound(text[:end], xml)
		if err != nil {
			return nil, err
		}
		if last != nil {
			next.combinator, next.left = combinator, last
		}
		last, text = next, text[end:]
	}
	if last == nil {
		return nil, errors.New("a part of it is empty")
	}
	return last, nil
}

func parseCompound(text string, xml bool) (*compound, error) {
	if text == "" {
		return nil, errors.New("nothing follows a combinator")
	}
	c := &compound{xml: xml}
	if xml {
		c.prefix, c.tag, text = cutXMLName(text)
	}
	end := indexOutside(text, ":")
	simple := text[:end]
	for text = text[end:]; text != ""; text = text[end:] {
		if strings.HasPrefix(text, "::") {
			return nil, errors.New("a selector gives its text by itself, and an attribute as in a@href: leave out the :: part")
		}
		end = 1 + indexOutside(text[1:], ":.#[")
		taken, err := c.takePseudo(text[1:end])
		if err != nil {
			return nil, err
		}
		if !taken {
			simple += text[:end]
		}
		rest := indexOutside(text[end:], ":")
		simple += text[end : end+rest]
		end += rest
	}
	if simple == "" {
		return c, nil
	}
	var err error
	if c.simple, err = cascadia.Parse(simple); err != nil {
		return nil, err
	}
	if tag := simple[:indexOutside(simple, ":.#[")]; isPlainName(tag) {
		if c.tag = strings.ToLower(tag); tag == simple {
			c.simple = nil
		}
	}
	return c, nil
}

func isPlainName(name string) bool {
	return name != "" && strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}

// takePseudo takes over the pseudo-classes that look beyond the element itself.
func (c *compound) takePseudo(pseudo string) (bool, error) {
	name, argument, called := strings.Cut(pseudo, "(")
	argument, closed := strings.CutSuffix(argument, ")")
	if called != closed {
		return false, fmt.Errorf("the brackets of :%s do not pair", pseudo)
	}
	name = strings.ToLower(name)
	ofType := strings.HasSuffix(name, "-of-type")
	kind := strings.TrimSuffix(strings.TrimSuffix(name, "-of-type"), "-child")
	switch {
	case name == "scope" && !called:
		c.scope = true
	case name == "not" && called:
		g, err := parseGroup(argument, c.xml)
		c.not = append(c.not, g)
		return true, err
	case (name == "has" || name == "haschild") && called:
		condition, err := parseHas(argument, name == "haschild", c.xml)
		c.inside = append(c.inside, condition)
		return true, err
	case (strings.TrimSuffix(name, "own") == "contains" || strings.TrimSuffix(name, "own") == "matches") && called:
		condition, err := parseTextTest(pseudo, strings.HasSuffix(name, "own"))
		c.inside = append(c.inside, condition)
		return true, err
	case kind == name:
		return false, nil
	case called && (kind == "nth" || kind == "nth-last"):
		a, b, err := parseNth(argument)
		c.positions = append(c.positions, position{a: a, b: b, last: kind == "nth-last", ofType: ofType})
		return true, err
	case !called && (kind == "first" || kind == "last"):
		c.positions = append(c.positions, position{b: 1, last: kind == "last", ofType: ofType})
	case !called && kind == "only":
		c.positions = append(c.positions, position{b: 1, ofType: ofType}, position{b: 1, last: true, ofType: ofType})
	default:
		return false, nil
	}
	return true, nil
}

func parseNth(text string) (a, b int, err error) {
	formula := strings.ToLower(strings.Join(strings.Fields(text), ""))
	switch formula {
	case "odd":
		return 2, 1, nil
	case "even":
		return 2, 0, nil
	}
	step, offset, stepped := strings.Cut(formula, "n")
	switch {
	case !stepped:
		step, offset = "0", step
	case offset == "":
		offset = "0"
	}
	if step == "" || step == "+" || step == "-" {
		step += "1"
	}
	if a, err = strconv.Atoi(step); err == nil {
		b, err = strconv.Atoi(offset)
	}
	if err != nil {
		return 0, 0, fmt.Errorf("%q is not a position such as 2, odd or 3n+1", text)
	}
	return a, b, nil
}
