package model

import (
	"errors"
	"fmt"
)

// Status is the verdict on a run, or on one start URL within it.
type Status string

// The statuses.
const (
	OK          Status = "ok"
	Suspect     Status = "suspect"
	Partial     Status = "partial"
	Blocked     Status = "blocked"
	Failed      Status = "failed"
	Skipped     Status = "skipped"
	Running     Status = "running"
	Interrupted Status = "interrupted"
)

// Good reports whether the status needs nobody's attention.
func (s Status) Good() bool { return s == OK || s == Skipped }

// Reason names the cause of a status or a problem. One closed set feeds logs, runs, metrics and alerts.
type Reason string

// Reasons for doubt.
const (
	NoItems       Reason = "no_items"
	FewerItems    Reason = "fewer_items"
	FieldEmpty    Reason = "field_empty"
	InvalidValues Reason = "invalid_values"
	KeysChanged   Reason = "keys_changed"
	KeysCollide   Reason = "keys_collide"
	ValuesChanged Reason = "values_changed"
)

// Reasons for which a list was not read to its end, although no page failed.
const (
	PageLimit Reason = "page_limit"
	CutShort  Reason = "cut_short"
)

// Warnings, which are problems of an ok run.
const (
	Stale Reason = "stale"
	Gap   Reason = "gap"
)

// IsWarning reports whether the reason leaves a run ok, and still needs a look.
func (r Reason) IsWarning() bool { return r == Stale || r == Gap }

// Reasons for which the site said no.
const (
	RobotsDenied Reason = "robots_denied"
	AccessDenied Reason = "access_denied"
	RateLimited  Reason = "rate_limited"
	LoginFailed  Reason = "login"
)

// Reasons for failure.
const (
	AddressDenied    Reason = "address_denied"
	Network          Reason = "network"
	TLS              Reason = "tls"
	Timeout          Reason = "timeout"
	HTTPError        Reason = "http_error"
	TooManyRedirects Reason = "too_many_redirects"
	TooLarge         Reason = "too_large"
	Unreadable       Reason = "unreadable"
	Command          Reason = "command"
	Browser          Reason = "browser"
	Database         Reason = "database"
	AfterSQL         Reason = "after_sql"
	Archive          Reason = "archive"
	Files            Reason = "files"
)

// Reasons for not starting.
const (
	AlreadyRunning Reason = "already_running"
	Terms          Reason = "terms"
)

// Status returns the status of a read that got nothing for this reason.
func (r Reason) Status() Status {
	switch r {
	case RobotsDenied, AccessDenied, RateLimited, LoginFailed:
		return Blocked
	case AlreadyRunning, Terms:
		return Skipped
	default:
		return Failed
	}
}

// Fault is an error with a reason. Its message says what was seen and what to do.
type Fault struct {
	Reason  Reason
	Message string
	// HTTPStatus is the status of the page's own reply, or 0. It is never that of robots.txt.
	HTTPStatus int
	// Body is the start of that reply where it is JSON, in which an API often says what was wrong. It may hold secrets.
	Body string
	// Temporary marks a refusal that holds only for now, such as robots.txt being out of reach.
	Temporary bool
	// Cause is for errors.Is and errors.As. It is not part of the message.
	Cause error
}

// Faultf returns a Fault with a formatted message.
func Faultf(reason Reason, format string, args ...any) *Fault {
	return &Fault{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func (f *Fault) Error() string { return f.Message }

func (f *Fault) Unwrap() error { return f.Cause }

// AsFault returns the Fault in err, or else err under the given reason.
func AsFault(err error, otherwise Reason) *Fault {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault
	}
	return &Fault{Reason: otherwise, Message: err.Error(), Cause: err}
}
