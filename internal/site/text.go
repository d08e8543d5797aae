package site

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"sujip/internal/model"
)

// words yields the runs of letters and the runs of digits in Markdown, and "" at the end of each line.
// It passes over the targets of links, which differ between pages that read the same. Those of pictures count.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		picture := false
		for i := 0; i < len(text); {
			start, c := i, text[i]
			switch i++; {
			case c == '[':
				picture = start > 0 && text[start-1] == '!'
			case c == ']' && strings.HasPrefix(text[i:], "("):
				if !picture {
					for i < len(text) && text[i] != ')' && text[i] != '\n' {
						i++
					}
				}
				picture = false
			case c == '\n':
				if !yield("") {
					return
				}
			case isDigit(c) || isLetter(c):
				for i < len(text) && (isDigit(c) && isDigit(text[i]) || isLetter(c) && isLetter(text[i])) {
					i++
				}
				if !yield(text[start:i]) {
					return
				}
			}
		}
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return c >= 0x80 || 'a' <= c|0x20 && c|0x20 <= 'z' }

// The numbers of the FNV-1a hash, which is written out because it is called for every word.
const (
	hashStart uint64 = 14695981039346656037
	hashPrime uint64 = 1099511628211
)

func hashOn(hash uint64, text string) uint64 {
	for i := range len(text) {
		hash = (hash ^ uint64(text[i])) * hashPrime
	}
	return (hash ^ 0xff) * hashPrime
}

// Wording returns a hash of a page's words, or 0 if it has none.
func Wording(text string) uint64 {
	if text == "" {
		return 0
	}
	hash := hashStart
	for word := range words(text) {
		hash = hashOn(hash, word)
	}
	return hash
}

// Alike reports whether at least half of the pairs of words in the longer of two texts are in the other too.
func Alike(a, b string) bool {
	pairs := func(text string) map[uint64]bool {
		set, before := map[uint64]bool{}, ""
		for word := range words(text) {
			set[hashOn(hashOn(hashStart, before), word)], before = true, word
		}
		return set
	}
	ours, theirs, shared := pairs(a), pairs(b), 0
	for pair := range ours {
		if theirs[pair] {
			shared++
		}
	}
	return 2*shared >= max(len(ours), len(theirs))
}

// rememberedCopies is how many of the latest pages Copies remembers at least.
const rememberedCopies = 16_000

// Copies finds the pages that differ from an earlier one only in their query, such as ?sort=name or ?highlight=word.
type Copies struct{ latest, earlier map[uint64]struct{} }

// Add reports whether a page at the same path had the same values.
func (c *Copies) Add(address string, item model.Item) bool {
	own, _, _ := strings.Cut(address, "?")
	hash := hashOn(hashStart, Identity(own))
	for _, name := range slices.Sorted(maps.Keys(item)) {
		if name == "url" || name == "depth" {
			continue
		}
		// A link to the page itself carries its query along.
		for rest, more := item[name].Text, true; more; {
			var before string
			before, rest, more = strings.Cut(rest, own)
			if hash = hashOn(hash, before); more && strings.HasPrefix(rest, "?") {
				rest = strings.TrimLeftFunc(rest, func(r rune) bool { return r > ' ' && r != ')' && r != '#' })
			}
		}
	}
	_, recently := c.latest[hash]
	_, earlier := c.earlier[hash]
	if len(c.latest) >= rememberedCopies || c.latest == nil {
		c.latest, c.earlier = map[uint64]struct{}{}, c.latest
	}
	c.latest[hash] = struct{}{}
	return recently || earlier
}
