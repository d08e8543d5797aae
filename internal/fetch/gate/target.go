package gate

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"sujip/internal/model"
)

// maxURL bounds what a page can make the gate match against robots.txt and send.
const maxURL = 64 << 10

// target is a URL in the one spelling by which it is judged, paced and sent.
type target struct {
	*url.URL               // without user and password, so that they reach no log and no stored link
	user     *url.Userinfo // as given
	host     string        // the name that is paced
	origin   string
}

func parseTarget(raw string) (target, error) {
	if len(raw) > maxURL {
		return target{}, model.Faultf(model.AddressDenied, "the URL is longer than %s", size(maxURL))
	}
	u, err := parseURL(raw)
	if err != nil {
		return target{}, err
	}
	return newTarget(u)
}

func parseURL(raw string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(raw))
	if err != nil {
		// The outer error quotes the URL, which may hold a password.
		return nil, model.Faultf(model.AddressDenied, "the URL cannot be read: %v", errors.Unwrap(err))
	}
	return u, nil
}

// newTarget takes u over.
func newTarget(u *url.URL) (target, error) {
	if u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return target{}, model.Faultf(model.AddressDenied, "only URLs that start with http:// or https:// and name a host are fetched")
	}
	name, err := asciiHost(u.Hostname())
	if err != nil {
		return target{}, err
	}
	t := target{user: u.User, host: strings.TrimSuffix(name, ".")}
	if addr, err := netip.ParseAddr(name); err == nil && addr.Is6() {
		t.host, name = addr.Unmap().String(), "["+addr.String()+"]"
	}
	if text := u.Port(); text != "" {
		port, err := strconv.ParseUint(text, 10, 16)
		if err != nil || port == 0 {
			return target{}, model.Faultf(model.AddressDenied, "the URL's port is not between 1 and 65535")
		}
		if usual := u.Scheme == "http" && port == 80 || u.Scheme == "https" && port == 443; !usual {
			name += ":" + strconv.FormatUint(port, 10)
		}
	}
	if strings.Contains(u.Path, "/.") {
		// The server will drop dot segments, so robots.txt must be asked about the path without them.
		u = u.ResolveReference(u)
	}
	if u.Path == "" {
		u.Path = "/"
	}
	u.User, u.Host, u.RawQuery = nil, name, escapeQuery(u.RawQuery)
	t.URL, t.origin = u, u.Scheme+"://"+name
	return t, nil
}

// asciiHost returns the name as DNS knows it.
func asciiHost(name string) (string, error) {
	if strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		var err error
		if name, err = idna.Lookup.ToASCII(name); err != nil {
			return "", model.Faultf(model.AddressDenied, "the URL's host name is not valid: %v", err)
		}
	}
	name = strings.ToLower(name)
	if _, err := netip.ParseAddr(name); err != nil && endsInNumber(name) {
		// Resolvers disagree on what 2130706433, 0x7f.1 and 0177.0.0.1 mean.
		return "", model.Faultf(model.AddressDenied, "the URL's host is a number, but not a plain IP address: write it as four decimal parts")
	}
	return name, nil
}

func endsInNumber(name string) bool {
	name = strings.TrimSuffix(name, ".")
	label := name[strings.LastIndexByte(name, '.')+1:]
	if digits, hex := strings.CutPrefix(label, "0x"); hex {
		return strings.Trim(digits, "0123456789abcdef") == ""
	}
	return strings.Trim(label, "0123456789") == ""
}

// escapeQuery escapes what a browser would. net/url sends a query as written, spaces and Hangul included.
func escapeQuery(query string) string {
	unsafe := func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '<' || r == '>' }
	if !strings.ContainsFunc(query, unsafe) {
		return query
	}
	var out []byte
	for _, c := range []byte(query) {
		if unsafe(rune(c)) {
			out = fmt.Appendf(out, "%%%02X", c)
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}
