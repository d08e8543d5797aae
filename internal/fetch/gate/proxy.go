package gate

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	socks "golang.org/x/net/proxy"

	"sujip/internal/model"
)

// proxy is `network.proxy`. It is the operator's own, and so may have a private address.
type proxy struct {
	url      *url.URL
	resolves bool
	roots    *x509.CertPool
}

func (p *proxy) address() string {
	return net.JoinHostPort(p.url.Hostname(), cmp.Or(p.url.Port(), map[string]string{"http": "80", "https": "443", "socks5": "1080"}[p.url.Scheme]))
}

// DialContext connects to the proxy itself, whatever address it is given.
func (p *proxy) DialContext(ctx context.Context, _, _ string) (conn net.Conn, err error) {
	if p.url.Scheme == "https" {
		conn, err = (&tls.Dialer{Config: &tls.Config{RootCAs: p.roots}}).DialContext(ctx, "tcp", p.address())
	} else {
		conn, err = new(net.Dialer).DialContext(ctx, "tcp", p.address())
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return nil, model.Faultf(model.TLS, "the certificate of `network.proxy` cannot be trusted: put its authority in `network.ca_file`")
	} else if err != nil {
		return nil, model.Faultf(model.Network, "`network.proxy` cannot be reached (%.200v): check its URL, and that it is up", innermost(err))
	}
	return conn, nil
}

// Dial makes a proxy a socks.Dialer.
func (p *proxy) Dial(network, address string) (net.Conn, error) {
	return p.DialContext(context.Background(), network, address)
}

// tunnel asks the proxy for a connection to a host and port. Plain http goes through one too: a proxy that is
// asked for a URL takes the Host header from it, so it cannot be told both an address and a name.
func (p *proxy) tunnel(ctx context.Context, hostPort string) (net.Conn, error) {
	if p.url.Scheme == "socks5" {
		return p.socksTunnel(ctx, hostPort)
	}
	conn, err := p.DialContext(ctx, "", "")
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Unix(1, 0)) })
	status, err := p.connect(conn, hostPort)
	switch {
	case !stop():
		err = ctx.Err()
	case err != nil:
		err = model.Faultf(model.Network, "`network.proxy` did not answer as an HTTP proxy does: check its scheme and port")
	case status/100 != 2:
		err = p.refusal(status, hostPort)
	default:
		return conn, nil
	}
	_ = conn.Close()
	return nil, err
}

// connect sends CONNECT, and returns the status of the answer. In HTTP and TLS the client speaks first, so
// nothing of the site's can be left in the buffer.
func (p *proxy) connect(conn net.Conn, hostPort string) (int, error) {
	req := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: hostPort}, Host: hostPort, Header: http.Header{"User-Agent": nil}}
	if user := p.url.User; user != nil {
		password, _ := user.Password()
		req.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := req.Write(conn); err != nil {
		return 0, err
	}
	resp, err := http.ReadResponse(bufio.NewReader(conn), req) //nolint:bodyclose // the body is the tunnel
	if err != nil {
		return 0, err
	}
	return resp.StatusCode, nil
}

// errProxyRefused is the Cause of the Fault of a proxy that would refuse again.
var errProxyRefused = errors.New("the proxy refuses")

func (p *proxy) refusal(status int, hostPort string) *model.Fault {
	_, port, _ := net.SplitHostPort(hostPort) // there is none for a URL that was handed over whole
	switch {
	case status == http.StatusProxyAuthRequired || status == http.StatusUnauthorized:
		return faultOf(errProxyRefused, model.Network, "the proxy answered %s: check the user and password in `network.proxy`", statusText(status))
	case status >= http.StatusInternalServerError:
		return model.Faultf(model.Network, "the proxy could not reach the site (%s): check the URL, and that the site is up", statusText(status))
	case p.resolves:
		return faultOf(errProxyRefused, model.Network, "the proxy does not allow this site or port (%s): ask whoever runs it", statusText(status))
	default:
		return faultOf(errProxyRefused, model.Network, "the proxy refused a tunnel to the site's address and port %s (%s): have it allow that, "+
			"or if it only takes names and plain http URLs, set `network.proxy_resolves: true`", port, statusText(status))
	}
}

func (p *proxy) socksTunnel(ctx context.Context, hostPort string) (net.Conn, error) {
	var auth *socks.Auth
	if user := p.url.User; user != nil {
		auth = &socks.Auth{User: user.Username()}
		auth.Password, _ = user.Password()
	}
	dialer, err := socks.SOCKS5("tcp", p.address(), auth, p)
	if err != nil {
		return nil, err
	}
	conn, err := dialer.(socks.ContextDialer).DialContext(ctx, "tcp", hostPort)
	if _, isFault := errors.AsType[*model.Fault](err); err == nil || isFault || ctx.Err() != nil {
		return conn, err
	}
	return nil, model.Faultf(model.Network, "the proxy gave no connection (%.200v): check `network.proxy`, and that the site is up", innermost(err))
}

// leavesName reports whether a host is a name that the proxy resolves. One that always means this machine is not left to it.
func (p *proxy) leavesName(host string) bool {
	_, err := netip.ParseAddr(host)
	return p != nil && p.resolves && err != nil && !isLocalhost(host)
}

// isLocalhost follows RFC 6761, 6.3.
func isLocalhost(host string) bool {
	return strings.HasSuffix("."+strings.ToLower(strings.TrimSuffix(host, ".")), ".localhost")
}

// forwards reports whether a URL is handed to the proxy whole. Most proxies allow tunnels only to port 443.
func (p *proxy) forwards(u *url.URL) bool {
	return p != nil && p.resolves && p.url.Scheme != "socks5" && u.Scheme == "http"
}

// forwarder returns a transport like the given one for the URLs that are handed to the proxy.
func (p *proxy) forwarder(like *http.Transport, timeout time.Duration) *http.Transport {
	forward := like.Clone()
	forward.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		return forgiving(p.DialContext(ctx, "", ""))
	}
	forward.Proxy = func(req *http.Request) (*url.URL, error) {
		_, err := refuseReplay(req)
		return &url.URL{Scheme: "http", User: p.url.User, Host: p.address()}, err // DialContext does the TLS of an https proxy
	}
	return forward
}

// roundTrip sends a request by the transport that its URL takes.
func (g *Gate) roundTrip(req *http.Request) (*http.Response, error) {
	p := g.dialer.proxy
	if !p.forwards(req.URL) {
		return g.transport.RoundTrip(req)
	}
	if _, err := g.dialer.addresses(req.Context(), req.URL.Hostname()); err != nil {
		return nil, err
	}
	resp, err := g.forward.RoundTrip(req)
	if err == nil && isProxysError(resp) {
		_ = resp.Body.Close()
		return nil, p.refusal(resp.StatusCode, "")
	}
	return resp, err
}

// isProxysError reports whether a reply is the proxy's own. Taken for the site's, a 403 to robots.txt would allow everything.
// HTTP marks only a 407 as such, so the marks of the two common proxies are read too.
func isProxysError(resp *http.Response) bool {
	return resp.StatusCode == http.StatusProxyAuthRequired ||
		resp.StatusCode >= http.StatusBadRequest && (resp.Header.Get("X-Squid-Error") != "" || strings.HasPrefix(resp.Header.Get("Server"), "tinyproxy"))
}
