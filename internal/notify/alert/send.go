package alert

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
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
	to := onChannel(cfg, channel)
	failures := send(ctx, cfg, to, m)
	var errs []error
	for _, recipient := range to.names() {
		if failures[recipient] == nil {
			return nil
		}
		errs = append(errs, failures[recipient])
	}
	return errors.Join(errs...)
}

// send returns a failure for each recipient that did not get the message, by its name.
// All are served at once, so that slow ones cannot add up to more than claimTime.
func send(ctx context.Context, cfg *config.Config, to recipients, m message) map[string]*failure {
	var posting sync.WaitGroup
	posted := make([]*failure, len(to.services))
	for i, s := range to.services {
		posting.Go(func() { posted[i] = postMessage(ctx, cfg, s, m) })
	}
	failures := map[string]*failure{}
	if len(to.addresses) > 0 {
		for recipient, f := range mail.SendEach(ctx, cfg, mail.Message{To: to.addresses, Subject: m.title, Text: m.String()}) {
			failures[recipient] = &failure{error: f}
			if f.Code >= 500 { // RFC 5321, 4.2.1
				failures[recipient].kind = refused
			}
		}
	}
	posting.Wait()
	for i, s := range to.services {
		failures[s.Name] = posted[i]
	}
	return failures
}
