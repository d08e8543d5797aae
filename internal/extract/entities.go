package extract

import (
	"strings"

	"sujip/internal/model"
)

// entities holds what a document's own DOCTYPE declares. Only plain text is ever put in an entity's place: one that
// names a file, an address or other entities makes the document unreadable where it is used. A nil one declares nothing.
type entities struct {
	texts map[string]*string // nil for one that is not plain text
	room  int                // bytes that expansions may still add
	err   error
}

// declare takes note of a declaration in a document of that size, if it is an entity's.
func (e *entities) declare(declaration string, size int) *entities {
	rest, ok := strings.CutPrefix(declaration, "<!ENTITY")
	rest = strings.TrimSpace(rest)
	name := xmlName(rest)
	if !ok || name == "" {
		return e
	}
	if e == nil {
		e = &entities{texts: map[string]*string{}, room: 1<<20 + 4*size}
	}
	e.texts[name] = nil
	if rest = strings.TrimSpace(rest[len(name):]); len(rest) > 1 && (rest[0] == '"' || rest[0] == '\'') {
		if text := unescape(rest[1 : len(rest)-1]); !strings.Contains(rest, "<") && (!strings.Contains(text, "&") || !strings.Contains(text, ";")) {
			e.texts[name] = &text
		}
	}
	return e
}

func (e *entities) expand(text string) string {
	if e == nil {
		return unescape(text)
	}
	var out strings.Builder
	done := 0
	for at := 0; at < len(text) && e.err == nil; at++ {
		if text[at] != '&' {
			continue
		}
		name := xmlName(text[at+1:])
		plain, declared := e.texts[name]
		switch {
		case !declared || !strings.HasPrefix(text[at+1+len(name):], ";"):
		case plain == nil:
			e.err = model.Faultf(model.Unreadable, "the XML uses the entity &%.40s;, which stands for a file, an address or more XML: such entities are never expanded, so ask the site for the data without it", name)
		case len(*plain) > e.room:
			e.err = model.Faultf(model.TooLarge, "the XML's entities expand to far more than its size: check that the URL gives the data that you expect")
		default:
			out.WriteString(unescape(text[done:at]) + *plain)
			e.room, done = e.room-len(*plain), at+len(name)+2
		}
	}
	return out.String() + unescape(text[done:])
}

func (e *entities) fault() error {
	if e == nil {
		return nil
	}
	return e.err
}
