package service

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"time"

	gomail "github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"

	"sujip/internal/config"
)

// mailServer is what `mail.url` says.
type mailServer struct {
	host     string
	port     int
	implicit bool // TLS from the first byte
	policy   gomail.TLSPolicy
	user     *url.Userinfo
}

func parseMailServer(cfg *config.Config) (mailServer, error) {
	u, err := url.Parse(cfg.Mail.URL.Reveal())
	if err != nil {
		return mailServer{}, errors.New("`mail.url` is not a URL") // the parser's error would quote the password
	}
	s := mailServer{host: u.Hostname(), port: 587, implicit: u.Scheme == "smtps", policy: gomail.TLSMandatory, user: u.User}
	if s.implicit {
		s.port = 465
	}
	if s.port, err = strconv.Atoi(cmp.Or(u.Port(), strconv.Itoa(s.port))); err != nil {
		return mailServer{}, err
	}
	if address, err := netip.ParseAddr(s.host); !s.implicit && (s.host == "localhost" || err == nil && address.IsLoopback()) {
		// A local relay tends to offer STARTTLS with a certificate that nothing vouches for.
		if s.policy = gomail.NoTLS; cfg.Network.CAFile != "" {
			s.policy = gomail.TLSOpportunistic
		}
	}
	return s, nil
}

// SMTP connects to `mail.url` and logs in. Off loopback the server must offer TLS. The connection closes when ctx ends.
func SMTP(ctx context.Context, cfg *config.Config) (*smtp.Client, error) {
	s, err := parseMailServer(cfg)
	if err != nil {
		return nil, err
	}
	secure, err := tlsConfig(&cfg.Network, s.host)
	if err != nil {
		return nil, err
	}
	options := []gomail.Option{gomail.WithPort(s.port), gomail.WithTLSConfig(secure), gomail.WithTLSPolicy(s.policy),
		gomail.WithTimeout(time.Minute),
		gomail.WithDialContextFunc(func(_ context.Context, network, address string) (net.Conn, error) {
			conn, err := (&net.Dialer{Timeout: cfg.Network.ConnectTimeout}).DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			// The library heeds the context only while it dials.
			context.AfterFunc(ctx, func() { conn.Close() })
			if s.implicit {
				return tls.Client(conn, secure), nil
			}
			return conn, nil
		})}
	if s.implicit {
		options = append(options, gomail.WithSSL())
	}
	if s.user != nil {
		password, _ := s.user.Password()
		// By now the connection is encrypted or on loopback, so the mechanisms that every server has will do.
		options = append(options, gomail.WithUsername(s.user.Username()), gomail.WithPassword(password), gomail.WithOpportunisticSMTPAuth(
			gomail.SMTPAuthPlainNoEnc, gomail.SMTPAuthLoginNoEnc, gomail.SMTPAuthSCRAMSHA256, gomail.SMTPAuthCramMD5))
	}
	client, err := gomail.NewClient(s.host, options...)
	if err != nil {
		return nil, err
	}
	return client.DialToSMTPClientWithContext(ctx)
}
