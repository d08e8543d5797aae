// Package alert sends what waits in the outbox: alerts, and the rows of sources with `notify: true`.
package alert

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/notify/mail"
	"sujip/internal/store"
)

const (
	// hold outlasts one sending. After it, the letter of a process that died goes to another.
	hold = 2 * time.Minute
	// letterLife is how long a letter is tried. Older news would only mislead.
	letterLife = 7 * 24 * time.Hour
	// A channel that fails rests, for twice as long each time, so that it does not hold up every run.
	firstRest, longestRest = 2 * time.Second, 10 * time.Minute
	// poll is how often a process that stays up looks for letters that are due.
	poll = 2 * time.Second
)

// Notifier sends letters. Any number of processes may do so at once. It is safe for concurrent use.
type Notifier struct {
	config func() *config.Config
	store  *store.Store
	log    *slog.Logger

	mu    sync.Mutex // held while sending, so that letters go in order
	rests map[model.Channel]rest
}

type rest struct {
	length time.Duration
	until  time.Time
}

// New returns a Notifier. It asks for the config at each use, since that may be reloaded.
func New(current func() *config.Config, db *store.Store, log *slog.Logger) *Notifier {
	return &Notifier{config: current, store: db, log: log, rests: map[model.Channel]rest{}}
}

// Follow delivers letters as they come, until ctx ends.
func (n *Notifier) Follow(ctx context.Context) {
	for {
		n.Deliver(ctx)
		select {
		case <-ctx.Done():
			return
		case <-time.After(poll):
		}
	}
}

// Deliver sends all that waits. What cannot be sent is logged, and stays for the next call or process.
func (n *Notifier) Deliver(ctx context.Context) {
	n.mu.Lock()
	defer n.mu.Unlock()
	cfg := n.config()
	if cfg.Alerts.Webhook != "" {
		n.drain(ctx, cfg, model.ByWebhook, func(m message, run *model.Run) error { return postWebhook(ctx, cfg, m, run) })
	}
	if len(cfg.Alerts.To) > 0 {
		n.drain(ctx, cfg, model.ByMail, func(m message, _ *model.Run) error {
			return mail.Send(ctx, cfg, mail.Message{To: cfg.Alerts.To, Subject: m.title, Text: m.String()})
		})
	}
}

func (n *Notifier) drain(ctx context.Context, cfg *config.Config, channel model.Channel, send func(message, *model.Run) error) {
	if time.Now().Before(n.rests[channel].until) {
		return
	}
	for ctx.Err() == nil {
		letter, err := n.store.TakeLetter(ctx, channel, hold)
		if err == nil && letter == nil {
			return
		}
		if err == nil {
			err = n.dispatch(ctx, cfg, letter, send)
		}
		if err != nil && ctx.Err() == nil {
			length := min(max(2*n.rests[channel].length, firstRest), longestRest)
			n.rests[channel] = rest{length, time.Now().Add(length)}
			n.log.Warn("an alert was not sent, and will be tried again", "by", string(channel), "error", err)
			return
		}
		delete(n.rests, channel)
	}
}

func (n *Notifier) dispatch(ctx context.Context, cfg *config.Config, letter *store.Letter, send func(message, *model.Run) error) error {
	// What became of the letter is noted even if the process is being stopped.
	noting := context.WithoutCancel(ctx)
	run := &letter.Notice.Run
	if time.Since(letter.Created) > letterLife {
		n.log.Error("an alert could not be sent for a week, and is dropped", "source", run.Source, "run", run.ID)
	} else if err := send(n.compose(ctx, cfg, &letter.Notice), run); err != nil {
		return errors.Join(err, n.store.ReturnLetter(noting, letter.ID))
	}
	return n.store.DropLetter(noting, letter.ID)
}
