package gate

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"

	"sujip/internal/config"
	"sujip/internal/model"
)

// tlsDialer makes the connections of https.
type tlsDialer struct {
	dialer         *dialer
	hosts          map[string]config.Host
	modern, legacy *tls.Config
}

func newTLSDialer(d *dialer, n *config.Network, modern *tls.Config) *tlsDialer {
	modern.NextProtos = []string{"h2", "http/1.1"}
	legacy := modern.Clone()
	// HTTP/2 forbids the old ciphers, and some old servers hang up on the large key shares of newer curves.
	legacy.MinVersion, legacy.NextProtos, legacy.ClientSessionCache = tls.VersionTLS10, []string{"http/1.1"}, nil
	legacy.CurvePreferences = []tls.CurveID{tls.X25519, tls.CurveP256, tls.CurveP384, tls.CurveP521}
	return &tlsDialer{dialer: d, hosts: n.Hosts, modern: modern, legacy: legacy}
}

// legacyConfig adds RSA key exchange and CBC to the ciphers. RC4 stays out.
func (t *tlsDialer) legacyConfig() *tls.Config {
	legacy := t.legacy.Clone()
	for _, suite := range slices.Concat(tls.CipherSuites(), tls.InsecureCipherSuites()) {
		if !strings.Contains(suite.Name, "RC4") {
			legacy.CipherSuites = append(legacy.CipherSuites, suite.ID)
		}
	}
	return legacy
}

// connect is the transport's DialTLSContext.
func (t *tlsDialer) connect(ctx context.Context, _, hostPort string) (net.Conn, error) {
	host, _, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	name := strings.TrimSuffix(host, ".")
	if addr, err := netip.ParseAddr(name); err == nil {
		name = addr.Unmap().String()
	}
	settings, isLegacy := t.modern.Clone(), t.hosts[name].LegacyTLS
	if isLegacy {
		settings = t.legacyConfig()
	}
	settings.ServerName = host
	conn, err := t.handshake(ctx, hostPort, settings)
	switch {
	case err == nil && conn.ConnectionState().NegotiatedProtocol == "h2":
		return conn, nil
	case err == nil:
		return forgiving(conn, nil)
	case conn != nil && !isLegacy && t.needsLegacy(ctx, hostPort, host, err):
		return nil, model.Faultf(model.TLS, "the site offers only old TLS, with version 1.0 or 1.1, RSA key exchange or CBC: "+
			"if you accept that for this site, set `network.hosts: {%s: {legacy_tls: true}}`", name)
	default:
		return nil, err
	}
}

// handshake returns a closed connection with an error that came after the dialling.
func (t *tlsDialer) handshake(ctx context.Context, hostPort string, settings *tls.Config) (*tls.Conn, error) {
	plain, err := t.dialer.connect(ctx, "tcp", hostPort)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, t.dialer.timeout)
	defer cancel()
	conn := tls.Client(plain, settings)
	if err = conn.HandshakeContext(ctx); err != nil {
		_ = plain.Close()
	}
	return conn, err
}

// needsLegacy reports whether `legacy_tls` would mend a failed handshake. A server's alert does not say what it
// lacks, so this makes one more handshake, over which nothing is sent.
func (t *tlsDialer) needsLegacy(ctx context.Context, hostPort, host string, failure error) bool {
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](failure)
	_, notTLS := errors.AsType[tls.RecordHeaderError](failure)
	if badCertificate || notTLS || errors.Is(failure, context.DeadlineExceeded) {
		return false
	}
	settings := t.legacyConfig()
	settings.ServerName = host
	conn, err := t.handshake(ctx, hostPort, settings)
	if err != nil {
		return false
	}
	defer conn.Close()
	// A handshake that could have been made without it shows only that the first one failed by chance.
	state := conn.ConnectionState()
	return state.Version < tls.VersionTLS12 || slices.ContainsFunc(tls.InsecureCipherSuites(), func(s *tls.CipherSuite) bool { return s.ID == state.CipherSuite })
}
