package gate

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"time"

	"sujip/internal/model"
)

// ErrUnknownHost is the Cause of a Fault for a name that does not resolve.
var ErrUnknownHost = errors.New("unknown host")

// dialer resolves a name once and dials the very addresses that it judged, so that a DNS answer
// which changes in between gains nothing.
type dialer struct {
	rule    addressRule
	proxy   *proxy // nil for none
	timeout time.Duration
	resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	dial    func(ctx context.Context, to netip.AddrPort) (net.Conn, error)
}

func newDialer(o Options, timeout time.Duration) *dialer {
	d := &dialer{rule: newAddressRule(o.Network.Allow), timeout: timeout, resolve: o.Resolve, dial: o.Dial}
	if d.resolve == nil {
		d.resolve = func(ctx context.Context, host string) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		}
	}
	if address := o.Network.ProxyURL(); address != nil {
		d.proxy = &proxy{url: address, resolves: o.Network.ProxyResolves}
		d.dial = func(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
			return d.proxy.tunnel(ctx, to.String())
		}
	} else if d.dial == nil {
		d.dial = func(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", to.String())
		}
	}
	return d
}

// addresses returns all of a host's addresses, or a Fault if any is forbidden. No message holds
// an address: it may be shown to an API caller, who must not learn the private network.
// A name that is left to the proxy has none.
func (d *dialer) addresses(ctx context.Context, host string) ([]netip.Addr, error) {
	const advice = ": if the site is your own, add its range to `network.allow`"
	if d.proxy.leavesName(host) {
		return nil, nil
	}
	if d.proxy != nil && isLocalhost(host) {
		host = "127.0.0.1"
	}
	if addr, err := netip.ParseAddr(host); err == nil {
		if !d.rule.permits(addr) {
			return nil, model.Faultf(model.AddressDenied, "the address is private or reserved"+advice)
		}
		return []netip.Addr{addr}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, d.timeout)
	defer cancel()
	addrs, err := d.resolve(ctx, host)
	orProxy := ""
	if d.proxy != nil {
		orProxy = ", or if only the proxy can resolve names, set `network.proxy_resolves: true`"
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok && dns.IsNotFound || err == nil && len(addrs) == 0 {
		return nil, faultOf(ErrUnknownHost, model.Network, "the host name %s is unknown: check the URL%s", host, orProxy)
	}
	if err != nil {
		return nil, faultOf(err, model.Network, "DNS gave no answer for %s: check this machine's network%s", host, orProxy)
	}
	if slices.ContainsFunc(addrs, func(a netip.Addr) bool { return !d.rule.permits(a) }) {
		return nil, model.Faultf(model.AddressDenied, "%s has a private or reserved address"+advice, host)
	}
	return addrs, nil
}

// connect is the transport's DialContext.
func (d *dialer) connect(ctx context.Context, _, hostPort string) (net.Conn, error) {
	host, portText, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return nil, err
	}
	if d.proxy.leavesName(host) {
		ctx, cancel := context.WithTimeout(ctx, d.timeout)
		defer cancel()
		return d.proxy.tunnel(ctx, hostPort)
	}
	addrs, err := d.addresses(ctx, host)
	if err != nil {
		return nil, err
	}
	// IPv4 goes first: a missing IPv4 route fails at once, while broken IPv6 tends to hang.
	addrs = slices.SortedStableFunc(slices.Values(addrs), func(a, b netip.Addr) int { return a.Unmap().BitLen() - b.Unmap().BitLen() })
	deadline := time.Now().Add(d.timeout)
	var first error
	for i, addr := range addrs {
		share := time.Until(deadline)
		if i < len(addrs)-1 {
			share /= 2 // leaves time for the others
		}
		attempt, cancel := context.WithTimeout(ctx, share)
		conn, err := d.dial(attempt, netip.AddrPortFrom(addr.Unmap(), uint16(port)))
		cancel()
		if err == nil {
			return conn, nil
		}
		if first == nil {
			first = err
		}
	}
	return nil, first
}
