// Package mail sends reports and alerts through the config's SMTP server.
package mail

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/textproto"
	"slices"
	"strings"
	"time"
	"unicode"

	gomail "github.com/wneessen/go-mail"

	"sujip/internal/config"
	"sujip/internal/service"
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

// ErrPartly says that some recipients have the message, so sending it to all again would double it.
var ErrPartly = errors.New("the other recipients have it")

// Failure is why a recipient did not get a message.
type Failure struct {
	error
	// Code is the server's reply to the recipient or to the message, and 0 if it never came to those.
	Code int
}

// Send sends a message to each recipient that the server takes. If only some were, the error is ErrPartly.
func Send(ctx context.Context, cfg *config.Config, message Message) error {
	var reasons []string
	failures := SendEach(ctx, cfg, message)
	for _, failure := range failures {
		reasons = append(reasons, failure.Error())
	}
	slices.Sort(reasons)
	switch text := strings.Join(slices.Compact(reasons), "; "); {
	case len(message.To) == 0:
		return errors.New("the mail has no recipient: set `to`")
	case len(failures) == 0:
		return nil
	case slices.ContainsFunc(message.To, func(to string) bool { return failures[to] == nil }):
		return fmt.Errorf("%s; %w", text, ErrPartly)
	default:
		return errors.New(text)
	}
}

// SendEach is Send with a Failure for each recipient who did not get the message.
func SendEach(ctx context.Context, cfg *config.Config, message Message) map[string]*Failure {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	failures := map[string]*Failure{}
	common := transmit(ctx, cfg, message, failures)
	for _, to := range message.To {
		if failures[to] == nil && common != nil {
			failures[to] = common
		}
	}
	return failures
}

// transmit notes the recipients that the server turns down, and returns what kept the message from the rest.
// It speaks to the server itself, because the library gives up on all recipients when one is turned down.
func transmit(ctx context.Context, cfg *config.Config, message Message, failures map[string]*Failure) *Failure {
	failed := func(format string, args ...any) *Failure {
		return &Failure{error: errors.New(cfg.Hide(fmt.Sprintf(format, args...)))}
	}
	refused := func(what string, err error, advice string) *Failure {
		failure := failed("the mail server did not take %s: %v: %s", what, err, replyAdvice(err, advice))
		if reply, ok := errors.AsType[*textproto.Error](err); ok {
			failure.Code = reply.Code
		}
		return failure
	}
	if cfg.Mail == nil {
		return failed("there is no mail server: set `mail: {url: smtp://..., from: ...}`")
	}
	built, buildErr := build(cfg.Mail.From, message)
	from, fromErr := built.GetSender(false)
	addresses, toErr := built.GetRecipients()
	if err := errors.Join(buildErr, fromErr, toErr); err != nil {
		return failed("write the mail: %v", err)
	}
	client, err := service.SMTP(ctx, cfg)
	if err != nil {
		return failed("send mail: %v: %s", err, connectAdvice(err))
	}
	// A server may hang up on QUIT. It has the message by then, and another try would double it.
	defer func() { _ = client.Quit() }()
	if err := client.Mail(from); err != nil {
		return failed("send mail: %v: %s", err, replyAdvice(err, "check `mail.from`"))
	}
	for i, address := range addresses {
		if err := client.Rcpt(address); err != nil {
			failures[message.To[i]] = refused("the address "+address, err, "check it in `to`")
		}
	}
	if len(failures) == len(addresses) {
		return nil
	}
	body, err := client.Data()
	if err == nil {
		if _, err = built.WriteTo(body); err == nil {
			err = body.Close()
		}
	}
	if err != nil {
		return refused("the message", err, "it may be too large, or be taken for spam")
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
