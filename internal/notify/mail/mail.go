// Package mail sends reports and alerts through the config's SMTP server.
package mail

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"

	gomail "github.com/wneessen/go-mail"

	"sujip/internal/config"
)

// timeout bounds the sending of one message.
const timeout = time.Minute

// Message is a mail. It has Text, HTML or both.
type Message struct {
	To          []string
	Subject     string
	Text, HTML  string
	Images      []File // the HTML refers to each as cid:Name
	Attachments []File
}

// File is a part of a message.
type File struct {
	Name, Type string
	Data       []byte
}

// Send sends a message.
func Send(ctx context.Context, cfg *config.Config, message Message) error {
	if cfg.Mail == nil {
		return errors.New("there is no mail server: set `mail: {url: smtp://..., from: ...}`")
	}
	built, err := build(cfg.Mail.From, message)
	if err != nil {
		return fmt.Errorf("write the mail: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	client, err := newClient(ctx, cfg)
	if err == nil {
		err = client.DialAndSendWithContext(ctx, built)
	}
	// A server may hang up on QUIT. It has the message by then, and another try would double it.
	if err != nil && !built.IsDelivered() {
		return errors.New(cfg.Hide(fmt.Sprintf("send mail: %v: check `mail.url`; off loopback the server must offer TLS", err)))
	}
	return nil
}

func build(from string, message Message) (*gomail.Msg, error) {
	m := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	err := errors.Join(m.From(from), m.To(message.To...))
	m.Subject(strings.Join(strings.FieldsFunc(message.Subject, unicode.IsControl), " "))
	m.SetGenHeader("Auto-Submitted", "auto-generated") // RFC 3834: no out-of-office replies
	if message.Text == "" {
		m.SetBodyString(gomail.TypeTextHTML, message.HTML)
	} else if m.SetBodyString(gomail.TypeTextPlain, message.Text); message.HTML != "" {
		m.AddAlternativeString(gomail.TypeTextHTML, message.HTML)
	}
	for _, file := range message.Images {
		err = errors.Join(err, m.EmbedReader(file.Name, bytes.NewReader(file.Data), gomail.WithFileContentType(gomail.ContentType(file.Type))))
	}
	for _, file := range message.Attachments {
		err = errors.Join(err, m.AttachReader(file.Name, bytes.NewReader(file.Data), gomail.WithFileContentType(gomail.ContentType(file.Type))))
	}
	return m, err
}

// server is what `mail.url` says.
type server struct {
	host     string
	port     int
	implicit bool // TLS from the first byte
	policy   gomail.TLSPolicy
	user     *url.Userinfo
}

func parseServer(cfg *config.Config) (server, error) {
	u, err := url.Parse(cfg.Mail.URL.Reveal())
	if err != nil {
		return server{}, errors.New("`mail.url` is not a URL") // the parser's error would quote the password
	}
	s := server{host: u.Hostname(), port: 587, implicit: u.Scheme == "smtps", policy: gomail.TLSMandatory, user: u.User}
	if s.implicit {
		s.port = 465
	}
	if s.port, err = strconv.Atoi(cmp.Or(u.Port(), strconv.Itoa(s.port))); err != nil {
		return server{}, err
	}
	if address, err := netip.ParseAddr(s.host); !s.implicit && (s.host == "localhost" || err == nil && address.IsLoopback()) {
		// A local relay tends to offer STARTTLS with a certificate that nothing vouches for.
		if s.policy = gomail.NoTLS; cfg.Network.CAFile != "" {
			s.policy = gomail.TLSOpportunistic
		}
	}
	return s, nil
}

func newClient(ctx context.Context, cfg *config.Config) (*gomail.Client, error) {
	s, err := parseServer(cfg)
	if err != nil {
		return nil, err
	}
	roots, err := cfg.Network.TrustedRoots()
	if err != nil {
		return nil, err
	}
	secure := &tls.Config{ServerName: s.host, RootCAs: roots}
	options := []gomail.Option{gomail.WithPort(s.port), gomail.WithTLSConfig(secure), gomail.WithTLSPolicy(s.policy),
		gomail.WithTimeout(timeout), gomail.WithoutNoop(), gomail.WithoutRset(),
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
	return gomail.NewClient(s.host, options...)
}
