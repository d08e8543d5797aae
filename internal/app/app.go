// Package app holds sujip's use cases, one to a file, and wires the other packages together for them.
// A use case takes a typed input and gives a typed result. It knows nothing of flags, terminals or HTTP.
package app

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync"

	"sujip/internal/archive"
	"sujip/internal/config"
	"sujip/internal/fetch/browser"
	"sujip/internal/fetch/gate"
	"sujip/internal/posting"
	"sujip/internal/store"
	"sujip/internal/stream"
)

// Options is what stays the same for the life of a process.
type Options struct {
	Version string
	// Logger returns a logger that hides a config's secrets.
	Logger func(*config.Config) *slog.Logger
	// Command returns the command line with which the owner runs sujip on this config, for advice.
	Command func(args ...string) string
}

// App is the use cases under one config. It opens what they need on first use, and is safe for concurrent use.
type App struct {
	Options
	Config *config.Config
	Log    *slog.Logger

	db       lazy[*store.Store]
	fetcher  lazy[*gate.Gate]
	chromium lazy[*browser.Browser]
	client   lazy[*stream.Client]
	files    lazy[*archive.Archive]
	postings lazy[*posting.Service]

	warned  sync.Once
	mu      sync.Mutex
	closers []func()
}

// New returns an App that has opened nothing yet.
func New(cfg *config.Config, o Options) *App {
	return &App{Options: o, Config: cfg, Log: o.Logger(cfg)}
}

// Close closes what the use cases opened, the newest first.
func (a *App) Close() {
	a.mu.Lock()
	closers := a.closers
	a.closers = nil
	a.mu.Unlock()
	for _, fn := range slices.Backward(closers) {
		fn()
	}
}

func (a *App) onClose(fn func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.closers = append(a.closers, fn)
}

// lazy is a part that is made on first use. Unlike sync.OnceValues, it tries again after an error.
type lazy[T comparable] struct {
	mu    sync.Mutex
	value T
}

func (l *lazy[T]) get(open func() (T, error)) (value T, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.value == value {
		l.value, err = open()
	}
	return l.value, err
}

// warn logs what is doubtful in the config, once. Use cases that only read the database leave that out.
func (a *App) warn() {
	a.warned.Do(func() {
		for _, warning := range a.Config.Warnings {
			a.Log.Warn(warning)
		}
	})
}

// Source returns the source of a name that the user gave.
func (a *App) Source(name string) (*config.Source, error) { return sourceNamed(a.Config, name) }

func sourceNamed(cfg *config.Config, name string) (*config.Source, error) {
	if found := cfg.Source(name); found != nil {
		return found, nil
	}
	if _, err := cfg.Select([]string{name}, nil); err != nil {
		return nil, Invalid(err)
	}
	return nil, Invalidf("%q is a pattern, and this command takes one source: give its name", name)
}

// InputError is a wrong call or a wrong config, as opposed to work that fell short.
type InputError struct {
	Field string // the input at fault, in lower case, or empty
	Err   error
}

func (e *InputError) Error() string { return e.Err.Error() }
func (e *InputError) Unwrap() error { return e.Err }

// Invalid marks an error as the caller's.
func Invalid(err error) error { return &InputError{Err: err} }

// Invalidf is Invalid with a formatted message.
func Invalidf(format string, args ...any) error { return Invalid(fmt.Errorf(format, args...)) }

// IsInvalid reports whether an error is the caller's.
func IsInvalid(err error) bool {
	_, ok := errors.AsType[*InputError](err)
	return ok
}

// refusal is a config that a command cannot start with.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// Refused is Invalid for an error that lies in the config, and not in the call.
func Refused(err error) error { return Invalid(refusal{err}) }

// IsRefusal reports whether an error is that of a refused config.
func IsRefusal(err error) bool {
	_, ok := errors.AsType[refusal](err)
	return ok
}

// List joins names for a message.
func List(names []string) string {
	const most = 12
	if len(names) > most {
		return strings.Join(names[:most], ", ") + " and " + strconv.Itoa(len(names)-most) + " more"
	}
	return strings.Join(names, ", ")
}
