// Package cli is sujip's flags and terminal output. Each command has a file that parses, calls package app, and shows the result.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
	"golang.org/x/term"

	"sujip/internal/app"
	"sujip/internal/config"
)

// The exit statuses.
const (
	exitOK    = 0
	exitShort = 1 // the work fell short
	exitUsage = 2 // a wrong call or a wrong config
)

// stopLimit is how long a command may take to store what it has after SIGINT or SIGTERM.
// A run that is still open then is closed as interrupted by the next process.
const stopLimit = 4500 * time.Millisecond

// commands is the grammar. The order is that of the help.
type commands struct {
	globals

	Demo demoCmd `cmd:"" help:"Collect a bundled practice site. Needs no network and no config."`

	Add addCmd `cmd:"" help:"Write a source for a URL into the config, and preview its rows."`

	Check checkCmd `cmd:"" help:"Validate the config, and ask robots.txt about each start URL."`

	Try tryCmd `cmd:"" help:"Print the items of a source's first page, or of any URL. Stores nothing."`

	Run runCmd `cmd:"" help:"Collect sources and store their rows."`

	Runs runsCmd `cmd:"" help:"List past runs, newest first."`

	Export exportCmd `cmd:"" help:"Print a table as JSON Lines, CSV, TSV, Excel or Parquet, or write it as Markdown files."`

	Changes changesCmd `cmd:"" help:"Print a table's field history, oldest first."`

	Undo undoCmd `cmd:"" help:"Take back what the latest runs of a source did to its rows."`

	Migrate migrateCmd `cmd:"" help:"Bring stored data into line with renamed or retyped sources and fields."`

	Forget forgetCmd `cmd:"" help:"Remove a source's rows, history, runs and kept pages."`

	Repair repairCmd `cmd:"" help:"Find new selectors for a source after a redesign."`

	Replay replayCmd `cmd:"" help:"Read a source's kept pages again under today's fields. Makes no request."`

	Test testCmd `cmd:"" help:"Check sources against saved pages. Needs no network and no database."`

	Text textCmd `cmd:"" help:"Print a page's main text, title, date and picture. Needs no config."`

	Report reportCmd `cmd:"" help:"Print a report as HTML, or mail it."`

	Serve serveCmd `cmd:"" help:"Run sources on their schedules, and serve the dashboard and the API."`

	MCP mcpCmd `cmd:"" name:"mcp" help:"Serve pages, sources and rows to an agent, by the Model Context Protocol on stdio."`

	Posting postingCmd `cmd:"" help:"Read a job posting, by URL or pasted text, into fields. Needs no config."`

	Crawl crawlCmd `cmd:"" help:"Collect sources and publish their rows to Redis."`

	Load loadCmd `cmd:"" help:"Store and judge what has been published to Redis."`

	Worker workerCmd `cmd:"" help:"Crawl the sources that are queued in Redis."`

	K8s k8sCmd `cmd:"" name:"k8s" help:"Print the Kubernetes manifests that run the config."`

	Backup backupCmd `cmd:"" help:"Write a checked copy of the SQLite database, while it is in use."`

	Copy copyCmd `cmd:"" help:"Copy everything into an empty database of any kind."`

	Schema schemaCmd `cmd:"" help:"Print the config's JSON Schema, for editors."`

	Completion completionCmd `cmd:"" help:"Print a shell's completion script."`

	Version versionCmd `cmd:"" help:"Print the version."`
}

type globals struct {
	Config    string `short:"c" placeholder:"FILE" env:"SUJIP_CONFIG" help:"The config file (default: sujip.yaml)."`
	LogLevel  string `enum:"debug,info,warn,error" default:"info" help:"How much is logged: ${enum}."`
	LogFormat string `enum:"text,json" default:"text" help:"The form of log lines: ${enum}."`
}

// errShort ends a command whose output has already said what fell short.
var errShort = errors.New("the work fell short")

// Main runs the command line, and returns the exit status.
func Main(args []string) int {
	var grammar commands
	parser := kong.Must(&grammar, kong.Name("sujip"),
		kong.Description("Turns web pages, feeds and JSON endpoints into typed SQL rows.\n\nStart with: sujip demo"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, FlagsLast: true}))
	switch {
	case len(args) == 0:
		parser.Stdout, parser.Exit, args = os.Stderr, func(int) { os.Exit(exitUsage) }, []string{"--help"}
	case args[0] == "help":
		args = append(args[1:], "--help")
	case args[0] == "--version":
		args[0] = "version"
	case args[0] == completeCommand:
		complete(os.Stdout, parser.Model.Node, args[1:])
		return exitOK
	}
	call, err := parser.Parse(args)
	if err != nil {
		help := "sujip --help"
		if parse, ok := errors.AsType[*kong.ParseError](err); ok && parse.Context.Selected() != nil {
			help = "sujip " + parse.Context.Selected().Name + " --help"
		}
		fmt.Fprintf(os.Stderr, "sujip: %v\nSee `%s`.\n", err, help)
		return exitUsage
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	defer context.AfterFunc(ctx, func() {
		stop() // a second signal ends the process at once
		time.AfterFunc(stopLimit, func() { os.Exit(exitShort) })
	})()

	paceCollector()
	e := newEnv(grammar.globals)
	defer e.close()
	call.BindTo(ctx, (*context.Context)(nil))
	err = cmp.Or(call.Run(e), e.out.Flush())
	status := e.report(err)
	if command := call.Selected().Name; app.IsRefusal(err) && unattended(command) {
		if e.app != nil {
			err = errors.New(e.app.Config.Hide(err.Error()))
		}
		app.AnnounceRefusal(ctx, e.configPath(), command, err, e.options())
	}
	return status
}

// unattended reports whether a command is one that cron or a service manager starts, and nobody reads its errors.
func unattended(command string) bool {
	return slices.Contains([]string{"run", "serve", "crawl", "load", "worker"}, command) && !term.IsTerminal(int(os.Stderr.Fd()))
}

// report prints what ended a command, and returns the exit status for it.
func (e *env) report(err error) int {
	_ = e.out.Flush()
	problems, isConfig := errors.AsType[config.Problems](err)
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errShort):
		return exitShort
	case isConfig:
		e.say("%v", problems)
		return exitUsage
	case errors.Is(err, context.Canceled):
		e.say("sujip: stopped")
		return exitShort
	}
	if wrong, ok := errors.AsType[*app.InputError](err); ok && wrong.Field != "" {
		err = fmt.Errorf("--%s: %w", wrong.Field, err)
	}
	e.say("sujip: %v", err)
	if app.IsInvalid(err) {
		return exitUsage
	}
	return exitShort
}
