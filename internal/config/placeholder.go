package config

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

const pageName = "page"

// placeholder is one {NAME} in a part of a request, and the place in which it stands.
type placeholder struct {
	name       string // all that is between the braces
	start, end int
	part       urlPart
	// quotes counts the JSON or GraphQL strings round it, and alone says that it is the whole of the innermost.
	quotes int
	alone  bool
	// bare says that it stands for a value outside quotes, and graphQL that it does so in a query.
	bare, graphQL bool
	inVariables   bool // under GraphQL's `variables`
	selection     bool // the braces are GraphQL's own, as in `rows {id}`
}

func (p placeholder) String() string { return "{" + p.name + "}" }

type urlPart int

const (
	noURL urlPart = iota
	inHost
	inPath
	inQuery
)

// marker takes the place of each placeholder while the text round it is read. Unicode gives it no meaning.
const marker = "\uffff"

var placeholderPatterns = sync.OnceValue(func() (p struct{ name, graphQL *regexp.Regexp }) {
	// It also matches near misses such as {now-7d}, so that they are reported and not sent as they are.
	p.name = regexp.MustCompile(`\{(?:today[-+: ][^{}"]*|[\pL\pN\pM_]+(?:[-+]\d{1,6}[a-z]?)?(?::%[^{}"]*)?)\}`)
	p.graphQL = regexp.MustCompile(`^\s*(?:#.*\n\s*)*(?:(?:query|mutation|fragment)\b(?s:.*)\{|\{\s*[A-Za-z_])`)
	return p
})

// locator finds the placeholders of one text, and learns their places in order.
type locator struct {
	found  []placeholder
	placed int
	part   urlPart
}

// newLocator also returns the text with a marker for each placeholder.
func newLocator(text string) (*locator, string) {
	l := &locator{}
	if !strings.Contains(text, "{") {
		return l, text
	}
	pattern := placeholderPatterns().name
	for _, at := range pattern.FindAllStringIndex(text, -1) {
		l.found = append(l.found, placeholder{name: text[at[0]+1 : at[1]-1], start: at[0], end: at[1]})
	}
	return l, pattern.ReplaceAllLiteralString(strings.ReplaceAll(text, marker, " "), marker)
}

// placeholdersIn returns those of a header or a form's input, which goes by the given name.
func placeholdersIn(name, text string) []placeholder {
	l, marked := newLocator(text)
	l.text(name, marked, placeholder{})
	return l.found
}

// placeholdersInJSON does the same for a JSON body.
func placeholdersInJSON(body string) []placeholder {
	l, marked := newLocator(body)
	l.structure("", marked, false, placeholder{})
	return l.found
}

// placeholdersInURL does the same for a URL, whose parameters may hold JSON or GraphQL.
func placeholdersInURL(address string) []placeholder {
	l, marked := newLocator(address)
	if len(l.found) == 0 {
		return nil
	}
	marked, query, _ := strings.Cut(marked, "?")
	authority, path := "", marked // a browser's `goto` may be relative
	if scheme, rest, absolute := strings.Cut(marked, "://"); absolute && !strings.Contains(scheme, marker) {
		authority, path, _ = strings.Cut(rest, "/")
	}
	hostAt := strings.LastIndex(authority, "@") + 1
	l.part = inQuery // a user and a password are escaped as parameters are
	l.place(authority[:hostAt], placeholder{})
	l.part = inHost
	l.place(authority[hostAt:], placeholder{})
	l.part = inPath
	l.place(path, placeholder{})
	l.part = inQuery
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		if plain, err := url.QueryUnescape(value); err == nil && strings.Count(plain, marker) == strings.Count(value, marker) {
			value = plain
		}
		l.place(name, placeholder{})
		l.text(name, value, placeholder{})
	}
	return l.found
}

// place gives the same place to all placeholders of a marked text.
func (l *locator) place(marked string, at placeholder) {
	for range min(strings.Count(marked, marker), len(l.found)-l.placed) {
		p := &l.found[l.placed]
		at.name, at.start, at.end, at.part = p.name, p.start, p.end, l.part
		*p = at
		l.placed++
	}
}

// text places the placeholders of a marked text, which may be JSON or GraphQL and hold more of either in its strings.
func (l *locator) text(name, marked string, outer placeholder) {
	switch {
	case !strings.Contains(marked, marker):
	case isGraphQL(name, marked):
		l.structure(name, marked, true, outer)
	case isJSONContainer(marked):
		l.structure(name, marked, false, outer)
	default:
		l.place(marked, outer)
	}
}

// structure reads JSON or GraphQL, whose strings are written alike.
func (l *locator) structure(name, marked string, graphQL bool, outer placeholder) {
	var key, inner string // the latest key of the outermost object, and of any
	var braces, parentheses int
	for rest := marked; rest != ""; {
		at := placeholder{quotes: outer.quotes, inVariables: outer.inVariables || name == "variables" || key == "variables"}
		size := 1
		switch rest[0] {
		case '{':
			braces++
		case '}':
			braces--
		case '(':
			parentheses++
		case ')':
			parentheses--
		case '#':
			comment, _, _ := strings.Cut(rest, "\n")
			size = len(comment)
			l.place(comment, placeholder{selection: true})
		case '"':
			size = stringLength(rest)
			content := gjson.Parse(rest[:size]).Str
			isKey := strings.HasPrefix(strings.TrimSpace(rest[size:]), ":")
			at.quotes, at.alone = at.quotes+1, content == marker && !isKey && !graphQL
			if strings.Count(content, marker) != strings.Count(rest[:size], marker) {
				content = rest[1:size]
			}
			if l.text(inner, content, at); isKey {
				if inner = content; braces == 1 {
					key = content
				}
			}
		default:
			if strings.HasPrefix(rest, marker) {
				at.bare, at.graphQL, at.selection = true, graphQL, graphQL && parentheses == 0
				l.place(marker, at)
			}
		}
		rest = rest[size:]
	}
}

// stringLength measures the quoted string with which a text starts.
func stringLength(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(text)
}

func isGraphQL(name, marked string) bool {
	return name == "query" && placeholderPatterns().graphQL.MatchString(marked)
}

// isJSONContainer asks for a quote, since "[{kw}]" is more often a label in brackets than an array.
func isJSONContainer(marked string) bool {
	first := cmp.Or(strings.TrimSpace(marked), " ")[0]
	return (first == '{' || first == '[') && gjson.Valid(strings.ReplaceAll(marked, marker, "0")) && strings.Contains(marked, `"`)
}

// isPlaceholder reports whether a text is one placeholder and nothing else. Such a text is no secret.
func isPlaceholder(text string) bool {
	_, marked := newLocator(text)
	return marked == marker
}

// withOnes makes a text with placeholders fit to be parsed as a URL or as JSON.
func withOnes(text string) string {
	_, marked := newLocator(text)
	return strings.ReplaceAll(marked, marker, "1")
}
