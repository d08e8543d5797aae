package posting

import (
	"fmt"
	"net/http"

	"sujip/internal/fetch/gate"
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

// fetchError gives a failed fetch its code, in words that name no address.
func fetchError(err error) *Error {
	switch public := gate.Public(err); public.Kind {
	case gate.BadURL:
		return errorf(InvalidURL, "%s", public.Message)
	case gate.Denied:
		return errorf(AccessDenied, "%s"+pasteAdvice, public.Message)
	default:
		return errorf(FetchFailed, "%s"+pasteAdvice, public.Message)
	}
}
