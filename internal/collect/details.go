package collect

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"sujip/internal/fetch/gate"
	"sujip/internal/model"
)

// maxChallenges is how many bot challenges running it takes to leave a host alone for the rest of the read.
const maxChallenges = 3

// errChallenged stands for the details that were not asked for after maxChallenges.
var errChallenged = errors.New("the host answers with challenges")

// detailStage reads the details of the items that it holds, and sends those on.
type detailStage struct {
	*startURL
	report      *report
	held        []listItem
	listOutline model.Sketch
	// siblings and hostLeft are guarded by the report's mutex.
	siblings map[string]*siblings // by host
	hostLeft bool                 // a host that the gate has left is listed
}

// fetched is what became of one item's detail.
type fetched struct {
	item  model.Item
	page  *model.Page
	looks looks
	err   error
}

// readAll reads the details of the held items. It returns how many `since` left out.
func (d *detailStage) readAll(ctx context.Context, order *order) (older int) {
	held := d.held
	d.held = nil
	// The dates that only details give are passed on in the list's order.
	dates := make([]model.Item, len(held))
	for i := range held {
		held[i].place = i
	}
	slices.SortStableFunc(held, func(a, b listItem) int {
		return cmp.Or(cmp.Compare(d.rank(&a), d.rank(&b)), a.known.Mark.At.Compare(b.known.Mark.At))
	})
	eachHost(d.Config.Network.Concurrency, len(held), func(i int) string { return held[i].detail }, func(host string, indexes []int) {
		d.readHost(ctx, host, held, indexes, func(e *listItem, got fetched) {
			if got.err == nil && d.rules.datedByDetail(e.Item) {
				dates[e.place] = model.Item{d.source.Since.Field: got.item[d.source.Since.Field]}
			}
			if d.settle(e, got) {
				older++
			}
			*e = listItem{} // so that memory follows what is in flight
		})
	})
	for _, item := range dates {
		order.addDates(item)
	}
	return older
}

// readHost calls settle with each of one host's details in order, under the report's mutex.
// The first few wait until enough of them have come to tell what a detail looks like.
func (d *detailStage) readHost(ctx context.Context, host string, held []listItem, indexes []int, settle func(*listItem, fetched)) {
	type result struct {
		listItem *listItem
		fetched
	}
	var (
		challenges atomic.Int32
		waiting    []result
		alike      = d.siblingsOf(host)
	)
	flush := func() {
		defer d.report.saveFiles(ctx)
		d.report.mu.Lock()
		defer d.report.mu.Unlock()
		for _, r := range waiting {
			if r.err == nil {
				r.err = alike.judge(&r.looks)
			}
			settle(r.listItem, r.fetched)
		}
		waiting = nil
	}
	get := func(i int) fetched { return d.get(ctx, &held[i], alike, &challenges) }
	inOrder(d.Config.Network.Pace(host).PerHost, indexes, get, func(i int, got fetched) {
		d.Progress.Done.Add(1)
		if got.err != nil && d.report.stopped(ctx) {
			return
		}
		waiting = append(waiting, result{&held[i], got})
		if got.err != nil && len(waiting) == 1 || alike.meet(&waiting[len(waiting)-1].looks, got.err == nil) {
			flush()
		}
	})
	flush()
	d.report.mu.Lock()
	defer d.report.mu.Unlock()
	if shape := alike.shape(); shape.Host != "" && (d.report.read.Details.Host == "" || host == hostOf(d.from.URL)) {
		d.report.read.Details = shape
	}
}

// rank puts unknown items first, and last those whose details failed before, so that a few that always fail starve no others.
func (d *detailStage) rank(e *listItem) int {
	switch {
	case e.known.Mark.Kind == model.Missed:
		return 2
	case d.isStored(e):
		return 1
	}
	return 0
}

// inOrder calls get for up to width indexes at once, and use with each result in the order of the indexes.
func inOrder[T any](width int, indexes []int, get func(int) T, use func(int, T)) {
	if width <= 1 {
		for _, i := range indexes {
			use(i, get(i))
		}
		return
	}
	results := make(chan chan T, width-1)
	go func() {
		for _, i := range indexes {
			result := make(chan T, 1)
			results <- result
			go func() { result <- get(i) }()
		}
	}()
	for _, i := range indexes {
		use(i, <-<-results)
	}
}

// get fetches an item's detail, unless it is known that there is no point.
func (d *detailStage) get(ctx context.Context, e *listItem, alike *siblings, challenges *atomic.Int32) fetched {
	switch {
	case ctx.Err() != nil:
		return fetched{err: ctx.Err()}
	case e.detail == "":
		return fetched{err: &unasked{model.Faultf(model.FieldEmpty, "%s has no `%s` to fetch its detail from: check that field",
			d.rules.label(e.Item), d.source.Detail.From)}}
	case isGone(e):
		return fetched{err: &unasked{model.Faultf(model.HTTPError, "the page was gone or forbidden on %s, and is asked for again a week later",
			e.known.Mark.At.In(d.source.Timezone).Format(time.DateOnly))}}
	case challenges.Load() >= maxChallenges:
		return fetched{err: errChallenged}
	}
	got, interstitial := d.readDetail(ctx, e, alike)
	if interstitial == model.Challenge {
		challenges.Add(1)
	} else if challenges.Load() < maxChallenges {
		challenges.Store(0)
	}
	if got.err == nil && !d.lacksField(got.item) {
		got.page = nil // it will be no evidence, and may wait for its siblings
	}
	return got
}

// unasked is the fault of a detail that is known to be out of reach with no request.
type unasked struct{ fault *model.Fault }

func (u *unasked) Error() string { return u.fault.Message }
func (u *unasked) Unwrap() error { return u.fault }

// isFinal reports whether a detail is gone or forbidden, so that asking again soon would be no use.
// A page that says "no such item" under a 200 is that only once the user has accepted it.
func (d *detailStage) isFinal(e *listItem, err error) bool {
	if errors.Is(err, errUnlike) {
		return d.Accept || e.known.Mark.Kind == model.Gone
	}
	fault, ok := errors.AsType[*model.Fault](err)
	return ok && !fault.Temporary && (missing(fault) || fault.Reason == model.RobotsDenied || fault.Reason == model.AddressDenied)
}

// settle sends an item on, rejects it, or leaves it for the next run. It reports whether `since` left it out.
func (d *detailStage) settle(e *listItem, got fetched) (older bool) {
	var batch model.Batch
	id, kind := d.markID(e, e.ID()), model.Fetched
	if got.err != nil {
		kind = d.doWithout(&batch, e, &got)
	} else if got.looks.blank {
		kind = model.Missed
	}
	if got.item != nil {
		kind, older = d.finish(&batch, e, got, kind)
	}
	// A plain read needs no mark where its row says as much or there is no row to refresh, unless one must be replaced.
	plain := kind == model.Fetched && d.refresh == nil && e.known.Mark.Kind == "" && (d.source.Mode.SkipsKnown() && !e.late || !d.source.Mode.FindsRows())
	if kind != "" && !plain && (kind != model.LeftOut || d.source.Mode.FindsRows()) {
		batch.Marks = []model.Mark{{ID: id, Kind: kind, At: time.Now()}}
	}
	d.report.send(batch)
	return older
}

// finish counts an item that has all the values that it will get, and adds it to the batch unless it is left out or rejected.
func (d *detailStage) finish(batch *model.Batch, e *listItem, got fetched, kind model.MarkKind) (_ model.MarkKind, older bool) {
	read, wasRead := &d.report.read, got.err == nil
	older = d.rules.older(got.item)
	unwanted := older || wasRead && d.rules.unwanted(got.item, detailed)
	// One blank page that is read on three days is not three items running.
	if wasRead && (!got.looks.blank || e.known.Mark.Kind != model.Missed || !e.known.Stored || !d.source.Mode.SkipsKnown()) {
		d.report.count(e.detail, got.item, detailed, unwanted)
		d.report.oddDetail = cmp.Or(d.report.oddDetail, got.page)
	}
	if got.looks.blank {
		d.markUnread(e, got.item)
	}
	if unwanted {
		if older {
			read.Tally.Older++
		} else {
			read.Tally.Unwanted++
		}
		d.copyItem(got.item, stage(wasRead))
		return model.LeftOut, older
	}
	if why := d.rules.lacks(got.item, detailed); why != nil {
		d.report.reject(e.detail, why)
		if d.keepRow(batch, e.asListed()); kind == model.Fetched {
			kind = ""
		}
		return kind, false
	}
	if e.late {
		e.Key = d.rules.fieldKey(got.item, "")
		d.collisions.add(d.index, e.page, []listItem{{Record: model.Record{Item: got.item}, id: e.Key}})
	}
	if !d.source.Mode.FindsRows() {
		read.Tally.Digest += model.Hash(d.rules.contentKey(got.item))
	}
	if d.source.Mode.SkipsKnown() {
		switch {
		case kind == model.Missed || kind == "" && e.detail != "" && !isGone(e):
			kind, read.MissedTo = model.Missed, max(read.MissedTo, e.page)
		case e.late && e.Refill == nil && (!d.current || e.known.Mark.Kind == model.Missed):
			d.refillAll(e)
		case !e.late && kind == model.Fetched && d.flawed(got.item):
			kind = model.Flawed
		}
	}
	d.copyItem(got.item, listed)
	batch.Records = append(batch.Records, d.record(e, got.item))
	return kind, false
}

// doWithout notes a detail that was not read, and returns its mark. If the item goes on without it, got is given that item.
func (d *detailStage) doWithout(batch *model.Batch, e *listItem, got *fetched) (kind model.MarkKind) {
	d.report.odd, got.item = cmp.Or(d.report.odd, got.page), nil
	_, isUnasked := errors.AsType[*unasked](got.err)
	left, final := errors.Is(got.err, gate.ErrHostLeft), d.isFinal(e, got.err)
	if final {
		kind = model.Gone
	} else if !isUnasked && !left && !errors.Is(got.err, errChallenged) {
		kind = model.Missed
	}
	// A stored row that only wanted filling is no worse off than before.
	required := d.source.Detail.Required && e.Refill == nil
	switch {
	case errors.Is(got.err, errChallenged), left && d.hostLeft: // the cause is listed already
	case !required:
		d.report.note(e.detail, got.err)
	case isUnasked || final:
		d.report.reject(cmp.Or(e.detail, d.from.URL), got.err)
		d.keepRow(batch, e.asListed())
	default:
		d.report.fail(e.detail, got.err)
	}
	if d.hostLeft = d.hostLeft || left; required {
		return kind
	}
	got.item = e.Item
	d.markUnread(e, got.item)
	return kind
}

// markUnread keeps the list's null from blanking what an earlier detail gave, and its short text from replacing the full one.
func (d *detailStage) markUnread(e *listItem, item model.Item) {
	for name := range d.source.Detail.Children {
		item.DropChildren(name)
	}
	for name, inDetail := range d.rules.inDetail {
		if inDetail && (!item[name].IsSet() || e.known.Stored && !slices.Contains(d.rules.needed, name)) {
			item[name] = model.Value{State: model.Unread}
		}
	}
}
