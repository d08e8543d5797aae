package condition

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"sujip/internal/value"
)

// Decomposing lists, as the inside of a character class, the characters that make Fold compose a text.
const Decomposing = "\u0300-\u036f\u1100-\u11ff\u3099\u309a"

// Fold returns a text as `~` and a search compare it: composed, and in one case.
func Fold(text string) string { return strings.Map(foldCase, value.Compose(text)) }

// foldCase goes through upper case, which joins the two lower-case forms of a letter such as the Greek sigma.
func foldCase(r rune) rune {
	if r >= '가' && r <= '힣' { // Hangul has no case, and is common enough to spare it the tables.
		return r
	}
	return unicode.ToLower(unicode.ToUpper(r))
}

// Cases returns a folded letter and all those that fold to it.
func Cases(folded rune) []rune {
	cases := []rune{folded}
	for r := unicode.SimpleFold(folded); r != folded; r = unicode.SimpleFold(r) {
		cases = append(cases, r)
	}
	if folded == 'i' { // Unicode keeps the Turkish forms out of the cycle above.
		cases = append(cases, 'İ', 'ı')
	}
	return cases
}

// entity needs its semicolon, so that the `&copy=1` of a URL stays what it is.
var entity = regexp.MustCompile(`&#?[0-9A-Za-z]+;`)

// Unescape returns a text with its HTML entities read.
func Unescape(text string) string {
	if !strings.Contains(text, "&") {
		return text
	}
	return entity.ReplaceAllStringFunc(text, html.UnescapeString)
}

// Search is the folded words that someone looks for.
type Search []string

// ParseSearch reads what was typed.
func ParseSearch(text string) Search {
	words := strings.Fields(Fold(Unescape(text)))
	slices.Sort(words)
	return slices.Compact(words)
}

// Finds reports whether each word is in one of the texts, whole or as a part of a longer word.
func (s Search) Finds(texts ...string) bool {
	folded := Fold(Unescape(strings.Join(texts, "\n")))
	return !slices.ContainsFunc(s, func(word string) bool { return !strings.Contains(folded, word) })
}
