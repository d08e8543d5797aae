package collect

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"sync"
	"time"

	"sujip/internal/config"
	"sujip/internal/fetch/gate"
	"sujip/internal/model"
)

// refresh is the state of a run that fetches the details of stored rows again.
type refresh struct {
	// began is when the refresh that this run carries on was begun, or zero.
	began time.Time

	mu    sync.Mutex
	asked model.KeySet // the details that the lists have led to
}

// newRefresh returns nil if the run is no refresh, or the source has no details that a refresh could change.
func (j *job) newRefresh() *refresh {
	if !j.start.Refresh {
		return nil
	}
	return &refresh{began: j.histories[model.SourceHistory].Refreshing, asked: model.KeySet{}}
}

// refreshes reports whether a source has stored rows whose details a run would otherwise leave alone.
// A snapshot reads all its rows' details anyway, and an appended row is an observation of its own day.
func refreshes(source *config.Source) bool { return source.Detail != nil && source.Mode.StoresEarly() }

// due reports whether a stored row's detail has yet to be fetched again.
func (f *refresh) due(e *listItem) bool {
	return f != nil && !isGone(e) && (f.began.IsZero() || e.known.Mark.Kind == "" || e.known.Mark.Kind == model.Missed || e.known.Mark.At.Before(f.began))
}

// note says that a list has led to a detail.
func (f *refresh) note(address string) {
	if f != nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.asked.Add(model.Key(address))
	}
}

// eachStored calls fn with the source's stored rows as items that wait for their details, a few hundred at a time.
func (j *job) eachStored(ctx context.Context, fn func(context.Context, []listItem) error) error {
	from := j.source.Detail.From
	for after := int64(0); j.storesLinks(); {
		rows, err := j.StoredRows(ctx, &j.start.Plan, after, batchRecords)
		if err != nil || len(rows) == 0 {
			return err
		}
		var items []listItem
		for _, row := range rows {
			if link := row.Values[from]; link.IsSet() && !config.IsMasked(link.Text) {
				items = append(items, j.storedItem(row))
			}
		}
		if err := fn(ctx, items); err != nil {
			return err
		}
		after = rows[len(rows)-1].ID
	}
	return nil
}

// storesLinks reports whether a row says where its detail is.
func (j *job) storesLinks() bool {
	return slices.ContainsFunc(j.start.Plan.Columns, func(c model.Column) bool { return c.Name == j.source.Detail.From })
}

// storedItem lets a row's values stand for those that its list gave.
func (j *job) storedItem(row model.StoredRow) listItem {
	e := listItem{Record: model.Record{Key: row.Key, Item: maps.Clone(row.Values)}, known: model.Known{Stored: true}}
	for _, output := range j.source.Outputs {
		if !output.Stored || output.File || output.InDetail && !output.InList {
			e.Item[output.Name] = model.Value{State: model.Unread}
		}
	}
	e.detail = row.Values[j.source.Detail.From].Text
	// A link that was stored as plain text was relative to its list.
	if ref, err := url.Parse(e.detail); err == nil && !ref.IsAbs() && len(j.starts) > 0 {
		if base, err := url.Parse(j.filled(j.starts[0]).URL); err == nil {
			e.detail = base.ResolveReference(ref).String()
		}
	}
	return e
}

// unreadWithoutList keeps a stored row's item from losing what was made of a helper on its list, which no row holds.
func (s *startURL) unreadWithoutList(item model.Item) {
	if !slices.ContainsFunc(s.source.Outputs, func(o config.Output) bool { return !o.Stored && o.InList }) {
		return
	}
	for _, output := range s.source.Outputs {
		if !item[output.Name].IsSet() {
			item[output.Name] = model.Value{State: model.Unread}
		}
	}
}

// refillDetail lets an item's detail replace the values that its row has from an earlier one, in `mode: new` too.
func (s *startURL) refillDetail(e *listItem) {
	if e.Refill == nil {
		e.Refill = map[string]model.Refill{}
	}
	for _, output := range s.source.Outputs {
		if output.Stored && output.InDetail {
			e.Refill[output.Name] = model.RefillAny
		}
	}
}

// refreshStored fetches the details of the stored rows that the lists did not lead to, and brings the reads up to date.
func (j *job) refreshStored(ctx context.Context, queue *batchQueue, reads []model.Read) {
	f := j.refresh
	if f == nil || len(reads) == 0 {
		return
	}
	// A row goes with a start URL of its own host, which decides where secrets may go.
	byHost, stages := map[string]*detailStage{}, make([]*detailStage, len(reads))
	for i, read := range slices.Backward(reads) {
		s := j.startURL(i, queue)
		l := &detailStage{startURL: s, report: &report{startURL: s, read: read}}
		stages[i] = l
		if host := hostOf(l.from.URL); byHost[host] == nil || l.report.read.Pages > 0 {
			byHost[host] = l
		}
		if byHost[""] == nil || l.report.read.Pages > 0 {
			byHost[""] = l
		}
	}
	if !j.storesLinks() {
		byHost[""].report.note("", model.Faultf(model.FieldEmpty, "only the listed items were refreshed, since `%s` has `store: false` "+
			"and so no row says where its detail is: store that field", j.source.Detail.From))
	}
	whole := true
	err := j.eachStored(ctx, func(ctx context.Context, rows []listItem) error {
		rows = j.dueRows(ctx, rows)
		j.Progress.Due.Add(int64(len(rows)))
		eachHost(j.Config.Network.Concurrency, len(rows), func(i int) string { return rows[i].detail }, func(host string, indexes []int) {
			l := byHost[host]
			if l == nil {
				l = byHost[""]
			}
			if !l.refreshHost(ctx, host, rows, indexes) {
				f.mu.Lock()
				defer f.mu.Unlock()
				whole = false
			}
		})
		return ctx.Err()
	})
	if first := byHost[""].report; !first.stopped(ctx) && err != nil {
		first.fail("", model.Faultf(model.Database, "the stored rows could not be read, so they were not refreshed: %v", err))
	}
	for i, l := range stages {
		if reads[i] = l.report.read; reads[i].Fault != nil || reads[i].Interrupted {
			reads[i].Ending = ""
		}
		reads[i].Refreshed = whole && err == nil
	}
}

// dueRows leaves the rows whose details neither this run nor the one that it carries on has fetched.
func (j *job) dueRows(ctx context.Context, rows []listItem) []listItem {
	rows = slices.DeleteFunc(rows, func(e listItem) bool { return j.refresh.asked.Has(model.Key(e.detail)) })
	records := make([]model.Record, len(rows))
	for i := range rows {
		records[i].Key = rows[i].Key
	}
	for i, known := range j.known(ctx, records) {
		rows[i].known.Mark = known.Mark
	}
	rows = slices.DeleteFunc(rows, func(e listItem) bool { return !j.refresh.due(&e) })
	// Those that failed before go last, so that they cannot make the gate leave their host before the others are done.
	missed := func(e listItem) bool { return e.known.Mark.Kind == model.Missed }
	last := slices.DeleteFunc(slices.Clone(rows), func(e listItem) bool { return !missed(e) })
	return append(slices.DeleteFunc(rows, missed), last...)
}

// refreshHost reads one host's details of stored rows. It reports whether each was asked for.
func (d *detailStage) refreshHost(ctx context.Context, host string, rows []listItem, indexes []int) (whole bool) {
	if d.report.read.Pages == 0 { // the site has refused its list, or is down
		return false
	}
	whole = true
	d.readHost(ctx, host, rows, indexes, func(e *listItem, got fetched) {
		mark := model.Mark{ID: e.Key, Kind: model.Fetched, At: time.Now()}
		var batch model.Batch
		switch left := errors.Is(got.err, gate.ErrHostLeft) || errors.Is(got.err, errChallenged); {
		case left:
			if whole = false; !d.hostLeft {
				d.report.fail(e.detail, got.err)
			}
			d.hostLeft = true
			return
		case got.err == nil:
			d.unreadWithoutList(got.item)
			if d.report.count(e.detail, got.item, detailed, false); got.looks.blank {
				d.markUnread(e, got.item)
			}
			d.refillDetail(e)
			batch.Records = []model.Record{d.record(e, got.item)}
		case d.isFinal(e, got.err) || errors.Is(got.err, errUnlike):
			// An item that has left the list may well have left the site.
			mark.Kind = model.Gone
			d.report.note(e.detail, model.Faultf(model.AsFault(got.err, model.HTTPError).Reason, "the item's page is gone, so its row stays as it is"))
		default:
			mark.Kind = model.Missed
			d.report.fail(e.detail, got.err)
		}
		batch.Marks = []model.Mark{mark}
		d.report.send(batch)
	})
	return whole
}
