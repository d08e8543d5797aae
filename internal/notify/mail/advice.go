package mail

import (
	"crypto/tls"
	"errors"
	"net"
	"net/textproto"
	"strings"
)

const (
	checkLogin = "check the user and password in `mail.url`"
	tryLater   = "the server cannot take mail just now, and no setting is wrong"
)

// connectAdvice names the setting that kept a session with the server from starting.
func connectAdvice(err error) string {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	operation, _ := errors.AsType[*net.OpError](err)
	reply, _ := errors.AsType[*textproto.Error](err)
	// The library gives its own refusals only as text.
	switch text := err.Error(); {
	case operation != nil && operation.Op == "dial":
		return "check the host and port in `mail.url`, and that the server is up"
	case untrusted:
		return "its certificate is not trusted: check the host in `mail.url`, or name its CA in `network.ca_file`"
	case notTLS:
		return "this port does not start with TLS: write smtp:// in `mail.url`"
	case reply != nil && reply.Code/100 == 4:
		return tryLater
	case strings.Contains(text, "does not support STARTTLS"):
		return "off loopback the server must offer TLS: in `mail.url`, use a port that does, or smtps://"
	case strings.Contains(text, "does not support SMTP AUTH"):
		return "the server takes no login on this connection: leave the user and password out of `mail.url`, or use smtps://"
	case strings.Contains(text, "SMTP AUTH"):
		return checkLogin
	case reply != nil:
		return "the server turns this machine away: ask its operator"
	default:
		return "check the port in `mail.url`: one that starts with TLS, such as 465, needs smtps://"
	}
}

// replyAdvice is for a command that the server did not accept. Unless the reply says otherwise, its argument is at fault.
func replyAdvice(err error, otherwise string) string {
	switch reply, _ := errors.AsType[*textproto.Error](err); {
	case reply == nil || reply.Code/100 == 4:
		return tryLater
	case strings.Contains(strings.ToUpper(reply.Msg), "STARTTLS"):
		return "the server wants TLS: use smtps:// in `mail.url`, or name its CA in `network.ca_file`"
	case reply.Code == 530 || reply.Code == 535 || strings.Contains(strings.ToLower(reply.Msg), "relay"): // RFC 4954, 6
		return "the server wants a login: " + checkLogin
	case strings.Contains(strings.ToLower(reply.Msg), "sender"): // many servers judge it only once they have a recipient
		return "check `mail.from`"
	default:
		return otherwise
	}
}
