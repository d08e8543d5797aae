package web

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"net"
	"net/http"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
)

const (
	loginLife = 30 * 24 * time.Hour
	// storeTimeout keeps a database that hangs from locking people out of the page that says so.
	storeTimeout = 2 * time.Second
)

// Why LogIn refuses.
var (
	ErrWrongToken   = errors.New("the token is wrong")
	ErrTooManyTries = errors.New("too many wrong tokens")
)

// LoginStore keeps logins across restarts. While it fails, they last as long as the process.
type LoginStore interface {
	// LoginExpiry returns the zero time for a login that it does not have.
	LoginExpiry(ctx context.Context, id string) (time.Time, error)
	AddLogin(ctx context.Context, id string, expires time.Time) error
	RemoveLogin(ctx context.Context, id string) error
}

// login is what this process knows of one session.
type login struct {
	expires   time.Time
	loggedOut bool
}

// LogIn starts a session and sets its cookie, if the offered text is the token.
func (g *Guard) LogIn(w http.ResponseWriter, r *http.Request, offered string) error {
	token := g.token()
	if err := g.tries.judge(r, isToken(token, offered), false); err != nil {
		setRetryAfter(w, err)
		return err
	}
	secret, now := rand.Text(), time.Now()
	id, expires := loginID(r, token, secret), now.Add(loginLife)
	g.mu.Lock()
	maps.DeleteFunc(g.logins, func(_ string, l login) bool { return now.After(l.expires) })
	g.logins[id] = login{expires: expires}
	g.mu.Unlock()
	ctx, cancel := context.WithTimeout(r.Context(), storeTimeout)
	defer cancel()
	_ = g.store.AddLogin(ctx, id, expires) // without it, a restart asks for the token again
	setCookie(w, r, secret, int(loginLife.Seconds()))
	return nil
}

// LogOut ends the request's session, so that a copy of its cookie is worthless too.
// An error means that the store still has the session, which a restart would bring back.
func (g *Guard) LogOut(w http.ResponseWriter, r *http.Request) (err error) {
	setCookie(w, r, "", -1)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), storeTimeout)
	defer cancel()
	if id, ok := g.session(r, g.token()); ok {
		g.mu.Lock()
		g.logins[id] = login{expires: g.logins[id].expires, loggedOut: true}
		g.mu.Unlock()
		err = g.store.RemoveLogin(ctx, id)
	}
	return err
}

// session returns the id of the request's session, if it has one that has not ended.
func (g *Guard) session(r *http.Request, token config.Secret) (id string, ok bool) {
	cookie, err := r.Cookie(cookieName(r))
	if err != nil {
		return "", false
	}
	id = loginID(r, token, cookie.Value)
	g.mu.Lock()
	l, known := g.logins[id]
	g.mu.Unlock()
	if !known {
		ctx, cancel := context.WithTimeout(r.Context(), storeTimeout)
		defer cancel()
		if l.expires, err = g.store.LoginExpiry(ctx, id); err != nil || l.expires.IsZero() {
			return "", false
		}
		g.mu.Lock()
		if _, known := g.logins[id]; !known { // or a logout that came meanwhile would be undone
			g.logins[id] = l
		}
		g.mu.Unlock()
	}
	return id, !l.loggedOut && time.Now().Before(l.expires)
}

// loginID is a hash, so that whoever reads the database gets no cookie. A new token gives other ids, and so ends every session.
func loginID(r *http.Request, token config.Secret, secret string) string {
	return model.Key(cookieName(r), token.Reveal(), secret)
}

// cookieName holds the ports, since a browser keeps one set of cookies for all the servers on a host name.
// Behind a proxy or a container's port mapping, only one of the two may tell them apart.
func cookieName(r *http.Request) string {
	_, asked, _ := net.SplitHostPort(r.Host)
	var own string
	if local, ok := r.Context().Value(http.LocalAddrContextKey).(net.Addr); ok {
		_, own, _ = net.SplitHostPort(local.String())
	}
	return "sujip_login_" + model.Key(asked, own)[:8]
}

// setCookie is Lax, so that a link in an alert opens its page. Cross-site POSTs have a check of their own.
func setCookie(w http.ResponseWriter, r *http.Request, value string, maxAge int) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(r), Value: value, Path: "/", MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: IsHTTPS(r),
	})
}

// IsHTTPS reports whether the caller reached a proxy in front of sujip over TLS.
func IsHTTPS(r *http.Request) bool { return r.Header.Get("X-Forwarded-Proto") == "https" }
