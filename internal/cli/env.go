package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"sync"

	"sujip/internal/app"
	"sujip/internal/config"
)

const defaultConfig = "sujip.yaml"

// env is what every command is given: the global flags and the streams.
type env struct {
	globals
	out      *bufio.Writer // results; flushed when the command returns
	printing sync.Mutex    // for out, where goroutines share it
	console  *console      // stderr
	app      *app.App      // nil until a config is loaded
}

func newEnv(flags globals) *env {
	return &env{globals: flags, out: bufio.NewWriterSize(os.Stdout, 64<<10), console: &console{to: os.Stderr}}
}

func (e *env) close() {
	if e.app != nil {
		e.app.Close()
	}
}

// say prints a line for people on stderr.
func (e *env) say(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if e.app != nil {
		text = e.app.Config.Hide(text)
	}
	fmt.Fprintln(e.console, printable(text))
}

// printJSON prints one line of JSON Lines.
func printJSON[T any](out io.Writer, value T) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func (e *env) configPath() string { return cmp.Or(e.Config, defaultConfig) }

// load loads the config, and from then on keeps its secrets off stderr.
func (e *env) load() (*app.App, error) { return e.adopt(config.Load(e.configPath())) }

// loadOptional is load for a command that can do without a config. A file that was named must exist.
func (e *env) loadOptional() (*app.App, error) {
	if e.Config != "" {
		return e.load()
	}
	return e.adopt(config.LoadOptional(defaultConfig))
}

// loadSource is load for a command that is about one source.
func (e *env) loadSource(name string) (*app.App, *config.Source, error) {
	a, err := e.load()
	if err != nil {
		return nil, nil, err
	}
	source, err := a.Source(name)
	return a, source, err
}

func (e *env) adopt(cfg *config.Config, err error) (*app.App, error) {
	if err != nil {
		return nil, app.Refused(err)
	}
	e.app = app.New(cfg, e.options())
	return e.app, nil
}

func (e *env) options() app.Options {
	return app.Options{Version: currentVersion(), Command: e.command,
		Logger: func(cfg *config.Config) *slog.Logger { return e.console.logger(e.LogLevel, e.LogFormat, cfg.Hide) }}
}

// command returns a command line that works on the same config as this one.
func (e *env) command(args ...string) string {
	if path := e.Config; path != "" && path != os.Getenv("SUJIP_CONFIG") {
		if strings.ContainsAny(path, " '\"$&;()") {
			path = strconv.Quote(path)
		}
		args = append(args, "-c", path)
	}
	return "sujip " + strings.Join(args, " ")
}

// savedPage reads the file of a --file flag. It is nil only if the flag was not given.
func (e *env) savedPage(path string) ([]byte, error) {
	if path == "" {
		return nil, nil
	}
	return readFile(path, e.app.Config.Network.MaxBody)
}

// readFile reads a file that the user named, or stdin for "-". The result is never nil.
func readFile(path string, limit config.Size) ([]byte, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, app.Invalidf("%w: check the file's name", err)
		}
		defer file.Close()
	}
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err != nil {
		return nil, app.Invalid(err)
	}
	if int64(len(data)) > int64(limit) {
		return nil, fmt.Errorf("%s has over %d bytes: raise `network.max_body`", path, limit)
	}
	return data, nil
}
