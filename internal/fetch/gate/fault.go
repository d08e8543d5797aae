package gate

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	"sujip/internal/model"
)

func faultOf(cause error, reason model.Reason, format string, args ...any) *model.Fault {
	fault := model.Faultf(reason, format, args...)
	fault.Cause = cause
	return fault
}

// explain puts words before a fault's message. It copies the fault, which others may hold too.
func explain(err error, words string) error {
	fault, ok := errors.AsType[*model.Fault](err)
	if !ok {
		return err
	}
	longer := *fault
	longer.Message = words + fault.Message
	return &longer
}

// statusFault is the fault of a reply that is no page.
func statusFault(reply *Reply) *model.Fault {
	reason, advice := model.HTTPError, "check the URL, `method` and `headers`"
	switch status := reply.Status; {
	case reply.Header.Get("Cf-Mitigated") == "challenge":
		reason, advice = model.AccessDenied, model.Challenge.Advice()
	case status == http.StatusUnauthorized:
		reason, advice = model.AccessDenied, "if you have an account, give the source a `login`, or send its key in `headers`"
	case status == http.StatusForbidden:
		reason, advice = model.AccessDenied, "if the page is for members and you have an account, give the source a `login`; sujip does not work round a block, so otherwise ask the site for access, a feed or an API"
	case status == http.StatusTooManyRequests:
		reason, advice = model.RateLimited, "give it a longer `delay` in `network.hosts`"
	case status == http.StatusNotFound || status == http.StatusGone:
		advice = "check the URL"
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout:
		advice = "the trouble is on its side, so run again later"
	case status == http.StatusPartialContent || status == http.StatusNotModified:
		advice = "the whole page was asked for, so check `headers`"
	case status/100 == 3:
		advice = "it names no page to go to, so check the URL"
	}
	fault := model.Faultf(reason, "the site answered %s: %s", statusText(reply.Status), advice)
	if fault.HTTPStatus = reply.Status; advice == model.Challenge.Advice() {
		fault.Cause = model.ErrChallenge
	}
	return fault
}

// statusText uses the standard phrase, since the server's own could be anything.
func statusText(status int) string {
	return strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status)))
}

// transportFault is the fault of a request, with the given context, that got no whole response.
func (g *Gate) transportFault(ctx context.Context, err error) *model.Fault {
	if fault, ok := errors.AsType[*model.Fault](err); ok {
		return fault
	}
	if fault, ok := errors.AsType[*model.Fault](context.Cause(ctx)); ok {
		own := *fault
		return &own
	}
	if fault := tlsFault(err); fault != nil {
		return fault
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return faultOf(err, model.Timeout, "no connection after %s: check the URL, or raise `network.connect_timeout`", g.network.ConnectTimeout)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return faultOf(err, model.Network, "the connection ended before the response was complete: run again later")
	}
	return faultOf(err, model.Network, "the connection failed (%.200v): check the URL, and that the site is up", innermost(err))
}

// innermost leaves out the outer errors, which name the addresses at both ends.
func innermost(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

// tlsFault returns nil if err is not about TLS.
func tlsFault(err error) *model.Fault {
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return faultOf(err, model.TLS, "the site's certificate is signed by an unknown authority: if you trust it, or the site leaves out its intermediate certificate, put that certificate in `network.ca_file`")
	}
	if _, ok := errors.AsType[x509.HostnameError](err); ok {
		return faultOf(err, model.TLS, "the site's certificate is for another host name: check the URL")
	}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return faultOf(err, model.TLS, "the site's certificate has expired or is not valid yet: check this machine's clock, or tell the site")
	}
	if invalid, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return faultOf(err, model.TLS, "the site's certificate cannot be trusted (%v): for a private authority, set `network.ca_file`", invalid.Err)
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return faultOf(err, model.TLS, "the site does not speak TLS on this port: check the URL, which may need http://")
	}
	// crypto/tls has no exported type for a failed handshake.
	if _, detail, found := strings.Cut(err.Error(), "tls: "); found {
		return faultOf(err, model.TLS, "TLS could not be set up (%.200s): the site needs a client certificate or a cipher that sujip lacks, or is set up wrongly, so tell its owner", detail)
	}
	return nil
}

// size writes a number of bytes as the config does.
func size(n int64) string {
	switch {
	case n%(1<<20) == 0:
		return fmt.Sprintf("%dMB", n>>20)
	case n%(1<<10) == 0:
		return fmt.Sprintf("%dKB", n>>10)
	default:
		return fmt.Sprintf("%d bytes", n)
	}
}
