package dom

import (
	"bytes"
	"cmp"

	"sujip/internal/html/query"
	"sujip/internal/model"
)

// A rendered page is UTF-8 whatever it came in. It ends with a comment that names that charset, which
// stays with the page wherever it is kept.
const charsetMarkStart, charsetMarkEnd = "<!--sujip charset=", "-->"

// CharsetMark returns what to put after a rendered page that came in the named charset.
func CharsetMark(name string) string {
	if charset := CharsetNamed(name); charset != "" {
		return charsetMarkStart + string(charset) + charsetMarkEnd
	}
	return ""
}

// CharsetNamed returns the charset in which a page with that `encoding` sends its links and forms.
func CharsetNamed(label string) query.Charset { return query.CharsetOf(charsetName(label)) }

// decodePage is Body, and also returns the charset in which the page sends its links and forms.
func decodePage(page *model.Page, encoding string) ([]byte, query.Charset, error) {
	if err := refuseBinary(page.Body); err != nil {
		return nil, "", err
	}
	if !page.Rendered {
		text, name, err := decode(page.Body, page.ContentType, encoding)
		return text, query.CharsetOf(name), err
	}
	text, err := Decode(page.Body, page.ContentType, utf8Name)
	const longestMark = 64
	_, marked, _ := bytes.Cut(page.Body[max(0, len(page.Body)-longestMark):], []byte(charsetMarkStart))
	return text, CharsetNamed(cmp.Or(encoding, string(bytes.TrimSuffix(marked, []byte(charsetMarkEnd))))), err
}

// sourceCharset returns the name of a body's charset, and the body without its BOM.
func sourceCharset(body []byte, contentType, encoding string) (name string, rest []byte) {
	for _, bom := range [...]struct{ mark, name string }{{"\xef\xbb\xbf", utf8Name}, {"\xff\xfe", "utf-16le"}, {"\xfe\xff", "utf-16be"}} {
		if rest, ok := bytes.CutPrefix(body, []byte(bom.mark)); ok {
			return bom.name, rest
		}
	}
	if encoding != "" {
		return charsetName(encoding), body
	}
	if name = charsetName(labelAfter(contentType, "charset")); name == "" {
		name = cmp.Or(declared(body), utf8Name)
	}
	return name, body
}
