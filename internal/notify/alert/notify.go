// Package alert sends alerts by mail, webhook, chat and push: those that wait in the outbox, and those about sujip itself.
package alert

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/store"
)

const (
	// claimTime outlasts one sending. After it, the alert of a process that died goes to another.
	claimTime = 2 * time.Minute
	// maxAge is how long an alert is tried. Older news would only mislead.
	maxAge = 7 * 24 * time.Hour
	// A recipient that fails is left alone, for twice as long each time, so that it does not hold up every run.
	firstBackoff, longestBackoff = 2 * time.Second, 10 * time.Minute
	// maxRefusals is how many alerts running a recipient may refuse before the fault is taken to be its own.
	maxRefusals = 10
	// poll is how often a process that stays up looks for alerts that are due.
	poll = 2 * time.Second
)

// Notifier empties the outbox. Any number of processes may do so at once. It is safe for concurrent use.
type Notifier struct {
	config func() *config.Config
	store  *store.Store
	log    *slog.Logger

	mu       sync.Mutex // held while sending, so that alerts go in order
	backoffs map[string]backoff
}

// backoff is the pause of one recipient.
type backoff struct {
	length time.Duration
	until  time.Time
}

// New returns a Notifier. It asks for the config at each use, since that may be reloaded.
func New(current func() *config.Config, db *store.Store, log *slog.Logger) *Notifier {
	return &Notifier{config: current, store: db, log: log, backoffs: map[string]backoff{}}
}

// Follow delivers alerts as they come, until ctx ends.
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
	for _, channel := range append(Channels(cfg), model.ByWatch) {
		if n.paused(string(channel) + " outbox") {
			continue
		}
		d := &delivery{Notifier: n, cfg: cfg, channel: channel, refusals: map[string][]refusal{},
			ready: slices.DeleteFunc(onChannel(cfg, channel).names(), n.paused)}
		if err := d.run(ctx); err != nil {
			n.pause(ctx, string(channel)+" outbox", &failure{error: err})
		} else {
			delete(n.backoffs, string(channel)+" outbox")
		}
	}
}

func (n *Notifier) paused(name string) bool { return time.Now().Before(n.backoffs[name].until) }

func (n *Notifier) pause(ctx context.Context, name string, why *failure) {
	if ctx.Err() != nil {
		return
	}
	length := min(max(2*n.backoffs[name].length, firstBackoff), longestBackoff)
	n.backoffs[name] = backoff{length, time.Now().Add(max(length, why.wait))}
	n.log.Warn("an alert was not sent, and will be tried again", "to", name, "error", why.error)
}

// delivery is one pass over a channel's alerts, oldest first. Each recipient gets them in order, and
// one that fails holds up no other.
type delivery struct {
	*Notifier
	cfg     *config.Config
	channel model.Channel
	ready   []string // the recipients that have not failed
	// refusals is what each recipient has refused since it last took an alert. If it takes a later one, the
	// fault lay in those. If not, it is likely a setting's, and they wait until that is mended.
	refusals map[string][]refusal
}

type refusal struct {
	alert *store.Alert
	why   *failure
}

func (d *delivery) run(ctx context.Context) error {
	defer func() {
		for recipient, refusals := range d.refusals {
			if slices.Contains(d.ready, recipient) {
				d.pause(ctx, recipient, refusals[0].why)
			}
		}
	}()
	for after := int64(0); len(d.ready) > 0; {
		alerts, err := d.store.Alerts(ctx, d.channel, after)
		if err != nil || len(alerts) == 0 {
			return err
		}
		for _, alert := range alerts {
			if ours, err := d.deliver(ctx, alert); !ours || err != nil {
				return err
			}
			after = alert.ID
		}
	}
	return nil
}

// deliver reports false if another process is at work on the alert. That one sends the rest too.
func (d *delivery) deliver(ctx context.Context, alert *store.Alert) (bool, error) {
	all := ofNotice(d.cfg, d.channel, &alert.Notice)
	due := all.only(without(d.ready, alert.Done))
	to, expired := due.names(), time.Since(alert.Created) > maxAge
	if len(to) == 0 && !expired && !d.finished(alert) {
		return true, nil
	}
	if claimed, err := d.store.ClaimAlert(ctx, alert, claimTime); !claimed {
		return false, err
	}
	var failures map[string]*failure
	if expired {
		d.log.Error("an alert could not be sent for a week, and is dropped", "source", alert.Run.Source, "run", alert.Run.ID)
		to, alert.Done = nil, all.names()
	} else if len(to) > 0 {
		failures = send(ctx, d.cfg, due, d.compose(ctx, d.cfg, &alert.Notice))
	} else if len(all.names()) == 0 {
		d.log.Warn("the message of a watch that has left the config is dropped", "source", alert.Run.Source, "run", alert.Run.ID)
	}
	changed := []*store.Alert{alert}
	// If the mail server took the message for others, it is the address that it refuses.
	mailed := slices.ContainsFunc(due.addresses, func(recipient string) bool { return failures[recipient] == nil })
	for _, recipient := range to {
		switch why := failures[recipient]; {
		case why == nil:
			for _, earlier := range d.refusals[recipient] {
				d.giveUp(earlier.alert, recipient, earlier.why)
				changed = append(changed, earlier.alert)
			}
			delete(d.refusals, recipient)
			delete(d.backoffs, recipient)
			alert.Done = append(alert.Done, recipient)
		case why.kind == unacceptable || why.kind == refused && mailed && slices.Contains(due.addresses, recipient):
			d.giveUp(alert, recipient, why)
		case why.kind == refused && len(d.refusals[recipient]) < maxRefusals:
			d.refusals[recipient] = append(d.refusals[recipient], refusal{alert, why})
		default:
			d.pause(ctx, recipient, why)
			d.ready = without(d.ready, []string{recipient})
		}
	}
	for _, alert := range changed {
		// What became of it is noted even if the process is being stopped.
		if err := d.store.ReleaseAlert(context.WithoutCancel(ctx), alert, d.finished(alert)); err != nil {
			return false, err
		}
	}
	return true, nil
}

func (d *delivery) giveUp(alert *store.Alert, recipient string, why *failure) {
	alert.Done = append(alert.Done, recipient)
	d.log.Error("an alert was refused for good, and is dropped", "to", recipient, "source", alert.Run.Source, "run", alert.Run.ID, "error", why.error)
}

func (d *delivery) finished(alert *store.Alert) bool {
	return len(without(ofNotice(d.cfg, d.channel, &alert.Notice).names(), alert.Done)) == 0
}

func without(all, these []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(one string) bool { return slices.Contains(these, one) })
}
