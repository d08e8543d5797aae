package dom

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"sujip/internal/model"
)

const utf8Name = "utf-8"

// Decode returns the body as valid UTF-8 with no BOM; a body that already is that is not copied.
// The charset is the BOM's, else encoding, else the header's or the document's, else UTF-8. It is never guessed.
// Bytes that are not of that charset become U+FFFD.
func Decode(body []byte, contentType, encoding string) ([]byte, error) {
	text, _, err := decode(body, contentType, encoding)
	return text, err
}

// decode also returns the name of the charset.
func decode(body []byte, contentType, encoding string) (text []byte, name string, err error) {
	if name, body = sourceCharset(body, contentType, encoding); name == "" {
		return nil, "", model.Faultf(model.Unreadable, "`encoding:` %v", CheckEncoding(encoding))
	}
	text, err = decodeAs(body, name)
	return text, name, err
}

// CheckEncoding reports whether label names a charset that can be read.
func CheckEncoding(label string) error {
	if charsetName(label) == "" {
		return fmt.Errorf("%q is not a known charset: use a name such as utf-8, euc-kr, shift_jis or windows-1252", label)
	}
	return nil
}

// charsetName returns the WHATWG name for a label, or "".
func charsetName(label string) string {
	switch strings.ToLower(strings.TrimSpace(label)) {
	case "cp949", "cp-949", "ms949", "uhc", "euckr", "euc_kr", "x-windows-949":
		return "euc-kr"
	case "cp932":
		return "shift_jis"
	case "cp936":
		return "gbk"
	case "latin-1":
		return "windows-1252"
	}
	if _, name := charset.Lookup(label); name != "replacement" {
		return name
	}
	return ""
}

// labelAfter returns the value of key in text such as `text/html;; charset="euc-kr"`, however malformed the rest is.
func labelAfter(text, key string) string {
	_, rest, _ := strings.Cut(strings.ToLower(text), key)
	rest = strings.TrimLeft(rest, "=\"' \t\r\n")
	if end := strings.IndexAny(rest, ";,\"'?>/ \t\r\n"); end >= 0 {
		return rest[:end]
	}
	return rest
}

// declared returns the charset of an XML declaration or a meta tag. As in a browser, the tag may come
// anywhere in the head; the library's own search ends after 1,024 bytes, and does not know XML.
func declared(body []byte) string {
	start := bytes.TrimLeft(body, " \t\r\n")
	name := ""
	if bytes.HasPrefix(start, []byte("<?xml")) {
		declaration, _, _ := bytes.Cut(start[:min(len(start), 200)], []byte(">"))
		name = charsetName(labelAfter(string(declaration), "encoding"))
	}
	// In JSON, a meta tag is part of some string, and says nothing of the body.
	if name == "" && !bytes.HasPrefix(start, []byte("{")) && !bytes.HasPrefix(start, []byte("[")) {
		name = metaCharset(start)
	}
	if strings.HasPrefix(name, "utf-16") { // a declaration that could be read as ASCII is not in UTF-16
		return utf8Name
	}
	return name
}

func metaCharset(body []byte) string {
	tokens := html.NewTokenizer(bytes.NewReader(body))
	for read := 0; ; read += len(tokens.Raw()) {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			return ""
		}
		if kind != html.StartTagToken && kind != html.SelfClosingTagToken {
			continue
		}
		switch tag, _ := tokens.TagName(); string(tag) {
		case "rss", "feed", "rdf:rdf", "urlset", "sitemapindex":
			return ""
		case "body":
			if read > 1024 {
				return ""
			}
		case "meta":
			if name := charsetName(metaLabel(tokens)); name != "" {
				return name
			}
		}
	}
}

func metaLabel(tokens *html.Tokenizer) string {
	content, pragma := "", false
	for more := true; more; {
		var key, value []byte
		switch key, value, more = tokens.TagAttr(); string(key) {
		case "charset":
			return string(value)
		case "content":
			content = string(value)
		case "http-equiv":
			pragma = bytes.EqualFold(value, []byte("content-type"))
		}
	}
	if !pragma {
		return ""
	}
	return labelAfter(content, "charset")
}

func decodeAs(body []byte, name string) ([]byte, error) {
	if name == utf8Name && utf8.Valid(body) {
		return body, nil
	}
	encoding, _ := charset.Lookup(name)
	text, err := encoding.NewDecoder().Bytes(body)
	if err != nil {
		return nil, model.Faultf(model.Unreadable, "the body cannot be decoded as %s (%v): set `encoding:` to its real charset", name, err)
	}
	return text, nil
}
