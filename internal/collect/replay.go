package collect

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"sujip/internal/config"
	"sujip/internal/fetch/warc"
	"sujip/internal/model"
)

// rememberedPages is for how many list pages a replay knows that it has read their bodies already.
const rememberedPages = 100_000

// Replay reads a source's kept pages under today's fields, the newest first, and gives each item once. It makes no request.
type Replay struct {
	*job
	Start *model.Start
	// Pages counts the list pages and details that were read, and Empty the list pages that gave no item.
	Pages, Empty int

	since   time.Time
	kept    *warc.Reader
	today   *model.KeptRun
	apart   map[string]string // of today's start URLs, by their IDs
	places  map[string]int    // and their order, from 1
	report  *report
	details *detailStage
	index   *keptDetails

	seen, read model.KeySet // the ids of items, and the list pages
	put        func([]model.Replayed) error
	waiting    []model.Replayed
	bytes      int
}

// Replay makes ready to read the pages that a source has kept since a time, which may be zero.
func (c *Collector) Replay(ctx context.Context, source *config.Source, since time.Time, request Request) (*Replay, error) {
	request.Progress = cmp.Or(request.Progress, new(Progress))
	start := &model.Start{UID: model.ReplayPrefix + rand.Text(), Started: time.Now(), Accept: request.Accept}
	j, err := c.prepare(ctx, source, request, start)
	if err != nil {
		return nil, err
	}
	r := &Replay{job: j, Start: start, since: since, today: keptRunOf(j.source, start),
		apart: map[string]string{}, places: map[string]int{}, seen: model.KeySet{}, read: model.KeySet{}}
	for i, target := range start.Targets {
		r.apart[target.ID], r.places[target.ID] = j.identities[i].apart, i+1
	}
	// All pages are judged together, since a row's newest page may be of a start URL that has long left the config.
	start.Targets = []model.Target{{ID: "replay", URL: c.Config.Hide(c.Kept.Store.URL(source.Name))}}
	r.report = &report{startURL: &startURL{job: j}}
	r.details = &detailStage{startURL: r.report.startURL, report: r.report}
	return r, r.List(ctx)
}

// List looks for the kept pages again. Under the source's lease, that finds those of a run which has just ended.
func (r *Replay) List(ctx context.Context) (err error) {
	r.kept, err = r.Kept.Read(ctx, r.source.Name)
	return err
}

// renameFields gives a kept run's fields today's names. A new name is no edit, so it must not bring back
// the values that were undone or the rows that were deleted.
func (r *Replay) renameFields(run *model.KeptRun) {
	former := map[string]string{}
	for _, output := range r.source.Outputs {
		if then := run.Fields[output.Was]; then != "" && run.Fields[output.Name] == "" {
			former[output.Name], run.Fields[output.Name] = output.Was, then
		}
	}
	if len(former) > 0 && run.Selection == selectionOf(r.source, r.Start, former) {
		run.Selection = r.today.Selection
	}
}

// Runs returns the runs whose pages are read, the newest first.
func (r *Replay) Runs() []*model.KeptRun {
	return slices.DeleteFunc(slices.Clone(r.kept.Runs), func(run *model.KeptRun) bool { return run.Started.Before(r.since) })
}

// InDetail reports whether a field's value may come from an item's detail.
func (r *Replay) InDetail(field string) bool { return r.rules.inDetail[field] }

// Read calls put with the items, a few hundred at a time. A kept page that cannot be loaded is the Read's fault.
func (r *Replay) Read(ctx context.Context, put func([]model.Replayed) error) (*model.Read, error) {
	runs, findsRows := r.Runs(), r.source.Mode.FindsRows()
	r.put, r.index = put, newKeptDetails(r.job, r.kept)
	r.keptDetails = r.index
	r.Progress.Due.Add(int64(len(runs)))
	if r.source.Detail != nil && findsRows {
		// A known item's detail may be far older than the last list that shows it.
		for _, run := range runs {
			r.scan(ctx, run, r.index.add)
		}
	}
	for _, run := range runs {
		if err := r.readRun(ctx, run); err != nil {
			return nil, err
		}
		r.Progress.Done.Add(1)
	}
	if r.source.Detail != nil && findsRows && r.index.unused() {
		if err := r.eachStored(ctx, r.readUnlisted); err != nil {
			return nil, err
		}
	}
	read := &r.report.read
	read.Pages, read.Ending = max(r.Pages, 1), model.Whole
	read.Hint = "today's `items` and key find none on the kept pages: check them with `sujip try`"
	return read, cmp.Or(ctx.Err(), r.flush())
}

func (r *Replay) scan(ctx context.Context, run *model.KeptRun, fn func(warc.Entry)) {
	defer r.renameFields(run) // it is the scan that reads them
	if err := r.kept.Scan(ctx, run, fn); err != nil && ctx.Err() == nil {
		if problem := r.report.problem("", err, model.Archive); r.report.read.Fault == nil ||
			*r.report.read.Fault != *problem && !slices.Contains(r.report.read.Problems, *problem) {
			r.report.fail("", model.AsFault(err, model.Archive))
		}
	}
}

// readRun reads one run's list pages in the order in which their items counted then.
func (r *Replay) readRun(ctx context.Context, run *model.KeptRun) error {
	if r.source.Format == config.WholeSite {
		return r.readSiteRun(ctx, run)
	}
	observes := !r.source.Mode.FindsRows()
	if observes { // each run's items are rows of their own
		r.seen = model.KeySet{}
		r.index.reset()
	}
	var lists []warc.Entry
	r.scan(ctx, run, func(entry warc.Entry) {
		if entry.List != nil {
			lists = append(lists, entry)
		} else if observes {
			r.index.add(entry)
		}
	})
	// Of a page that was asked for twice, the second answer is the one that counted.
	slices.SortFunc(lists, func(a, b warc.Entry) int {
		return cmp.Or(r.places[a.List.Start]-r.places[b.List.Start], strings.Compare(a.List.Start, b.List.Start),
			a.List.Earlier-b.List.Earlier, a.List.Before-b.List.Before, b.Fetched.Compare(a.Fetched))
	})
	r.rules = newRules(r.source, run.Started, false)
	r.Progress.Due.Add(int64(len(lists)))
	var twins *itemStage
	for i, entry := range lists {
		if i == 0 || entry.List.Start != lists[i-1].List.Start {
			twins = r.twinStage(run, entry.List.Start)
		}
		if len(r.read) >= rememberedPages {
			clear(r.read)
		}
		if twins != nil || r.read.Add(model.Key(entry.Body, entry.List.Start, entry.List.Address, entry.Asked)) {
			if err := r.readList(ctx, entry, twins); err != nil {
				return err
			}
		}
		r.Progress.Done.Add(1)
	}
	return ctx.Err()
}

// twinStage returns what gives identical items the keys that they got in a kept run, or nil where they are one row.
func (r *Replay) twinStage(run *model.KeptRun, target string) *itemStage {
	if !r.source.Mode.KeepsIdentical(r.source.Key) {
		return nil
	}
	s := &startURL{job: &job{Request: Request{Progress: new(Progress)}, source: r.source, rules: r.rules,
		start: &model.Start{UID: run.UID, Targets: []model.Target{{ID: target}}}}}
	return &itemStage{startURL: s, report: &report{startURL: s}, seen: model.KeySet{}}
}

func (r *Replay) readList(ctx context.Context, entry warc.Entry, twins *itemStage) error {
	kept, err := r.kept.Load(ctx, entry.Location, int64(r.Config.Network.MaxBody))
	if err != nil {
		r.report.fail(entry.Asked, model.AsFault(err, model.Archive))
		return ctx.Err()
	}
	r.Pages++
	if twins != nil {
		twins.report.read.Tally.Items = entry.List.Earlier + entry.List.Before
	}
	// A page from before a redesign, or an error page, has no items that today's fields find, which is no fault of theirs.
	empty := true
	unreadable := r.eachPart(r.revealed(kept), r.apart[entry.List.Start], func(page *listPage, listItems []listItem) bool {
		if empty = empty && !slices.ContainsFunc(listItems, func(e listItem) bool { return e.rejected == nil }); empty {
			return true
		}
		if r.source.Detail != nil && r.details.listOutline == nil {
			r.details.listOutline = page.parsed.Outline()
		}
		if twins != nil {
			listItems = twins.distinct(listItems, false)
		}
		err = r.takeItems(ctx, entry, page, listItems)
		return err == nil
	})
	if unreadable != nil {
		r.report.note(entry.Asked, model.Faultf(model.Unreadable, "the page of %s cannot be read: %v", entry.Fetched.In(r.source.Timezone).Format(time.DateTime), unreadable))
	} else if empty {
		r.Empty++
	}
	return err
}

// takeItems sends on those of a list's items that no newer page has given.
func (r *Replay) takeItems(ctx context.Context, entry warc.Entry, page *listPage, listItems []listItem) error {
	var held []listItem
	for _, e := range listItems {
		switch {
		case !r.seen.Add(e.ID()):
		case e.rejected != nil:
			if !r.rules.older(e.Item) && !r.rules.unwanted(e.Item, listed) {
				r.report.reject(entry.Asked, e.rejected)
			}
		default:
			r.report.count(entry.Asked, e.Item, listed, r.rules.older(e.Item) || r.rules.unwanted(e.Item, listed))
			if r.source.Detail != nil {
				e.detail = detailURL(page.page, e.Item[r.source.Detail.From])
			}
			held = append(held, e)
		}
	}
	return r.complete(ctx, held, entry.Run())
}

// readUnlisted reads the kept details of stored rows that no kept list gives, such as those that `run --refresh` fetched.
func (r *Replay) readUnlisted(ctx context.Context, rows []listItem) error {
	return r.complete(ctx, slices.DeleteFunc(rows, func(e listItem) bool { return !r.index.awaits(e.detail) || !r.seen.Add(e.Key) }), nil)
}

// complete adds their kept details to the items of a list, which is nil for stored rows, and sends them on.
func (r *Replay) complete(ctx context.Context, held []listItem, list *model.KeptRun) error {
	items := make([]model.Replayed, len(held))
	var fetchable []int
	for i := range held {
		held[i].place, items[i].List = i, list
		if items[i].Detail = r.index.use(held[i].detail); items[i].Detail != nil {
			fetchable = append(fetchable, i)
		}
	}
	for len(fetchable) > 0 {
		fetchable = r.readDetails(ctx, held, items, fetchable)
	}
	for i := range held {
		e, item := &held[i], items[i]
		item.Incomplete = r.source.Detail != nil && r.source.Detail.Required && item.Detail == nil
		item.LeftOut = r.rules.older(e.Item) || r.rules.unwanted(e.Item, stage(item.Detail != nil))
		item.Reselected = list != nil && list.Selection != r.today.Selection
		if e.late && item.Detail != nil {
			if e.Key = r.rules.fieldKey(e.Item, ""); !r.seen.Add(e.Key) {
				continue
			}
		} else if item.Detail == nil && (e.late || list == nil) {
			continue
		}
		item.Record = r.report.record(e, e.Item)
		if err := r.add(item); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// unreadFiles leaves the stored paths of files as they are, since a page only has their links.
func unreadFiles(source *config.Source, item model.Item) {
	for _, output := range source.Outputs {
		if output.File {
			item[output.Name] = model.Value{State: model.Unread}
		}
	}
}

func (r *Replay) add(item model.Replayed) error {
	unreadFiles(r.source, item.Item)
	for _, output := range r.source.Outputs {
		// Reading a detail drops what was unread, but it cannot tell what a level passed down.
		if _, known := item.Item[output.Name]; output.InVia && !known {
			item.Item[output.Name] = model.Value{State: model.Unread}
		}
	}
	for _, child := range r.source.ChildSources() {
		for _, record := range item.Children[child.Name].Records {
			unreadFiles(child.Source, record.Item)
		}
	}
	r.bytes += item.Size()
	for name, v := range item.Item {
		// The page no longer says what the value was.
		if strings.Contains(v.Text, config.Concealed) {
			item.Item[name], item.Incomplete = model.Value{State: model.Unread}, item.Incomplete || slices.Contains(r.rules.needed, name)
		}
	}
	r.report.read.Tally.Items++
	r.Progress.Items.Add(1)
	if r.waiting = append(r.waiting, item); len(r.waiting) < batchRecords && r.bytes < batchBytes {
		return nil
	}
	return r.flush()
}

func (r *Replay) flush() error {
	items := r.waiting
	if r.waiting, r.bytes = nil, 0; len(items) == 0 {
		return nil
	}
	return r.put(items)
}
