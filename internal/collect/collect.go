// Package collect reads a source: its start URLs, their pages and their items' details. It writes
// no SQL: what it finds goes to a Sink, and what it needs to know comes from a Lookup.
package collect

import (
	"cmp"
	"context"
	"log/slog"
	"runtime"
	"sync/atomic"
	"time"

	"sujip/internal/blob"
	"sujip/internal/config"
	"sujip/internal/fetch/access"
	"sujip/internal/fetch/browser"
	"sujip/internal/fetch/gate"
	"sujip/internal/fetch/warc"
	"sujip/internal/model"
	"sujip/internal/site"
)

// Sink takes a run. Each call may be repeated with no further effect.
type Sink interface {
	// Begin takes the source for the run. After any error, End is still called, with the fault.
	Begin(ctx context.Context, start *model.Start) error
	Put(ctx context.Context, start *model.Start, batches []model.Batch) error
	End(ctx context.Context, start *model.Start, outcome *model.Outcome) (model.Run, error)
	// Release is the last call for a run. It says whether End succeeded.
	Release(start *model.Start, ended bool)
}

// Lookup tells what earlier runs stored. Without histories and known items a run only costs more
// requests, so it goes on when those two fail.
type Lookup interface {
	Histories(ctx context.Context, plan *model.Plan) (model.Histories, error)
	Known(ctx context.Context, plan *model.Plan, records []model.Record) ([]model.Known, error)
	// StartURLs runs `url_sql`, and also returns the names of its other columns.
	StartURLs(ctx context.Context, query string) (urls []config.StartURL, others []string, err error)
}

// Options is what a Collector is made of.
type Options struct {
	Config  *config.Config
	Gate    *gate.Gate
	Browser *browser.Browser // may be nil if no source has `browser`
	Sink    Sink             // may be nil if only Try is called
	Lookup  Lookup
	Logins  access.Memory // may be nil if no source has `login`
	Sites   site.Store    // may be nil if no site is run
	Log     *slog.Logger
	// Files is where fields of `type: file` are saved. It may be nil if no source has one.
	Files blob.Store
	// Archive, if set, returns what takes a copy of a run's items.
	Archive func(ctx context.Context, start *model.Start) Copy
	// Kept, if set, takes the pages that runs read.
	Kept *warc.Archive
	// StoredRows returns so many of a source's rows after an _id. A refresh and a replay need it.
	StoredRows func(ctx context.Context, plan *model.Plan, after int64, limit int) ([]model.StoredRow, error)
	// DetailReader, if set, returns what reads further fields from a source's details, or nil.
	DetailReader func(source *config.Source) DetailReader
	// Screenshot, if set, gets a picture of each list page that is rendered.
	Screenshot func(png []byte, err error)
	// FindRepair, if set, returns a diff that would repair the source, or "". It is called at most once
	// a run, with the first page of a start URL whose read raised doubt.
	FindRepair func(ctx context.Context, pages *RepairPages) string
}

// Collector runs sources. It is safe for concurrent use.
type Collector struct {
	Options
	admission *admission
	fileLocks fileLocks
}

// New returns a Collector.
func New(o Options) *Collector {
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	return &Collector{Options: o, admission: newAdmission(runtime.GOMAXPROCS(0))}
}

// Request is how one run differs from the usual.
type Request struct {
	Timeout  time.Duration // 0 is the source's
	Retries  *int          // nil is the source's
	Backfill bool
	Accept   bool
	Refresh  bool // fetch the details of stored rows again, listed or not
	// Scheduled lets an `@auto` schedule leave out the start URLs that are not due.
	Scheduled bool
	// Asked is when the command began that runs several sources, or zero.
	Asked    time.Time
	Progress *Progress // may be nil
}

// Progress counts a run's work while it goes on.
type Progress struct {
	Items atomic.Int64
	// Done counts the list pages and details that were read, and Due those known of so far.
	Done, Due atomic.Int64
	// UID is the run's, once the sink has taken it.
	UID atomic.Pointer[string]
}

// problem words an error for a run's record.
func (c *Collector) problem(url string, err error, otherwise model.Reason) *model.Problem {
	fault := model.AsFault(err, otherwise)
	return &model.Problem{URL: c.Config.Hide(url), Reason: fault.Reason, Message: c.Config.Hide(fault.Message)}
}
