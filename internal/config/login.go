package config

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
)

// Login is how a source gets into the user's own account: by URL and Form, by URL and Steps, or by OAuth2.
type Login struct {
	URL   string            `yaml:"url" doc:"The login page."`
	Form  map[string]Secret `yaml:"form" doc:"What to type into the login form, by the names of its inputs."`
	Steps []Step            `yaml:"steps" doc:"Instead of form: what to do on the login page in the browser."`

	OAuth2       string `yaml:"oauth2" doc:"Instead of url: the URL that gives a token for client credentials."`
	ClientID     string `yaml:"client_id" doc:"With oauth2: the id of your client."`
	ClientSecret Secret `yaml:"client_secret" doc:"With oauth2: the secret of your client."`
	// Scope has one name an entry.
	Scope []string `yaml:"scope" doc:"With oauth2: the scopes to ask for."`
}

// checkAccess checks `login` and `before`.
func (l *loader) checkAccess(s *Source, n *node) {
	if s.External || len(s.Command) > 0 && n.get("detail") == nil {
		l.refuse(n, "does not apply to a source for which sujip fetches nothing", "login", "before")
		s.Login, s.Before = nil, nil
		return
	}
	for _, entry := range n.get("before").entries() {
		l.checkPlainURL(entry)
	}
	written := n.get("login")
	switch {
	case s.Login == nil || written.hasBroken():
	case written.get("oauth2") != nil:
		l.checkOAuth2(s, n)
	case written.get("url") == nil:
		l.fail(written, "needs `url` with `form` or `steps`, or `oauth2` with `client_id` and `client_secret`")
	default:
		l.checkLoginPage(s.Login, written)
	}
}

// checkPlainURL checks a URL that is asked for once a run, and so has no variables.
func (l *loader) checkPlainURL(n *node) {
	if n.broken {
		return
	}
	l.checkURL(n, "http", "https")
	if found := placeholdersInURL(n.text); len(found) > 0 {
		l.fail(n, "is opened once a run, as it is written, so it cannot hold %s", found[0])
	}
}

func (l *loader) checkLoginPage(login *Login, n *node) {
	l.checkPlainURL(n.get("url"))
	l.refuse(n, "goes with `oauth2`", "client_id", "client_secret", "scope")
	switch form, steps := len(login.Form) > 0, len(login.Steps) > 0; {
	case form && steps:
		l.fail(n.get("steps"), "cannot go with `form`: log in by one of them")
	case steps:
		l.checkBrowser(&Browser{}, n)
		if !slices.ContainsFunc(login.Steps, func(step Step) bool { return step.Click != "" }) && !n.hasBroken() {
			l.fail(n.get("steps"), "needs a `click` that sends the form")
		}
	case !form:
		l.fail(n, "needs `form`, such as {id: me, pw: \"${PASSWORD}\"}, or `steps` for the browser")
	}
	// An empty password would use up one of the account's tries.
	for _, v := range loginValues(n) {
		if v.name == passwordName && v.text == "" {
			l.fail(v.node, "the password is empty")
		}
	}
}

func (l *loader) checkOAuth2(s *Source, source *node) {
	n := source.get("login")
	l.checkPlainURL(n.get("oauth2"))
	l.refuse(n, "cannot go with `oauth2`: log in by one of them", "url", "form", "steps")
	login := s.Login
	login.URL, login.Form, login.Steps = "", nil, nil
	// A key that was read from a file often ends in a line break.
	login.ClientID, login.ClientSecret = strings.TrimSpace(login.ClientID), Secret(strings.TrimSpace(login.ClientSecret.Reveal()))
	login.Scope = strings.Fields(strings.Join(login.Scope, " "))
	if login.ClientID == "" || login.ClientSecret == "" {
		l.fail(n, "`oauth2` needs `client_id` and `client_secret`")
	}
	for name := range s.Headers {
		if strings.EqualFold(name, "authorization") {
			l.fail(source.at("headers", name), "cannot go with `login.oauth2`, whose token is sent in this header")
		}
	}
}

// passwordName is what a login's password goes by among the request values, whatever the site calls it.
const passwordName = "password"

// accessValues returns what a source's `login` and `before` send.
func accessValues(source *node) []requestValue {
	values := loginValues(source.get("login"))
	for _, entry := range source.get("before").entries() {
		values = append(values, requestValue{entry, inLogin, ""})
	}
	return values
}

func loginValues(login *node) (values []requestValue) {
	add := func(n *node, name string) {
		if n != nil && n.kind == scalar {
			values = append(values, requestValue{n, inLogin, name})
		}
	}
	add(login.get("client_secret"), passwordName)
	login.get("form").walk(func(n *node) { add(n, n.key) })
	for _, step := range login.get("steps").entries() {
		add(step.get("text"), step.at("fill").text)
	}
	// Where no name gives the password away, it is whatever is typed after the user's name.
	named := slices.ContainsFunc(values, func(v requestValue) bool { return namesPassword(v.name) })
	for i, v := range values {
		if namesPassword(v.name) || !named && (i > 0 || len(values) == 1) && v.text != "" {
			values[i].name = passwordName
		}
	}
	add(login.get("url"), "")
	add(login.get("oauth2"), "")
	for _, step := range login.get("steps").entries() {
		add(step.get("goto"), "")
	}
	return values
}

func namesPassword(name string) bool {
	name = strings.TrimRight(strings.ToLower(name), `]"'`)
	return strings.Contains(name, "passw") || strings.Contains(name, "pwd") || strings.HasSuffix(name, "pw") || strings.HasSuffix(name, "pass")
}

// clientPair returns the client's id and secret as Basic authentication writes them, which a server may echo.
func clientPair(login *Login) []secretValue {
	if login == nil || login.ClientSecret == "" {
		return nil
	}
	pair := url.QueryEscape(login.ClientID) + ":" + url.QueryEscape(login.ClientSecret.Reveal())
	return secretValues(base64.StdEncoding.EncodeToString([]byte(pair)))
}

// ofLogin hides the secrets of a source that logs in. They stay out of Identity, whose rules are frozen.
func (s secrets) ofLogin(source *Source, own Credentials) {
	if source.Login == nil && len(source.Before) == 0 {
		return
	}
	for _, v := range own.values {
		// Hiding such a password would take the word out of the messages about it, and so give it away.
		if v.text != passwordName {
			s.add(v.text, hidden)
		}
	}
}

// accessURLs returns the URLs that a source's `login` and `before` name. The one of `oauth2` is not among
// them: it gets the client's secret, and none of the source's.
func accessURLs(s *Source) []string {
	urls := slices.Clone(s.Before)
	if s.Login != nil {
		urls = append(urls, s.Login.URL)
		for _, step := range s.Login.Steps {
			urls = append(urls, step.Goto)
		}
	}
	return urls
}

// access adds what makes a site show other pages. The account's own values stay out of every stored hash.
func (d digest) access(s *Source) {
	add(d, "login", s.Login != nil)
	add(d, "before", len(s.Before))
}
