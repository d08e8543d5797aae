package config

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// shortestMasked keeps short texts, which turn up by chance, from being masked in collected values.
const shortestMasked = 8

// masks take secrets out of text.
type masks struct {
	shown  *strings.Replacer // nil if the config has no secret
	stored []secretValue     // the longest first, so that no end of one is left showing
	issued *issuedTokens
}

func (l *loader) masks(root *node) masks {
	shown := maps.Clone(l.secrets)
	shown.ofWebhook(root.get("alerts").get("heartbeat"))
	for _, n := range l.serviceURLs {
		shown.ofWebhook(n)
	}
	shown.ofURL(l.config.Network.Proxy.Reveal())
	for _, source := range l.config.Sources {
		shown.ofLogin(source, l.config.credentials[source.Name])
		for _, start := range source.URLs {
			shown.narrowWords(start.URL)
		}
	}
	m := masks{shown: shown.replacer()}
	if slices.ContainsFunc(l.config.Sources, func(s *Source) bool { return s.Login != nil && s.Login.OAuth2 != "" }) {
		m.issued = &issuedTokens{bySource: map[string][]secretValue{}}
	}
	for _, credentials := range l.config.credentials {
		for _, v := range credentials.values {
			if utf8.RuneCountInString(v.text) >= shortestMasked && !isWord(v.text) {
				m.stored = append(m.stored, v)
			}
		}
	}
	slices.SortFunc(m.stored, func(a, b secretValue) int { return cmp.Or(len(b.text)-len(a.text), strings.Compare(a.text, b.text)) })
	m.stored = slices.CompactFunc(m.stored, func(a, b secretValue) bool { return a.text == b.text })
	return m
}

// narrowWords hides a plain word such as the one in ?token=bitcoin only where it follows its name.
func (s secrets) narrowWords(startURL string) {
	_, query, _ := strings.Cut(startURL, "?")
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(pair, "="); s[value] != "" && arePlainWords(value) && !isCredential(name, value) {
			s[pair] = name + "=" + s[value]
			delete(s, value)
		}
	}
}

// Hide returns text without the config's secrets. Every log line, error and run record passes through it.
func (c *Config) Hide(text string) string {
	if c.masks.shown != nil {
		text = c.masks.shown.Replace(text)
	}
	return c.Mask(text)
}

// Mask returns a collected value without the secrets that a site may have echoed. It leaves more alone
// than Hide does, since what it takes out of a row is lost: see shortestMasked and isCredential.
func (c *Config) Mask(text string) string {
	return c.masks.issued.mask(maskValues(c.masks.stored, text))
}

func maskValues(values []secretValue, text string) string {
	for _, v := range values {
		if v.appearsIn(text) {
			text = v.pattern().ReplaceAllLiteralString(text, hidden)
		}
	}
	return text
}

// secretValue finds one secret in every spelling that a site may give it.
type secretValue struct {
	text    string
	anchor  string // a part that every spelling has, which spares nearly all texts the pattern
	pattern func() *regexp.Regexp
}

// secretValues returns a text as it is written and, if it is percent-encoded, as it is meant.
func secretValues(written string) (values []secretValue) {
	written = strings.TrimSpace(written)
	for _, text := range slices.Compact([]string{written, unescaped(written)}) {
		if len(text) < shortestSecret || !utf8.ValidString(text) {
			continue
		}
		v := secretValue{text: text, pattern: sync.OnceValue(func() *regexp.Regexp { return spellings(text) })}
		for _, run := range strings.FieldsFunc(text, func(r rune) bool { return !isAlphanumeric(r) }) {
			if len(run) > len(v.anchor) {
				v.anchor = run
			}
		}
		values = append(values, v)
	}
	return values
}

func (v secretValue) appearsIn(text string) bool {
	return len(text) >= len(v.text) && strings.Contains(text, v.anchor) && v.pattern().MatchString(text)
}

// spellings matches a text in which any sign may be percent-encoded, once or twice, or escaped for HTML or JSON.
// Encoders disagree on which signs they leave as they are.
func spellings(text string) *regexp.Regexp {
	others := map[rune]string{'&': "&amp;|", '<': "&lt;|", '>': "&gt;|", '"': "&quot;|", ' ': `\+|`, '+': " |%20|"}
	var pattern strings.Builder
	for _, r := range text {
		if isAlphanumeric(r) {
			pattern.WriteRune(r)
			continue
		}
		var encoded string
		for _, b := range []byte(string(r)) {
			encoded += fmt.Sprintf("%%(?:25)?%02x", b)
		}
		fmt.Fprintf(&pattern, `(?:%s(?i:%s|&#0*%d;|&#x0*%x;|\\u%04x)|\\?%s)`, others[r], encoded, r, r, r, regexp.QuoteMeta(string(r)))
	}
	return regexp.MustCompile(pattern.String())
}

func isAlphanumeric(r rune) bool {
	return '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}
