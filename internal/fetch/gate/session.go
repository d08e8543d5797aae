package gate

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"sujip/internal/config"
	"sujip/internal/fetch"
	"sujip/internal/model"
)

// SessionOptions says on whose behalf a session fetches.
type SessionOptions struct {
	Source       string // for the log
	IgnoreRobots bool
	Credentials  config.Credentials // what is secret in the requests, and where it may go
	Encoding     string             // the source's, for the link of a refresh
	// Urgent is for someone who is waiting: no retries, and no delay between this session's requests.
	Urgent bool
}

// Session is one run: its cookies and its count of requests. It is safe for concurrent use.
type Session struct {
	gate     *Gate
	options  SessionOptions
	jar      *jar
	requests atomic.Int64

	mu       sync.Mutex
	outages  map[string]outage   // by origin
	refusals map[string]refusals // by host name
	visited  map[string]bool     // by host name; only an urgent session keeps it
}

// Session starts a session. It needs no closing.
func (g *Gate) Session(v SessionOptions) *Session {
	return &Session{gate: g, options: v, jar: newJar(), outages: map[string]outage{}, refusals: map[string]refusals{}, visited: map[string]bool{}}
}

// Guest starts a session like s, but without its cookies.
func (s *Session) Guest() *Session { return s.gate.Session(s.options) }

// Requests returns how many requests were sent, with retries, redirects and robots.txt.
func (s *Session) Requests() int { return int(s.requests.Load()) }

// Fetch makes a Session a fetch.Fetcher.
func (s *Session) Fetch(ctx context.Context, r fetch.Request) (*fetch.Response, error) {
	c, err := s.newCall(r)
	if err != nil {
		return nil, err
	}
	reply, err := s.follow(ctx, c)
	if err != nil {
		return nil, err
	}
	page := &model.Page{
		URL:         c.url.URL,
		ContentType: contentType(reply.Header),
		Body:        reply.Body,
		Fetched:     time.Now(),
		Validators:  model.Validators{ETag: reply.Header.Get("Etag"), LastModified: reply.Header.Get("Last-Modified")},
	}
	if c.refreshed {
		page.Validators = model.Validators{} // the page that refreshes would answer them with a 304 for ever
	}
	if reply.Status == http.StatusNotModified {
		// A 304 need not repeat the validators that it confirms.
		page.NotModified, page.Validators = true, r.Validators
	}
	response := &fetch.Response{Page: page, Status: reply.Status, Header: reply.Header, Gzip: reply.gzip, OnRelease: reply.Release}
	if reply.lent != nil {
		response.OnReturn = reply.lent.release
	}
	return response, nil
}

// Count waits until `network.memory` has room for a page that a browser has rendered, and makes it a Response.
func (g *Gate) Count(ctx context.Context, page *model.Page) (*fetch.Response, error) {
	memory, err := g.budget.decoded.reserve(ctx, int64(len(page.Body)))
	if err != nil {
		return nil, err
	}
	return &fetch.Response{Page: page, Status: http.StatusOK, OnRelease: func() { memory.shrink(0) }}, nil
}

// Permission is the pre-flight answer for a URL.
type Permission struct {
	Allowed    bool
	CrawlDelay *time.Duration
	Why        *model.Fault // when not allowed
}

// Check applies the address rule and robots.txt to a URL, without fetching it.
func (s *Session) Check(ctx context.Context, rawURL string) Permission {
	refuse := func(err error) Permission { return Permission{Why: model.AsFault(err, model.Timeout)} }
	u, err := parseTarget(rawURL)
	if err != nil {
		return refuse(err)
	}
	// A stored robots.txt involves no dialling, and so would skip the address rule.
	if _, err := s.gate.dialer.addresses(ctx, u.Hostname()); err != nil {
		return refuse(err)
	}
	rules, err := s.rules(ctx, u)
	if err != nil {
		return refuse(err)
	}
	if !rules.Allows(u.RequestURI()) {
		return Permission{CrawlDelay: rules.CrawlDelay, Why: s.gate.disallowed(u)}
	}
	return Permission{Allowed: true, CrawlDelay: rules.CrawlDelay}
}
