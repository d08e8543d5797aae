package value

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// token is a number, a word or a mark in a date.
type token struct {
	meaning
	text   string // a word is in lower case, without accents
	spaced bool   // a space comes before it
}

// tokens can be asked about any position: outside it are empty words.
type tokens []token

func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

func (t token) is(k kind, n int) bool { return t.kind == k && t.n == n }

// digits reports whether the token is a number of so many digits.
func (t token) digits(least, most int) bool {
	return t.kind == numberToken && len(t.text) >= least && len(t.text) <= most
}

// touching reports whether the token is the given text, with no space before it.
func (t token) touching(text string) bool { return t.text == text && !t.spaced }

func lex(text string) tokens {
	text = strings.ToLower(text)
	text = idioms().Replace(cmp.Or(lastUnit(text), text))
	if len(text) >= len("2025:09:03") && digitsEnd(text, 0) == 4 && text[4] == ':' && text[7] == ':' { // Exif
		text = strings.Replace(text, ":", "-", 2)
	}
	text = spellEra(text)
	ts := make(tokens, 0, 20)
	for spaced := false; text != ""; {
		r, size := utf8.DecodeRuneInString(text)
		t := token{meaning: meaning{kind: markToken}, text: text[:size]}
		switch {
		case r == ' ':
			text, spaced = text[1:], true
			continue
		case isDigit(text[0]):
			size = digitsEnd(text, 0)
			t.kind, t.text = numberToken, text[:size]
			if size <= 9 {
				t.n, _ = strconv.Atoi(t.text)
			}
		case isCJK(r):
			t, size = lexCJK(text)
		case isAlphabetic(r):
			word := leadingWord(text)
			t.text, size = plain(word), len(word)
			t.meaning = lexicon()[t.text]
			switch last := len(ts) - 1; {
			case t.text == "ago" && ts.at(last).kind == unitWord: // otherwise it is August in Spanish
				t.meaning = meaning{kind: directionWord, n: -1}
			case isPhrase(t.text, "a|p") && !spaced && ts.at(last).digits(2, 2) && ts.at(last-1).text == ":": // 2:05p
				t.text += "m"
				t.meaning = lexicon()[t.text]
			}
		}
		t.spaced, spaced = spaced, false
		ts, text = append(ts, t), text[size:]
	}
	return ts
}

// spellEra writes out the initial that stands for a Japanese era in R7.9.3.
func spellEra(text string) string {
	if len(text) < len("r7.9.3") || !isDigit(text[1]) {
		return text
	}
	end := digitsEnd(text, 1)
	if i := strings.IndexByte("rhs", text[0]); i >= 0 && end <= 3 && (strings.Count(text[end:], ".") >= 2 || strings.Count(text[end:], "/") == 2 || strings.HasPrefix(text[end:], "年")) {
		return eras[i].name + text[1:]
	}
	return text
}

// lexCJK reads the longest known word. Korean spaces its words, so the rest of an unknown one
// is skipped: 안내일 does not hold 내일.
func lexCJK(text string) (token, int) {
	for _, era := range eras {
		if rest, ok := strings.CutPrefix(text, era.name); ok {
			if year, size := leadingNumber(strings.TrimPrefix(rest, " ")); year > 0 && year < 1000 {
				return number(era.base + year), len(text) - len(strings.TrimPrefix(rest, " ")) + size
			}
		}
	}
	word, size := cjkWord(text)
	r := firstRune(text)
	if !isHangul(r) {
		if n, digits := leadingNumber(text); digits > size {
			if unit, _ := cjkWord(text[digits:]); unit.kind == unitWord {
				return number(n), digits
			}
		}
		if size == 0 {
			size = utf8.RuneLen(r)
		}
		return token{meaning: word, text: text[:size]}, size
	}
	if n, digits := hangulNumber(text); digits > 0 {
		return number(n), digits
	}
	if word.kind == directionWord && isHangul(firstRune(text[size:])) && size == utf8.RuneLen(r) {
		if next, _ := cjkWord(text[size:]); next.kind == unknownWord { // 전체, 후기
			word, size = meaning{}, 0
		}
	}
	if size == 0 {
		size = len(text) - len(strings.TrimLeftFunc(text, isHangul))
	}
	return token{meaning: word, text: text[:size]}, size
}

func cjkWord(text string) (word meaning, size int) {
	for end, count := 0, 0; end < len(text) && count < longestCJKWord; count++ {
		r, n := utf8.DecodeRuneInString(text[end:])
		if end += n; !isCJK(r) {
			break
		}
		if m, ok := lexicon()[text[:end]]; ok {
			word, size = m, end
		}
	}
	return word, size
}

// leadingNumber reads a small number in digits or in Chinese characters: 7, 二〇二五, 三十一.
func leadingNumber(text string) (n, size int) {
	tens := 0
	for i, r := range text {
		switch digit := spelledDigit(r); {
		case n > 999 || isHangul(r):
			return tens + n, i
		case r >= '0' && r <= '9':
			n = n*10 + int(r-'0')
		case digit >= 0:
			n = n*10 + digit
		case r == '十' && tens == 0:
			tens, n = max(n, 1)*10, 0
		default:
			return tens + n, i
		}
	}
	return tens + n, len(text)
}

// hangulNumber reads the number of a word such as 이천이십오년 or 십이일.
func hangulNumber(text string) (n, size int) {
	word := text[:len(text)-len(strings.TrimLeftFunc(text, isHangul))]
	size = len(word) - len("년")
	if size == 0 || !strings.ContainsRune("년월일", lastRune(word)) {
		return 0, 0
	}
	sum, err := scanMyriads(word[:size], 0, '.')
	if err != nil || sum.end != size || sum.large != 0 {
		return 0, 0
	}
	return int(sum.value().IntPart()), size
}

func number(n int) token {
	return token{meaning: meaning{kind: numberToken, n: n}, text: strconv.Itoa(n)}
}
