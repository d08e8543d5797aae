package gate

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"sujip/internal/config"
	"sujip/internal/fetch"
	"sujip/internal/model"
)

// call is a request on its way through the gate. Redirects change it.
type call struct {
	method     string
	url        target
	header     http.Header
	body       []byte
	validators model.Validators
	jar        http.CookieJar // nil for no cookies
	parser     fetch.Slot
	follows    func(to *url.URL) bool // nil follows every redirect
	onlyHTML   bool
	guessed    bool
	download   *Download // nil for a body that is read into memory
	wantGzip   bool
	borrows    bool

	start       target // the start URL, which decides where secrets may go
	credentials *config.Credentials
	viaHTTPS    bool // an earlier URL in its redirects was https

	robots     bool          // it fetches robots.txt
	skipDelay  bool          // it continues a page whose delay has been waited out
	crawlDelay time.Duration // of url's origin

	password  bool // its body holds a password
	renewable bool // as in fetch.Request
	refreshed bool // a page's refresh led to url

	browserHeader http.Header // nil for a request of sujip's own
	subresource   bool        // a browser's request that is no navigation: a reply of any status is read
	once          bool        // no retries
	keepSlot      bool        // the slot of a reply that is a page is not released, but left in kept
	kept          *slot
}

func (s *Session) newCall(r fetch.Request) (*call, error) {
	u, err := parseTarget(r.URL)
	if err != nil {
		return nil, err
	}
	c := &call{
		method: cmp.Or(r.Method, http.MethodGet), url: u, header: r.Header, body: r.Body, validators: r.Validators,
		parser: cmp.Or[fetch.Slot](r.Slot, noSlot{}), start: u, credentials: &s.options.Credentials, wantGzip: r.WantGzip,
		follows: r.Follows, onlyHTML: r.OnlyHTML, guessed: r.Guessed, borrows: r.Borrows,
	}
	c.password, c.renewable = r.Login == fetch.LoginPassword, r.Renewable
	c.once = c.password
	if r.Origin != "" && r.Origin != r.URL {
		// A start URL that cannot be read matches no other, so the secrets go nowhere.
		c.start, _ = parseTarget(r.Origin)
	}
	return c, nil
}

// request builds one attempt.
func (c *call) request(ctx context.Context, userAgent string) *http.Request {
	req := (&http.Request{Method: c.method, URL: c.url.URL, Header: make(http.Header, len(c.header)+4)}).WithContext(ctx)
	if len(c.body) > 0 {
		req.ContentLength = int64(len(c.body))
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(c.body)), nil }
		req.Body, _ = req.GetBody()
	}
	req.Header["Accept"] = []string{"*/*"}
	req.Header["Accept-Encoding"] = []string{acceptEncoding}
	// The source's headers say how to open a page, but a script knows best how to call its own API.
	if c.subresource {
		c.addHeaders(req)
		c.addBrowserHeaders(req)
	} else {
		c.addBrowserHeaders(req)
		c.addHeaders(req)
	}
	c.addDownloadHeaders(req)
	req.Header["User-Agent"] = []string{userAgent}
	if c.validators.ETag != "" {
		req.Header.Set("If-None-Match", c.validators.ETag)
	}
	if c.validators.LastModified != "" {
		req.Header.Set("If-Modified-Since", c.validators.LastModified)
	}
	if c.jar != nil {
		addCookies(req, cookiePairs(c.jar.Cookies(req.URL)))
	}
	if own := c.browserHeader.Get("Cookie"); own != "" {
		addCookies(req, strings.Split(own, "; "))
	}
	return req
}

// addHeaders adds the caller's headers, less the secrets that may not go where req does.
func (c *call) addHeaders(req *http.Request) {
	for name, values := range c.header {
		switch name = http.CanonicalHeaderKey(name); {
		case len(values) == 0 || c.withholds(name):
		case name == "Host":
			req.Host = values[0]
		default:
			req.Header[name] = slices.Clip(values)
		}
	}
	user := c.url.user
	if user == nil && c.atStart() {
		user = c.start.user
	}
	if user != nil && req.Header.Get("Authorization") == "" {
		password, _ := user.Password()
		req.SetBasicAuth(user.Username(), password)
	}
}

func (c *call) addBrowserHeaders(req *http.Request) {
	for name, values := range c.browserHeader {
		// A Referer may hold the start URL's key, and a script may pass on what was typed.
		leaks := slices.ContainsFunc(values, c.credentials.AppearIn) && !c.trusted()
		if name != "Cookie" && name != "Accept-Encoding" && !leaks {
			req.Header[name] = values
		}
	}
}

// contentType picks one of repeated headers: the last that names a charset, else the last.
func contentType(header http.Header) string {
	values := header["Content-Type"]
	if len(values) < 2 {
		return header.Get("Content-Type")
	}
	for _, value := range slices.Backward(values) {
		if strings.Contains(strings.ToLower(value), "charset") {
			return value
		}
	}
	return values[len(values)-1]
}
