package gate

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strings"
	"syscall"
	"testing"

	"sujip/internal/model"
)

func lastOf(p netip.Prefix) netip.Addr {
	b := p.Addr().AsSlice()
	for bit := p.Bits(); bit < len(b)*8; bit++ {
		b[bit/8] |= 0x80 >> (bit % 8)
	}
	addr, _ := netip.AddrFromSlice(b)
	return addr
}

// spellings returns an address, and for IPv4 each IPv6 address that carries it.
func spellings(addr netip.Addr) []netip.Addr {
	if addr.Is6() {
		return []netip.Addr{addr, addr.WithZone("eth0")}
	}
	b := addr.As4()
	return []netip.Addr{
		addr,
		netip.AddrFrom16(addr.As16()),
		netip.AddrFrom16([16]byte{0, 0x64, 0xff, 0x9b, 12: b[0], b[1], b[2], b[3]}),
		netip.AddrFrom16([16]byte{0x20, 0x02, b[0], b[1], b[2], b[3], 15: 1}),
		netip.AddrFrom16([16]byte{0x20, 0x01, 0, 0, 11, 0, 0, 1, 12: ^b[0], ^b[1], ^b[2], ^b[3]}),
		netip.AddrFrom16([16]byte{0x20, 0x01, 0, 0, b[0], b[1], b[2], b[3], 12: ^byte(11), 0xff, 0xff, 0xfe}),
	}
}

func TestForbiddenRanges(t *testing.T) {
	rule := newAddressRule(nil)
	for _, text := range strings.Fields(`
		0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24
		192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/4 240.0.0.0/4
		::/128 ::1/128 ::/96 ::ffff:0:0:0/96 64:ff9b:1::/48 100::/64 2001:2::/48 2001:10::/28 2001:db8::/32
		3fff::/20 5f00::/16 fc00::/7 fe80::/10 fec0::/10 ff00::/8`) {
		prefix := netip.MustParsePrefix(text)
		for _, addr := range append(spellings(prefix.Addr()), spellings(lastOf(prefix))...) {
			if rule.permits(addr) {
				t.Errorf("%s of %s is permitted", addr, prefix)
			}
		}
	}
	same(t, "the zero address", rule.permits(netip.Addr{}), false)
}

func TestPublicNeighboursOfForbiddenRanges(t *testing.T) {
	rule := newAddressRule(nil)
	for _, public := range addrs(strings.Fields(`1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255
		128.0.0.0 169.253.255.255 169.255.0.0 172.15.255.255 172.32.0.0 192.167.255.255 192.169.0.0 198.17.255.255
		198.20.0.0 223.255.255.255 2001:200:: 2001:db9:: 2400::1`)...) {
		for _, addr := range spellings(public) {
			same(t, addr.String(), rule.permits(addr), true)
		}
	}
}

func TestAllowOpensOnlyItsRanges(t *testing.T) {
	rule := newAddressRule([]netip.Prefix{netip.MustParsePrefix("10.1.0.0/16"), netip.MustParsePrefix("fd00:1::/32")})
	for text, want := range map[string]bool{"10.1.2.3": true, "fd00:1::9": true, "10.2.0.0": false, "fd00:2::": false} {
		for _, addr := range spellings(netip.MustParseAddr(text)) {
			same(t, addr.String(), rule.permits(addr), want)
		}
	}
}

func TestRefusedURLsAreNeverDialled(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.options.Resolve = func(context.Context, string) ([]netip.Addr, error) { return addrs(pretendPublic, "10.9.8.7"), nil }
		s := w.session()
		for _, url := range []string{
			"file:///etc/hosts", "ftp://a.example/", "a.example/list", "http:///x", "http://a.example:0/", "http://a.example:70000/",
			"http://me:hush@a example/", "http://127.0.0.1/", "http://[::ffff:10.9.8.7]/", "http://[fe80::1%25eth0]/", "http://2130706433/",
			"http://0x7f.1/", "http://0177.0.0.1/", "http://１２７.0.0.1/", "http://mixed.example/", "http://a.example/" + strings.Repeat("x", maxURL),
		} {
			if fault := refused(t, s, url, model.AddressDenied, ""); strings.Contains(fault.Message, "10.9.8.7") || strings.Contains(fault.Message, "hush") {
				t.Errorf("%q gives too much away", fault.Message)
			}
			same(t, "Check", s.Check(t.Context(), url).Why.Reason, model.AddressDenied)
		}
		refused(t, s, "http://mixed.example/", model.AddressDenied, "`network.allow`")
		same(t, "dials", len(w.dialed), 0)
		same(t, "requests", s.Requests(), 0)
	})
}

func TestRebindingMeetsTheSameRule(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		answers := addrs(pretendPublic, "10.0.0.1")
		w.options.Resolve = func(context.Context, string) ([]netip.Addr, error) {
			result := answers[:1]
			answers = answers[len(answers)-1:]
			return result, nil
		}
		w.on("/robots.txt", ok("", "Connection", "close"))
		s := w.session()
		refused(t, s, "http://a.example/", model.AddressDenied, "")
		same(t, "dials", len(w.dialed), 1)
		same(t, "dialled", w.dialed[0].String(), pretendPublic+":80")
		same(t, "allowed, with robots.txt known", s.Check(t.Context(), "http://a.example/").Allowed, false)
	})
}

func TestUnknownHostIsNotRetried(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		lookups := 0
		w.options.Resolve = func(context.Context, string) ([]netip.Addr, error) {
			lookups++
			return nil, &net.DNSError{IsNotFound: true, Server: "10.0.0.53:53"}
		}
		fault := refused(t, w.session(), "http://typo.example/", model.Network, "typo.example is unknown")
		same(t, "ErrUnknownHost", errors.Is(&fault, ErrUnknownHost), true)
		same(t, "look-ups", lookups, 1)
	})
}

func TestDialFallsBackAndNamesNoAddress(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.options.Resolve = func(_ context.Context, host string) ([]netip.Addr, error) {
			return map[string][]netip.Addr{"two.example": addrs("11.0.0.1", pretendPublic), "mute.example": addrs("11.0.0.1"), "shut.example": addrs("11.0.0.2")}[host], nil
		}
		w.options.Dial = func(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
			switch to.Addr().String() {
			case "11.0.0.1":
				<-ctx.Done()
				return nil, ctx.Err()
			case "11.0.0.2":
				return nil, &net.OpError{Op: "dial", Addr: net.TCPAddrFromAddrPort(to), Err: syscall.ECONNREFUSED}
			default:
				return w.dial(ctx, to)
			}
		}
		w.on("/", ok(""))
		s := w.session()
		get(t, s, "http://two.example/")
		refused(t, s, "http://mute.example/", model.Timeout, "`network.connect_timeout`")
		fault := refused(t, s, "http://shut.example/", model.Network, "refused")
		same(t, "names the address", strings.Contains(fault.Message, "11.0.0.2"), false)
	})
}
