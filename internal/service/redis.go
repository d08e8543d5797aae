package service

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"syscall"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"sujip/internal/config"
)

// SettingError is a fault in a server's settings. It says what to change, and trying again does not help.
type SettingError string

func (e SettingError) Error() string { return string(e) }

const errClearPassword = SettingError("the password in `redis` would go to a public address in clear: " +
	"use rediss://, or add ?tls=false to the URL if that network is private")

// Redis returns a client for `redis`. It connects when it is first used, which is also when a SettingError shows.
func Redis(address config.Secret, network *config.Network) *redis.Client {
	options, err := redisOptions(address, network, &net.Dialer{Timeout: network.ConnectTimeout})
	if err != nil {
		options = &redis.Options{Dialer: func(context.Context, string, string) (net.Conn, error) { return nil, SettingError(err.Error()) }}
	}
	// The library would repeat commands that must not be repeated blindly, and print to stderr.
	options.MaxRetries, options.DialerRetries = -1, 1
	options.Protocol, options.DisableIdentity, options.ContextTimeoutEnabled = 2, true, true
	logging.Disable()
	return redis.NewClient(options)
}

func redisOptions(address config.Secret, network *config.Network, dialer *net.Dialer) (*redis.Options, error) {
	// The parsers' own errors may quote the password.
	malformed := errors.New("`redis` is not of the form redis://user:password@host:6379/0, or has an unknown option")
	u, err := url.Parse(address.Reveal())
	if err != nil {
		return nil, malformed
	}
	query := u.Query()
	inClear := u.Scheme == "redis" && query.Get("tls") == "false"
	if inClear {
		query.Del("tls")
		u.RawQuery = query.Encode()
	}
	options, err := redis.ParseURL(u.String())
	if err != nil {
		return nil, malformed
	}
	options.Dialer = dialer.DialContext
	switch {
	case options.TLSConfig != nil && options.TLSConfig.InsecureSkipVerify:
		return nil, errors.New("`redis` cannot skip the check of a certificate: take out skip_verify, and name the server's authority in `network.ca_file`")
	case options.TLSConfig != nil:
		secure, err := tlsConfig(network, options.TLSConfig.ServerName)
		options.Dialer = (&tls.Dialer{NetDialer: dialer, Config: secure}).DialContext
		return options, err
	case options.Password != "" && u.Scheme == "redis" && !inClear:
		dialer.Control = refusePublic
	}
	return options, nil
}

// sharedSpace is RFC 6598's range, which private overlay networks and clusters use.
var sharedSpace = netip.MustParsePrefix("100.64.0.0/10")

// refusePublic judges the address that is about to be dialled, whatever name led to it.
func refusePublic(_, address string, _ syscall.RawConn) error {
	to, err := netip.ParseAddrPort(address)
	if a := to.Addr().Unmap(); err == nil && (a.IsLoopback() || a.IsUnspecified() || a.IsPrivate() || a.IsLinkLocalUnicast() || sharedSpace.Contains(a)) {
		return nil
	}
	return errClearPassword
}
