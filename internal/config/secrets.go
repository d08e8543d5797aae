package config

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Hiding a short text everywhere would mangle messages, and give it away by the gaps.
const (
	shortestSecret  = 4  // for what stands where only a secret can
	shortestUnknown = 6  // for any other value from the environment
	shortestToken   = 12 // for what merely looks like one
)

// secrets maps each text that must not be shown to what is shown in its place.
//
// What this file finds is frozen, because stored hashes are made from it: see Identity. A new kind of
// secret goes into mask.go or credentials.go.
type secrets map[string]string

// add hides a text in every spelling in which it can reach a message.
func (s secrets) add(text, label string) {
	if text = strings.TrimSpace(text); len(text) < shortestSecret || isPlaceholder(text) {
		return
	}
	spellings := []string{text}
	if decoded, err := url.PathUnescape(text); err == nil && len(decoded) >= shortestSecret {
		spellings = append(spellings, decoded)
	}
	for _, spelling := range spellings {
		quoted := strconv.Quote(spelling)
		for _, form := range []string{
			spelling, quoted[1 : len(quoted)-1], url.QueryEscape(spelling), url.PathEscape(spelling),
			url.User(spelling).String(), (&url.URL{Path: spelling}).EscapedPath(),
		} {
			// A variable's name says more than [hidden].
			if s[form] == "" || s[form] == hidden {
				s[form] = label
			}
		}
	}
}

// replacer tries longer texts first, so that no end of one is left showing.
func (s secrets) replacer() *strings.Replacer {
	if len(s) == 0 {
		return nil
	}
	var pairs []string
	for _, text := range slices.SortedFunc(maps.Keys(s), func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }) {
		pairs = append(pairs, text, s[text])
	}
	return strings.NewReplacer(pairs...)
}

func (s secrets) ofSettings(root *node) {
	s.ofCredential(root.get("server").get("token"))
	s.ofCredential(root.get("postings").get("model").get("key"))
	s.ofWebhook(root.get("alerts").get("webhook"))
	for _, n := range []*node{
		root.get("database"), root.get("redis"), root.get("mail").get("url"), root.get("postings").get("model").get("url"),
		root.get("archive").get("url"), root.get("archive").get("endpoint"),
	} {
		if n != nil {
			s.ofURL(n.text)
			for _, v := range n.variables {
				if _, known := s[v.value]; known {
					s.add(v.value, v.label())
				}
			}
		}
	}
}

func (s secrets) ofWebhook(webhook *node) {
	if webhook == nil {
		return
	}
	s.ofCredential(webhook)
	s.ofURL(webhook.text)
	// Slack and Discord put the secret in the path, which an error may quote without the host.
	if parsed, err := url.Parse(webhook.text); err == nil {
		for part := range strings.SplitSeq(parsed.Path, "/") {
			if looksRandom(part) {
				s.add(part, hidden)
			}
		}
	}
}

func (s secrets) ofSource(source *node) {
	for _, start := range source.get("url").entries() {
		s.ofRequest(start.at("url"))
	}
	for _, n := range []*node{source.get("pages").get("first"), source.get("form"), source.get("json"), source.get("command")} {
		n.walk(s.ofRequest)
	}
	source.get("headers").walk(func(header *node) {
		if !namesSecret(header.key) {
			s.ofRequest(header)
			return
		}
		s.ofCredential(header)
		// A reply may echo the token without its "Bearer", or one cookie of several.
		for i, part := range strings.FieldsFunc(header.text, func(r rune) bool { return strings.ContainsRune(" ;=,", r) }) {
			if i > 0 && len(part) >= shortestUnknown && !isWord(part) {
				s.add(part, hidden)
			}
		}
	})
	for _, browser := range []*node{source.get("browser"), source.get("detail").get("browser")} {
		for _, step := range browser.get("steps").entries() {
			step.get("goto").walk(s.ofRequest)
			step.get("text").walk(s.ofRequest)
			if fill := step.get("fill"); fill != nil && namesSecret(fill.text) {
				s.ofCredential(step.get("text"))
			}
		}
	}
}

// ofCredential hides a value that stands where only a secret can.
func (s secrets) ofCredential(n *node) {
	if n == nil {
		return
	}
	for _, v := range n.variables {
		s.add(v.value, v.label())
	}
	if len(n.variables) == 0 {
		s.add(n.text, hidden)
	}
}

// ofRequest hides what may be secret in a part of a request.
func (s secrets) ofRequest(n *node) {
	if namesSecret(n.key) && (len(n.variables) > 0 || !isWord(n.text)) {
		s.ofCredential(n)
	}
	s.ofURL(n.text)
	for _, v := range n.variables {
		_, known := s[v.value]
		if known || namesSecret(v.name) || strings.HasSuffix(strings.ToUpper(v.name), "KEY") || !plainlyPublic(v.value) {
			s.add(v.value, v.label())
		}
	}
}

// ofURL hides a URL's password and the tokens in its query. It does not parse, because a wrong URL has secrets too.
func (s secrets) ofURL(text string) {
	scheme, rest, found := strings.Cut(text, "://")
	if !found {
		return
	}
	authority, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndex(authority, "@"); at >= 0 {
		user, password, _ := strings.Cut(authority[:at], ":")
		if password != "" {
			s[":"+password+"@"] = ":" + hidden + "@"
		}
		// In postgres://postgres:postgres@host the password is a word that messages need.
		if password != user && password != scheme && password != "sujip" && password != "password" {
			s.add(password, hidden)
		}
		if password == "" && looksRandom(user) {
			s.add(user, hidden)
		}
	}
	_, query, _ := strings.Cut(rest, "?")
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		// Boards often call a menu's number `key`.
		vague := strings.HasSuffix(strings.ToLower(name), "key") && looksRandom(value)
		if (namesSecret(name) && len(value) >= shortestUnknown || vague) && !strings.Contains(value, pagePlaceholder) {
			s.add(value, hidden)
		}
	}
}

// plainName takes out separators, and "author", which only starts like a credential's name.
var plainName = strings.NewReplacer("-", "", "_", "", "authoriz", "auth", "authoris", "auth", "author", "")

// namesSecret reports whether the name of a header, parameter or variable says that it holds a credential.
func namesSecret(name string) bool {
	name = plainName.Replace(strings.ToLower(name))
	for _, word := range []string{
		"auth", "token", "secret", "passw", "pwd", "cookie", "credential", "session", "signature",
		"apikey", "accesskey", "servicekey", "appkey", "clientkey", "privatekey", "subscriptionkey",
	} {
		if strings.Contains(name, word) {
			return true
		}
	}
	return strings.HasSuffix(name, "pass") || strings.HasSuffix(name, "pw")
}

// plainlyPublic reports whether a value from the environment is a word, a small number, a date, a path or a bare URL.
func plainlyPublic(text string) bool {
	if len(text) < shortestUnknown || isWord(text) || len(text) <= len("2025-09-03") && strings.Trim(text, "0123456789-.") == "" {
		return true
	}
	parsed, err := url.Parse(text)
	if err != nil || parsed.Host == "" && !strings.HasPrefix(text, "/") {
		parsed, err = url.Parse("//" + text)
		if err != nil || !strings.Contains(parsed.Host, ".") || looksRandom(strings.Split(parsed.Host, ".")[0]) {
			return false
		}
	}
	parts := strings.FieldsFunc(parsed.Path+"?"+parsed.RawQuery, func(r rune) bool { return strings.ContainsRune("/?&=", r) })
	return parsed.User == nil && !slices.ContainsFunc(parts, looksRandom)
}

// isWord reports whether a text is one short word, in no more than one case after its first letter.
func isWord(text string) bool {
	letters := []rune(text)
	if len(letters) == 0 || len(letters) >= shortestToken {
		return false
	}
	return !slices.ContainsFunc(letters, func(r rune) bool { return !unicode.IsLetter(r) }) &&
		(!slices.ContainsFunc(letters[1:], unicode.IsUpper) || !slices.ContainsFunc(letters, unicode.IsLower))
}

func looksRandom(text string) bool {
	if len(text) < shortestToken {
		return false
	}
	mixed := strings.ContainsFunc(text, unicode.IsLower) && strings.ContainsFunc(text[1:], unicode.IsUpper)
	return mixed || strings.ContainsFunc(text, unicode.IsDigit)
}
