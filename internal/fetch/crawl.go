package fetch

import (
	"errors"
	"mime"
	"strings"

	"sujip/internal/model"
)

// ErrNotHTML is the Cause of the Fault of a reply that was left unread, because it is a download or of another type.
var ErrNotHTML = errors.New("the reply is no HTML page")

// NotHTML returns that Fault.
func NotHTML(contentType string) *model.Fault {
	return &model.Fault{Reason: model.Unreadable, Cause: ErrNotHTML,
		Message: "the reply is a file (" + model.Excerpt(contentType) + "), and not an HTML page: check the URL and `format`"}
}

// MayBeHTML reports whether a Content-Type is that of a page, or says nothing.
func MayBeHTML(contentType string) bool {
	kind, _, _ := mime.ParseMediaType(contentType)
	return kind == "" || strings.Contains(kind, "html")
}

// Redirect is the Cause of the Fault of a redirect that Request.Follows refused.
type Redirect struct {
	To        string
	Permanent bool
}

func (r *Redirect) Error() string { return "the page redirects to " + r.To }
