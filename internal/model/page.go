package model

import (
	"net/url"
	"time"
)

// Page is one whole response, or a saved file that stands for one.
type Page struct {
	URL         *url.URL // after redirects
	ContentType string   // the header as sent; empty for a file
	Body        []byte   // decompressed, in the page's own charset
	Fetched     time.Time
	Validators  Validators
	NotModified bool // a 304 to a conditional request: there is no body
	Rendered    bool // serialised by the browser: Body is UTF-8, whatever the page declares
}

// Validators make a request conditional.
type Validators struct {
	ETag         string `json:"etag,omitempty"`
	LastModified string `json:"last_modified,omitempty"`
}

// Robots is an origin's answer for robots.txt. An origin that has none has an empty Body.
type Robots struct {
	Body    []byte
	Fetched time.Time
}

// Interstitial is a page that stands in place of the content.
type Interstitial string

// The interstitials. The zero Interstitial is none.
const (
	Shell     Interstitial = "shell"
	Blank     Interstitial = "blank" // a shell that the browser did not fill
	Login     Interstitial = "login"
	Challenge Interstitial = "challenge"
)

// Advice says what the interstitial is and what to do about it.
func (w Interstitial) Advice() string {
	switch w {
	case Shell:
		return "the page is a JavaScript shell: read the JSON behind it, or set `browser: true`"
	case Blank:
		return "the page stayed empty in the browser: set `browser.wait`, and look with `sujip try --screenshot`"
	case Login:
		return "the page is a login page: if you have an account, give the source a `login`"
	case Challenge:
		return "the page is a bot challenge, which sujip does not work round: ask the site for access, a feed or an API"
	default:
		return ""
	}
}
