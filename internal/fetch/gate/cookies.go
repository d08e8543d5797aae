package gate

import (
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/publicsuffix"
)

// maxListed is how many cookies a session can hand to a browser, which keeps about as many.
const maxListed = 3000

// CookieID tells a cookie from all others. A Domain that starts with a dot takes in its subdomains.
type CookieID struct{ Domain, Path, Name string }

// Cookie is what a browser and a session tell each other about one cookie.
type Cookie struct {
	Value            string
	Secure, HTTPOnly bool
}

func (id CookieID) url() *url.URL {
	return &url.URL{Scheme: "https", Host: strings.TrimPrefix(id.Domain, "."), Path: id.Path}
}

// jar is a cookie jar that can list what it holds.
type jar struct {
	*cookiejar.Jar

	mu      sync.Mutex
	offered map[CookieID]Cookie // the jar may have refused or dropped any of them
}

func newJar() *jar {
	inner, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // it has no way to fail
	return &jar{Jar: inner, offered: map[CookieID]Cookie{}}
}

func (j *jar) SetCookies(u *url.URL, cookies []*http.Cookie) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.Jar.SetCookies(u, cookies)
	for _, c := range cookies {
		id := CookieID{Domain: u.Hostname(), Path: c.Path, Name: c.Name}
		if c.Domain != "" {
			id.Domain = "." + strings.TrimPrefix(strings.ToLower(c.Domain), ".")
		}
		if !strings.HasPrefix(id.Path, "/") {
			id.Path = path.Dir(u.Path) // RFC 6265, 5.1.4
		}
		if _, known := j.offered[id]; known || len(j.offered) < maxListed {
			j.offered[id] = Cookie{Value: cookieValue(c), Secure: c.Secure, HTTPOnly: c.HttpOnly}
		}
	}
}

// Cookies returns the cookies that the session holds.
func (s *Session) Cookies() map[CookieID]Cookie {
	j := s.jar
	j.mu.Lock()
	defer j.mu.Unlock()
	maps.DeleteFunc(j.offered, func(id CookieID, c Cookie) bool {
		return !slices.Contains(cookiePairs(j.Cookies(id.url())), id.Name+"="+c.Value)
	})
	return maps.Clone(j.offered)
}

// SetCookie gives the session a cookie from a browser. Nil removes it.
func (s *Session) SetCookie(id CookieID, c *Cookie) {
	cookie := &http.Cookie{Name: id.Name, Path: id.Path, MaxAge: -1}
	if strings.HasPrefix(id.Domain, ".") {
		cookie.Domain = id.Domain
	}
	if c != nil {
		cookie.Value, cookie.Secure, cookie.HttpOnly, cookie.MaxAge = c.Value, c.Secure, c.HTTPOnly, 0
	}
	s.jar.SetCookies(id.url(), []*http.Cookie{cookie})
}

// cookieValue returns the value as it was set. net/http would drop bytes that browsers send.
func cookieValue(c *http.Cookie) string {
	if c.Quoted {
		return `"` + c.Value + `"`
	}
	return c.Value
}

func cookiePairs(cookies []*http.Cookie) []string {
	pairs := make([]string, len(cookies))
	for i, c := range cookies {
		pairs[i] = c.Name + "=" + cookieValue(c)
	}
	return pairs
}

// addCookies adds the name=value pairs that the site set. One of them replaces a configured cookie
// of its name, as when a site renews a session.
func addCookies(req *http.Request, pairs []string) {
	if len(pairs) == 0 {
		return
	}
	var kept []string
	for pair := range strings.SplitSeq(strings.Join(req.Header["Cookie"], ";"), ";") {
		pair = strings.TrimSpace(pair)
		name, _, _ := strings.Cut(pair, "=")
		if pair != "" && !slices.ContainsFunc(pairs, func(p string) bool { return strings.HasPrefix(p, name+"=") }) {
			kept = append(kept, pair)
		}
	}
	req.Header.Set("Cookie", strings.Join(append(kept, pairs...), "; "))
}
