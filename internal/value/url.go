package value

import (
	"errors"
	"net/url"
	"strconv"
	"strings"

	"sujip/internal/html/query"
	"sujip/internal/model"
)

var (
	errNoBase = errors.New("a relative link, and no page to resolve it against: complete it with `template:`")
	errNoURL  = errors.New("not a URL: pick the link out with `regex:`")
)

// LinkSpellings returns what a link whose query was read as UTF-8 is on pages in other charsets.
func LinkSpellings(link string) []string { return query.Spellings(link) }

func readURL(text string, c Context) model.Value {
	link := text
	if inner, ok := cssURL(text); ok {
		link = inner
	} else if best, ok := largestCandidate(text); ok {
		link = best
	}
	if link == "" || link == "-" {
		return model.Value{}
	}
	link, err := resolve(c.Charset.Link(link), c.Base)
	switch {
	case err != nil:
		return model.Bad(text, err.Error())
	case link == "":
		return model.Value{}
	}
	return model.Of(link)
}

// resolve makes a link absolute as a browser does. It returns "" for what leads nowhere, such
// as javascript:, an inline data: placeholder or a style without a picture.
func resolve(link string, base *url.URL) (string, error) {
	link = strings.TrimFunc(link, func(r rune) bool { return r <= ' ' || r == '\u00a0' || invisible(r) })
	for _, lineBreak := range [...]string{"\t", "\n", "\r"} {
		if strings.Contains(link, lineBreak) {
			link = strings.ReplaceAll(link, lineBreak, "")
		}
	}
	scheme := schemeOf(link)
	switch {
	case scheme == "" && (base == nil || !base.IsAbs()):
		return "", errNoBase
	case isPhrase(scheme, "mailto|tel|sms|ftp|magnet|webcal|geo"):
		return escape(link, false), nil
	case scheme != "" && scheme != "http" && scheme != "https":
		return "", nil
	}
	// An absolute link keeps its spelling, because it is a key and people compare it by eye.
	link = escape(link, scheme == "")
	if strings.HasPrefix(link, "//") { // net/url checks a host fully only when it knows the scheme
		link = base.Scheme + ":" + link
	}
	ref, err := url.Parse(link)
	if err != nil {
		return "", errNoURL
	}
	if ref.Host != "" && strings.HasPrefix(link, ref.Scheme+"://"+strings.ToLower(ref.Host)) && !strings.Contains(ref.Path, "/.") {
		return link, nil
	}
	if base == nil {
		base = ref
	}
	ref = base.ResolveReference(ref)
	if ref.Host == "" {
		return "", errNoURL
	}
	if !strings.Contains(link, "#") {
		ref.Fragment, ref.RawFragment = "", ""
	}
	ref.Host = strings.ToLower(ref.Host)
	return ref.String(), nil
}

func schemeOf(link string) string {
	for i := range len(link) {
		switch b := link[i]; {
		case b|0x20 >= 'a' && b|0x20 <= 'z':
		case i > 0 && (isDigit(b) || b == '+' || b == '-' || b == '.'):
		case b == ':':
			return strings.ToLower(link[:i])
		default:
			return ""
		}
	}
	return ""
}

// escape mends what browsers forgive and net/url does not: spaces, control characters, a
// stray % and backslashes for slashes.
func escape(link string, nonASCII bool) string {
	const hex = "0123456789ABCDEF"
	var out strings.Builder
	done, inPath, inQuery := 0, true, false
	for i := range len(link) {
		b := link[i]
		switch {
		case b == '?' && inPath, b == '#':
			inPath, inQuery = false, b == '?'
		case b == '\\' && inPath:
			out.WriteString(link[done:i] + "/")
			done = i + 1
		case b <= ' ', b == '"', b == '<', b == '>', b == 0x7f, b > 0x7f && nonASCII, b == '%' && !inQuery && !isEscape(link[i:]):
			out.WriteString(link[done:i])
			out.Write([]byte{'%', hex[b>>4], hex[b&15]})
			done = i + 1
		}
	}
	if done == 0 {
		return link
	}
	return out.String() + link[done:]
}

func isEscape(text string) bool {
	const digits = "0123456789abcdefABCDEF"
	return len(text) > 2 && strings.IndexByte(digits, text[1]) >= 0 && strings.IndexByte(digits, text[2]) >= 0
}

// cssURL returns what the first url(...) of a style holds.
func cssURL(style string) (string, bool) {
	for i := 3; i < len(style); i++ {
		if style[i] != '(' || !strings.EqualFold(style[i-3:i], "url") {
			continue
		}
		if i > 3 && (!strings.Contains(": ,(\t\n", style[i-4:i-3]) || startsWithAny(style, "http://", "https://", "/")) {
			return "", false
		}
		inner, closer := strings.TrimSpace(style[i+1:]), ")"
		if startsWithAny(inner, `"`, `'`) {
			inner, closer = inner[1:], inner[:1]
		}
		return unescapeCSS(inner, closer[0]), true
	}
	return "", false
}

// unescapeCSS reads up to the closing mark, undoing escapes such as \) and \2f.
func unescapeCSS(text string, closer byte) string {
	var out strings.Builder
	for i := 0; i < len(text) && text[i] != closer; i++ {
		if text[i] == '\\' && i+1 < len(text) {
			i++
			digits := text[i:min(i+6, len(text))]
			digits = digits[:len(digits)-len(strings.TrimLeft(digits, "0123456789abcdefABCDEF"))]
			if code, err := strconv.ParseInt(digits, 16, 32); err == nil {
				out.WriteRune(rune(code))
				if i += len(digits); i == len(text) || text[i] != ' ' {
					i--
				}
				continue
			}
		}
		out.WriteByte(text[i])
	}
	return strings.TrimSpace(out.String())
}

// largestCandidate returns the widest or densest picture, if text is a srcset. As in HTML, a
// URL runs to the next space, so it may hold commas.
func largestCandidate(text string) (string, bool) {
	const spaces = " \t\r\n"
	if !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' }) {
		return "", false
	}
	best, bestSize, described := "", 0.0, false
	for text = strings.TrimLeft(text, spaces+","); text != ""; text = strings.TrimLeft(text, spaces+",") {
		end := strings.IndexAny(text, spaces)
		if end < 0 {
			end = len(text)
		}
		link, descriptor, size := text[:end], "", 1.0
		if text = text[end:]; !strings.HasSuffix(link, ",") {
			descriptor, text, _ = strings.Cut(text, ",")
		}
		if fields := strings.Fields(descriptor); len(fields) > 0 {
			number := strings.TrimRight(fields[0], "wx")
			var err error
			if size, err = strconv.ParseFloat(number, 64); err != nil || number == fields[0] {
				return "", false
			}
			described = true
		}
		if size > bestSize && !strings.HasPrefix(link, "data:") {
			best, bestSize = strings.TrimRight(link, ","), size
		}
	}
	return best, described
}
