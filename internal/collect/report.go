package collect

import (
	"context"
	"slices"
	"sync"

	"sujip/internal/config"
	"sujip/internal/model"
)

// listedInvalid is how many invalid values of one field are listed as problems.
const listedInvalid = 3

// report builds the Read of one start URL: its tallies and its problems.
type report struct {
	*startURL
	// mu guards what follows while details are read, which is side by side.
	mu      sync.Mutex
	read    model.Read
	invalid map[string]int // values listed as problems, by field
	// The pages that may become evidence: the list's first, one that stood in place of a page, and a detail that lacks a field.
	first, odd, oddDetail *model.Page
	// withFiles holds the batches that wait for saveFiles. Once filesStopped is set, a cause that stops all downloads has been listed.
	withFiles    []model.Batch
	filesStopped bool
}

// stopped reports whether the run's time is up or it was interrupted, and notes that in the read.
func (r *report) stopped(ctx context.Context) bool {
	if ctx.Err() == nil {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if timeout := timedOut(ctx); timeout == nil {
		r.read.Interrupted = true
	} else if problem := r.problem(r.from.URL, timeout, model.Timeout); r.read.Fault == nil {
		r.read.Fault = problem
	} else if *r.read.Fault != *problem && !slices.Contains(r.read.Problems, *problem) {
		r.list(problem)
	}
	return true
}

// fail notes a page that was not read, which makes the read less than whole.
func (r *report) fail(address string, err error) {
	if problem := r.problem(address, err, model.Unreadable); r.read.Fault == nil {
		r.read.Fault = problem
	} else {
		r.list(problem)
	}
}

// note lists a problem that does not decide the verdict.
func (r *report) note(address string, err error) { r.list(r.problem(address, err, model.Unreadable)) }

func (r *report) list(problem *model.Problem) {
	if len(r.read.Problems) < model.MaxProblems {
		r.read.Problems = append(r.read.Problems, *problem)
	}
}

func (r *report) reject(address string, why error) {
	r.read.Tally.Rejected++
	r.note(address, why)
}

// count tallies the fields that get their last value at this stage, and lists the first invalid ones.
func (r *report) count(address string, item model.Item, at stage, unwanted bool) {
	for i := range r.source.Outputs {
		output := &r.source.Outputs[i]
		if stage(output.InDetail) != at || r.countsLater(output) {
			continue
		}
		// What is left out is often of another kind, such as a notice among prices.
		if v := item[output.Name]; v.State != model.Invalid || !unwanted || r.source.Keep[output.Name] != nil {
			r.countValue(&r.read.Tally, address, output.Name, output, v)
		}
	}
	if !unwanted {
		r.countChildren(address, item, at)
	}
}

// countsLater reports whether a field is a file, which is counted once it has been downloaded.
func (r *report) countsLater(output *config.Output) bool { return output.File && r.queue != nil }

// countValue tallies one value. Name is its field as a problem shows it.
func (r *report) countValue(tally *model.Tally, address, name string, output *config.Output, v model.Value) {
	if v.IsSet() && output.Type == model.Text && !output.File {
		if tally.Text.Count(v.Text); tally.Text.Garbled == 1 {
			tally.Text.Seen = r.Config.Hide(tally.Text.Seen)
		}
	}
	if v.State != model.Invalid {
		tally.Count(output.Name, v)
		return
	}
	v.Text = r.Config.Hide(v.Text)
	if tally.Count(output.Name, v); r.invalid[name] < listedInvalid {
		if r.invalid == nil {
			r.invalid = map[string]int{}
		}
		r.invalid[name]++
		r.note(address, model.Faultf(model.InvalidValues, "field `%s`: %q cannot be read: %s", name, model.Excerpt(v.Text), v.Why))
	}
}

// send queues a part of the start URL's items, with its tally so far.
func (r *report) send(batch model.Batch) {
	if len(batch.Records) > 0 && r.source.HasFiles() {
		r.withFiles = append(r.withFiles, batch)
	} else if r.queue != nil {
		r.enqueue(batch)
	}
}

func (r *report) enqueue(batch model.Batch) {
	batch.Target, batch.Tally = r.index, r.read.Tally
	r.branch.sending(&batch)
	r.queue.add(batch)
}
