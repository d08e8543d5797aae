package cli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"

	"sujip/internal/config"
	"sujip/internal/fetch/browser"
	"sujip/internal/fetch/gate"
	"sujip/internal/store"
	"sujip/internal/stream"
)

const defaultConfig = "sujip.yaml"

// app is what every command is given: the global flags, the streams, and ways to open what it needs.
type app struct {
	globals
	out      *bufio.Writer // results; flushed when the command returns
	console  *console      // stderr
	log      *slog.Logger
	closers  []func()
	browsers map[*gate.Gate]*browser.Browser
	stream   *stream.Client // made by redis
}

func newApp(flags globals) *app {
	a := &app{globals: flags, out: bufio.NewWriterSize(os.Stdout, 64<<10), console: &console{to: os.Stderr}}
	a.browsers = map[*gate.Gate]*browser.Browser{}
	a.log = a.console.logger(flags.LogLevel, flags.LogFormat)
	return a
}

// onClose has fn called when the command has ended, after those that were added later.
func (a *app) onClose(fn func()) { a.closers = append(a.closers, fn) }

func (a *app) close() {
	for _, fn := range slices.Backward(a.closers) {
		fn()
	}
}

// say prints a line for people on stderr.
func (a *app) say(format string, args ...any) {
	fmt.Fprintln(a.console, printable(a.console.hide(fmt.Sprintf(format, args...))))
}

// printJSON prints one line of JSON Lines.
func printJSON[T any](out io.Writer, value T) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func (a *app) configPath() string { return cmp.Or(a.Config, defaultConfig) }

// loadConfig loads the config, and from then on keeps its secrets off stderr.
func (a *app) loadConfig() (*config.Config, error) { return a.adopt(config.Load(a.configPath())) }

// loadOptionalConfig is loadConfig for a command that can do without one. A file that was named must exist.
func (a *app) loadOptionalConfig() (*config.Config, error) {
	if a.Config != "" {
		return a.loadConfig()
	}
	return a.adopt(config.LoadOptional(defaultConfig))
}

func (a *app) adopt(cfg *config.Config, err error) (*config.Config, error) {
	if err != nil {
		return nil, usageError{err}
	}
	a.console.config.Store(cfg)
	return cfg, nil
}

// warn logs what is doubtful in a config. Commands that only read the database leave that out.
func (a *app) warn(cfg *config.Config) {
	for _, warning := range cfg.Warnings {
		a.log.Warn(warning)
	}
}

// loadSource loads the config, and the one source that a command is about.
func (a *app) loadSource(name string) (*config.Config, *config.Source, error) {
	cfg, err := a.loadConfig()
	if err != nil {
		return nil, nil, err
	}
	found, err := source(cfg, name)
	return cfg, found, err
}

// source returns the source of a name that the user gave.
func source(cfg *config.Config, name string) (*config.Source, error) {
	if found := cfg.Source(name); found != nil {
		return found, nil
	}
	if _, err := cfg.Select([]string{name}, nil); err != nil {
		return nil, usageError{err}
	}
	return nil, usagef("%q is a pattern, and this command takes one source: give its name", name)
}

// openStore opens the database, and creates it if need be.
func (a *app) openStore(ctx context.Context, cfg *config.Config) (*store.Store, error) {
	return a.keep(store.Open(ctx, cfg.Database.Reveal()))
}

// openExistingStore is openStore for a command that must leave no new file behind. It may give store.ErrNoDatabase.
func (a *app) openExistingStore(ctx context.Context, cfg *config.Config) (*store.Store, error) {
	return a.keep(store.OpenExisting(ctx, cfg.Database.Reveal()))
}

func (a *app) keep(db *store.Store, err error) (*store.Store, error) {
	if err == nil {
		a.onClose(func() { _ = db.Close() })
	}
	return db, err
}

// readFile reads a file that the user named, or stdin for "-". The result is never nil.
func readFile(path string, limit config.Size) ([]byte, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, usagef("%w: check the file's name", err)
		}
		defer file.Close()
	}
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err != nil {
		return nil, usageError{err}
	}
	if int64(len(data)) > int64(limit) {
		return nil, fmt.Errorf("%s has over %d bytes: raise `network.max_body`", path, limit)
	}
	return data, nil
}

// storedTable opens the database and one of sujip's tables in it.
func (a *app) storedTable(ctx context.Context, cfg *config.Config, name string) (*store.Store, store.Table, error) {
	var known []string
	db, err := a.openExistingStore(ctx, cfg)
	if err == nil {
		var table store.Table
		if table, err = db.Table(ctx, name); err == nil {
			return db, table, nil
		}
		known, _ = db.TableNames(ctx)
	}
	if !errors.Is(err, store.ErrNoDatabase) && !errors.Is(err, store.ErrNoTable) {
		return nil, store.Table{}, err
	}
	for _, source := range cfg.Sources {
		switch {
		case source.Table == name:
			return nil, store.Table{}, fmt.Errorf("nothing is stored in %s yet: collect it with `sujip run %s`", name, source.Name)
		case source.Name == name:
			return nil, store.Table{}, usagef("%s is a source: its table is %s", name, source.Table)
		}
	}
	if len(known) == 0 {
		return nil, store.Table{}, usagef("there is no table %q, and nothing is stored yet: collect something with `sujip run`", name)
	}
	return nil, store.Table{}, usagef("sujip has no table %q: its tables are %s", name, list(known))
}
