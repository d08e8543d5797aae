package web

import (
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"maps"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"sync"
	"time"

	"sujip/internal/config"
)

const (
	// An address may offer maxWrong wrong tokens in a wrongWindow, which starts with the first.
	maxWrong    = 10
	wrongWindow = time.Minute
	// maxAddresses bounds the counts. While that many are guessing, all others share one.
	maxAddresses = 10_000
)

// isToken compares digests, so that the time taken tells nothing of the token, not even its length.
// White space round either is no part of it: a secret that was read from a file often ends in a line break.
func isToken(token config.Secret, offered string) bool {
	offered = strings.TrimSpace(offered)
	want, got := sha256.Sum256([]byte(strings.TrimSpace(token.Reveal()))), sha256.Sum256([]byte(offered))
	return hmac.Equal(want[:], got[:]) && offered != ""
}

// offeredToken returns the token in a request's Authorization header.
func offeredToken(r *http.Request) (offered string, ok bool) {
	if scheme, offered, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return offered, true
	}
	_, password, ok := r.BasicAuth()
	return password, ok && strings.HasPrefix(r.URL.Path, FeedsPath)
}

// tries counts wrong tokens by address.
type tries struct {
	mu     sync.Mutex
	wrong  map[netip.Prefix]wrongTries
	proven map[netip.Prefix]bool // those that have sent the right token in a header
	swept  time.Time
}

type wrongTries struct {
	count int
	since time.Time
}

// judge returns nil if an offer gets in. Past the limit, the right token is refused like a wrong one,
// or guessing would go on at full speed. A program that has used it before is spared, so that a
// guesser behind the same proxy cannot shut it out.
func (t *tries) judge(r *http.Request, right, inHeader bool) error {
	from, now := networkOf(r), time.Now()
	t.mu.Lock()
	defer t.mu.Unlock()
	if now.Sub(t.swept) >= wrongWindow {
		t.swept = now
		maps.DeleteFunc(t.wrong, func(_ netip.Prefix, w wrongTries) bool { return now.Sub(w.since) >= wrongWindow })
	}
	counted := from
	if _, known := t.wrong[from]; !known && len(t.wrong) >= maxAddresses {
		counted = netip.Prefix{}
	}
	w := t.wrong[counted]
	if now.Sub(w.since) >= wrongWindow {
		w = wrongTries{since: now}
	}
	switch {
	case right && inHeader && t.proven[from]:
		return nil
	case w.count >= maxWrong:
		return ErrTooManyTries
	case !right:
		w.count++
		t.wrong[counted] = w
		return ErrWrongToken
	}
	if inHeader && len(t.proven) < maxAddresses {
		t.proven[from] = true
	}
	return nil
}

// networkOf returns the address that a request came from, or for IPv6 its /64, all of which one machine may have.
// X-Forwarded-For is not believed, since anyone can write it.
func networkOf(r *http.Request) netip.Prefix {
	from, _ := netip.ParseAddrPort(r.RemoteAddr) // what is no address shares the zero prefix
	address := from.Addr().Unmap()
	network, _ := address.Prefix(min(address.BitLen(), 64))
	return network
}

func setRetryAfter(w http.ResponseWriter, err error) {
	if errors.Is(err, ErrTooManyTries) {
		w.Header().Set("Retry-After", strconv.Itoa(int(wrongWindow.Seconds())))
	}
}
