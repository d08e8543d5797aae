// Package access takes a run into its user's own account: by a form, by steps in the browser, or by an OAuth2 token.
//
// A Session logs in before its first request, and again when the site asks for it. Every exchange that this takes
// stays inside the Session, so whatever wraps it sees only the source's own pages.
package access

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"sujip/internal/config"
	"sujip/internal/fetch"
	"sujip/internal/fetch/browser"
	"sujip/internal/fetch/gate"
	"sujip/internal/html/dom"
	"sujip/internal/model"
)

// Some pages are closed to a member too. After maxNeedless logins that did not open the page which asked
// for them, the next waits for needlessPause.
const (
	maxNeedless   = 2
	needlessPause = 10 * time.Minute
)

// Options is what a Session needs besides its gate session.
type Options struct {
	Config  *config.Config
	Source  *config.Source
	Browser *browser.Browser // may be nil if neither the source nor its login uses one
	Memory  Memory           // may be nil if the source has no `login`
	// AcceptBefore is when a run with --accept began. A password that was refused before then is sent once more.
	AcceptBefore time.Time
}

// Session is a gate session that follows a source's `login` and `before`. It is safe for concurrent use.
type Session struct {
	*gate.Session
	options Options
	// served is the latest request that got its page.
	served atomic.Pointer[fetch.Request]
	// guestsSeeLogout says that the site writes a logout link for everyone, and leaves it to a script to show it.
	guestsSeeLogout atomic.Bool

	// turn guards what follows. Whoever logs in keeps it until the page that asked for the login has been tried.
	turn     chan struct{}
	logins   int
	opened   time.Time
	needless int
	works    bool  // the login has been seen to work
	fault    error // why the run cannot log in; all its later requests fail with it
	password *password
	client   *clientcredentials.Config
	token    *oauth2.Token
	renewAt  time.Time // zero for a token that states no life
}

// New returns a Session that has made no request yet.
func New(session *gate.Session, o Options) *Session {
	return &Session{Session: session, options: o, turn: make(chan struct{}, 1)}
}

// StopAtWall is a browser.Request's Inspect, which spares a page that waits for its list the wait on a login page.
func (s *Session) StopAtWall(doc *dom.Document) error {
	if login := s.options.Source.Login; login != nil && login.OAuth2 == "" && doc.Interstitial() == model.Login && !s.showsMember(doc) {
		return wallFault(stillWalled)
	}
	return nil
}

// Attempt makes a request once. Its page, which may be nil, is looked at for a login wall.
// Discard, which may be nil, gives up what an attempt holds when its page turns out to be one.
type Attempt func(r fetch.Request) (page *model.Page, discard func(), err error)

// Fetch makes a Session a fetch.Fetcher.
func (s *Session) Fetch(ctx context.Context, r fetch.Request) (*fetch.Response, error) {
	return s.Through(s.Session).Fetch(ctx, r)
}

// Through returns a Fetcher that logs in for another, which must use the same gate session.
func (s *Session) Through(inner fetch.Fetcher) fetch.Fetcher { return fetcher{s, inner} }

type fetcher struct {
	session *Session
	inner   fetch.Fetcher
}

func (f fetcher) Fetch(ctx context.Context, r fetch.Request) (response *fetch.Response, err error) {
	err = f.session.Do(ctx, r, func(r fetch.Request) (_ *model.Page, _ func(), err error) {
		if response, err = f.inner.Fetch(ctx, r); err != nil {
			return nil, nil, err
		}
		return response.Page, func() {
			if response.Release(); r.Slot != nil {
				r.Slot.Leave()
			}
		}, nil
	})
	if err != nil {
		return nil, err
	}
	return response, nil
}

// Do makes a request as the user. If the site asks for a login, it logs in and makes the request again.
func (s *Session) Do(ctx context.Context, r fetch.Request, attempt Attempt) error {
	if source := s.options.Source; source.Login == nil && len(source.Before) == 0 {
		_, _, err := attempt(r)
		return err
	}
	var wall error
	for ended := 0; ; {
		select {
		case s.turn <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
		mayRenew := s.served.Load() != nil && (s.needless < maxNeedless || time.Since(s.opened) > needlessPause)
		switch {
		case s.fault != nil:
			defer func() { <-s.turn }()
			return s.fault
		case wall != nil && s.logins == ended && !mayRenew:
			<-s.turn
			return wall
		case s.logins == ended || !s.renewAt.IsZero() && time.Now().After(s.renewAt):
			defer func() { <-s.turn }()
			return s.enter(ctx, r, attempt)
		}
		request, password := s.authorised(r), s.password
		request.Renewable, ended = mayRenew && s.options.Source.Login != nil, s.logins
		<-s.turn

		walled, err := s.try(request, attempt)
		if err == nil && password != nil {
			password.confirm(ctx)
		}
		if !walled {
			return err
		}
		wall = err
	}
}

// try makes a request, and reports whether the site asked for a login instead. It then gives an error too.
func (s *Session) try(r fetch.Request, attempt Attempt) (walled bool, err error) {
	page, discard, err := attempt(r)
	login := s.options.Source.Login
	if err == nil && login != nil && login.OAuth2 == "" && s.isWall(r, page) {
		if discard != nil {
			discard()
		}
		err = model.ErrLoginWall
	}
	// A crawl of a whole site is handed its redirects.
	if redirect, ok := errors.AsType[*fetch.Redirect](err); ok && s.isLoginPage(redirect.To) {
		err = model.ErrLoginWall
	}
	fault, _ := errors.AsType[*model.Fault](err)
	switch {
	case err == nil:
		r.Slot, r.Validators = nil, model.Validators{}
		s.served.Store(&r)
		return false, nil
	case login == nil:
		return false, err
	case errors.Is(err, model.ErrLoginWall):
		return s.Trusts(r), wallFault(stillWalled)
	case fault == nil || errors.Is(err, model.ErrChallenge) || !s.Trusts(r):
		return false, err
	case fault.HTTPStatus == http.StatusUnauthorized && login.OAuth2 != "":
		return true, wallFault("the site answered 401 Unauthorized to a new token, which goes only to the start URL's origin: check `login.scope`")
	case fault.HTTPStatus == http.StatusUnauthorized:
		return true, wallFault("the site answered 401 Unauthorized, although sujip has logged in: check that the account may see this page")
	default:
		return fault.HTTPStatus == http.StatusForbidden && login.OAuth2 == "", err
	}
}

const stillWalled = "the site shows a login page, although sujip has logged in: check that the account may see this page"

func wallFault(message string) *model.Fault {
	return &model.Fault{Reason: model.LoginFailed, Message: message, HTTPStatus: http.StatusUnauthorized, Cause: model.ErrLoginWall}
}

// enter logs in, and makes the request that shows whether that worked. The turn is held.
func (s *Session) enter(ctx context.Context, r fetch.Request, attempt Attempt) error {
	if err := s.open(ctx, r); err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		// The fault is not that of the page which was asked for, so it must not pass for that page being gone.
		fault := model.AsFault(err, model.LoginFailed)
		s.fault = &model.Fault{Reason: fault.Reason, Message: fault.Message, Temporary: true}
		return s.fault
	}
	s.logins, s.opened = s.logins+1, time.Now()
	walled, err := s.try(s.authorised(r), attempt)
	if walled {
		s.needless++
	}
	if s.password == nil {
		return err
	}
	return s.judge(ctx, walled, err)
}

// open visits `before` and logs in. The request that led to it gives the start URL and the source's headers.
func (s *Session) open(ctx context.Context, cause fetch.Request) error {
	source := s.options.Source
	visit := fetch.Request{Method: http.MethodGet, Header: http.Header{}, Origin: cause.Origin, Login: fetch.LoginStep}
	for name, values := range cause.Header {
		if name != "Content-Type" {
			visit.Header[name] = values
		}
	}
	var visitor fetch.Fetcher = s.Session
	if source.Browser != nil {
		visitor = browser.Renderer{Browser: s.options.Browser, Session: s.Session, Template: s.tabRequest(visit)}
	}
	for _, visit.URL = range source.Before {
		if _, err := fetch.Page(ctx, visitor, visit); err != nil {
			return during("`before` "+visit.URL, err)
		}
	}
	switch {
	case source.Login == nil:
		return nil
	case source.Login.OAuth2 != "":
		return s.fetchToken(ctx)
	}
	visit.URL = source.Login.URL
	return s.logIn(ctx, visit)
}

func (s *Session) tabRequest(r fetch.Request) browser.Request {
	source := s.options.Source
	return browser.Request{URL: r.URL, Origin: r.Origin, Header: r.Header, Encoding: source.Encoding, Zone: source.Timezone, LoggingIn: true}
}

// during says at what a fault came.
func during(what string, err error) error {
	fault, ok := errors.AsType[*model.Fault](err)
	if !ok {
		return err
	}
	return model.Faultf(fault.Reason, "%s: %s", what, fault.Message)
}
