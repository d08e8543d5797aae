package web

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"sujip/internal/config"
)

const (
	// MaxBody is the largest request body: enough for a posting and a profile of the greatest length, in any escaping of Korean.
	MaxBody = 2 << 20
	// maxOpenBody is the largest on a route that needs no token.
	maxOpenBody = 16 << 10
	// maxDiscarded is how much of a form that is too large is read and thrown away.
	maxDiscarded = 64 << 20

	// LoginPath and what is under AssetsPath are open to all, so that the login form can be shown.
	// A browser without the login is sent to LoginPath, with the page that it asked for in the parameter `next`.
	LoginPath  = "/login"
	AssetsPath = "/assets/"
	// HealthPath is open to all.
	HealthPath = "/healthz"
	// FeedsPath also takes the token as a Basic password, which is all that most feed readers can send.
	FeedsPath = "/feeds/"

	// policy lets a page use this server's own scripts, styles and pictures, and nothing else.
	// A handler that needs another sets the header again.
	policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; " +
		"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

// Guard decides who gets in.
type Guard struct {
	token func() config.Secret
	store LoginStore
	tries tries

	mu     sync.Mutex
	logins map[string]login // by id
}

// NewGuard returns a Guard. token gives the token in force, which is empty if there is none.
func NewGuard(token func() config.Secret, store LoginStore) *Guard {
	return &Guard{
		token: token, store: store, logins: map[string]login{},
		tries: tries{wrong: map[netip.Prefix]wrongTries{}, proven: map[netip.Prefix]bool{}},
	}
}

// Protect refuses what must not reach next, and gives every reply its security headers.
func (g *Guard) Protect(next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")

		token := g.token()
		if token == "" {
			if refusal := checkOwner(r); refusal != nil {
				refuse(w, r, refusal)
				return
			}
		}
		if origins.Check(r) != nil {
			refuse(w, r, Errorf(http.StatusForbidden, "cross_site", "a page of another site cannot send this request: call sujip from a server"))
			return
		}
		if token != "" && !isOpen(r.URL.Path) {
			if err := g.authenticate(r, token); err != nil {
				challenge(w, r, err)
				return
			}
		}
		body, refusal := receive(r)
		if refusal != nil {
			refuse(w, r, refusal)
			return
		}
		whole := *r
		whole.Body = body
		next.ServeHTTP(w, &whole)
	})
}

var errNoToken = errors.New("a token is needed")

// authenticate returns nil if the request has a session or the token.
func (g *Guard) authenticate(r *http.Request, token config.Secret) error {
	if _, ok := g.session(r, token); ok {
		return nil
	}
	if offered, ok := offeredToken(r); ok {
		return g.tries.judge(r, isToken(token, offered), true)
	}
	return errNoToken
}

// receive reads the whole body, so that no handler meets one that is too slow or cut short. Nor does it
// meet one that is too large, but for a page's form: that ends in an *http.MaxBytesError, so that the
// page can show again what was typed.
func receive(r *http.Request) (io.ReadCloser, *Error) {
	limit := int64(MaxBody)
	if isOpen(r.URL.Path) {
		limit = maxOpenBody
	}
	var body []byte
	var err error
	form := isPageForm(r) && r.ContentLength <= maxDiscarded
	if r.ContentLength != 0 && (r.ContentLength <= limit || form) {
		body, err = io.ReadAll(io.LimitReader(r.Body, limit+1))
	}
	switch over := r.ContentLength > limit || int64(len(body)) > limit; {
	case over && !form:
		return nil, Errorf(http.StatusRequestEntityTooLarge, "too_large", "the request's body is over %d KB: send less", limit>>10)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, Errorf(http.StatusRequestTimeout, "timeout", "the request did not arrive within %s: send it again", readTimeout)
	case err != nil:
		return nil, Errorf(http.StatusBadRequest, "invalid_arguments", "the request's body broke off: send it again")
	case over:
		_, _ = io.CopyN(io.Discard, r.Body, maxDiscarded) // a browser looks for the answer only when it has sent all
	}
	return http.MaxBytesReader(nil, io.NopCloser(bytes.NewReader(body)), limit), nil
}

func isPageForm(r *http.Request) bool {
	path := r.URL.Path
	return r.Method == http.MethodPost && strings.HasPrefix(r.Header.Get("Content-Type"), "application/x-www-form-urlencoded") &&
		!strings.HasPrefix(path, "/api/") && path != "/graphql" && path != "/mcp"
}

func isOpen(path string) bool {
	return path == HealthPath || path == LoginPath || strings.HasPrefix(path, AssetsPath) && !strings.Contains(path, "..")
}

// challenge sends a person to the login form, and tells a program what it lacks.
func challenge(w http.ResponseWriter, r *http.Request, why error) {
	if errors.Is(why, ErrTooManyTries) {
		setRetryAfter(w, why)
		refuse(w, r, Errorf(http.StatusTooManyRequests, "too_many_tries", "this address has sent %d wrong tokens within a minute: wait a minute, and check `server.token`", maxWrong))
		return
	}
	feed, sent := strings.HasPrefix(r.URL.Path, FeedsPath), r.Header.Get("Authorization") != ""
	page := (r.Method == http.MethodGet || isPageForm(r)) && strings.Contains(r.Header.Get("Accept"), "text/html")
	if page && !feed && !sent && !strings.HasPrefix(r.URL.Path, "/api/") {
		http.Redirect(w, r, LoginPath+"?"+url.Values{"next": {pageToReturnTo(r)}}.Encode(), http.StatusSeeOther)
		return
	}
	w.Header().Set("WWW-Authenticate", `Bearer realm="sujip"`)
	if feed {
		w.Header().Add("WWW-Authenticate", `Basic realm="sujip", charset="UTF-8"`)
	}
	refuse(w, r, Errorf(http.StatusUnauthorized, "unauthorized", "%s: send `Authorization: Bearer` with the value of `server.token`", why))
}

// pageToReturnTo is the page that was asked for, or the one whose form was sent.
func pageToReturnTo(r *http.Request) string {
	if r.Method == http.MethodGet {
		return r.URL.RequestURI()
	}
	if from, err := url.Parse(r.Referer()); err == nil {
		return from.RequestURI()
	}
	return "/"
}

// refuse answers at once, and then reads on for a moment: many clients look for the answer only
// when they have sent all of their body, and would otherwise see a broken connection.
func refuse(w http.ResponseWriter, r *http.Request, refusal *Error) {
	if r.ContentLength == 0 {
		refusal.Send(w)
		return
	}
	control := http.NewResponseController(w)
	_ = control.EnableFullDuplex()
	w.Header().Set("Connection", "close")
	refusal.Send(w)
	if control.Flush() == nil && control.SetReadDeadline(time.Now().Add(time.Second)) == nil {
		_, _ = io.Copy(io.Discard, r.Body)
	}
}
