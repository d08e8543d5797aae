package site

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	// A trail is left after so many pages running that say nothing new. A trap may have many trails, so
	// the short patience holds once two have been left, or all together have had twice the long one.
	longPatience, shortPatience = 50, 10
	// mostRepeats is how often one name may stand in a path.
	mostRepeats = 3
	// shortText is the size in bytes up to which a page may be a mere notice, such as "There is nothing on page 412".
	shortText = 160
	// wordBits is the size of the memory of words. It is emptied when a sixteenth is used, which can only make a trail longer.
	wordBits   = 1 << 21
	mostTrails = 10_000
	// mostLearned is how many new pairs of words are taken from one page. A trap shows the rest again on its next pages.
	mostLearned = 200
)

// Traps notices endless calendars, filters and paths by what they have in common: page after page says nothing new.
//
// A page is new if it has a pair of words that no page with a like address had. A trail is the pages that were found only
// by way of one that was not new. Any new page on it renews the patience with it, so a link on a new page is always followed.
type Traps struct {
	said    []uint64
	used    int
	stale   map[string]int // the pages running that were not new, by trail
	left    map[string]bool
	running int // as stale, over all trails
}

// NewTraps returns the Traps of one crawl.
func NewTraps() *Traps {
	return &Traps{said: make([]uint64, wordBits/64), stale: map[string]int{}, left: map[string]bool{}}
}

type addressPatterns struct{ dated, paged, digits *regexp.Regexp }

var patterns = sync.OnceValue(func() addressPatterns {
	return addressPatterns{
		dated: regexp.MustCompile(`(?i)(\D|^)([12]\d{3}[-/._](0?[1-9]|1[0-2])|20\d\d(0[1-9]|1[0-2])([0-3]\d)?)(\D|$)|calendar|달력|` +
			`[?&_-](year|month|week|day|date|ym|ymd|yy|mm)=`),
		paged:  regexp.MustCompile(`(?i)\?|/(page|events?|agenda|schedule|archives?)/`),
		digits: regexp.MustCompile(`\d+`),
	}
})

// Family returns what like addresses share: the path, less the numbers that count or date its pages.
func Family(identity string) string {
	family, _ := familyOf(identity)
	return family
}

func familyOf(identity string) (family string, dated bool) {
	whole, _, _ := strings.Cut(identity, "?")
	host, _, _ := strings.Cut(whole, "/")
	if repeats(whole) > 1 {
		return host + "/*", false
	}
	// Numbers further up tell versions of a manual apart, whose pages may well read the same.
	counted := max(len(host), strings.LastIndexByte(whole, '/'))
	if dated = patterns().dated.MatchString(identity[len(host):]); dated {
		counted = len(host)
	}
	return whole[:counted] + patterns().digits.ReplaceAllLiteralString(whole[counted:], "*"), dated
}

// repeats returns how often the commonest name stands in a path. Numbers, and a name that stands twice in a row, are usual.
func repeats(path string) (most int) {
	names := strings.Split(path, "/")
	for i, name := range names {
		if name == "" || isDigit(name[0]) || slices.Index(names, name) < i {
			continue
		}
		count := 0
		for _, other := range names[i:] {
			if other == name {
				count++
			}
		}
		if count == 2 && names[i+1] == name {
			count = 1
		}
		most = max(most, count)
	}
	return most
}

// Loops reports whether a path repeats itself as those do that a wrong relative link makes.
func Loops(identity string) bool {
	path, _, _ := strings.Cut(identity, "?")
	return repeats(path) > mostRepeats
}

// IsNew reports whether a page says something that no page with a like address has said, and remembers what it says.
func (t *Traps) IsNew(identity, text string) bool {
	if t.used > wordBits/16 {
		clear(t.said)
		t.used = 0
	}
	family, dated := familyOf(identity)
	seed := hashOn(hashStart, family)
	// Most pages are alone in their family, and their words would only fill the memory.
	if t.add(seed) {
		return true
	}
	_, path, _ := strings.Cut(identity, "/")
	echoes := dated || sizeOf(text) <= shortText && patterns().paged.MatchString("/"+path)
	found, before := 0, ""
	for word := range words(text) {
		if word != "" && isDigit(word[0]) && (dated && (len(word) <= 2 || len(word) == 4) || echoes && strings.Contains(path, word)) {
			word = "0"
		}
		if t.add(hashOn(hashOn(seed, before), word)) {
			if found++; found == mostLearned {
				break
			}
		}
		before = word
	}
	return found > 0
}

// sizeOf counts the bytes of a text's words, as far as is needed to tell a short one.
func sizeOf(text string) (size int) {
	for word := range words(text) {
		if size += len(word); size > shortText {
			break
		}
	}
	return size
}

func (t *Traps) add(hash uint64) (added bool) {
	bit := (hash ^ hash>>32) % wordBits
	if added = t.said[bit/64]&(1<<(bit%64)) == 0; added {
		t.said[bit/64] |= 1 << (bit % 64)
		t.used++
	}
	return added
}

// Step notes a page on a trail, and reports whether the trail is left with it.
func (t *Traps) Step(trail string, isNew bool) (left bool) {
	if trail == "" || t.left[trail] {
		return false
	}
	if isNew {
		delete(t.stale, trail)
		t.running = 0
		return false
	}
	if len(t.stale) >= mostTrails {
		clear(t.stale)
	}
	patience := longPatience
	if t.running++; t.running >= 2*longPatience || len(t.left) >= 2 {
		patience = shortPatience
	}
	if t.stale[trail]++; t.stale[trail] < patience {
		return false
	}
	t.left[trail] = true
	return true
}

// Left reports whether a trail is no longer followed.
func (t *Traps) Left(trail string) bool { return t.left[trail] }
