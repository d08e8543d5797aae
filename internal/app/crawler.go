package app

import (
	"context"
	"errors"
	"sync"
	"time"

	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/ingest"
	"sujip/internal/model"
	"sujip/internal/store"
	"sujip/internal/stream"
	"sujip/internal/stream/crawler"
)

const (
	// askLimit keeps a database that hangs from holding up a crawl.
	askLimit = 5 * time.Second
	// askAgain is how long a crawler does without a database that did not answer.
	askAgain = 15 * time.Second
)

// crawler returns a collector whose runs go to Redis.
func (a *App) crawler(client *stream.Client) (*crawler.Crawler, error) {
	options, err := a.collectOptions(nil)
	if err != nil {
		return nil, err
	}
	database := &crawlerDatabase{address: a.Config.Database}
	a.onClose(database.close)
	options.Lookup, options.Sites = database, stream.Sites{Client: client}
	options.StoredRows = database.storedRows
	options.FindRepair = func(ctx context.Context, pages *collect.RepairPages) string {
		db, err := database.open(ctx)
		if err != nil {
			return ""
		}
		return a.repairHook(db)(ctx, pages)
	}
	return crawler.New(client, options), nil
}

// crawlerDatabase is a database that a crawler only reads, and that may come and go while it works.
type crawlerDatabase struct {
	address config.Secret

	mu     sync.Mutex
	db     *store.Store
	err    error
	failed time.Time
}

func (m *crawlerDatabase) open(ctx context.Context) (*store.Store, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.db == nil && (time.Since(m.failed) > askAgain || errors.Is(m.err, store.ErrNoDatabase)) {
		ctx, cancel := context.WithTimeout(ctx, askLimit)
		defer cancel()
		m.db, m.err = store.OpenExisting(ctx, m.address.Reveal())
		m.failed = time.Now()
	}
	return m.db, m.err
}

func (m *crawlerDatabase) close() {
	if m.db != nil {
		_ = m.db.Close()
	}
}

// Before a loader has made the database or the table, nothing is known, and nothing is wrong.

func (m *crawlerDatabase) Histories(ctx context.Context, plan *model.Plan) (model.Histories, error) {
	db, err := m.open(ctx)
	if errors.Is(err, store.ErrNoDatabase) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, askLimit)
	defer cancel()
	return ingest.Lookup{Store: db}.Histories(ctx, plan)
}

func (m *crawlerDatabase) Known(ctx context.Context, plan *model.Plan, records []model.Record) (known []model.Known, err error) {
	db, err := m.open(ctx)
	if err == nil {
		ctx, cancel := context.WithTimeout(ctx, askLimit)
		defer cancel()
		if known, err = (ingest.Lookup{Store: db}).Known(ctx, plan, records); err != nil {
			if _, tableErr := db.Table(ctx, plan.Table); tableErr != nil {
				err = tableErr
			}
		}
	}
	if errors.Is(err, store.ErrNoDatabase) || errors.Is(err, store.ErrNoTable) {
		return make([]model.Known, len(records)), nil
	}
	return known, err
}

func (m *crawlerDatabase) storedRows(ctx context.Context, plan *model.Plan, after int64, limit int) ([]model.StoredRow, error) {
	db, err := m.open(ctx)
	if errors.Is(err, store.ErrNoDatabase) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, askLimit)
	defer cancel()
	return db.StoredRows(ctx, plan, after, limit)
}

func (m *crawlerDatabase) StartURLs(ctx context.Context, query string) ([]config.StartURL, []string, error) {
	db, err := m.open(ctx)
	if err != nil {
		return noDatabase{err}.StartURLs(ctx, query)
	}
	return ingest.Lookup{Store: db}.StartURLs(ctx, query)
}
