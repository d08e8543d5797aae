package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"sujip/internal/config"
)

const (
	pollEvery = 500 * time.Millisecond
	// retryEvery is how often a refused config is tried again unchanged: what it lacks may be
	// a file that the config in force knows nothing of.
	retryEvery = 5 * time.Second
)

// watch polls, which also sees through an editor's rename and a ConfigMap's swapped link.
func (d *Daemon) watch(ctx context.Context, loaded string) {
	last, tried := loaded, time.Now()
	for pause(ctx, pollEvery) {
		now := fingerprint(d.Config())
		// Half of a file may well be a valid config, so a change must stand still for one round.
		if now == last && (now != loaded || d.ReloadError() != nil && time.Since(tried) >= retryEvery) {
			d.reload(ctx)
			loaded, tried = now, time.Now()
		}
		last = now
	}
}

// loadedFingerprint is that of the files as they were read. If one has been saved since, as it may
// be while the database is opened, it matches no fingerprint.
func loadedFingerprint(cfg *config.Config) string {
	current := fingerprint(cfg)
	for _, file := range cfg.Files {
		if info, err := os.Stat(file); err == nil && info.ModTime().After(cfg.Loaded) && info.ModTime().Before(time.Now()) {
			return "outdated"
		}
	}
	return current
}

// fingerprint changes when a file of the config does, or when another comes to match an `include`.
func fingerprint(cfg *config.Config) string {
	files := []string{cfg.Path}
	literal := strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(cfg.Dir)
	for _, pattern := range cfg.Include {
		if !filepath.IsAbs(pattern) {
			pattern = filepath.Join(literal, pattern)
		}
		matches, _ := filepath.Glob(pattern) // the config's loader has checked it
		files = append(files, matches...)
	}
	var text strings.Builder
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			fmt.Fprintln(&text, file, info.Size(), info.ModTime().UnixNano(), info.Mode())
		}
	}
	return text.String()
}

func (d *Daemon) reload(ctx context.Context) {
	old := d.Config()
	cfg, err := config.Load(old.Path)
	switch {
	case err != nil:
	case cfg.Database != old.Database:
		err = errors.New("`database` has changed, which takes a restart: restart sujip, or put it back")
	default:
		if err = d.adopt(ctx, cfg); err != nil {
			err = errors.New(cfg.Hide(err.Error()))
		}
	}
	if ctx.Err() != nil {
		return
	}
	if err != nil {
		err = errors.New(old.Hide(err.Error()))
	}
	d.mu.Lock()
	before := d.reloadErr
	d.reloadErr = err
	d.mu.Unlock()
	if err == nil {
		d.Log.Info("the config was reloaded", "sources", len(cfg.Sources))
	} else if before == nil || before.Error() != err.Error() {
		d.Log.Error("the changed config is refused, and the old one stays in force", "error", err)
	}
}

// adopt puts a config in force, whole or not at all.
func (d *Daemon) adopt(ctx context.Context, cfg *config.Config) error {
	old := d.generation()
	g, err := d.build(cfg, old)
	if err != nil {
		return err
	}
	jobs, err := d.jobs(ctx, g)
	if err == nil {
		// A job's start takes this lock too, so it finds the config that the job came from.
		d.mu.Lock()
		if err = d.scheduler.Set(jobs); err == nil {
			d.current = g
		}
		d.mu.Unlock()
	}
	if err != nil {
		g.Close()
		return err
	}
	if old != nil {
		d.work.Go(func() { // watch is part of the work, so Stop is still waiting
			old.users.Wait()
			old.Close()
		})
	}
	return nil
}
