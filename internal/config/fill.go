package config

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"sujip/internal/model"
)

// Values are what the placeholders of a request stand for. One that has no value here is left as it is,
// and a value is never read for placeholders of its own.
type Values struct {
	Set map[string]string
	// Now is in the source's zone. If it is zero, dates are left.
	Now time.Time
	// Page fills {page}, unless Paging is NoPaging.
	Page   string
	Paging Paging
}

// Paging is what {page} stands for.
type Paging int

// The kinds of Paging.
const (
	NoPaging Paging = iota
	Counted
	ByCursor
)

// URL fills in a URL.
func (v Values) URL(template string) string {
	return v.fill(template, placeholdersInURL(template), false, func(p placeholder, text string) string {
		switch {
		case p.part == inHost && isHostPart(text):
			return text
		case p.part == inPath && p.isDate(): // the slashes of %Y/%m/%d are the config's own
			return strings.ReplaceAll(escapeForURL(text), "%2F", "/")
		}
		return escapeForURL(text)
	})
}

// Header fills in the value of a header.
func (v Values) Header(name, template string) string {
	if strings.HasPrefix(template, "http://") || strings.HasPrefix(template, "https://") {
		return v.URL(template)
	}
	return v.fill(template, placeholdersIn(name, template), false, func(_ placeholder, text string) string {
		if strings.EqualFold(name, "Cookie") {
			return escapeForURL(text)
		}
		return text
	})
}

// Text fills in a text that goes by the given name, such as one input of a form.
func (v Values) Text(name, template string) string {
	return v.fill(template, placeholdersIn(name, template), false, unchanged)
}

// JSON fills in a JSON body.
func (v Values) JSON(template []byte) []byte {
	return []byte(v.fill(string(template), placeholdersInJSON(string(template)), true, unchanged))
}

func unchanged(_ placeholder, text string) string { return text }

// escapeForURL writes a space as %20, which unlike + means one in a path too.
func escapeForURL(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

func isHostPart(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !isNameRune(r) && r != '.' && r != ':' })
}

func (v Values) of(p placeholder) (text string, ok bool) {
	switch {
	case p.selection:
		return "", false
	case p.name == pageName:
		return v.Page, v.Paging != NoPaging
	case p.isDate():
		date, err := parseMovingDate(p.name)
		if err != nil || v.Now.IsZero() {
			return "", false
		}
		return date.on(v.Now), true
	}
	text, ok = v.Set[p.name]
	return text, ok
}

// fill escapes each value for the strings that it stands in, and then by outer.
func (v Values) fill(template string, found []placeholder, isBody bool, outer func(placeholder, string) string) string {
	var out strings.Builder
	done := 0
	for _, p := range found {
		text, ok := v.of(p)
		if !ok {
			continue
		}
		if p.name == pageName {
			noCursor := v.Paging == ByCursor && text == ""
			if noCursor && (p.bare || p.alone && p.inVariables) {
				text = "null"
				p = p.unquoted(template)
			} else if v.Paging == Counted && isBody && p.alone && p.quotes == 1 {
				p = p.unquoted(template)
			}
		}
		if p.bare && !isLiteral(text, p.graphQL) {
			text = jsonString(text)
		}
		for range p.quotes {
			quoted := jsonString(text)
			text = quoted[1 : len(quoted)-1]
		}
		out.WriteString(template[done:p.start])
		out.WriteString(outer(p, text))
		done = p.end
	}
	return out.String() + template[done:]
}

// unquoted widens a placeholder over the quotes round it, for a value that is no string.
func (p placeholder) unquoted(template string) placeholder {
	for _, quote := range []string{`\"`, `"`, "%22"} {
		if p.alone && strings.HasSuffix(template[:p.start], quote) && strings.HasPrefix(template[p.end:], quote) {
			p.start, p.end, p.quotes = p.start-len(quote), p.end+len(quote), p.quotes-1
			break
		}
	}
	p.bare = false
	return p
}

// isLiteral reports whether a text can stand outside quotes as one value: a number, true or false, or in GraphQL a name.
func isLiteral(text string, graphQL bool) bool {
	return isJSONLiteral(text) && text == strings.ToLower(text) || graphQL && isVariableName(text)
}

func jsonString(text string) string {
	return string(model.Value{State: model.Set, Text: text}.AppendJSON(nil, model.Text))
}

// EscapeBraces writes as text whatever in a URL would be taken for a variable, but for {page} and dates.
func EscapeBraces(address string) string {
	for _, p := range slices.Backward(placeholdersInURL(address)) {
		if !p.isBuiltIn() && !p.selection {
			address = address[:p.start] + "%7B" + p.name + "%7D" + address[p.end:]
		}
	}
	return address
}
