package gate

import (
	"errors"
	"net/http"

	"sujip/internal/model"
)

// maxRefusals is how many pages in a row a host may refuse or fail before a session asks it no more.
const maxRefusals = 5

// ErrHostLeft is the Cause of the Fault of a request that was not sent, because its host had refused
// or failed maxRefusals in a row. The Fault has the reason of the last of those.
var ErrHostLeft = errors.New("the host is left alone for the rest of the run")

// refusals is a host's current series of refusals and server errors.
type refusals struct {
	count int
	fault *model.Fault // set once the host is left
}

// checkRefusals returns a Fault if the session has left the host.
func (s *Session) checkRefusals(host string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if fault := s.refusals[host].fault; fault != nil {
		return fault
	}
	return nil
}

// countRefusal notes how a request ended, after all its retries.
func (s *Session) countRefusal(c *call, r *result) {
	// A redirect proves nothing, since it may lead to the refusal. Nor does a frame that the page can do without.
	if c.robots || c.once || !r.sent() || r.Redirects() {
		return
	}
	// When a session ends, all the requests that were under way are refused at once.
	if c.renewable && (r.Status == http.StatusUnauthorized || r.Status == http.StatusForbidden) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	series := s.refusals[c.url.host]
	switch {
	case series.fault != nil:
	case r.fault == nil || !isRefusal(r.fault):
		delete(s.refusals, c.url.host)
	default:
		if series.count++; series.count == maxRefusals {
			last := "no answer"
			if r.fault.HTTPStatus != 0 {
				last = statusText(r.fault.HTTPStatus)
			}
			series.fault = faultOf(ErrHostLeft, r.fault.Reason, "%s refused or failed %d requests in a row (the last: %s), so its other pages wait for the next run", c.url.host, maxRefusals, last)
			series.fault.Temporary = true
		}
		s.refusals[c.url.host] = series
	}
}

func isRefusal(fault *model.Fault) bool {
	switch fault.Reason {
	case model.AccessDenied, model.RateLimited, model.Network, model.Timeout:
		return true
	default:
		return fault.HTTPStatus >= http.StatusInternalServerError || fault.HTTPStatus == http.StatusUnavailableForLegalReasons
	}
}
