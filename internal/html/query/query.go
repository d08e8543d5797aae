// Package query writes the queries of links and the values of forms in a page's charset, as a browser sends them.
package query

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

// Charset is the WHATWG name of a charset that a browser sends text in. The zero Charset is UTF-8.
type Charset string

// CharsetOf returns the Charset of a page in the named encoding. A page in UTF-16 sends UTF-8.
func CharsetOf(label string) Charset {
	if _, name := charset.Lookup(label); name != "replacement" && !strings.HasPrefix(name, "utf-") {
		return Charset(name)
	}
	return ""
}

// Encode returns a text's bytes. A letter that the charset lacks becomes a reference such as &#233;.
func (c Charset) Encode(text string) string {
	if c == "" || IsASCII(text) {
		return text
	}
	encoding, _ := charset.Lookup(string(c))
	encoded, _ := encoding.NewEncoder().String(text) // this encoder has a way to write every letter
	return encoded
}

// Escape returns a name or a value of a form, percent-encoded.
func (c Charset) Escape(text string) string { return url.QueryEscape(c.Encode(text)) }

var patterns = sync.OnceValues(func() (letters, escapes *regexp.Regexp) {
	return regexp.MustCompile(`[^\x00-\x7f]+`), regexp.MustCompile(`(?:%[89a-fA-F][0-9a-fA-F])+`)
})

// Link percent-encodes the letters outside ASCII in a link's query. Paths are UTF-8 on every page, so the
// rest stays as it is, and so does all of a link in UTF-8.
func (c Charset) Link(link string) string {
	if c == "" || IsASCII(link) {
		return link
	}
	letters, _ := patterns()
	before, query, after := Split(link)
	return before + letters.ReplaceAllStringFunc(query, c.Escape) + after
}

// Recode takes a query or a form's body that is percent-encoded in UTF-8, and returns it in the charset.
func (c Charset) Recode(encoded string) string {
	_, escapes := patterns()
	return escapes.ReplaceAllStringFunc(encoded, func(run string) string {
		if text, err := url.QueryUnescape(run); err == nil && utf8.ValidString(text) {
			return c.Escape(text)
		}
		return run
	})
}

// RecodeQuery is Recode for a link's query. It leaves alone the escapes that also stand in written.
func (c Charset) RecodeQuery(link, written string) string {
	_, escapes := patterns()
	before, query, after := Split(link)
	own := escapes.FindAllString(written, -1)
	return before + escapes.ReplaceAllStringFunc(query, func(run string) string {
		if slices.Contains(own, run) {
			return run
		}
		return c.Recode(run)
	}) + after
}

// Spellings returns what a link whose query is in UTF-8 would be on pages in other charsets.
func Spellings(link string) (links []string) {
	before, query, after := Split(link)
	if _, escapes := patterns(); IsASCII(query) && !escapes.MatchString(query) {
		return nil
	}
	for _, c := range []Charset{
		"euc-kr", "shift_jis", "euc-jp", "iso-2022-jp", "gbk", "gb18030", "big5", "koi8-r", "koi8-u", "windows-874", "windows-1250",
		"windows-1251", "windows-1252", "windows-1253", "windows-1254", "windows-1255", "windows-1256", "windows-1257", "windows-1258",
		"iso-8859-2", "iso-8859-5", "iso-8859-7", "iso-8859-8", "iso-8859-13", "iso-8859-15",
	} {
		if spelling := c.Link(before + c.Recode(query) + after); spelling != link && !slices.Contains(links, spelling) {
			links = append(links, spelling)
		}
	}
	return links
}

// Split cuts a link round its query, which keeps its question mark.
func Split(link string) (before, query, after string) {
	end := strings.IndexByte(link, '#')
	if end < 0 {
		end = len(link)
	}
	start := strings.IndexByte(link[:end], '?')
	if start < 0 {
		start = end
	}
	return link[:start], link[start:end], link[end:]
}

// IsASCII reports whether a text is the same in every Charset.
func IsASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
