package gate

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"sujip/internal/model"
)

// PublicKind sorts failed fetches by what an API caller can do about them.
type PublicKind int

// The kinds.
const (
	Unfetched PublicKind = iota // the network, the server or the page is at fault
	BadURL                      // not a public web address
	Denied                      // the site said no
)

// PublicError is a failed fetch in words that are fit to show to anyone.
type PublicError struct {
	Kind    PublicKind
	Message string
}

func (e *PublicError) Error() string { return e.Message }

// Public words a failed fetch for a stranger. A fault's own message is for the operator, and may name
// addresses. A forbidden name and an unknown one read alike, so that inner names cannot be probed.
func Public(err error) *PublicError {
	fault := model.AsFault(err, model.Network)
	status := fault.HTTPStatus
	answered := fmt.Sprintf("the site answered %d %s", status, http.StatusText(status))
	switch {
	case fault.Reason == model.AddressDenied, errors.Is(err, ErrUnknownHost):
		return &PublicError{BadURL, "the URL, or one that it leads to, is not a public http or https address: check the link"}
	case status >= 400 && status < 500:
		return &PublicError{Denied, answered}
	case status != 0:
		return &PublicError{Unfetched, answered}
	case fault.Reason == model.RobotsDenied && !fault.Temporary:
		return &PublicError{Denied, "the site's robots.txt does not allow this page to be fetched"}
	case fault.Reason.Status() == model.Blocked:
		return &PublicError{Denied, "the site does not allow fetching for now"}
	case fault.Reason == model.Timeout, errors.Is(err, context.DeadlineExceeded):
		return &PublicError{Unfetched, "the site did not answer in time"}
	}
	what, ok := map[model.Reason]string{
		model.TLS:              "the site's certificate is not trusted",
		model.TooManyRedirects: "the page redirects too many times",
		model.TooLarge:         "the page is too large",
		model.Unreadable:       "the page cannot be read as text",
		model.Browser:          "the browser could not render the page",
		model.HTTPError:        "the site answered with an error",
	}[fault.Reason]
	if !ok {
		what = "the site could not be reached"
	}
	return &PublicError{Unfetched, what}
}
