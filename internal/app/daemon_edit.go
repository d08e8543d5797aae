package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sujip/internal/edit"
)

// The reasons for which a running process does not edit its config.
var (
	ErrEditOff       = errors.New("editing is off: set `server: {edit: true}` in the config")
	ErrConfigChanged = errors.New("the config was changed meanwhile, so nothing was written: look at it, and try again")
	ErrConfigRefused = errors.New("the config on disk is refused, so nothing was written: correct it first")
)

// editPatience is for all the fetching that one edit needs, at the pace that the site is owed.
const editPatience = time.Minute

// fileChange is one file's text, as it was read and as it is to be.
type fileChange struct {
	path          string
	before, after []byte
}

// forEditor is forCaller for a use case that prepares an edit.
func forEditor[T any](ctx context.Context, d *Daemon, fn func(context.Context, *App) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, editPatience)
	defer cancel()
	return forCaller(ctx, d, func(a *App) (none T, err error) {
		if !a.Config.Server.Edit {
			return none, ErrEditOff
		}
		return fn(ctx, a)
	})
}

// save writes a change, and returns once it is in force. The change is made under the config that the files hold,
// so one that somebody has just saved by hand is waited for.
func (d *Daemon) save(ctx context.Context, change func(*App) (fileChange, error)) error {
	for asked := time.Now(); ; {
		if d.reloading.Lock(); fingerprint(d.Config()) == d.loaded {
			break
		}
		if d.reloading.Unlock(); time.Since(asked) > 3*stillFor || !pause(ctx, pollEvery/5) {
			return ErrConfigChanged
		}
	}
	defer d.reloading.Unlock()
	a := d.App()
	if !a.Config.Server.Edit {
		return ErrEditOff
	} else if d.ReloadError() != nil {
		return ErrConfigRefused
	}
	c, err := change(a)
	if err == nil {
		err = edit.Save(c.path, c.before, c.after)
	}
	if errors.Is(err, edit.ErrChanged) {
		return ErrConfigChanged
	} else if err != nil {
		return err
	}
	return d.reloadNow()
}

// reloadNow is for a caller who holds d.reloading. The reload is background work, so that Stop waits for it.
func (d *Daemon) reloadNow() error {
	files, judged := fingerprint(d.Config()), make(chan bool, 1)
	d.Go(func(ctx context.Context) { judged <- d.reload(ctx, files) })
	select {
	case ok := <-judged:
		if !ok {
			return errors.New("the change was saved, and is not in force yet: it will be once the config can be loaded")
		}
	case <-d.life.Done():
		return ErrStopping
	}
	d.loaded = files
	if err := d.ReloadError(); err != nil {
		return fmt.Errorf("the change was saved, and the config is then refused: %w", err)
	}
	return nil
}

// Repair looks for a source's repair on today's page, and applies it. It reports whether the source needed one.
func (d *Daemon) Repair(ctx context.Context, name string) (needed bool, err error) {
	repair, err := forEditor(ctx, d, func(ctx context.Context, a *App) (*Repair, error) {
		source := a.Config.Source(name)
		if source == nil {
			return nil, ErrNoSource
		}
		return a.FindRepair(ctx, RepairInput{Source: source})
	})
	if err != nil || !repair.Needed() {
		return false, err
	}
	return true, d.save(ctx, func(a *App) (fileChange, error) {
		if now := a.Config.Source(name); now == nil || now.Definition != repair.cfg.Source(name).Definition {
			return fileChange{}, ErrConfigChanged
		}
		return fileChange{repair.path, repair.before, repair.after}, nil
	})
}
