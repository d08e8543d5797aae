package gate

import "net/url"

// CookieValues returns the values of the cookies that the session would send to an address.
func (s *Session) CookieValues(address string) []string {
	u, err := url.Parse(address)
	if err != nil {
		return nil
	}
	var values []string
	for _, cookie := range s.jar.Cookies(u) {
		values = append(values, cookie.Value)
	}
	return values
}
