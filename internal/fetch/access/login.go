package access

import (
	"context"
	"errors"
	"net/http"

	"sujip/internal/fetch"
	"sujip/internal/model"
)

// answer is what a site made of a password.
type answer int

const (
	unsent   answer = iota // it did not get there, or the site did not look at it
	unclear                // only the source's own pages can tell
	accepted               // the reply offers to log out
	refused
)

// logIn sends the password, unless that could lock the account. Where it succeeds, judge must follow.
func (s *Session) logIn(ctx context.Context, page fetch.Request) (err error) {
	if s.password == nil {
		if s.password, err = newPassword(s.options); err != nil {
			return err
		}
	}
	if err := s.password.claim(ctx); err != nil {
		return err
	}
	send := s.sendForm
	if len(s.options.Source.Login.Steps) > 0 {
		send = s.takeSteps
	}
	got, err := send(ctx, page)
	switch {
	case got == refused:
		return s.password.refuse(ctx, err.Error())
	case err != nil:
		s.password.release(ctx, got != unsent)
		return during("the login failed", err)
	case got == accepted:
		s.works = true
	}
	return nil
}

// answerTo says what an error in sending a password shows.
func answerTo(err error) (answer, error) {
	fault, ok := errors.AsType[*model.Fault](err)
	if !ok || errors.Is(err, model.ErrChallenge) {
		return unclear, err
	}
	switch status := fault.HTTPStatus; status {
	case http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable:
		return unsent, err
	case 0:
		if fault.Reason == model.RobotsDenied || fault.Reason == model.AddressDenied || fault.Reason == model.RateLimited || fault.Reason == model.TLS {
			return unsent, err
		}
	default:
		if status < http.StatusInternalServerError {
			return refused, model.Faultf(model.LoginFailed, "it answered %d %s", status, http.StatusText(status))
		}
	}
	return unclear, err
}

// judge settles a login by the page that was asked for right after it, and returns that page's error.
func (s *Session) judge(ctx context.Context, walled bool, err error) error {
	if err == nil {
		s.works = s.works || s.logins > 1 // the login opened a page that had been closed
		s.password.forget(ctx)
		return nil
	}
	s.works = s.works || walled && s.isMembersOnly(ctx, s.served.Load())
	switch {
	case s.works && s.logins == 1 && errors.Is(err, model.ErrLoginWall):
		s.password.release(ctx, true) // the reply and the page disagree
	case s.works:
		s.password.forget(ctx)
	case errors.Is(err, model.ErrLoginWall):
		s.fault = s.password.refuse(ctx, "it still asks for a login")
		return s.fault
	case walled:
		s.needless = maxNeedless
		s.password.release(ctx, true)
	default:
		// A list that is down for some days must not use up the tries of a password that opened a session.
		s.password.release(ctx, !s.password.gotCookie)
	}
	return err
}

// isMembersOnly reports whether a page that the session was given, if any, is closed to a guest. The login then works.
func (s *Session) isMembersOnly(ctx context.Context, r *fetch.Request) bool {
	if r == nil {
		return false
	}
	page, err := fetch.Page(ctx, s.Guest(), *r)
	if fault, ok := errors.AsType[*model.Fault](err); ok {
		return fault.HTTPStatus == http.StatusUnauthorized || fault.HTTPStatus == http.StatusForbidden
	}
	return err == nil && s.isWall(*r, page)
}
