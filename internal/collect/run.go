package collect

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"sujip/internal/config"
	"sujip/internal/fetch/warc"
	"sujip/internal/model"
)

// run is one run of one source, over all its attempts.
type run struct {
	*Collector
	request  Request
	job      *job // nil if the source could not be prepared
	start    *model.Start
	outcome  model.Outcome
	recorder *warc.Recorder // nil unless its pages are kept
}

// Run collects a source and returns the run's record. When ctx ends, what is in hand is still stored.
func (c *Collector) Run(ctx context.Context, source *config.Source, request Request) model.Run {
	request.Timeout = cmp.Or(request.Timeout, source.Timeout)
	request.Progress = cmp.Or(request.Progress, new(Progress))
	r := &run{Collector: c, request: request,
		start:   &model.Start{UID: rand.Text(), Plan: PlanOf(source), Started: time.Now(), Accept: request.Accept, Refresh: request.Refresh && refreshes(source)},
		outcome: model.Outcome{Attempts: 1, Retries: *cmp.Or(request.Retries, &source.RunRetries)},
	}
	if err := r.collect(ctx, source); err != nil {
		r.outcome.Fault = c.problem("", err, model.Database)
	}
	r.outcome.Unarchived = r.closeCopy(ctx)
	r.endKeeping()
	record, ended := r.end(ctx)
	c.Sink.Release(r.start, ended)
	return record
}

// collect returns what stopped the source as a whole.
func (r *run) collect(ctx context.Context, source *config.Source) error {
	if source.Terms != nil && !source.Terms.Allowed {
		_, r.start.Targets = r.identifyStarts(source, source.URLs)
		return model.Faultf(model.Terms, "`terms.allowed` is false, so nothing is fetched")
	}
	err := r.persist(ctx, func() (err error) {
		r.job, err = r.prepare(ctx, source, r.request, r.start)
		return err
	})
	if err != nil {
		return err
	}
	// A write that has begun is finished whatever happens, but the wait for a table's lock ends with the timeout.
	waiting, cancel := context.WithTimeout(ctx, r.request.Timeout)
	defer cancel()
	if err := r.persist(ctx, func() error { return r.Sink.Begin(model.Detach(waiting), r.start) }); err != nil {
		return err
	}
	r.request.Progress.UID.Store(&r.start.UID)
	// Read under the lease, so that no other run changes them meanwhile.
	r.job.recallHistories(ctx)
	r.beginKeeping(ctx, source)
	if r.Archive != nil {
		r.job.copy = r.Archive(ctx, r.start)
	}
	for {
		if err := r.attempt(ctx); err != nil || !nothingRead(r.outcome.Reads) || !r.again(ctx) {
			return err
		}
	}
}

// attempt reads every start URL once. Its error is the sink's.
func (r *run) attempt(ctx context.Context) error {
	limit := r.request.Timeout
	reading, cancel := context.WithTimeoutCause(ctx, limit, model.Faultf(model.Timeout,
		"the source was not done after %s: raise `timeout`, or lower `pages.max`", limit))
	defer cancel()

	queue := newBatchQueue(r.admission, r.outcome.Batches, func(batches []model.Batch) error {
		err := r.persist(ctx, func() error { return r.Sink.Put(model.Detach(reading), r.start, batches) })
		if err != nil {
			cancel()
		}
		return err
	})
	reads, requests := r.job.readAll(reading, queue)
	batches, err := queue.close()
	r.outcome.Reads, r.outcome.Batches = reads, batches
	r.outcome.Requests += requests
	return err
}

// nothingRead reports whether the run would be `failed`. It has then sent no item, so another attempt doubles nothing.
func nothingRead(reads []model.Read) bool {
	return len(reads) > 0 && !slices.ContainsFunc(reads, func(read model.Read) bool {
		return read.Pages > 0 || read.Interrupted || read.Fault == nil || read.Fault.Reason.Status() != model.Failed
	})
}

// persist tries a step again while it fails and the run has retries left.
func (r *run) persist(ctx context.Context, step func() error) error {
	for {
		err := step()
		if err == nil || model.AsFault(err, model.Database).Reason.Status() != model.Failed || !r.again(ctx) {
			return err
		}
	}
}

// again spends a retry, after a pause, and reports whether there was one.
func (r *run) again(ctx context.Context) bool {
	if r.outcome.Retries <= 0 {
		return false
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(min(r.Config.Network.Backoff<<min(r.outcome.Attempts-1, 10), time.Minute)):
		r.outcome.Retries--
		r.outcome.Attempts++
		return true
	}
}

// end has the sink judge the run. If even the failure cannot be stored, the record is the collector's own.
func (r *run) end(ctx context.Context) (record model.Run, ended bool) {
	r.outcome.Finished = time.Now()
	finish := func() (err error) {
		record, err = r.Sink.End(context.WithoutCancel(ctx), r.start, &r.outcome)
		return err
	}
	err := r.persist(ctx, finish)
	if err == nil {
		return record, true
	}
	if r.outcome.Fault == nil {
		r.outcome.Fault = r.problem("", err, model.Database)
		if finish() == nil {
			return record, true
		}
	}
	return r.outcome.Record(r.start), false
}

// Unstarted returns the record of a run that could not begin, such as for want of a database.
func Unstarted(cfg *config.Config, source *config.Source, err error) model.Run {
	c, now := New(Options{Config: cfg}), time.Now()
	outcome := model.Outcome{Attempts: 1, Finished: now, Fault: c.problem("", err, model.Database)}
	_, targets := c.identifyStarts(source, source.URLs)
	return outcome.Record(&model.Start{Plan: PlanOf(source), Targets: targets, Started: now})
}

// timedOut returns the fault if ctx has ended at the source's timeout, and nil if the run was interrupted.
func timedOut(ctx context.Context) (timeout *model.Fault) {
	timeout, _ = errors.AsType[*model.Fault](context.Cause(ctx))
	return timeout
}
