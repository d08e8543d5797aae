package alert

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/notify/mail"
)

// failure is why one recipient did not get a message.
type failure struct {
	error
	kind failureKind
	wait time.Duration // how long the service asked to be left alone
}

type failureKind int

const (
	// temporary is an outage or a rate limit.
	temporary failureKind = iota
	// refused is a no that may mean this message, or may mean all of them until a setting is mended.
	refused
	// unacceptable is a no to this very message.
	unacceptable
)

// theWebhook is the name of the one recipient on the webhook's channel. Its URL is a secret.
const theWebhook = "webhook"

func recipients(cfg *config.Config, channel model.Channel) []string {
	if channel == model.ByMail {
		return cfg.Alerts.To
	}
	return []string{theWebhook}
}

// Channels returns the ways in which a config wants to be told.
func Channels(cfg *config.Config) (channels []model.Channel) {
	if cfg.Alerts.Webhook != "" {
		channels = append(channels, model.ByWebhook)
	}
	if len(cfg.Alerts.To) > 0 {
		channels = append(channels, model.ByMail)
	}
	return channels
}

// Send sends a message about sujip itself, at once and with no database. The title follows "sujip: ".
// An error means that nobody on the channel has it, so it can be sent again and nobody gets it twice.
func Send(ctx context.Context, cfg *config.Config, channel model.Channel, title, text string) error {
	m := message{title: "sujip: " + cfg.Hide(title)}
	if text != "" {
		m.lines = strings.Split("\n"+cfg.Hide(text), "\n")
	}
	if host, err := os.Hostname(); err == nil {
		m.lines = append(m.lines, "", "Sent from "+host+".")
	}
	to := recipients(cfg, channel)
	failures := send(ctx, cfg, channel, to, m)
	var errs []error
	for _, recipient := range to {
		if failures[recipient] == nil {
			return nil
		}
		errs = append(errs, failures[recipient])
	}
	return errors.Join(errs...)
}

// send returns a failure for each recipient that did not get the message.
func send(ctx context.Context, cfg *config.Config, channel model.Channel, to []string, m message) map[string]*failure {
	if channel == model.ByWebhook {
		return map[string]*failure{theWebhook: postWebhook(ctx, cfg, m)}
	}
	failures := map[string]*failure{}
	for recipient, f := range mail.SendEach(ctx, cfg, mail.Message{To: to, Subject: m.title, Text: m.String()}) {
		failures[recipient] = &failure{error: f}
		if f.Code >= 500 { // RFC 5321, 4.2.1
			failures[recipient].kind = refused
		}
	}
	return failures
}
