// Package outline reads a job posting's text by rules: its headings, its fields,
// whether it holds several postings, and whether it is a posting at all. It is pure.
package outline

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Rank is how strongly markup sets a line apart as a heading. h1 to h6 are 1 to 6.
type Rank int8

// The ranks that are not those of h1 to h6.
const (
	Label Rank = -1 // written by sujip above a field of structured data
	Plain Rank = 0
	Bold  Rank = 7
)

// Line is one line of a body, with what its markup said of it.
type Line struct {
	Text     string
	Rank     Rank
	Item     bool // a list item by markup; a typed bullet stays in Text
	Gap      bool // a blank line comes before it
	Indented bool
	Link     bool // all of it is a link
	Break    bool // the layout ends the section before it, as a table's next row does
	// Position names the job that the line is about, in a table of several. A line about all of them has none.
	Position string
}

// Lines splits plain text into its lines that are not blank.
func Lines(text string) []Line {
	var lines []Line
	gap := false
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2028", "\n", "\u2029", "\n", "\v", "\n", "\f", "\n").Replace(text)
	for raw := range strings.SplitSeq(text, "\n") {
		clean := Clean(raw)
		if clean == "" {
			gap = len(lines) > 0
			continue
		}
		first, _ := utf8.DecodeRuneInString(raw)
		lines = append(lines, Line{Text: clean, Gap: gap, Indented: unicode.IsSpace(first)})
		gap = false
	}
	return lines
}

// Clean collapses white space, drops what cannot be seen, and composes the Hangul that macOS decomposes.
func Clean(text string) string {
	text = strings.Map(func(r rune) rune {
		if r == '\u200b' || r == '\ufeff' || r == '\u00ad' || unicode.IsControl(r) && !unicode.IsSpace(r) {
			return -1
		}
		return r
	}, text)
	return norm.NFC.String(strings.Join(strings.Fields(text), " "))
}

// Join returns the lines as text, with a blank line before each heading and where there was one.
func Join(lines []Line) string {
	var text strings.Builder
	for i, line := range lines {
		if i > 0 {
			text.WriteByte('\n')
			if (line.Gap || line.Rank != Plain) && lines[i-1].Rank != Label {
				text.WriteByte('\n')
			}
		}
		text.WriteString(line.Text)
	}
	return text.String()
}

// Chars counts the characters of the lines and of the breaks between them. Labels do not count.
func Chars(lines []Line) int {
	count := 0
	for _, line := range lines {
		if line.Rank != Label {
			count += length(line.Text) + 1
		}
	}
	return max(count-1, 0)
}

// Korean reports whether the lines are written in Korean, which may hold many English terms.
func Korean(lines []Line) bool {
	hangul, other := 0, 0
	for _, line := range lines {
		if line.Rank == Label {
			continue
		}
		for _, r := range line.Text {
			if isHangul(r) {
				hangul++
			} else if unicode.IsLetter(r) {
				other++
			}
		}
	}
	return hangul*6 > other
}

func isHangul(r rune) bool { return r >= '가' && r <= '힣' }

func hasHangul(text string) bool { return strings.ContainsFunc(text, isHangul) }

func startsInHangul(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return isHangul(first)
}

func length(text string) int { return utf8.RuneCountInString(text) }

// itemBullets stand before items. Heavier symbols, such as ■, stand before headings too.
const itemBullets = "-*•·ㆍᆞ・･‧∙⋅‣⁃–—－ㅡ∘◦․"

func hasItemBullet(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	_, bulleted := Unbullet(text)
	return bulleted && strings.ContainsRune(itemBullets, first)
}

// Unbullet returns text without the bullet or the number that was typed before it.
func Unbullet(text string) (rest string, bulleted bool) {
	first, size := utf8.DecodeRuneInString(text)
	after := text[size:]
	switch {
	case strings.HasPrefix(text, "**"):
		return text, false
	case first == '-' && after != "" && after[0] >= '0' && after[0] <= '9' && !strings.ContainsFunc(after, isHangul):
		return text, false // a minus sign
	case strings.ContainsRune(itemBullets+"→⇒※▷◇◻◼", first), first >= '①' && first <= '⓿', first >= '❶' && first <= '➓',
		unicode.In(first, unicode.So, unicode.Co) && !strings.ContainsRune("㈜©®\ufffd", first):
		return strings.TrimLeft(after, " \ufe0f"), true
	case strings.ContainsRune("ㅇㅁㄴ", first):
		return strings.TrimLeft(after, " ."), true
	case strings.ContainsRune("+>?o", first) && strings.HasPrefix(after, " "):
		return after[1:], true // "?" is what is left of a bullet that went through the wrong charset
	case strings.ContainsRune("OlnuvØü§", first) && strings.HasPrefix(after, " ") && startsInHangul(after[1:]):
		return after[1:], true // a word processor's bullet is a letter in a font of symbols
	}
	number := strings.TrimPrefix(text, "(")
	rest = strings.TrimLeft(number, "0123456789")
	if digits := len(number) - len(rest); digits == 0 && strings.ContainsRune("가나다라마바사아자차", first) {
		rest = after
	} else if digits == 0 || digits > 2 {
		return text, false
	}
	// "3.5 years" and "9. 30." are not numbered items.
	if len(rest) > 1 && (rest[0] == '.' || rest[0] == ')') {
		item := strings.TrimSpace(rest[1:])
		if strings.ContainsFunc(item, unicode.IsLetter) && (rest[1] < '0' || rest[1] > '9') {
			return item, true
		}
	}
	return text, false
}

// Fold keeps a text's letters and digits in lower case, so that spellings of one phrase compare equal.
func Fold(text string) string {
	return strings.Map(func(r rune) rune {
		if r != 'ㆍ' && r != 'ᆞ' && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// isSentence reports whether text ends as prose does, and as a title does not.
func isSentence(text string) bool {
	for _, end := range []string{".", "。", "!", ";", ",", "니다", "세요", "어요", "해요"} {
		if strings.HasSuffix(text, end) {
			return true
		}
	}
	return false
}
