package outage

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/notify/alert"
)

const (
	// A message is tried for a week, and a channel keeps its newest few. Older news would only mislead.
	messageLife, maxUnsent = 7 * 24 * time.Hour, 10
	// A channel that fails rests, for twice as long each time.
	firstRest, longestRest = 4 * time.Second, 10 * time.Minute
)

// Announcer tells of each outage once, and of its end, whichever process sees them. It is safe for concurrent use.
type Announcer struct {
	configPath, command string
	log                 *slog.Logger

	mu       sync.Mutex
	state    state
	unsaved  bool           // the file could not be written, so state is the newer of the two
	accepted *config.Config // whose settings are remembered
	rests    map[model.Channel]rest
}

type rest struct {
	length time.Duration
	until  time.Time
}

// NewAnnouncer returns the Announcer of a command, such as "run", that works on a config.
func NewAnnouncer(configPath, command string, log *slog.Logger) *Announcer {
	absolute, _ := filepath.Abs(configPath) // without a working directory, no relative config loads either
	return &Announcer{configPath: absolute, command: command, log: log, rests: map[model.Channel]rest{}}
}

// Report announces what has changed since the last report, and sends what could not be sent before.
func (a *Announcer) Report(ctx context.Context, cfg *config.Config, findings Findings) {
	if len(alert.Channels(cfg)) == 0 {
		// What an earlier config left there must not be written to again.
		if file, err := stateFileOf(a.configPath); err == nil {
			_ = os.Remove(string(file))
		}
		return
	}
	a.update(ctx, func() {
		if a.accepted != cfg || a.state.Settings == "" {
			a.accepted = cfg
			if settings := settingsOf(a.configPath); usable(a.configPath, settings) != nil {
				a.state.Settings = settings
			}
		}
		if _, err := os.Stat(cfg.Database.Reveal()); err == nil { // a server's URL is no file
			a.state.Database = cfg.Database.Reveal()
		}
		a.announce(ctx, cfg, findings)
	})
}

// Refuse announces that the command cannot start with its config. The alert goes where the refused
// file says, if that part of it is sound, or else where the last good one said.
func (a *Announcer) Refuse(ctx context.Context, why error) {
	cfg := usable(a.configPath, settingsOf(a.configPath))
	if cfg == nil {
		cfg = usable(a.configPath, a.peek().Settings)
	}
	if cfg != nil {
		var findings Findings
		findings.Check(Config, a.command, why)
		a.update(ctx, func() { a.announce(ctx, cfg, findings) })
	}
}

// DatabaseDeleted reports whether the config's SQLite file was there at an earlier report, and is gone.
func (a *Announcer) DatabaseDeleted(cfg *config.Config) bool {
	path := cfg.Database.Reveal()
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist) && a.peek().Database == path
}

func (a *Announcer) peek() state {
	if file, err := stateFileOf(a.configPath); err == nil {
		return file.read()
	}
	return state{}
}

// update changes the state under the file's lock. Without the file it goes on from memory,
// since an alert that the next process repeats is better than none.
func (a *Announcer) update(ctx context.Context, change func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	file, err := stateFileOf(a.configPath)
	unlock := func() {}
	if err == nil {
		unlock, err = file.lock(ctx)
	}
	if err == nil {
		defer unlock()
		if !a.unsaved {
			a.state = file.read()
		}
	}
	if ctx.Err() != nil {
		return
	}
	if change(); err == nil {
		err = file.write(a.state)
	}
	if err != nil && !a.unsaved {
		a.log.Warn("the state of alerts cannot be saved, so the next process may repeat one: set XDG_CACHE_HOME to a folder that sujip can write", "error", err)
	}
	a.unsaved = err != nil
}

func (a *Announcer) announce(ctx context.Context, cfg *config.Config, findings Findings) {
	now := time.Now()
	var open, began, ended []Outage
	for _, known := range a.state.Open {
		// Another command has other variables and rules, so its refusal of the config is for it to take back.
		checked := slices.Contains(findings.Checked, known.Kind) && (known.Kind != Config || known.Subject == a.command)
		if checked && !slices.ContainsFunc(findings.Outages, known.same) {
			ended = append(ended, known)
		} else {
			open = append(open, known)
		}
	}
	for _, found := range findings.Outages {
		if !slices.ContainsFunc(open, found.same) {
			found.Since, found.Detail = now, cfg.Hide(found.Detail)
			began = append(began, found)
		}
	}
	a.state.Open = append(open, began...)

	unsent := map[model.Channel][]message{}
	for _, channel := range alert.Channels(cfg) {
		queue := slices.DeleteFunc(a.state.Unsent[channel], func(m message) bool { return now.Sub(m.Created) > messageLife })
		if len(ended) > 0 {
			queue = append(queue, compose(ended, true, a.configPath, now))
		}
		if len(began) > 0 {
			queue = append(queue, compose(began, false, a.configPath, now))
		}
		if queue = a.send(ctx, cfg, channel, queue[max(0, len(queue)-maxUnsent):]); len(queue) > 0 {
			unsent[channel] = queue
		}
	}
	a.state.Unsent = unsent
}

// send returns the messages that are still to be sent. They keep their order, so that no alert
// follows its own recovery: one that fails is dropped if a later one gets through.
func (a *Announcer) send(ctx context.Context, cfg *config.Config, channel model.Channel, queue []message) (left []message) {
	if len(queue) == 0 || time.Now().Before(a.rests[channel].until) {
		return queue
	}
	var failure error
	for i, m := range queue {
		if failure != nil && i < len(queue)-1 { // a channel that may be down is tried with the newest only
			continue
		}
		text := m.Text
		if time.Since(m.Created) > time.Minute {
			text += "\nThis message dates from " + m.Created.UTC().Format(time.RFC3339) + ", and could not be sent sooner."
		}
		if failure = alert.Send(ctx, cfg, channel, m.Title, text); failure == nil {
			left = nil
		} else if left == nil {
			left = queue[i:]
		}
	}
	if failure == nil {
		delete(a.rests, channel)
		return nil
	}
	length := min(max(2*a.rests[channel].length, firstRest), longestRest)
	a.rests[channel] = rest{length, time.Now().Add(length)}
	a.log.Warn("an alert was not sent, and will be tried again", "by", string(channel), "error", failure)
	return left
}
