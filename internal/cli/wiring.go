package cli

import (
	"context"
	"errors"

	"sujip/internal/archive"
	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/fetch/gate"
	"sujip/internal/ingest"
	"sujip/internal/model"
	"sujip/internal/notify/alert"
	"sujip/internal/store"
)

// gateOptions returns the gate of a config. With a database, robots.txt and pauses are kept across runs.
// With Redis, they and each host's pace are shared by all processes.
func (a *app) gateOptions(cfg *config.Config, db *store.Store) gate.Options {
	options := gate.Options{Agent: cfg.Agent, Version: currentVersion(), Contact: cfg.Contact, Network: cfg.Network, Log: a.log}
	if db != nil {
		options.Memory = db
	}
	if client := a.redis(cfg); client != nil {
		options.Shared, options.Memory = client, client.Hosts(options.Memory)
	}
	return options
}

func (a *app) newGate(options gate.Options) (*gate.Gate, error) {
	g, err := gate.New(options)
	if err != nil {
		return nil, usageError{err}
	}
	a.onClose(g.Close)
	return g, nil
}

// collectOptions returns a collector's parts, less its sink. The database may be nil.
func (a *app) collectOptions(cfg *config.Config, g *gate.Gate, db *store.Store) collect.Options {
	options := collect.Options{Config: cfg, Gate: g, Browser: a.browser(g), Memory: noMemory{store.ErrNoDatabase}, Log: a.log}
	if db != nil {
		options.Memory, options.Mend = ingest.Memory{Store: db}, a.mendHook(cfg, db)
	}
	options.Archive = archiveOf(cfg)
	return options
}

// archiveOf returns what takes a copy of a run's items, or nil if the config has no archive.
func archiveOf(cfg *config.Config) func(context.Context, *model.Start) collect.Copy {
	if cfg.Archive == nil {
		return nil
	}
	files := archive.New(cfg.Archive)
	return func(ctx context.Context, start *model.Start) collect.Copy { return files.Begin(ctx, start) }
}

// newCollector returns a collector whose runs go straight into the database.
func (a *app) newCollector(cfg *config.Config, g *gate.Gate, db *store.Store) *collect.Collector {
	options := a.collectOptions(cfg, g, db)
	options.Sink = ingest.New(db, cfg, a.log).Local()
	if client := a.redis(cfg); client != nil {
		options.Sink = client.Exclusive(options.Sink)
	}
	return collect.New(options)
}

// newNotifier returns what sends the alerts of a process whose config does not change.
func (a *app) newNotifier(cfg *config.Config, db *store.Store) *alert.Notifier {
	return alert.New(func() *config.Config { return cfg }, db, a.log)
}

// newLooker returns a collector for a command that stores no rows. It uses the database if there
// is one, so that it too obeys a pause that a site asked of an earlier run.
func (a *app) newLooker(ctx context.Context, cfg *config.Config) (*collect.Collector, error) {
	db, dbErr := a.openExistingStore(ctx, cfg)
	if dbErr != nil && !errors.Is(dbErr, store.ErrNoDatabase) {
		a.log.Warn("going on without the database", "error", dbErr)
	}
	g, err := a.newGate(a.gateOptions(cfg, db))
	if err != nil {
		return nil, err
	}
	options := a.collectOptions(cfg, g, db)
	if dbErr != nil {
		options.Memory = noMemory{dbErr}
	}
	return collect.New(options), nil
}

// noMemory stands for a database that cannot be opened.
type noMemory struct{ why error }

func (m noMemory) Histories(context.Context, string) (map[string]model.History, error) {
	return nil, m.why
}

func (m noMemory) Known(context.Context, *model.Plan, []model.Record) ([]model.Known, error) {
	return nil, m.why
}

func (m noMemory) StartURLs(context.Context, string) ([]config.StartURL, []string, error) {
	if errors.Is(m.why, store.ErrNoDatabase) {
		return nil, nil, errors.New("`url_sql` needs the database, which does not exist: check `database`")
	}
	return nil, nil, m.why
}
