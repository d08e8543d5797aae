package gate

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"time"

	"sujip/internal/config"
)

// newTransport returns the transport. It is used without an http.Client, which would follow
// redirects unjudged and tell each next host the previous URL in a Referer.
func newTransport(d *dialer, n *config.Network) (*http.Transport, error) {
	roots, err := n.TrustedRoots()
	if err != nil {
		return nil, err
	}
	if d.proxy != nil {
		d.proxy.roots = roots
	}
	secure := newTLSDialer(d, n, &tls.Config{RootCAs: roots, ClientSessionCache: tls.NewLRUClientSessionCache(0)})
	return &http.Transport{
		Proxy: refuseReplay,
		DialContext: func(ctx context.Context, _, hostPort string) (net.Conn, error) {
			return forgiving(d.connect(ctx, "tcp", hostPort))
		},
		DialTLSContext:         secure.connect,
		DisableCompression:     true, // decode.go does it, within the size limit
		MaxIdleConns:           max(512, 2*n.Concurrency),
		MaxIdleConnsPerHost:    perDomain,
		IdleConnTimeout:        30 * time.Second,
		MaxResponseHeaderBytes: maxHead,
		ForceAttemptHTTP2:      true,
		HTTP2: &http.HTTP2Config{
			// Without pings, every retry would go down the same dead connection.
			SendPingTimeout: n.ReadTimeout, PingTimeout: n.ConnectTimeout,
			// By default, net/http would take in 4 MB of each body that waits for memory.
			MaxReceiveBufferPerStream: smallBody,
		},
	}, nil
}

var errHungUp = errors.New("the server closed the connection without an answer")

// refuseReplay names no proxy, whatever the environment says. When a reused connection dies,
// net/http sends the request again at once, outside the pace and the count of retries. It asks
// for the proxy before each try, and that is the only hook that can stop it.
func refuseReplay(req *http.Request) (*url.URL, error) {
	if w, ok := req.Context().Value(timeoutsKey{}).(*timeouts); ok && w.sent.Load() {
		return nil, errHungUp
	}
	return nil, nil
}
