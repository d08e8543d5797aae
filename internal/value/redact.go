package value

import (
	"html"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

var emailPattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		// Korean joins words to an address with no space, so a name is in one kind of script.
		name   = `(?:[\p{Latin}\d][\p{Latin}\d._%+'-]*|[^\P{L}\p{Latin}][\p{L}\p{M}\d._-]*?)`
		label  = `[\p{L}\d-]+`
		at     = `(?:@|%40| @ | ?[\[({](?i:at|골뱅이|@)[\])}] ?)`
		dot    = `(?:\.| ?[\[({](?i:dot|\.)[\])}] ?)`
		ending = `(?:[A-Za-z]{2,}|한국|中国|日本|рф)`
	)
	return regexp.MustCompile(name + at + `(?:` + label + dot + `)+` + ending)
})

var phonePattern = sync.OnceValue(func() *regexp.Regexp {
	const gap = `(?: ?[.·•∙‧⋅/-] ?| )`
	return regexp.MustCompile(strings.Join([]string{
		`\(?\+\d{1,3}\)?` + gap + `?(?:\(\d{1,4}\) ?)?\d(?:` + gap + `?\d){5,12}`, // international
		`\(?01[016-9][^\pL\d]{0,3}\d{3,4}[^\pL\d]{1,3}\d{4}`,                      // Korean mobiles, whatever parts the groups
		`(?:1` + gap + `)?(?:\(\d{3}\) ?|\d{3}` + gap + `)\d{3}` + gap + `\d{4}`,  // North America
		`\(?0\d{1,4}(?:\) ?|` + gap + `)\d{2,4}` + gap + `\d{3,4}`,                // a trunk zero and three groups
		`0\d(?:[ .-]\d\d){4}`,                   // France
		`\(?0\d{2,4}(?:\) ?| ?/ ?|[ -])\d{6,8}`, // Germany, Britain, China
		`0[1-9]\d{7,9}`,                         // a trunk zero and no gaps
		`1[3-9]\d[ -]\d{4}[ -]\d{4}`,            // Chinese mobiles
		`1(?:5[2-9]\d|6(?:00|11|44|6\d|70|88)|8(?:00|11|33|55|77|99))[·-]\d{4}`, // Korean service numbers
	}, "|"))
})

// phoneLinkPattern takes a number of any shape, since its scheme says what it is.
var phoneLinkPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b((?:tel|sms|callto|fax):)/{0,2}(?:%2B|%20|%28|[+(])*\d(?:(?:%2[089]|[ ().-])*\d){2,}`)
})

// datePattern is the dates that start with a zero, as a phone number does.
var datePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^0\d\D+[0-3]\d\D+(?:19|20)\d\d$`)
})

var tagPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`</?([A-Za-z][A-Za-z\d]*)(?:\s[^<>]*)?/?>|<!--[^>]*>`)
})

// Redact masks e-mail addresses, phone numbers and tel: links. Prices, dates and ids are left as they are.
// It sees through tags, which it keeps.
func Redact(text string) string {
	if strings.Contains(text, ":") {
		text = phoneLinkPattern().ReplaceAllString(text, "${1}[phone]")
	}
	// With tags as plain text, their attributes are searched, and the words of two elements stay apart.
	text = maskAll(text, false)
	if strings.Contains(text, "<") {
		text = maskAll(text, true)
	}
	return text
}

func maskAll(text string, throughTags bool) string {
	if strings.ContainsAny(text, "@＠%&[({") {
		text = newSearchText(text, throughTags).mask(emailPattern(), "[email]", trimName)
	}
	if strings.ContainsFunc(text, unicode.IsDigit) {
		text = newSearchText(text, throughTags).mask(phonePattern(), "[phone]", trimPhone)
	}
	return text
}

// trimName leaves out the words of another script that lead up to a name in Latin letters, as in 문의는kim@….
func trimName(text string, start, end int) (int, bool) {
	name, _, _ := strings.Cut(text[start:end], "@")
	if i := strings.IndexFunc(name, func(r rune) bool { return unicode.Is(unicode.Latin, r) }); i > 0 && isCJK(lastRune(name[:i])) {
		start += i
	}
	return start, true
}

// trimPhone refuses a date and a piece of a longer number, and leaves out a bracket that the number does not close.
func trimPhone(text string, start, end int) (int, bool) {
	if text[start] == '(' && !strings.Contains(text[start:end], ")") {
		start++
	}
	inLonger := start > 0 && isDigit(text[start-1]) || end < len(text) && isDigit(text[end])
	return start, !inLonger && !datePattern().MatchString(text[start:end])
}

// searchText is a text with one spelling of each digit, mark and space, and the way back to the original.
type searchText struct {
	original string
	text     []byte
	from, to []int32 // for each byte of text, where its character lies in the original
	tags     bool    // the original's tags are left out of text
}

func newSearchText(original string, throughTags bool) *searchText {
	s := &searchText{original: original, tags: throughTags}
	var tags [][]int
	if throughTags {
		tags = tagPattern().FindAllStringSubmatchIndex(original, -1)
	}
	for i := 0; i < len(original); {
		r, size := utf8.DecodeRuneInString(original[i:])
		if len(tags) > 0 && tags[0][0] == i {
			r, size = -1, tags[0][1]-i
			if name := tags[0][2:]; name[0] >= 0 && isPhrase(strings.ToLower(original[name[0]:name[1]]), "br|td|th|div|p|li|dd") {
				r = ' '
			}
			tags = tags[1:]
		} else if r == '&' {
			r, size = leadingEntity(original[i:])
		}
		s.add(foldRune(r), i, i+size)
		i += size
	}
	return s
}

func leadingEntity(text string) (r rune, size int) {
	size = strings.IndexByte(text[:min(len(text), len("&#x10ffff;"))], ';') + 1
	if decoded := html.UnescapeString(text[:size]); utf8.RuneCountInString(decoded) == 1 && !strings.Contains(text[:size], "<") {
		return firstRune(decoded), size
	}
	return '&', 1
}

func (s *searchText) add(r rune, from, to int) {
	if r != '\n' && unicode.IsSpace(r) {
		r = ' '
	}
	if r < 0 || r != '\n' && invisible(r) || r == ' ' && len(s.text) > 0 && s.text[len(s.text)-1] == ' ' {
		return
	}
	for s.text = utf8.AppendRune(s.text, r); len(s.from) < len(s.text); {
		s.from, s.to = append(s.from, int32(from)), append(s.to, int32(to))
	}
}

// mask returns the original with each match replaced. Trim may move a match's start, or refuse it.
func (s *searchText) mask(pattern *regexp.Regexp, with string, trim func(text string, start, end int) (int, bool)) string {
	var out strings.Builder
	text, done := string(s.text), 0
	for _, match := range pattern.FindAllStringIndex(text, -1) {
		start, ok := trim(text, match[0], match[1])
		if !ok {
			continue
		}
		from, to := int(s.from[start]), int(s.to[match[1]-1])
		out.WriteString(s.original[done:from])
		out.WriteString(with)
		if s.tags {
			out.WriteString(strings.Join(tagPattern().FindAllString(s.original[from:to], -1), ""))
		}
		done = to
	}
	if done == 0 {
		return s.original
	}
	return out.String() + s.original[done:]
}
