package markdown

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// escape keeps text from being read as markup, with as few backslashes as that takes.
// A lone tilde, as in 9~18시, needs none, so the caller says whether there are more.
func escape(text string, tildes bool) string {
	var out strings.Builder
	done := 0
	for i := range len(text) {
		switch text[i] {
		case '\\', '*', '`', '[', ']':
		case '~':
			if !tildes {
				continue
			}
		case '<':
			if strings.HasPrefix(text[i:], "< ") {
				continue
			}
		case '&':
			if !startsEntity(text[i:]) {
				continue
			}
		case '_':
			before, _ := utf8.DecodeLastRuneInString(text[:i])
			if after, _ := utf8.DecodeRuneInString(text[i+1:]); isWordRune(before) && isWordRune(after) {
				continue
			}
		default:
			continue
		}
		out.WriteString(text[done:i])
		out.WriteByte('\\')
		done = i
	}
	if out.Len() == 0 {
		return text
	}
	return out.String() + text[done:]
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// startsEntity reports whether text starts as &amp; does, or may do so together with the text after it.
func startsEntity(text string) bool {
	const longestName = 32
	name := text[1:min(len(text), longestName+2)]
	rest := strings.TrimLeftFunc(name, func(r rune) bool { return r == '#' || r < utf8.RuneSelf && isWordRune(r) })
	return rest == "" || rest != name && rest[0] == ';'
}

// escapeEntities is for an address, in which only a whole entity would be misread.
func escapeEntities(address string) string {
	if !strings.Contains(address, ";") {
		return address
	}
	return strings.ReplaceAll(address, "&", "&amp;")
}

// escapeStart keeps the start of a line from being read as a heading, a quote, a list, a rule or a table.
// The line so far is the end of written, and a list's number may lie in it.
func escapeStart(text string, written []byte, lineStart bool) string {
	if lineStart && strings.IndexByte("#>-+=|:", text[0]) >= 0 {
		return `\` + text
	}
	before := bytes.TrimRight(written[max(0, len(written)-11):], "0123456789")
	if !lineStart && len(before) > 0 && before[len(before)-1] != '\n' {
		return text
	}
	rest := strings.TrimLeft(text, "0123456789")
	if (rest != text || !lineStart) && strings.IndexAny(rest, ".)") == 0 && (len(rest) == 1 || rest[1] == ' ') {
		return text[:len(text)-len(rest)] + `\` + rest
	}
	return text
}
