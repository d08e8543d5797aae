package tree

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
)

// unescape decodes character references. Text that has none is not copied.
func unescape(text string, inAttribute bool) string {
	at := strings.IndexByte(text, '&')
	if at < 0 {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for ; at >= 0; at = strings.IndexByte(text, '&') {
		out.WriteString(text[:at])
		decoded, length := reference(text[at:], inAttribute)
		out.WriteString(decoded)
		text = text[at+length:]
	}
	out.WriteString(text)
	return out.String()
}

// reference decodes what starts with & and runs to the end of its name or number.
func reference(text string, inAttribute bool) (decoded string, length int) {
	length = 1
	numeric := strings.HasPrefix(text, "&#")
	if numeric {
		length++
	}
	for length < len(text) && (isLetter(text[length]) || text[length]-'0' < 10) {
		length++
	}
	closed := strings.HasPrefix(text[length:], ";")
	if closed {
		length++
	}
	written := text[:length]
	switch written {
	case "&amp;":
		return "&", length
	case "&quot;":
		return `"`, length
	case "&lt;":
		return "<", length
	case "&gt;":
		return ">", length
	case "&nbsp;":
		return "\u00a0", length
	}
	if !inAttribute || numeric {
		return html.UnescapeString(written), length
	}
	// In an attribute only a whole name counts, so that the parameters of "?a=1&copy=2&notify" stay.
	if closed || !strings.HasPrefix(text[length:], "=") {
		decoded = html.UnescapeString(written)
		if utf8.RuneCountInString(decoded) == 1 || closed && !strings.HasSuffix(decoded, ";") {
			return decoded, length
		}
	}
	return written, length
}
