package value

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Collapse turns each run of white space into one space, trims the ends, and drops control
// characters and those that only steer line breaking.
func Collapse(text string) string {
	if collapsed(text) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	gap := false
	for _, r := range text {
		switch {
		case unicode.IsSpace(r):
			gap = out.Len() > 0
		case invisible(r):
		default:
			if gap {
				out.WriteByte(' ')
				gap = false
			}
			out.WriteRune(r)
		}
	}
	return out.String()
}

func collapsed(text string) bool {
	last := ' '
	for _, r := range text {
		if r == ' ' {
			if last == ' ' {
				return false
			}
		} else if (r < ' ' || r > '~') && (unicode.IsSpace(r) || invisible(r) || r == utf8.RuneError) {
			return false
		}
		last = r
	}
	return last != ' ' || text == ""
}

// invisible leaves out the joiners U+200C and U+200D, which Persian words and emoji need.
func invisible(r rune) bool {
	return unicode.IsControl(r) || r == '\u00ad' || r == '\u200b' || r == '\u2060' || r == '\ufeff'
}

// fold gives amounts and dates one spelling of each digit and mark.
func fold(text string) string {
	return Collapse(strings.Map(foldRune, Compose(text)))
}

// Compose joins letters to their accents, and Hangul jamo into syllables, as text from a Mac's file names needs.
// Text without such pieces stays as it is: normalising would also replace some Chinese characters with others.
func Compose(text string) string {
	if !isDecomposed(text) {
		return text
	}
	return norm.NFC.String(text)
}

func isDecomposed(text string) bool {
	// Only these bytes start a combining accent, a jamo or a voicing mark of kana, and looking for a byte is quick.
	for _, lead := range [...]byte{0xcc, 0xcd, 0xe1, 0xe3} {
		if i := strings.IndexByte(text, lead); i >= 0 && strings.ContainsFunc(text[i:], func(r rune) bool {
			return r >= 0x300 && r <= 0x36f || r >= 0x1100 && r <= 0x11ff || r == 0x3099 || r == 0x309a
		}) {
			return true
		}
	}
	return false
}

func foldRune(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
		return r
	case r >= '！' && r <= '～':
		return r - '！' + '!'
	case r >= '\u200c' && r <= '\u200f', r >= '\u202a' && r <= '\u202e', r >= '\u2066' && r <= '\u2069', r == '\u061c':
		return -1 // joiners and marks of writing direction
	}
	// Arabic, Persian, Devanagari, Bengali and Thai digits.
	for _, zero := range [...]rune{'\u0660', '\u06f0', '\u0966', '\u09e6', '\u0e50'} {
		if r >= zero && r <= zero+9 {
			return r - zero + '0'
		}
	}
	switch r {
	case '−', '‐', '‑', '‒', '–', '—', '―', '﹣':
		return '-'
	case 'ㆍ', '・':
		return '·'
	case '∼', '〜':
		return '~'
	case '’', '‘', 'ʼ', '´':
		return '\''
	case '\u066b', '॰':
		return '.'
	case '\u066c':
		return ','
	case '￥':
		return '¥'
	case '￦':
		return '₩'
	case '￡':
		return '£'
	case '￠':
		return '¢'
	}
	return r
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

// digitsEnd returns where the run of digits that starts at i ends.
func digitsEnd(text string, i int) int {
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return i
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

// isCJK reports whether r is of a script that joins words to numbers and to each other.
func isCJK(r rune) bool {
	return r >= 0x3005 && r <= 0x30ff || r >= 0x3400 && r <= 0x9fff || isHangul(r)
}

func isHangul(r rune) bool { return r >= 0xac00 && r <= 0xd7a3 }

// isAlphabetic reports whether r is a letter of a script that spaces its words.
func isAlphabetic(r rune) bool {
	return !isCJK(r) && (unicode.IsLetter(r) || unicode.Is(unicode.M, r) && r < 0xfe00)
}

// leadingWord returns the alphabetic word that text starts with, if any.
func leadingWord(text string) string {
	for i, r := range text {
		if !isAlphabetic(r) {
			return text[:i]
		}
	}
	return text
}

// cutAny cuts the first of the prefixes that text has.
func cutAny(text string, prefixes ...string) (string, bool) {
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(text, prefix); ok {
			return rest, true
		}
	}
	return text, false
}

func startsWithAny(text string, prefixes ...string) bool {
	_, ok := cutAny(text, prefixes...)
	return ok
}

// hasPhrase reports whether text holds one of the |-separated phrases, and not merely as a
// part of a longer alphabetic word.
func hasPhrase(text, phrases string) bool {
	for phrase := range strings.SplitSeq(phrases, "|") {
		for from := 0; ; {
			i := strings.Index(text[from:], phrase)
			if i < 0 {
				break
			}
			start, end := from+i, from+i+len(phrase)
			if isCJK(firstRune(phrase)) || !isAlphabetic(lastRune(text[:start])) && !isAlphabetic(firstRune(text[end:])) {
				return true
			}
			from = end
		}
	}
	return false
}

// isPhrase reports whether text is one of the |-separated phrases. Only the first may be empty.
func isPhrase(text, phrases string) bool {
	if text == "" {
		return strings.HasPrefix(phrases, "|")
	}
	for from := 0; ; {
		i := strings.Index(phrases[from:], text)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(text)
		if (start == 0 || phrases[start-1] == '|') && (end == len(phrases) || phrases[end] == '|') {
			return !strings.Contains(text, "|")
		}
		next := strings.IndexByte(phrases[start:], '|')
		if next < 0 {
			return false
		}
		from = start + next + 1
	}
}
