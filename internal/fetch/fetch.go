// Package fetch is what every way of getting a page has in common: a Request goes in, and a Response
// comes out. The gate, the browser and a saved file are Fetchers.
package fetch

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"time"

	"sujip/internal/model"
)

// Fetcher gets pages.
type Fetcher interface {
	// Fetch returns a 2xx page, or a 304 to a conditional request. Any other outcome is a *model.Fault,
	// except that it returns ctx's error when ctx ends.
	Fetch(ctx context.Context, r Request) (*Response, error)
}

// Request is one page to fetch.
type Request struct {
	Method, URL string // an empty Method is GET
	Header      http.Header
	Body        []byte
	// Origin is the start URL, which decides where secrets may go. Empty means URL.
	Origin     string
	Validators model.Validators
	Slot       Slot // may be nil
	// Follows, if set, says whether the gate follows a redirect. OnlyHTML has it leave a body of another type unread.
	// Either ends in a Fault whose Cause is a *Redirect or ErrNotHTML. Other Fetchers pass over both.
	Follows  func(to *url.URL) bool
	OnlyHTML bool
	// Guessed says that there may well be no such page, so that a 4xx is not logged as a failure is.
	Guessed bool
	// WantGzip asks for Response.Gzip.
	WantGzip bool
	// Borrows says that the caller will Return the body, which then need not be copied for it.
	Borrows bool
	Login   LoginPart
	// Renewable says that the caller answers a 401 or 403 by logging in again, so that it is no sign of a block.
	Renewable bool
}

// LoginPart is what a request does in a login. Neither such a request nor its reply may be kept.
type LoginPart int

// The parts of a login.
const (
	NoLogin   LoginPart = iota
	LoginStep           // the login page, a page of `before`, or a token
	// LoginPassword is never retried, and its body goes only where a secret may.
	LoginPassword
)

// Slot is a caller's limit on the pages that it parses at once. A Fetcher takes it when it has a body and
// holds up no other request, but before it decompresses that, so that pages which wait stay small.
// After a Fetch that succeeds, the caller leaves it; leaving one that was not taken must do nothing.
type Slot interface {
	Take(ctx context.Context)
	Leave()
}

// Response is a page whose body counts against `network.memory`, so that reading waits when its readers fall behind.
type Response struct {
	Page   *model.Page
	Status int
	Header http.Header // nil for a page that was rendered or saved
	// Gzip is the body as it was sent, if that was in gzip alone and the request asks for it.
	Gzip []byte
	// OnRelease and OnReturn, which may be nil, are the Fetcher's ways to get its memory back.
	OnRelease, OnReturn func()
}

// Return lets later pages overwrite a borrowed body, and with it every string that shares its memory.
// With keep, the page gets a copy in its place. A body that is not returned stays valid.
func (r *Response) Return(keep bool) {
	if r.OnReturn == nil {
		return
	}
	body := r.Page.Body
	if r.Page.Body = nil; keep {
		r.Page.Body = bytes.Clone(body)
	}
	r.OnReturn()
	r.OnReturn = nil
}

// Release stops counting the body, which stays valid. It must come before the caller waits for another
// request, which may need that memory. It may be called again, and on a nil Response.
func (r *Response) Release() {
	if r != nil && r.OnRelease != nil {
		r.OnRelease()
		r.OnRelease = nil
	}
}

// Page fetches a page and releases it at once, for a caller who keeps it while it makes other requests.
func Page(ctx context.Context, from Fetcher, r Request) (*model.Page, error) {
	response, err := from.Fetch(ctx, r)
	if err != nil {
		return nil, err
	}
	response.Release()
	return response.Page, nil
}

// File is a saved page, which stands for the body of any URL. It makes no request.
type File []byte

// Fetch returns the file as the page at r.URL.
func (f File) Fetch(_ context.Context, r Request) (*Response, error) {
	address, err := url.Parse(r.URL)
	if err != nil {
		return nil, model.Faultf(model.AddressDenied, "the URL cannot be read") // the error would quote its password
	}
	return &Response{Page: &model.Page{URL: address, Body: f, Fetched: time.Now()}, Status: http.StatusOK}, nil
}
