package tree

import "strings"

// scanner cuts a page into tokens where the HTML tokenizer does, without copying or decoding anything.
type scanner struct {
	text      string
	start, at int // of the token, and of its end

	kind        tokenKind
	data        string // text as written, or a tag's name in lower case
	attrs       []attribute
	selfClosing bool
}

type tokenKind int

const (
	textToken tokenKind = iota
	startTag
	endTag
	comment
	declaration // a doctype, CDATA, or whatever else runs from <!, <? or </ to the next >
)

// attribute has its name in lower case, and its value as written.
type attribute struct{ name, value string }

func isSpace(c byte) bool {
	return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f')
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

func opensMarkup(text string, i int) bool {
	return text[i] == '<' && i+1 < len(text) && (isLetter(text[i+1]) || text[i+1] == '/' || text[i+1] == '!' || text[i+1] == '?')
}

// next moves to the next token. It returns false at the end of the text, and at markup that the end cuts short.
func (s *scanner) next() bool {
	if s.start = s.at; s.at == len(s.text) {
		return false
	}
	if !opensMarkup(s.text, s.at) {
		s.words()
		return true
	}
	switch rest := s.text[s.at+1:]; {
	case isLetter(rest[0]):
		s.kind = startTag
		return s.tag(s.at + 1)
	case rest[0] == '/' && len(rest) > 1 && isLetter(rest[1]):
		s.kind = endTag
		return s.tag(s.at + 2)
	case strings.HasPrefix(rest, "!--"):
		return s.comment()
	default:
		inside, _, closed := strings.Cut(rest, ">")
		if closed {
			s.kind, s.data, s.at = declaration, inside, s.at+len(inside)+2
		}
		return closed
	}
}

func (s *scanner) words() {
	end := s.at
	for {
		skip := strings.IndexByte(s.text[end+1:], '<')
		if skip < 0 {
			end = len(s.text)
			break
		}
		if end += 1 + skip; opensMarkup(s.text, end) {
			break
		}
	}
	s.kind, s.data, s.at = textToken, s.text[s.at:end], end
}

func (s *scanner) comment() bool {
	body := s.text[s.at+len("<!--"):]
	for from := 0; ; {
		skip := strings.IndexByte(body[from:], '>')
		if skip < 0 {
			return false
		}
		before := body[:from+skip]
		from += skip + 1
		switch {
		case before == "" || before == "-":
			s.data = ""
		case strings.HasSuffix(before, "--"):
			s.data = before[:len(before)-2]
		case strings.HasSuffix(before, "--!"):
			s.data = before[:len(before)-3]
		default:
			continue
		}
		s.kind, s.at = comment, s.at+len("<!--")+from
		return true
	}
}

func (s *scanner) tag(i int) bool {
	text := s.text
	s.attrs, s.selfClosing = s.attrs[:0], false
	for s.data, i = name(text, i, '>'); i < len(text); {
		switch c := text[i]; {
		case c == '>':
			s.at = i + 1
			return true
		case c == '/' || isSpace(c):
			s.selfClosing = c == '/'
			i++
		default:
			s.selfClosing = false
			i = s.attribute(i)
		}
	}
	return false
}

// name reads the name at start, which also ends at stop, and returns it in lower case.
func name(text string, start int, stop byte) (_ string, end int) {
	mixed := text[start]-'A' < 26
	for end = start + 1; end < len(text); end++ {
		if c := text[end]; c < 'a' {
			if c == '>' || c == stop || c == '/' || isSpace(c) {
				break
			}
			mixed = mixed || c-'A' < 26
		}
	}
	if !mixed {
		return text[start:end], end
	}
	lower := []byte(text[start:end])
	for i, c := range lower {
		if c-'A' < 26 {
			lower[i] |= 0x20
		}
	}
	return string(lower), end
}

func (s *scanner) attribute(start int) (end int) {
	text := s.text
	var a attribute
	a.name, end = name(text, start, '=')
	if i := skipSpace(text, end); i < len(text) && text[i] == '=' {
		if i = skipSpace(text, i+1); i < len(text) && (text[i] == '"' || text[i] == '\'') {
			length := strings.IndexByte(text[i+1:], text[i])
			if length < 0 {
				return len(text)
			}
			a.value, end = text[i+1:i+1+length], i+length+2
		} else {
			for end = i; end < len(text) && text[end] != '>' && !isSpace(text[end]); {
				end++
			}
			a.value = text[i:end]
		}
	}
	s.attrs = append(s.attrs, a)
	return end
}

func skipSpace(text string, i int) int {
	for i < len(text) && isSpace(text[i]) {
		i++
	}
	return i
}

// raw returns the content of the raw element that has just started, and moves to its end tag or the end of the text.
func (s *scanner) raw() string {
	// In a script, "<!--" and then "<script" each go one level down. At the second, "</script" only goes back up.
	start, level := s.at, 0
	for ; ; s.at++ {
		skip := strings.IndexByte(s.text[s.at:], '<')
		if skip < 0 {
			s.at = len(s.text)
			return s.text[start:]
		}
		if level > 0 && strings.Contains(s.text[s.at:s.at+skip], "-->") {
			level = 0
		}
		s.at += skip
		switch rest := s.text[s.at+1:]; {
		case rest == "":
		case rest[0] == '/' && startsWithName(rest[1:], s.data):
			if level < 2 {
				return s.text[start:s.at]
			}
			level = 1
		case level == 0 && s.data == "script" && strings.HasPrefix(rest, "!--"):
			level = 1
		case level == 1 && startsWithName(rest, "script"):
			level = 2
		case level == 1 && rest[0] != '/' && !isLetter(rest[0]):
			level = 0 // as the full parser does, though the standard does not
		}
	}
}

func startsWithName(text, name string) bool {
	n := len(name)
	return len(text) > n && (text[n] == '>' || text[n] == '/' || isSpace(text[n])) && strings.EqualFold(text[:n], name)
}
