package posting

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"sujip/internal/fetch/gate"
	"sujip/internal/model"
)

// Code names a failure to callers of the CLI and the API.
type Code string

// The codes.
const (
	InvalidURL       Code = "jd_invalid_url"
	AccessDenied     Code = "jd_access_denied"
	FetchFailed      Code = "jd_fetch_failed"
	NotAPosting      Code = "jd_not_a_posting"
	NotFound         Code = "jd_not_found"
	InvalidArguments Code = "invalid_arguments"
)

// Error is a failure that is the caller's to act on. Its message is fit to show to anyone.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Status returns the HTTP status for the error.
func (e *Error) Status() int {
	switch e.Code {
	case InvalidURL, InvalidArguments:
		return http.StatusBadRequest
	case NotFound:
		return http.StatusNotFound
	default:
		return http.StatusUnprocessableEntity
	}
}

func errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

const pasteAdvice = ": open the page in your browser, and paste its text instead"

// FetchError gives a failed fetch its code. The wording is its own, since a fault's is for the operator
// and may name addresses. A forbidden name and an unknown one read alike, so that inner names cannot be probed.
func FetchError(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	fault := model.AsFault(err, model.Network)
	status := fault.HTTPStatus
	switch {
	case fault.Reason == model.AddressDenied, errors.Is(err, gate.ErrUnknownHost):
		return errorf(InvalidURL, "the URL, or one that it leads to, is not a public http or https address: check the link")
	case status >= 400 && status < 500:
		return errorf(AccessDenied, "the site answered %d %s"+pasteAdvice, status, http.StatusText(status))
	case status != 0:
		return errorf(FetchFailed, "the site answered %d %s"+pasteAdvice, status, http.StatusText(status))
	case fault.Reason == model.RobotsDenied && !fault.Temporary:
		return errorf(AccessDenied, "the site's robots.txt does not allow this page to be fetched"+pasteAdvice)
	case fault.Reason.Status() == model.Blocked:
		return errorf(AccessDenied, "the site does not allow fetching for now"+pasteAdvice)
	case fault.Reason == model.Timeout, errors.Is(err, context.DeadlineExceeded):
		return errorf(FetchFailed, "the site did not answer in time"+pasteAdvice)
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
	return errorf(FetchFailed, "%s"+pasteAdvice, what)
}
