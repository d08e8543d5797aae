package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"sujip/internal/config"
	"sujip/internal/store"
)

const (
	pollEvery = 500 * time.Millisecond
	// stillFor is how long a change must stand still, since half of a file may well be a valid config.
	stillFor = 2 * time.Second
	// retryEvery is how often a refused config is tried again unchanged: what it lacks may be
	// a file that the config in force knows nothing of.
	retryEvery = 5 * time.Second
)

// watch polls, which also sees through an editor's rename and a ConfigMap's swapped link.
func (d *Daemon) watch(ctx context.Context) {
	d.reloading.Lock()
	last, changed, next := d.loaded, time.Now(), time.Now()
	d.reloading.Unlock()
	for pause(ctx, pollEvery) {
		d.reloading.Lock()
		now := fingerprint(d.Config())
		if now != last {
			last, changed, next = now, time.Now(), time.Time{}
		}
		if time.Since(changed) >= stillFor && !time.Now().Before(next) && (now != d.loaded || d.ReloadError() != nil) {
			if next = time.Now().Add(retryEvery); d.reload(ctx, now) {
				d.loaded = now
			}
		}
		d.reloading.Unlock()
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

// reload takes or refuses the files that have this fingerprint. It reports whether it could judge them.
func (d *Daemon) reload(ctx context.Context, files string) bool {
	old := d.Config()
	cfg, err := config.Load(old.Path)
	if err == nil {
		err = checkReplacement(old, cfg)
	}
	if fingerprint(old) != files {
		return false
	}
	if err == nil {
		if err = d.adopt(ctx, cfg); store.OutageOf(err) != "" {
			return false // the config is not at fault
		} else if err != nil {
			err = errors.New(cfg.Hide(err.Error()))
		}
	}
	if ctx.Err() != nil {
		return false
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
	select {
	case d.reloaded <- struct{}{}:
	default:
	}
	return true
}

// checkReplacement refuses a valid config that a running process cannot take, or that looks like a file whose writing broke off.
func checkReplacement(old, next *config.Config) error {
	for _, file := range next.Files {
		hadSources := slices.ContainsFunc(old.Sources, func(source *config.Source) bool { return source.File == file })
		if file != next.Path && !hadSources {
			continue
		}
		if empty, err := isEmpty(file); err != nil {
			return err
		} else if empty {
			return fmt.Errorf("%s is empty, as if its writing had broken off: write it again, or give it an empty list of sources, as []", file)
		}
	}
	was, is := strings.TrimSpace(old.Server.Token.Reveal()), strings.TrimSpace(next.Server.Token.Reveal())
	switch {
	case is != was && strings.HasPrefix(was, is):
		return errors.New("`server.token` is gone or cut short: put it back, or restart sujip if that is meant")
	case next.Database != old.Database:
		return errors.New("`database` has changed, which takes a restart: restart sujip, or put it back")
	case len(old.Sources) > 0 && len(next.Sources) == 0 && len(next.Include) == 0 && !listsNoSources(next.Path):
		return errors.New("every source is gone, as if the writing of the file had broken off: write `sources: []` if that is meant")
	}
	return nil
}

// isEmpty reports whether a file holds nothing but comments and white space.
func isEmpty(file string) (bool, error) {
	data, err := os.ReadFile(file)
	var content any
	return yaml.Unmarshal(data, &content) == nil && content == nil, err
}

// listsNoSources tells `sources: []` from a `sources` that is missing or has no value.
func listsNoSources(file string) bool {
	data, err := os.ReadFile(file)
	var content struct {
		Sources *[]struct{} `yaml:"sources"`
	}
	return err == nil && yaml.Unmarshal(data, &content) == nil && content.Sources != nil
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
		d.work.Go(func() { // a reload is part of the work, so Stop is still waiting
			old.users.Wait()
			old.Close()
		})
	}
	return nil
}
