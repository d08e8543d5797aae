package robots

import (
	"strconv"
	"strings"
)

// rule is one allow or disallow line.
type rule struct {
	pattern  string // normalised, and without its final $
	anchored bool
	allow    bool
}

func newRule(pattern string, allow bool) rule {
	pattern, anchored := strings.CutSuffix(pattern, "$")
	return rule{pattern: normalise(pattern, true), anchored: anchored, allow: allow}
}

// weight orders rules: the longer wins, and allow wins a tie (RFC 9309, 2.2.2).
func (r rule) weight() int {
	weight := 2 * len(r.pattern)
	if r.anchored {
		weight += 2
	}
	if r.allow {
		weight++
	}
	return weight
}

// Allows reports whether a path, with its query, may be fetched.
func (r Rules) Allows(target string) bool {
	if len(r.rules) == 0 || target == "/robots.txt" {
		return true
	}
	target = normalise(target, false)
	plain := plainQuery(target)
	for _, rule := range r.rules {
		if matches(rule.pattern, target, rule.anchored) || matches(plainQuery(rule.pattern), plain, rule.anchored) {
			return rule.allow
		}
	}
	return true
}

// matches takes each piece between stars at its first place. That never needs to go back,
// so no pattern can make it slow.
func matches(pattern, target string, anchored bool) bool {
	piece, pattern, starred := strings.Cut(pattern, "*")
	target, found := strings.CutPrefix(target, piece)
	for found && starred {
		piece, pattern, starred = strings.Cut(pattern, "*")
		if !starred && anchored {
			return strings.HasSuffix(target, piece)
		}
		_, target, found = strings.Cut(target, piece)
	}
	return found && (!anchored || target == "")
}

// plainQuery lets ?to=https://a.example and its escaped spelling match each other, as in the
// table of RFC 9309, 2.2.2. In a path, %2F and / stay different.
func plainQuery(text string) string {
	path, query, _ := strings.Cut(text, "?")
	if !strings.Contains(query, "%2F") && !strings.Contains(query, "%3A") {
		return text
	}
	return path + "?" + strings.ReplaceAll(strings.ReplaceAll(query, "%2F", "/"), "%3A", ":")
}

// normalise gives each octet one spelling: unreserved ones plain, reserved ones as written, and the
// rest escaped in upper case. A literal * or $ is escaped, which is how a rule must write it.
func normalise(text string, wildcards bool) string {
	const hex = "0123456789ABCDEF"
	out := make([]byte, 0, 128)
	for i := 0; i < len(text); i++ {
		c := text[i]
		plain := strings.IndexByte(":/?[]@!&'()+,;=", c) >= 0 || wildcards && c == '*'
		if c == '%' && i+2 < len(text) {
			if octet, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c = byte(octet)
				i += 2
			}
		}
		if plain || isUnreserved(c) {
			out = append(out, c)
		} else {
			out = append(out, '%', hex[c>>4], hex[c&15])
		}
	}
	return string(out)
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

func isUnreserved(c byte) bool {
	return isLetter(c) || '0' <= c && c <= '9' || c == '-' || c == '.' || c == '_' || c == '~'
}
