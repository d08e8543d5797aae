package web

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
)

// checkOwner is the guard of a server with no token: it refuses all but the user who runs it.
func checkOwner(r *http.Request) *Error {
	fromOwner, _ := r.Context().Value(ownerKey{}).(func() bool)
	switch {
	case !isLoopbackName(r.Host):
		// A page elsewhere can point a name of its own at 127.0.0.1, and would then count as the same origin.
		return Errorf(http.StatusForbidden, "forbidden_host",
			"without `server.token`, sujip answers only to localhost and loopback addresses: use one of those, or set a token")
	case r.URL.Path == HealthPath:
		return nil
	case isForwarded(r):
		return Errorf(http.StatusForbidden, "token_needed", "without `server.token`, sujip answers nothing that a proxy forwards: set a token")
	case fromOwner != nil && !fromOwner():
		return Errorf(http.StatusForbidden, "token_needed", "without `server.token`, sujip answers only the user who runs it: set a token")
	default:
		return nil
	}
}

func isLoopbackName(hostPort string) bool {
	host, _, err := net.SplitHostPort(hostPort)
	if err != nil {
		host = strings.Trim(hostPort, "[]")
	}
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback()
	}
	// RFC 6761, 6.3: these names never reach DNS.
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

func isForwarded(r *http.Request) bool {
	for name := range r.Header {
		if strings.HasPrefix(name, "X-Forwarded-") || slices.Contains([]string{
			"Forwarded", "Via", "X-Real-Ip", "X-Client-Ip", "True-Client-Ip", "Cf-Connecting-Ip", "X-Original-Forwarded-For",
		}, name) {
			return true
		}
	}
	return false
}

type ownerKey struct{}

// withOwnerCheck gives a connection's requests a way to ask who is at its other end. That is looked up at most once.
func withOwnerCheck(ctx context.Context, conn net.Conn) context.Context {
	server, _ := conn.LocalAddr().(*net.TCPAddr)
	client, _ := conn.RemoteAddr().(*net.TCPAddr)
	if server == nil || client == nil {
		return ctx
	}
	return context.WithValue(ctx, ownerKey{}, sync.OnceValue(func() bool { return isOwnSocket(client, server) }))
}
