package collect

import (
	"context"
	"errors"
	"net/http"
	"time"

	"sujip/internal/config"
	"sujip/internal/fetch/gate"
	"sujip/internal/model"
)

// saveFiles downloads the files of the batches that wait for that, and sends those on with paths in the place of links.
// The caller must not hold the report's mutex.
func (r *report) saveFiles(ctx context.Context) {
	r.mu.Lock()
	batches := r.withFiles
	r.withFiles = nil
	r.mu.Unlock()
	for _, batch := range batches {
		for i := range batch.Records {
			r.saveRecord(ctx, &batch, &batch.Records[i])
		}
		r.mu.Lock()
		r.enqueue(batch)
		r.mu.Unlock()
	}
}

func (r *report) saveRecord(ctx context.Context, batch *model.Batch, record *model.Record) {
	// A stored row that is only being filled has been counted before.
	counts := record.Refill == nil
	missed := r.saveFields(ctx, r.source, record.Item, func(output *config.Output, v model.Value) {
		if counts {
			r.read.Tally.Count(output.Name, v)
		}
	})
	for i := range r.rules.children {
		c := &r.rules.children[i]
		for _, child := range record.Children[c.Name].Records {
			missed = r.saveFields(ctx, c.Source, child.Item, func(output *config.Output, v model.Value) {
				if counts {
					r.withChildTally(c.Name, func(tally *model.ChildTally) { tally.Count(output.Name, v) })
				}
			}) || missed
		}
	}
	if !r.source.Mode.SkipsKnown() {
		return
	}
	// Only a mark brings `mode: new` back to a stored row. A detail's batch has one record, and may have marked it already.
	mark := model.Mark{ID: record.ID(), Kind: model.Fetched, At: time.Now()}
	marked := r.source.Detail != nil && len(batch.Records) == 1 && len(batch.Marks) == 1
	if marked {
		mark.ID = batch.Marks[0].ID
	}
	if missed {
		r.mu.Lock()
		mark.Kind, r.read.MissedTo = model.Missed, r.read.Pages
		r.mu.Unlock()
	}
	if missed || record.Refill != nil && !marked {
		batch.Marks = append(batch.Marks, mark)
	}
}

// saveFields saves an item's files, and calls count with each field's value under the report's mutex.
// It reports whether one is worth asking for again.
func (r *report) saveFields(ctx context.Context, source *config.Source, item model.Item, count func(*config.Output, model.Value)) (missed bool) {
	for i := range source.Outputs {
		output := &source.Outputs[i]
		if !output.File {
			continue
		}
		v := item[output.Name]
		if v.Extra != nil {
			var again bool
			v, again = r.saveLinks(ctx, output, v.Extra)
			if item[output.Name], missed = v, missed || again; !v.IsSet() {
				item[output.Name] = model.Value{State: v.State}
			}
		}
		r.mu.Lock()
		count(output, v)
		r.mu.Unlock()
	}
	return missed
}

// saveLinks returns a field's path, or its list of them. There, a file that the site does not give is null, so that the others keep their places.
func (r *report) saveLinks(ctx context.Context, output *config.Output, links *model.Extra) (v model.Value, again bool) {
	var list []byte
	some, unread := false, false
	for _, link := range links.Files {
		path, err := r.download(ctx, link, links.Page)
		if v = model.Of(path); err != nil {
			var passing bool
			v, passing = r.withoutFile(ctx, link.URL, err)
			again = again || passing
		}
		list, some, unread = v.AppendJSON(append(list, ','), model.Text), some || v.IsSet(), unread || v.State == model.Unread
	}
	switch {
	case unread:
		return model.Value{State: model.Unread}, again
	case output.Type == model.List && some:
		return model.Of("[" + string(list[1:]) + "]"), again
	}
	return v, again
}

// withoutFile notes a file that was not saved, and returns what stands for it. One that the site will not give is an
// invalid value, which raises doubt once it is the rule. Any other failure makes the read partial.
func (r *report) withoutFile(ctx context.Context, address string, err error) (v model.Value, again bool) {
	if r.stopped(ctx) {
		return model.Value{State: model.Unread}, true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	fault := model.AsFault(err, model.Files)
	gone := missing(fault) || fault.Reason == model.TooLarge || fault.Reason == model.RobotsDenied || fault.Reason == model.AddressDenied
	refused := fault.HTTPStatus == http.StatusUnauthorized || fault.HTTPStatus == http.StatusForbidden || errors.Is(err, errNoFile)
	if (gone || refused) && !fault.Temporary {
		r.note(address, fault)
		return model.Bad(r.Config.Hide(address), r.Config.Hide(fault.Message)), refused
	}
	// What stops all downloads is listed once.
	if general := errors.Is(err, gate.ErrHostLeft) || fault.Reason == model.Files; !general || !r.filesStopped {
		r.fail(address, fault)
		r.filesStopped = r.filesStopped || general
	}
	return model.Value{State: model.Unread}, true
}
