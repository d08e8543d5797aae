package config

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Credentials says which parts of a source's requests are secret, and which hosts the config lets them go to.
// Under the zero value, a header is secret only by its name.
type Credentials struct {
	// Body says that `form` or `json` holds a secret.
	Body bool
	// Hosts is `headers_to`, and the hosts of the URLs that the source itself writes.
	Hosts []string

	headers []string // in lower case
	typed   bool     // a browser step types a secret or opens a URL that holds one
	values  []secretValue
}

// Credentials returns those of a source.
func (c *Config) Credentials(source *Source) Credentials { return c.credentials[source.Name] }

// HasCredentials reports whether the requests that follow from one of a source's start URLs carry credentials.
func (c *Config) HasCredentials(source *Source, startURL string) bool {
	own := c.Credentials(source)
	if source.Pages != nil {
		startURL += "&" + source.Pages.First
	}
	return source.Login != nil || own.Body || own.typed || len(own.headers) > 0 || own.AppearIn(startURL) || len(secretsInURL(startURL)) > 0
}

// IsSecretHeader reports whether the source's header of that name is a secret.
func (c Credentials) IsSecretHeader(name string) bool {
	return namesSecret(name) || slices.Contains(c.headers, strings.ToLower(name))
}

// AppearIn reports whether a text holds one of the source's secrets, plain or encoded.
func (c Credentials) AppearIn(text string) bool {
	return slices.ContainsFunc(c.values, func(v secretValue) bool { return v.appearsIn(text) })
}

// findCredentials looks through all that a source sends.
func findCredentials(s *Source, n *node) Credentials {
	c := Credentials{Hosts: slices.Concat(s.HeadersTo, namedHosts(s))}
	for _, v := range requestValues(n) {
		found := v.secrets()
		for _, text := range found {
			c.values = append(c.values, secretValues(text)...)
		}
		c.Body = c.Body || v.place == inBody && len(found) > 0
		c.typed = c.typed || (v.place == inStep || v.place == inLogin) && len(found) > 0
		if v.place == inHeader && (len(found) > 0 || namesSecret(v.name) || mayHoldKey(v.node)) {
			c.headers = append(c.headers, strings.ToLower(v.name))
		}
	}
	c.values = append(c.values, clientPair(s.Login)...)
	for _, v := range variableSecrets(s, n) {
		c.values = append(c.values, secretValues(v.text)...)
		c.Body = c.Body || s.Form != nil || s.JSON != nil
	}
	return c
}

// place is where in a request a value goes.
type place int

const (
	inURL place = iota // or among a command's arguments
	inHeader
	inBody
	inStep
	inLogin // or in a URL of `before`
)

// requestValue is one value that a source sends, and the name that it goes by, if any.
type requestValue struct {
	*node
	place place
	name  string
}

func requestValues(source *node) (values []requestValue) {
	add := func(n *node, where place, name string) {
		if n != nil && n.kind == scalar {
			values = append(values, requestValue{n, where, name})
		}
	}
	for _, start := range source.get("url").entries() {
		add(start.at("url"), inURL, "")
	}
	add(source.get("pages").get("first"), inURL, "")
	source.get("command").walk(func(n *node) { add(n, inURL, "") })
	source.get("headers").walk(func(n *node) { add(n, inHeader, n.key) })
	source.get("form").walk(func(n *node) { add(n, inBody, n.key) })
	source.get("json").walk(func(n *node) { add(n, inBody, n.key) })
	for _, browser := range []*node{source.get("browser"), source.get("detail").get("browser")} {
		for _, step := range browser.get("steps").entries() {
			add(step.get("goto"), inStep, "")
			add(step.get("text"), inStep, step.at("fill").text)
		}
	}
	return append(values, accessValues(source)...)
}

func (v requestValue) secrets() []string {
	if v.place == inHeader {
		return slices.DeleteFunc(secretsInHeader(v.node), isPlaceholder)
	}
	return slices.DeleteFunc(secretsIn(v.name, v.node), isPlaceholder)
}

// secretsIn returns the secrets in one value of a request, which goes by the given name there.
func secretsIn(name string, n *node) []string {
	found := secretsInURL(n.text)
	whole := isCredential(name, n.text)
	if whole {
		found = append(found, n.text)
	}
	for _, v := range n.variables {
		if whole || v.isCredential() {
			found = append(found, v.value)
		}
	}
	return found
}

// secretsInHeader also returns the pieces that a site may echo alone: a token without its "Bearer",
// one cookie of several, and the password inside Basic.
func secretsInHeader(header *node) []string {
	text := strings.TrimSpace(header.text)
	if strings.EqualFold(header.key, "cookie") {
		found := secretsIn("", header)
		for pair := range strings.SplitSeq(text, ";") {
			_, value, _ := strings.Cut(pair, "=")
			if value = strings.Trim(value, `" `); len(value) >= shortestMasked && !arePlainWords(value) && strings.Trim(value, "0123456789-.") != "" {
				found = append(found, value)
			}
		}
		return found
	}
	found := secretsIn(header.key, header)
	if scheme, token, ok := strings.Cut(text, " "); ok && namesSecret(header.key) {
		// The whole is left out, so that "Bearer" stays readable.
		found = append(slices.DeleteFunc(found, func(s string) bool { return s == header.text }), token)
		if pair, err := base64.StdEncoding.DecodeString(token); err == nil && strings.EqualFold(scheme, "basic") {
			found = append(found, secretsInLogin(string(pair))...)
		}
	}
	return found
}

// mayHoldKey reports whether a header of the site's own invention holds more than a plain setting.
// Such a header is kept from strangers, but its value may be a public id, so it is not masked.
func mayHoldKey(header *node) bool {
	name := strings.ToLower(header.key)
	standard := slices.ContainsFunc([]string{
		"accept", "cache-control", "content-", "if-", "origin", "pragma", "prefer", "range", "referer", "sec-", "x-requested-with",
	}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	opaque := len(header.text) >= shortestMasked && !arePlainWords(header.text) && strings.Trim(header.text, "0123456789-.") != ""
	return !standard && (opaque || strings.HasSuffix(name, "key") || len(header.variables) > 0 && len(header.text) >= shortestUnknown)
}

// secretsInURL returns a URL's password and the tokens in its query. It does not parse, because a wrong URL has secrets too.
func secretsInURL(text string) (found []string) {
	_, rest, isURL := strings.Cut(text, "://")
	if !isURL {
		return nil
	}
	authority, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndex(authority, "@"); at >= 0 {
		found = secretsInLogin(unescaped(authority[:at]))
	}
	rest, _, _ = strings.Cut(rest, "#")
	_, query, _ := strings.Cut(rest, "?")
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(pair, "="); isCredential(name, value) {
			found = append(found, value)
		}
	}
	return found
}

// secretsInLogin takes user:password. Some APIs take their key as the user, with no password.
func secretsInLogin(login string) []string {
	user, password, _ := strings.Cut(login, ":")
	var found []string
	if password != "" && !strings.Contains(password, pagePlaceholder) {
		found = append(found, password)
	}
	if looksRandom(user) && len(password) < shortestSecret {
		found = append(found, user)
	}
	if len(found) > 0 {
		found = append(found, base64.StdEncoding.EncodeToString([]byte(user+":"+password)))
	}
	return found
}

// isCredential reports whether the value of a header, parameter or form input is a secret.
func isCredential(name, value string) bool {
	lower := strings.ToLower(name)
	switch {
	case value == "" || strings.Contains(value, pagePlaceholder) || isPlaceholder(value):
		return false
	case strings.Contains(lower, "passw") || strings.Contains(lower, "pwd") || strings.Contains(lower, "secret") ||
		strings.HasSuffix(lower, "pw") || strings.HasSuffix(lower, "pass"):
		return !slices.Contains([]string{"true", "false", "0", "1"}, value)
	case name == "token" || name == "session" || name == "signature": // also ordinary words: ?token=bitcoin-cash
		return len(value) >= shortestUnknown && !arePlainWords(value)
	case namesSecret(name):
		return len(value) >= shortestUnknown && !isWord(value)
	default: // boards often call a menu's number `key`
		return strings.HasSuffix(lower, "key") && looksRandom(value)
	}
}

// isCredential judges a value from the environment by its variable's name, or else by its looks.
func (v variable) isCredential() bool {
	const shortestUnnamed = 16 // the ids of products and boards are shorter
	spaced := strings.ContainsFunc(strings.TrimSpace(v.value), unicode.IsSpace)
	switch {
	case strings.Contains(v.value, "://"):
		return false // secretsInURL finds the parts that are
	case strings.HasSuffix(strings.ToUpper(v.name), "KEY"):
		return !spaced && len(v.value) >= shortestUnknown && !isWord(v.value)
	default:
		return isCredential(v.name, v.value) || !spaced && len(v.value) >= shortestUnnamed && looksRandom(v.value) && !plainlyPublic(v.value)
	}
}

// arePlainWords reports whether a text is nothing but words, such as "bitcoin-cash" or "cryptocurrency".
func arePlainWords(text string) bool {
	const longestWord = 15
	words := strings.FieldsFunc(unescaped(text), func(r rune) bool { return strings.ContainsRune(" -_+,/", r) })
	return !slices.ContainsFunc(words, func(word string) bool {
		return !isWord(word) && (len(word) > longestWord || strings.ContainsFunc(word[1:], func(r rune) bool { return !unicode.IsLower(r) }) || len(word) == 1)
	})
}

func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// writtenHost matches a URL whose host is written out, so that no {field} from a page can change it.
var writtenHost = regexp.MustCompile(`(?i)^\s*https?://(?:[^/?#{}]*@)?(\[[^\]]+\]|[^/?#{}:@]+)(?::\d+)?(?:[/?#]|$)`)

// namedHosts returns the hosts of the URLs that a source writes for its own requests.
func namedHosts(s *Source) (hosts []string) {
	urls := accessURLs(s)
	for _, start := range s.URLs {
		urls = append(urls, start.URL)
	}
	if s.Pages != nil {
		urls = append(urls, s.Pages.First)
	}
	browsers := []*Browser{s.Browser}
	if s.Detail != nil {
		browsers = append(browsers, s.Detail.Browser)
		for _, start := range s.URLs {
			urls = append(urls, start.Set[s.Detail.From])
		}
		for _, field := range s.Fields {
			for _, form := range field.Forms {
				if field.Name == s.Detail.From && form.Template != "" {
					urls = append(urls, form.Template)
				} else if field.Name == s.Detail.From && form.Value != nil {
					urls = append(urls, *form.Value)
				}
			}
		}
	}
	for _, browser := range browsers {
		if browser != nil {
			for _, step := range browser.Steps {
				urls = append(urls, step.Goto)
			}
		}
	}
	for _, text := range urls {
		if match := writtenHost.FindStringSubmatch(text); match != nil {
			if host, ok := hostName(match[1]); ok {
				hosts = append(hosts, host)
			}
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}
