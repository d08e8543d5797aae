package gate

import (
	"net/netip"
	"slices"

	"code.dny.dev/ssrf"
)

// addressRule decides which addresses may be dialled.
type addressRule struct {
	allow  []netip.Prefix
	public *ssrf.Guardian // IANA's special-purpose registries
}

func newAddressRule(allow []netip.Prefix) addressRule {
	return addressRule{allow: allow, public: ssrf.New()}
}

// permits reports whether addr is public unicast, or in `network.allow`.
func (r addressRule) permits(addr netip.Addr) bool {
	// No prefix contains an address that has a zone, the forbidden ones included.
	addr = addr.WithZone("").Unmap()
	if !addr.IsValid() {
		return false
	}
	if slices.ContainsFunc(r.allow, func(p netip.Prefix) bool { return p.Contains(addr) }) {
		return true
	}
	if inner := embedded(addr); inner != nil {
		return !slices.ContainsFunc(inner, func(a netip.Addr) bool { return !r.permits(a) })
	}
	return r.public.SafeAddr(addr) == nil
}

// embedded returns the IPv4 addresses at which a packet for an IPv6 address ends up, if any.
func embedded(addr netip.Addr) []netip.Addr {
	b := addr.As16()
	switch {
	case !addr.Is6():
		return nil
	case ssrf.IPv6NAT64Prefix.Contains(addr): // RFC 6052
		return []netip.Addr{netip.AddrFrom4([4]byte(b[12:]))}
	case b[0] == 0x20 && b[1] == 0x02: // 6to4, RFC 3056
		return []netip.Addr{netip.AddrFrom4([4]byte(b[2:6]))}
	case [4]byte(b[:4]) == [4]byte{0x20, 0x01, 0, 0}: // Teredo, RFC 4380: the server, and the client with its bits flipped
		return []netip.Addr{netip.AddrFrom4([4]byte(b[4:8])), netip.AddrFrom4([4]byte{^b[12], ^b[13], ^b[14], ^b[15]})}
	default:
		return nil
	}
}
