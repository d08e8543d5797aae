package app

import (
	"context"
	"errors"
	"fmt"

	"sujip/internal/blob"
	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/fetch/browser"
	"sujip/internal/fetch/gate"
	"sujip/internal/ingest"
	"sujip/internal/model"
	"sujip/internal/notify/alert"
	"sujip/internal/notify/outage"
	"sujip/internal/store"
	"sujip/internal/stream"
	"sujip/internal/stream/crawler"
	"sujip/internal/stream/pace"
)

// store opens the database, and creates it if need be.
func (a *App) store(ctx context.Context) (*store.Store, error) { return a.openWith(ctx, store.Open) }

// existingStore is store for a use case that must leave no new file behind. It may give store.ErrNoDatabase.
func (a *App) existingStore(ctx context.Context) (*store.Store, error) {
	return a.openWith(ctx, store.OpenExisting)
}

// optionalStore is existingStore for a use case that can do without. A database that is there
// knows of the pauses that sites asked of earlier runs.
func (a *App) optionalStore(ctx context.Context) (*store.Store, error) {
	db, err := a.existingStore(ctx)
	if err != nil && !errors.Is(err, store.ErrNoDatabase) {
		a.Log.Warn("going on without the database", "error", err)
	}
	return db, err
}

func (a *App) openWith(ctx context.Context, open func(context.Context, string) (*store.Store, error)) (*store.Store, error) {
	return a.db.get(func() (*store.Store, error) {
		db, err := open(ctx, a.Config.Database.Reveal())
		if err == nil {
			a.onClose(func() { _ = db.Close() })
		}
		return db, err
	})
}

// redis returns the link to Redis, or nil if the config has none.
func (a *App) redis() *stream.Client {
	if a.Config.Redis == "" {
		return nil
	}
	client, _ := a.client.get(func() (*stream.Client, error) {
		client := stream.New(a.Config, a.Log)
		a.onClose(client.Close)
		return client, nil
	})
	return client
}

// needRedis is redis for a command that can do nothing without it. It announces a Redis that does not answer.
func (a *App) needRedis(ctx context.Context, m *monitor) (*stream.Client, error) {
	client := a.redis()
	if client == nil {
		return nil, Refused(fmt.Errorf("`sujip %s` works through Redis: add `redis: redis://host:6379` to the config, or use `sujip run`", m.command))
	}
	err := client.Ping(ctx)
	m.report(ctx, a, outage.Redis, err)
	return client, err
}

// gate returns the one gate of the config. With a database, which may be nil, robots.txt and pauses
// are kept across runs. With Redis, they and each host's pace are shared by all processes.
func (a *App) gate(db *store.Store) (*gate.Gate, error) {
	return a.fetcher.get(func() (*gate.Gate, error) {
		cfg := a.Config
		options := gate.Options{Agent: cfg.Agent, Version: a.Version, Contact: cfg.Contact, Network: cfg.Network, Log: a.Log}
		if db != nil {
			options.Store = db
		}
		if client := a.redis(); client != nil {
			shared := pace.Pace{Client: client}
			options.Shared, options.Store = shared, shared.Hosts(options.Store)
		}
		g, err := gate.New(options)
		if err != nil {
			return nil, Refused(err)
		}
		a.onClose(g.Close)
		return g, nil
	})
}

// browser returns the one browser behind the gate. Chromium starts only when a page needs it.
func (a *App) browser(g *gate.Gate) *browser.Browser {
	chromium, _ := a.chromium.get(func() (*browser.Browser, error) {
		chromium := browser.New(g, a.Log)
		a.onClose(chromium.Close)
		return chromium, nil
	})
	return chromium
}

// collectOptions returns a collector's parts, less its sink. The database may be nil.
func (a *App) collectOptions(db *store.Store) (collect.Options, error) {
	g, err := a.gate(db)
	if err != nil {
		return collect.Options{}, err
	}
	options := collect.Options{Config: a.Config, Gate: g, Browser: a.browser(g), Archive: a.archive(), DetailReader: a.postingFields, Log: a.Log}
	if options.Kept, err = a.keptPages(); err != nil {
		return options, Refused(err)
	}
	options.Logins = a.loginMemory(db)
	if files := a.Config.Downloads; files != nil {
		if options.Files, err = blob.Open(blob.Location{URL: files.URL, Endpoint: files.Endpoint, Region: files.Region, Key: "files", Shared: true}, &a.Config.Network); err != nil {
			return options, Refused(err)
		}
	}
	if db != nil {
		options.Lookup, options.Sites, options.FindRepair = ingest.Lookup{Store: db}, db, a.repairHook(db)
		options.StoredRows = db.StoredRows
	}
	return options, nil
}

func (a *App) ingester(db *store.Store) *ingest.Ingester { return ingest.New(db, a.Config, a.Log) }

// collector returns a collector whose runs go straight into the database.
func (a *App) collector(db *store.Store) (*collect.Collector, error) {
	options, err := a.collectOptions(db)
	if err != nil {
		return nil, err
	}
	options.Sink = a.ingester(db).Local()
	if client := a.redis(); client != nil {
		options.Sink = crawler.Exclusive(client, options.Sink)
	}
	return collect.New(options), nil
}

// previewer returns a collector for a use case that stores no rows.
func (a *App) previewer(ctx context.Context) (*collect.Collector, error) {
	db, dbErr := a.optionalStore(ctx)
	options, err := a.collectOptions(db)
	if err != nil {
		return nil, err
	}
	if dbErr != nil {
		options.Lookup = noDatabase{dbErr}
	}
	return collect.New(options), nil
}

// notifier returns what sends the alerts of a process whose config does not change.
func (a *App) notifier(db *store.Store) *alert.Notifier {
	return alert.New(func() *config.Config { return a.Config }, db, a.Log)
}

// noDatabase stands for a database that cannot be opened.
type noDatabase struct{ why error }

func (n noDatabase) Histories(context.Context, *model.Plan) (model.Histories, error) {
	return nil, n.why
}

func (n noDatabase) Known(context.Context, *model.Plan, []model.Record) ([]model.Known, error) {
	return nil, n.why
}

func (n noDatabase) StartURLs(context.Context, string) ([]config.StartURL, []string, error) {
	if errors.Is(n.why, store.ErrNoDatabase) {
		return nil, nil, errors.New("`url_sql` needs the database, which does not exist: check `database`")
	}
	return nil, nil, n.why
}
