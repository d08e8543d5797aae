// Package crawler is the collecting half of a run on several machines: it publishes what collect reads.
package crawler

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/stream"
	"sujip/internal/verdict"
)

// The statuses of a run that has been handed on. They are never stored: the verdict is the loader's.
const (
	Queued    model.Status = "queued"    // for a worker
	Published model.Status = "published" // all of it was read
)

// Crawler collects sources and publishes their runs. It is safe for concurrent use.
type Crawler struct {
	client    *stream.Client
	config    *config.Config
	collector *collect.Collector
	runs      sync.Map // of *Announced, by source
}

// New returns a Crawler made of a collector's parts, less its sink.
func New(client *stream.Client, options collect.Options) *Crawler {
	c := &Crawler{client: client, config: options.Config}
	options.Sink = sink{c}
	c.collector = collect.New(options)
	return c
}

// Announced is a run that holds its source, and that loaders wait for.
type Announced struct {
	crawler *Crawler
	source  *config.Source
	lease   stream.Lease
	task    string // the id of the message in crawl:tasks that asked for it
	rows    int
	ended   bool
}

// Announce takes a source's lease and tells the loaders. If the run never follows, they close it
// as interrupted once this process has ended.
func (c *Crawler) Announce(ctx context.Context, source *config.Source) (*Announced, error) {
	run := &Announced{crawler: c, source: source, lease: c.client.CrawlLease(source.Name, rand.Text())}
	if _, busy := c.runs.LoadOrStore(source.Name, run); busy {
		return nil, stream.ErrAlreadyRunning
	}
	if err := run.lease.Take(ctx); err != nil {
		c.runs.Delete(source.Name)
		return nil, err
	}
	start := &model.Start{Plan: collect.PlanOf(source), Started: time.Now()}
	if err := run.lease.PublishStart(ctx, stream.KindAnnounce, start); err != nil {
		run.free(ctx)
		return nil, err
	}
	return run, nil
}

func (a *Announced) free(ctx context.Context) {
	a.lease.Free(ctx)
	a.crawler.runs.Delete(a.source.Name)
}

// Run collects the source, and frees it. Its record has no verdict: a whole read is Published.
func (a *Announced) Run(ctx context.Context, request collect.Request) model.Run {
	defer a.free(ctx)
	ctx, cancel := context.WithCancel(ctx)
	var guard sync.WaitGroup
	defer guard.Wait()
	defer cancel()
	guard.Go(func() {
		// A run that can no longer be published must stop troubling the site.
		for stream.Sleep(ctx, 2*stream.BeatEvery) && !a.lease.Lost(ctx) {
		}
		cancel()
	})
	a.crawler.awaitRows(ctx, a.source)
	return a.crawler.collector.Run(ctx, a.source, request)
}

// sink is the Crawler as its collector sees it.
type sink struct{ *Crawler }

func (s sink) run(start *model.Start) *Announced {
	run, _ := s.runs.Load(start.Plan.Source)
	return run.(*Announced)
}

func (s sink) Begin(ctx context.Context, start *model.Start) error {
	return s.run(start).lease.PublishStart(ctx, stream.KindStart, start)
}

func (s sink) Put(ctx context.Context, start *model.Start, batches []model.Batch) error {
	run, rows := s.run(start), 0
	for _, batch := range batches {
		if err := run.lease.PublishBatch(ctx, start.Plan.Columns, batch); err != nil {
			return err
		}
		rows += len(batch.Records)
	}
	run.rows += rows
	return nil
}

func (s sink) End(ctx context.Context, start *model.Start, outcome *model.Outcome) (model.Run, error) {
	run, record := s.run(start), unjudged(start, outcome)
	task := run.task
	if record.Status == model.Interrupted {
		task = "" // it goes to another worker
	}
	return record, run.lease.PublishEnd(ctx, outcome, run.rows, task)
}

func (s sink) Release(start *model.Start, ended bool) { s.run(start).ended = ended }

// unjudged returns what a crawler can say of a run: which of its pages were read.
func unjudged(start *model.Start, outcome *model.Outcome) model.Run {
	run := outcome.Record(start)
	if outcome.Fault != nil {
		return run
	}
	run.Status = Published
	var verdicts []verdict.Verdict
	for i, read := range outcome.Reads {
		v := verdict.Verdict{Status: Published}
		// Whether any other end is the list's real one is the loader's question.
		if read.Fault == nil && read.End != nil && read.End.Kind == model.BrokenOff && !start.Accept {
			read.Fault = &model.Problem{URL: read.End.URL, Reason: model.CutShort, Message: "a page of the list broke off in the middle: crawl it again"}
		}
		if read.Fault != nil || read.Interrupted {
			v = verdict.Judge(&verdict.Case{Plan: &start.Plan, Read: &read, Accept: true})
		}
		if read.Fault != nil {
			run.AddProblem(*read.Fault)
		}
		verdicts = append(verdicts, v)
		run.Items, run.Rejected = run.Items+read.Tally.Items, run.Rejected+read.Tally.Rejected
		run.URLs = append(run.URLs, model.URLRun{URL: start.Targets[i].URL, Status: v.Status, Reason: v.Reason, Items: read.Tally.Items})
	}
	for _, read := range outcome.Reads {
		for _, problem := range read.Problems {
			run.AddProblem(problem)
		}
	}
	if len(verdicts) > 0 {
		run.Status, run.Reason = verdict.Overall(verdicts)
	}
	run.Unarchived(outcome.Unarchived)
	return run
}

// Exclusive returns a sink whose runs also hold their sources in Redis, so that a run which goes
// straight into the database never overlaps a crawler's.
func Exclusive(client *stream.Client, sink collect.Sink) collect.Sink { return exclusive{sink, client} }

type exclusive struct {
	collect.Sink
	client *stream.Client
}

func (e exclusive) Begin(ctx context.Context, start *model.Start) error {
	if err := e.client.CrawlLease(start.Plan.Source, start.UID).Take(ctx); err != nil {
		return err
	}
	return e.Sink.Begin(ctx, start)
}

func (e exclusive) Release(start *model.Start, ended bool) {
	e.Sink.Release(start, ended)
	e.client.CrawlLease(start.Plan.Source, start.UID).Free(context.Background())
}
