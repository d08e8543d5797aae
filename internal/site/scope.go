package site

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sujip/internal/value"
)

// Rules is what a source says about its scope.
type Rules struct {
	Include, Exclude []string
	DropParams       []string
}

// Scope decides which links are followed.
type Scope struct {
	start            *url.URL
	host, folder     string
	include, exclude []pattern
	dropParams       []string

	// admitted holds Admit's latest answers, since most links of a page are those of the site's menus.
	mu       sync.Mutex
	admitted map[string]string
}

const mostAdmitted = 2000

// NewScope returns the scope of a folder, as Folder gives it, on the host of the start page.
func NewScope(start, folder string, rules Rules) *Scope {
	u, err := url.Parse(start)
	if err != nil {
		u = new(url.URL) // which is no link's host
	}
	return &Scope{start: u, host: hostOf(u), folder: folder, dropParams: rules.DropParams, admitted: map[string]string{},
		include: compilePatterns(rules.Include), exclude: compilePatterns(rules.Exclude)}
}

// Folder returns the folder, with its last slash, of a start URL that led to a page with these links.
func Folder(asked, landed string, links []string) string {
	first, firstErr := url.Parse(asked)
	u, err := url.Parse(landed)
	if firstErr != nil || err != nil {
		return "/"
	}
	// hasPages reports whether the page links to another in a folder.
	hasPages := func(folder string) bool {
		return slices.ContainsFunc(links, func(link string) bool {
			to, err := url.Parse(link)
			return err == nil && hostOf(to) == hostOf(u) && pathOf(to) != pathOf(u) && strings.HasPrefix(pathOf(to), folder)
		})
	}
	own, given := pathOf(u)+"/", pathOf(first)+"/"
	folder, name := path.Split(path.Clean("/" + u.Path))
	switch {
	case strings.HasSuffix(u.Path, "/"),
		strings.HasSuffix(first.Path, "/") && given == own,             // some servers redirect /docs/ to /docs
		folder == "/" && !strings.Contains(name, ".") && hasPages(own): // whoever starts at /docs does not mean the whole host
		folder = own
	}
	// A manual at /docs/ may open with its page /docs/intro/, under which there is nothing.
	if strings.HasPrefix(folder, given) && !hasPages(folder) && hasPages(given) {
		return given
	}
	return folder
}

// Clean returns an absolute link without its fragment, its user and its tracking parameters.
func (s *Scope) Clean(link string) string {
	if u := s.clean(link); u != nil {
		return u.String()
	}
	return link
}

func (s *Scope) clean(link string) *url.URL {
	link, _, _ = strings.Cut(link, "#")
	if strings.ContainsAny(link, "?;") {
		link = value.DropParams(link, s.dropParams)
	}
	u, err := url.Parse(link)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return nil
	}
	if u.User, u.ForceQuery = nil, false; u.RawQuery != "" {
		u.RawQuery = withoutTracking(u.RawQuery)
	}
	if u.Path == "" {
		u.Path = "/"
	}
	// Old links still say http, or leave www out. The start page has shown which spelling the site uses.
	if hostOf(u) == s.host {
		u.Scheme, u.Host = s.start.Scheme, s.start.Host
	}
	return u
}

// Admit returns the address at which an absolute link is asked for, or "" if it is not followed.
func (s *Scope) Admit(link string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	address, known := s.admitted[link]
	if !known && len(link) < maxAddress {
		if len(s.admitted) >= mostAdmitted {
			clear(s.admitted)
		}
		address = s.admit(link)
		s.admitted[strings.Clone(link)] = address
	}
	return address
}

func (s *Scope) admit(link string) string {
	u := s.clean(link)
	if u == nil || !s.includes(u) || s.matches(s.exclude, u) || isFile(u) || isAction(u, logout) {
		return ""
	}
	return u.String()
}

// Excludes reports whether `exclude` names an address.
func (s *Scope) Excludes(address string) bool {
	u := s.clean(address)
	return u != nil && s.matches(s.exclude, u)
}

// Origin returns the start page's scheme and host.
func (s *Scope) Origin() string { return s.start.Scheme + "://" + s.start.Host }

// FolderURL returns the address of the folder.
func (s *Scope) FolderURL() string { return s.Origin() + (&url.URL{Path: s.folder}).EscapedPath() }

func (s *Scope) includes(u *url.URL) bool {
	if len(s.include) > 0 {
		return s.matches(s.include, u)
	}
	return hostOf(u) == s.host && strings.HasPrefix(pathOf(u)+"/", s.folder)
}

// pattern is an entry of `include` or `exclude`.
type pattern struct {
	host string // empty for that of the start page
	path *regexp.Regexp
}

// compilePatterns reads patterns as robots.txt has them. One may also start with a host, or with no slash at all.
func compilePatterns(texts []string) []pattern {
	patterns := make([]pattern, len(texts))
	for i, text := range texts {
		if scheme, rest, named := strings.Cut(text, "://"); named {
			host, under, _ := strings.Cut(rest, "/")
			patterns[i].host, text = hostOf(&url.URL{Scheme: strings.ToLower(scheme), Host: host}), "/"+under
		}
		text, ends := strings.CutSuffix(text, "$")
		expression := strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(unescaped(text), "")), `\*`, ".*")
		if strings.HasPrefix(text, "/") {
			expression = "^" + expression
		}
		if ends {
			expression += "$"
		}
		patterns[i].path = regexp.MustCompile(expression)
	}
	return patterns
}

func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

func (s *Scope) matches(patterns []pattern, u *url.URL) bool {
	if len(patterns) == 0 {
		return false
	}
	host, query := hostOf(u), ""
	if u.RawQuery != "" {
		query = "?" + unescaped(u.RawQuery)
	}
	// /blog, /blog/ and /blog/index.html are one page, so a pattern for any of the first two is one for all.
	spellings := [...]string{u.Path + query, pathOf(u) + query, pathOf(u) + "/" + query}
	return slices.ContainsFunc(patterns, func(p pattern) bool {
		return (p.host == host || p.host == "" && host == s.host) && slices.ContainsFunc(spellings[:], p.path.MatchString)
	})
}
