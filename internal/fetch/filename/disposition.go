package filename

import (
	"io"
	"mime"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"sujip/internal/html/dom"
)

// fromDisposition returns the name in a Content-Disposition header (RFC 6266), or "". The standard library's
// parser refuses most of what older servers write: bare spaces and brackets, raw bytes and other charsets.
func fromDisposition(header string, charsets []string) string {
	found := parameters(header)
	// RFC 2231 lets a long name come in numbered pieces, of which those with a star are escaped.
	extended, joined := found["filename*"], ""
	for i := 0; extended == ""; i++ {
		piece := "filename*" + strconv.Itoa(i)
		if found[piece]+found[piece+"*"] == "" {
			extended = joined
			break
		}
		joined += strings.ReplaceAll(found[piece], "%", "%25") + found[piece+"*"]
	}
	if extended != "" {
		if parts := strings.SplitN(extended, "'", 3); len(parts) == 3 {
			extended, charsets = parts[2], append([]string{parts[0]}, charsets...)
		}
		if name := decode(unescape(extended, false), charsets); name != "" {
			return name
		}
	}
	name := found["filename"]
	if strings.HasPrefix(name, "=?") {
		raw := mime.WordDecoder{CharsetReader: func(charset string, input io.Reader) (io.Reader, error) {
			charsets = append([]string{charset}, charsets...)
			return input, nil
		}}
		if words, err := raw.DecodeHeader(name); err == nil {
			return decode(words, charsets)
		}
	}
	if patterns().escape.MatchString(name) {
		// Java's URLEncoder writes a space as +, and a real plus as %2B. A name that has %20 or a space did not come from it as it is.
		name = unescape(name, !strings.Contains(name, "%20") && !strings.Contains(name, " "))
	}
	return decode(name, charsets)
}

// parameters returns a header's parameters by their names in lower case. A value ends only where another parameter begins.
func parameters(header string) map[string]string {
	found := map[string]string{}
	for rest := header; rest != ""; {
		name := patterns().parameter.FindString(rest)
		if name == "" {
			_, rest, _ = strings.Cut(rest, ";")
			continue
		}
		var text string
		text, rest = cutValue(strings.TrimLeft(rest[len(name):], " \t"))
		if name = strings.ToLower(strings.Trim(name, " \t=")); found[name] == "" {
			found[name] = text
		}
	}
	return found
}

func cutValue(text string) (value, rest string) {
	quoted, isQuoted := strings.CutPrefix(text, `"`)
	for i := 0; isQuoted && i < len(quoted); i++ {
		// Servers do not escape the quotes in a name, nor the backslashes of a Windows path.
		if after := strings.TrimLeft(quoted[i+1:], " \t"); quoted[i] == '"' && (after == "" || after[0] == ';' || after[0] == ',') {
			return strings.ReplaceAll(quoted[:i], `\"`, `"`), after
		}
	}
	for i := range len(quoted) {
		if quoted[i] == ';' && patterns().parameter.MatchString(quoted[i+1:]) {
			quoted, rest = quoted[:i], quoted[i:]
			break
		}
	}
	if value = strings.Trim(quoted, "; \t"); len(value) > 2 && value[0] == '\'' && value[len(value)-1] == '\'' {
		value = value[1 : len(value)-1]
	}
	return value, rest
}

// unescape leaves a text alone that is not wholly escaped, such as "100% cotton".
func unescape(text string, plusIsSpace bool) string {
	plain, err := url.PathUnescape(text)
	if plusIsSpace {
		plain, err = url.QueryUnescape(text)
	}
	if err != nil {
		return text
	}
	return plain
}

// decode turns a name's bytes into text. A header declares no charset, and the page's is no guide: Korean servers
// send CP949 beside pages in UTF-8, and label it as Latin-1, by which Java gets the bytes through unchanged.
func decode(name string, charsets []string) string {
	if utf8.ValidString(name) {
		// Some have taken those bytes for Latin-1 letters, and encoded them once more.
		if raw, ok := latin1Bytes(name); ok && (utf8.ValidString(raw) || hangulPairs(raw) > 1) {
			if text, ok := decodeAs(raw, "utf-8"); ok {
				return text
			} else if text, ok := decodeAs(raw, "euc-kr"); ok {
				return text
			}
		}
		return name
	}
	for _, charset := range charsets {
		western := strings.Contains(charset, "8859") || strings.Contains(charset, "1252") || strings.Contains(strings.ToLower(charset), "latin")
		if text, ok := decodeAs(name, charset); ok && charset != "" && !western {
			return text
		}
	}
	if text, ok := decodeAs(name, "euc-kr"); ok && hangulPairs(name) > 0 {
		return text
	}
	text, _ := decodeAs(name, "windows-1252")
	return text
}

func decodeAs(raw, charset string) (text string, ok bool) {
	decoded, err := dom.Decode([]byte(raw), "", charset)
	return string(decoded), err == nil && !strings.ContainsRune(string(decoded), utf8.RuneError)
}

func latin1Bytes(text string) (raw string, ok bool) {
	bytes := make([]byte, 0, len(text))
	for _, r := range text {
		if r > 0xFF {
			return "", false
		}
		bytes = append(bytes, byte(r))
	}
	return string(bytes), len(bytes) < len(text)
}

// hangulPairs counts the pairs of bytes that are common Korean syllables in EUC-KR. Western words seldom have one.
func hangulPairs(raw string) (count int) {
	for i := 0; i+1 < len(raw); i++ {
		if raw[i] >= 0xB0 && raw[i] <= 0xC8 && raw[i+1] >= 0xA1 {
			count++
		}
		if raw[i] >= 0x80 {
			i++
		}
	}
	return count
}
