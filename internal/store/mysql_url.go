package store

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	my "github.com/go-sql-driver/mysql"
)

// mysqlConfig reads a mysql:// URL, for which the driver has no parser. Options are named as the mysql client names them.
// It also reports whether the URL has chosen how to use TLS.
func mysqlConfig(at address) (config *my.Config, chosen bool, err error) {
	config = my.NewConfig()
	config.DialFunc = dialer{}.DialContext
	config.User, config.DBName = at.User.Username(), strings.Trim(at.Path, "/")
	config.Passwd, _ = at.User.Password()
	config.Net, config.Addr = "tcp", net.JoinHostPort(at.Hostname(), cmp.Or(at.Port(), "3306"))
	if config.DBName == "" {
		return nil, false, errors.New("`database` names no database: write mysql://user:password@host/NAME")
	}
	config.Timeout, config.Logger = connectTimeout, &my.NopLogger{}
	config.ParseTime, config.InterpolateParams, config.ClientFoundRows = true, true, true
	config.MaxAllowedPacket = 0 // ask the server

	var secure mysqlTLS
	for name := range at.options {
		value := at.options.Get(name)
		switch strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name)) {
		case "sslmode":
			secure.mode = strings.ReplaceAll(strings.ToLower(value), "-", "_")
		case "tls", "ssl", "usessl":
			secure.switched = strings.ReplaceAll(strings.ToLower(value), "-", "_")
		case "requiressl":
			secure.required = strings.EqualFold(value, "true")
		case "verifyservercertificate":
			secure.unverified = strings.EqualFold(value, "false")
		case "sslca":
			secure.ca = value
		case "sslcert":
			secure.cert = value
		case "sslkey":
			secure.key = value
		case "socket", "unixsocket":
			config.Net, config.Addr = "unix", value
		case "allowcleartextpasswords":
			config.AllowCleartextPasswords, _ = strconv.ParseBool(value)
		case "connecttimeout", "timeout":
			if config.Timeout, err = parseTimeout(name, value); err != nil {
				return nil, false, err
			}
		case "charset", "collation", "characterencoding", "useunicode", "parsetime", "loc", "servertimezone", "allowpublickeyretrieval":
			// URLs are copied from other programs. For sujip, text is always utf8mb4 and time UTC.
		default:
			return nil, false, fmt.Errorf("`database` has an unknown option `%s`: those of a mysql:// URL are ssl-mode, ssl-ca, ssl-cert, "+
				"ssl-key, socket, connect_timeout, max_connections and allowCleartextPasswords", name)
		}
	}
	secure.mode = secure.chosenMode()
	return config, secure.mode != "", errors.Join(config.Apply(my.Charset("utf8mb4", "")), secure.apply(config, at.Hostname()))
}

type mysqlTLS struct {
	mode, ca, cert, key string
	// These are the older options of JDBC and other drivers, which ssl-mode overrides.
	switched             string
	required, unverified bool
}

// chosenMode returns the ssl-mode that the options amount to, or "" if they say nothing of it.
func (m mysqlTLS) chosenMode() string {
	on := m.switched == "true" || m.switched == "" && m.required
	switch {
	case m.mode != "":
		return m.mode
	case on && m.unverified:
		return "required"
	case on:
		return "verify_identity"
	case m.switched == "" && m.ca != "":
		return "verify_ca"
	}
	return m.switched
}

func (m mysqlTLS) apply(config *my.Config, host string) error {
	secure := &tls.Config{ServerName: host}
	if m.ca != "" {
		pem, err := os.ReadFile(m.ca)
		if secure.RootCAs = x509.NewCertPool(); err != nil || !secure.RootCAs.AppendCertsFromPEM(pem) {
			return fmt.Errorf("`ssl-ca` in `database` must be a file of PEM certificates: %w", cmp.Or(err, errors.New("it has none")))
		}
	}
	if m.cert != "" {
		pair, err := tls.LoadX509KeyPair(m.cert, cmp.Or(m.key, m.cert))
		if err != nil {
			return fmt.Errorf("read `ssl-cert` and `ssl-key` of `database`: %w", err)
		}
		secure.Certificates = []tls.Certificate{pair}
	}
	switch m.mode {
	case "disabled", "disable", "false":
		return nil
	case "", "preferred", "prefer":
		secure.InsecureSkipVerify, config.AllowFallbackToPlaintext = true, true
	case "required", "require", "skip_verify":
		secure.InsecureSkipVerify = true
	case "verify_ca":
		// The certificates that MySQL makes for itself name no host, so only the chain can be checked.
		secure.InsecureSkipVerify = true
		secure.VerifyConnection = func(state tls.ConnectionState) error { return verifyChain(state.PeerCertificates, secure.RootCAs) }
	case "verify_identity", "verify_full", "true":
	default:
		return errors.New("`ssl-mode` in `database` must be disabled, preferred, required, verify_ca or verify_identity")
	}
	config.TLS = secure
	return nil
}

func verifyChain(chain []*x509.Certificate, roots *x509.CertPool) error {
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
	for _, certificate := range chain[1:] {
		options.Intermediates.AddCert(certificate)
	}
	if _, err := chain[0].Verify(options); err != nil {
		return &tls.CertificateVerificationError{UnverifiedCertificates: chain, Err: err}
	}
	return nil
}
