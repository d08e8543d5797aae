package gate

import (
	"errors"
	"net/http"
	"slices"

	"sujip/internal/fetch"
	"sujip/internal/model"
)

// ErrSecretWithheld is the Cause of a Fault for a request that would take a secret where it may not go.
var ErrSecretWithheld = errors.New("a secret may not go to this host")

// trusted reports whether c's URL may be sent the source's secrets. Pages and redirects choose most
// URLs, so it must be the start URL's site or a host that the config names, and no less secure.
func (c *call) trusted() bool {
	if c.insecure() {
		return false
	}
	return c.url.host == c.start.host || slices.Contains(c.credentials.Hosts, c.url.host) ||
		c.start.URL != nil && registrableDomain(c.url.host) == registrableDomain(c.start.host)
}

// insecure reports whether c has come down from https to http.
func (c *call) insecure() bool {
	return c.url.Scheme == "http" && (c.viaHTTPS || c.start.URL != nil && c.start.Scheme == "https")
}

// atStart reports whether c goes to the start URL's own origin.
func (c *call) atStart() bool { return c.url.origin == c.start.origin && !c.insecure() }

// withholds reports whether one of the source's headers is left out of c. The name is canonical.
func (c *call) withholds(name string) bool {
	switch name {
	case "Authorization", "Cookie", "Proxy-Authorization", "Host":
		return !c.atStart()
	default:
		return c.credentials.IsSecretHeader(name) && !c.trusted()
	}
}

// checkBody refuses a request whose body holds a secret that its host may not see.
// Unlike a header, the secret cannot be left out: the rest would be another request.
func (c *call) checkBody() error {
	if len(c.body) == 0 || c.trusted() {
		return nil
	}
	// The source's own body is known to be secret or not, while a page's script can send anything.
	if c.password || c.browserHeader == nil && c.credentials.Body || c.credentials.AppearIn(string(c.body)) {
		return c.secretFault()
	}
	return nil
}

// Trusts reports whether a request goes to the start URL's site, or to a host that the config names.
func (s *Session) Trusts(r fetch.Request) bool {
	c, err := s.newCall(r)
	return err == nil && c.trusted()
}

// CheckSecret returns a Fault if a text holds a secret that the page at r.URL may not be given, as by typing it there.
func (s *Session) CheckSecret(r fetch.Request, text string) error {
	c, err := s.newCall(r)
	if err == nil && !c.trusted() && c.credentials.AppearIn(text) {
		return c.secretFault()
	}
	return err
}

func (c *call) secretFault() *model.Fault {
	if c.insecure() {
		return faultOf(ErrSecretWithheld, model.AddressDenied, "a secret would go from https down to %s, so it was not sent: use a URL that stays on https", c.url.origin)
	}
	return faultOf(ErrSecretWithheld, model.AddressDenied, "a secret would go to %s, which a page or redirect chose, so it was not sent: if it is meant for that host, add the host to `headers_to`", c.url.host)
}

// explainWithheld adds to a refusal that it may be for want of a header that was left out.
func (c *call) explainWithheld(fault *model.Fault) {
	if fault.Reason != model.AccessDenied || c.trusted() {
		return
	}
	for name := range c.header {
		if name = http.CanonicalHeaderKey(name); name == "Authorization" || name == "Cookie" || !c.withholds(name) {
			continue
		}
		if c.insecure() {
			fault.Message += "; the secret headers were left out, because they never go from https down to http"
		} else {
			fault.Message += "; the secret headers were left out: if they are meant for " + c.url.host + ", add it to `headers_to`"
		}
		return
	}
}
