// Package advice puts a run's problems and their advice into Korean.
//
// Runs store their messages in English, built from many packages' errors, so a message is translated when it is
// shown, clause by clause. korean.json has each clause that the code can write, with {0}, {1} and so on for its
// values, and a test keeps it complete. A clause that is not there, such as a database's own error, stays as it is.
package advice

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed korean.json
var koreanFile []byte

// longestClause bounds the work on a clause that quotes much of a page.
const longestClause = 4000

// slot is where a value stands in a clause.
var slot = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\d\}`) })

// pattern is one clause of the catalogue.
type pattern struct {
	english, korean string
	literals        []string // what stands between the values
	matcher         func() *regexp.Regexp
}

// patterns returns the catalogue with the clauses that say most first, since "{0} items" also fits many others.
// The file is part of the program, so an error in it is a bug.
var patterns = sync.OnceValue(func() (all []pattern) {
	var catalogue map[string]string
	if err := json.Unmarshal(koreanFile, &catalogue); err != nil {
		panic(err)
	}
	for english, korean := range catalogue {
		literals := slot().Split(english, -1)
		all = append(all, pattern{english, korean, literals, sync.OnceValue(func() *regexp.Regexp { return matcherOf(literals) })})
	}
	rank := func(p pattern) int {
		if strings.HasPrefix(p.english, "{0} (") { // an aside is taken off first, or it would end up in the clause's last value
			return longestClause
		}
		return len(strings.Join(p.literals, ""))
	}
	slices.SortFunc(all, func(a, b pattern) int { return cmp.Or(rank(b)-rank(a), strings.Compare(a.english, b.english)) })
	return all
})

// matcherOf lets no value end within quotes, so that collected text is never taken for our own words.
func matcherOf(literals []string) *regexp.Regexp {
	quoted := make([]string, len(literals))
	for i, literal := range literals {
		quoted[i] = regexp.QuoteMeta(literal)
	}
	return regexp.MustCompile("^" + strings.Join(quoted, `((?:"(?:[^"\\]|\\.)*"|[^"])*?)`) + "$")
}

// Korean translates a message.
func Korean(message string) string {
	var out strings.Builder
	for message != "" {
		clause, separator, rest := cutClause(message)
		out.WriteString(koreanClause(clause) + separator)
		message = rest
	}
	return out.String()
}

func koreanClause(clause string) string {
	if len(clause) > longestClause {
		return clause
	}
	for _, p := range patterns() {
		if p.korean == "" || slices.ContainsFunc(p.literals, func(literal string) bool { return !strings.Contains(clause, literal) }) {
			continue
		}
		values := p.matcher().FindStringSubmatch(clause)
		if values == nil {
			continue
		}
		var pairs []string
		for i, value := range values[1:] {
			// A value may be a phrase of ours in its turn. It is shorter than the clause, so this ends.
			pairs = append(pairs, "{"+strconv.Itoa(i)+"}", Korean(value))
		}
		return strings.NewReplacer(pairs...).Replace(p.korean)
	}
	return clause
}

// cutClause cuts at the first colon, semicolon or line break that is outside quotes, code and brackets.
func cutClause(text string) (clause, separator, rest string) {
	var closer byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case closer == '"' && c == '\\':
			i++
		case closer != 0:
			if c == closer {
				closer = 0
			}
		case c == '"' || c == '`' || c == '(':
			if closer = c; c == '(' {
				closer = ')'
			}
			if strings.IndexByte(text[i+1:], closer) < 0 {
				closer = 0
			}
		case c == '\n':
			return text[:i], "\n", text[i+1:]
		case (c == ':' || c == ';') && strings.HasPrefix(text[i+1:], " ") && !strings.HasSuffix(text[:i], " "):
			return text[:i], text[i : i+2], text[i+2:]
		}
	}
	return text, "", ""
}
