package gate

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
)

// Visit says on whose behalf a session fetches.
type Visit struct {
	Source       string // for the log
	IgnoreRobots bool
	Credentials  config.Credentials // what is secret in the requests, and where it may go
	// Urgent is for someone who is waiting: no retries, and no delay between this session's requests.
	Urgent bool
}

// Session is one run: its cookies and its count of requests. It is safe for concurrent use.
type Session struct {
	gate     *Gate
	visit    Visit
	jar      *jar
	requests atomic.Int64

	mu       sync.Mutex
	outages  map[string]outage   // by origin
	refusals map[string]refusals // by host name
	visited  map[string]bool     // by host name; only an urgent session keeps it
}

// Session starts a session. It needs no closing.
func (g *Gate) Session(v Visit) *Session {
	return &Session{gate: g, visit: v, jar: newJar(), outages: map[string]outage{}, refusals: map[string]refusals{}, visited: map[string]bool{}}
}

// Requests returns how many requests were sent, with retries, redirects and robots.txt.
func (s *Session) Requests() int { return int(s.requests.Load()) }

// Request is one page to fetch.
type Request struct {
	Method, URL string
	Header      http.Header
	Body        []byte
	// Origin is the start URL, which decides where secrets may go. Empty means URL.
	Origin     string
	Validators model.Validators
	Seat       Seat // may be nil
}

// Seat is a caller's limit on the pages that it parses at once, so that those which wait stay compressed.
// The gate takes it before it decodes a body, when the host's slot is already free. The caller leaves it,
// unless the body turns out to be damaged.
type Seat interface {
	Take(ctx context.Context)
	Leave()
}

// Response is a page whose body counts against `network.memory`, so that reading waits when its readers fall behind.
type Response struct {
	Page   *model.Page
	Status int
	Header http.Header

	memory reservation
}

// Release stops counting the body, which stays valid. It must come before the caller waits for another
// request, which may need that memory. It may be called again, and on a nil Response.
func (r *Response) Release() {
	if r != nil {
		r.memory.shrink(0)
	}
}

// Load returns a 2xx page, or a 304 to a conditional request. Any other outcome is a *model.Fault,
// except that it returns ctx's error when ctx ends.
func (s *Session) Load(ctx context.Context, r Request) (*Response, error) {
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
	if reply.Status == http.StatusNotModified {
		// A 304 need not repeat the validators that it confirms.
		page.NotModified, page.Validators = true, r.Validators
	}
	return &Response{Page: page, Status: reply.Status, Header: reply.Header, memory: reply.memory}, nil
}

// Fetch is Load for a caller that reads one page at a time: the page is released at once.
func (s *Session) Fetch(ctx context.Context, r Request) (*model.Page, error) {
	response, err := s.Load(ctx, r)
	if err != nil {
		return nil, err
	}
	response.Release()
	return response.Page, nil
}

// Count waits until `network.memory` has room for a page that a browser has rendered, and makes it a Response.
func (g *Gate) Count(ctx context.Context, page *model.Page) (*Response, error) {
	memory, err := g.budget.decoded.reserve(ctx, int64(len(page.Body)))
	if err != nil {
		return nil, err
	}
	return &Response{Page: page, Status: http.StatusOK, memory: memory}, nil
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
