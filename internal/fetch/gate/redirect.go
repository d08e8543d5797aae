package gate

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"sujip/internal/fetch"
	"sujip/internal/model"
)

// MaxRedirects is how many redirects one page may take.
const MaxRedirects = 5

// follow fetches c and its redirects, each judged like a new URL. It leaves c at the last one.
func (s *Session) follow(ctx context.Context, c *call) (*Reply, error) {
	if !c.robots {
		c.jar = s.jar
	}
	hosts := make([]string, 0, MaxRedirects+1)
	for {
		reply, err := s.hop(ctx, c)
		if err == nil {
			reply = s.asRedirect(c, reply)
		} else if c.password && c.method == http.MethodGet && ctx.Err() == nil && !errors.Is(err, model.ErrChallenge) {
			// The password has had its answer, whatever is wrong with the page that this leads to.
			return &Reply{Status: http.StatusNoContent, Header: http.Header{}}, nil
		}
		if err != nil && len(hosts) > 0 {
			return nil, explain(err, "after a redirect, ")
		}
		if err == nil && reply.unread {
			return nil, fetch.NotHTML(contentType(reply.Header))
		}
		if err != nil || !reply.Redirects() {
			return reply, err
		}
		if hosts = append(hosts, c.url.host); len(hosts) > MaxRedirects {
			return nil, TooManyRedirects()
		}
		if err := c.redirect(reply); err != nil {
			return nil, explain(err, "after a redirect, ")
		}
		if err := c.unfollowed(reply); err != nil {
			return nil, err
		}
		// On a host that the chain has not been to, the page is a new one. Otherwise links through
		// many shorteners could hit one site with no delay at all.
		c.skipDelay = slices.Contains(hosts, c.url.host)
	}
}

// TooManyRedirects returns the fault of a page that passes MaxRedirects.
func TooManyRedirects() *model.Fault {
	return model.Faultf(model.TooManyRedirects, "more than %d redirects: use the URL that the page ends at, or check whether it needs a login", MaxRedirects)
}

// hop fetches one URL, if it may be asked.
func (s *Session) hop(ctx context.Context, c *call) (*Reply, error) {
	if err := cmp.Or(c.checkBody(), s.checkRefusals(c.url.host)); err != nil {
		return nil, err
	}
	if !c.robots {
		if err := s.checkRobots(ctx, c); err != nil {
			return nil, err
		}
	}
	return s.retry(ctx, c)
}

// Redirects reports whether the reply sends the client elsewhere.
func (r *Reply) Redirects() bool {
	switch r.Status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return r.Header.Get("Location") != ""
	default:
		return false
	}
}

// redirect points c at the reply's location.
func (c *call) redirect(reply *Reply) error {
	location, err := parseURL(reply.Header.Get("Location"))
	if err != nil {
		return err
	}
	c.viaHTTPS = c.viaHTTPS || c.url.Scheme == "https"
	if c.url, err = newTarget(c.url.ResolveReference(location)); err != nil {
		return err
	}
	keepsMethod := reply.Status == http.StatusTemporaryRedirect || reply.Status == http.StatusPermanentRedirect
	if !keepsMethod && c.method != http.MethodGet && c.method != http.MethodHead {
		c.method, c.body, c.header = http.MethodGet, nil, c.header.Clone()
		c.header.Del("Content-Type")
	}
	return nil
}
