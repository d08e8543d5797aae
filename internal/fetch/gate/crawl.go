package gate

import (
	"context"
	"net/http"

	"sujip/internal/fetch"
	"sujip/internal/model"
)

// Sitemaps returns the addresses of the sitemaps that the robots.txt of a URL's origin names.
func (s *Session) Sitemaps(ctx context.Context, rawURL string) ([]string, error) {
	u, err := parseTarget(rawURL)
	if err != nil {
		return nil, err
	}
	rules, err := s.rules(ctx, u)
	var addresses []string
	for _, written := range rules.Sitemaps {
		if address, err := u.Parse(written); err == nil {
			addresses = append(addresses, address.String())
		}
	}
	return addresses, err
}

// unfollowed returns the fault of a redirect that the caller does not want followed, or nil. The call points at its target.
func (c *call) unfollowed(reply *Reply) error {
	if c.follows == nil || c.follows(c.url.URL) {
		return nil
	}
	// A site of static files has only the refresh by which to say that a page has moved.
	permanent := reply.Status == http.StatusMovedPermanently || reply.Status == http.StatusPermanentRedirect || c.refreshed
	redirect := &fetch.Redirect{To: c.url.String(), Permanent: permanent}
	return faultOf(redirect, model.HTTPError, "%v", redirect)
}

// skipsBody reports whether a reply is a file, to a caller who wants only pages.
func (c *call) skipsBody(reply *Reply) bool {
	return c.onlyHTML && reply.Status/100 == 2 && (reply.IsDownload() || !fetch.MayBeHTML(contentType(reply.Header)))
}
