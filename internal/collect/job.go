package collect

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"sujip/internal/config"
	"sujip/internal/extract"
	"sujip/internal/fetch"
	"sujip/internal/fetch/access"
	"sujip/internal/fetch/gate"
	"sujip/internal/model"
)

// startsPerHost is how many start URLs of one host are read side by side. They share its pace,
// so more would only hold more memory.
const startsPerHost = 8

// job is a source made ready to read: what all its start URLs share.
type job struct {
	*Collector
	Request
	source       *config.Source
	start        *model.Start
	starts       []config.StartURL // one for each of start.Targets
	identities   []startIdentity
	reader       *extract.Reader
	detailReader DetailReader // may be nil
	rules        *rules
	copy         Copy          // nil without an archive
	keeper       keeper        // nil unless pages are kept
	keptDetails  fetch.Fetcher // where details come from in place of the web, or nil
	levels       []*job        // one for each level of `via`
	levelOf      *job          // the source's, if this is one of those

	// These are new for each attempt.
	session    *access.Session
	collisions *collisions
	refresh    *refresh // nil unless the run is one

	histories    model.Histories
	lookupFailed atomic.Bool                 // the database is not asked again
	filesDown    atomic.Pointer[model.Fault] // why no more files are downloaded
	// These count the sample pages so far.
	troubledSamples, otherSamples atomic.Int32
	repairSought                  atomic.Bool
}

// PlanOf returns how a source's items become rows.
func PlanOf(source *config.Source) model.Plan {
	plan := model.Plan{Source: source.Name, Was: source.Was, Table: source.Table, Definition: source.Definition,
		Mode: source.Mode, Key: source.Key, MinItems: source.Expect.MinItems, Fields: map[string]model.FieldPlan{},
		Reader: model.ReaderVersion, CountMayVary: source.Expect.MayVary, Feed: source.Format == config.Feed && source.Pages == nil,
		Levels: levelPlans(source), Children: childPlans(source)}
	for _, output := range source.Outputs {
		if output.Stored {
			plan.Columns = append(plan.Columns, output.Column)
			plan.Fields[output.Name] = model.FieldPlan{Definition: output.Definition, Was: output.Was, MayVary: output.MayVary || output.Position || source.Site != nil && output.Name == "depth", Constant: output.Constant}
		}
		if !output.MayBeEmpty {
			plan.Expected = append(plan.Expected, output.Name)
		}
	}
	return plan
}

// StartURLs returns where a source's lists start, and the source with the columns that `url_sql` adds.
func (c *Collector) StartURLs(ctx context.Context, source *config.Source) ([]config.StartURL, *config.Source, error) {
	if source.URLSQL == "" {
		return source.URLs, source, nil
	}
	starts, columns, err := c.Lookup.StartURLs(ctx, source.URLSQL)
	if err != nil {
		return nil, nil, err
	}
	if starts, err = source.Combine(starts, columns); err != nil {
		return nil, nil, err
	}
	_, targets := c.identifyStarts(source, starts)
	seen, next := model.KeySet{}, 0
	starts = slices.DeleteFunc(starts, func(config.StartURL) bool {
		next++
		return !seen.Add(targets[next-1].ID)
	})
	source, err = source.WithColumns(columns)
	return starts, source, err
}

// prepare also fills in start's plan and targets.
func (c *Collector) prepare(ctx context.Context, source *config.Source, request Request, start *model.Start) (*job, error) {
	starts, source, err := c.StartURLs(ctx, source)
	if err != nil {
		return nil, err
	}
	if len(source.Command) > 0 || source.External {
		starts = []config.StartURL{{URL: "command:" + source.Name}}
	}
	reader, err := extract.New(source.OfPages())
	if err != nil {
		return nil, err
	}
	j := &job{Collector: c, Request: request, source: source, start: start, starts: starts, reader: reader,
		rules: newRules(source, start.Started, request.Backfill)}
	start.Plan = PlanOf(source)
	if j.identities, start.Targets = c.identifyStarts(source, starts); c.DetailReader != nil && source.Detail != nil {
		j.detailReader = c.DetailReader(source)
	}
	if start.Auto = source.Auto(); request.Scheduled && start.Auto != (model.Bounds{}) {
		j.keepDue(ctx)
	}
	return j, j.prepareLevels()
}

func (j *job) recallHistories(ctx context.Context) {
	var err error
	if j.histories, err = j.Lookup.Histories(ctx, &j.start.Plan); err != nil {
		j.doWithoutLookup(ctx, err)
	}
}

// known returns what is remembered of each record, which is nothing once Lookup has failed.
func (j *job) known(ctx context.Context, records []model.Record) []model.Known {
	if len(records) > 0 && !j.lookupFailed.Load() {
		known, err := j.Lookup.Known(ctx, &j.start.Plan, records)
		if err == nil {
			return known
		}
		j.doWithoutLookup(ctx, err)
	}
	return make([]model.Known, len(records))
}

func (j *job) doWithoutLookup(ctx context.Context, err error) {
	if ctx.Err() == nil && !j.lookupFailed.Swap(true) {
		j.Log.Warn("the database cannot say what is already known, so everything is read", "source", j.source.Name, "error", err)
	}
}

func (j *job) openSession() {
	options := access.Options{Config: j.Config, Source: j.source, Browser: j.Browser, Memory: j.Logins}
	if j.Accept {
		options.AcceptBefore = cmp.Or(j.Asked, j.start.Started)
	}
	j.session = access.New(j.Gate.Session(gate.SessionOptions{
		Source: j.source.Name, IgnoreRobots: j.source.IgnoreRobots != "", Credentials: j.Config.Credentials(j.source), Encoding: j.source.Encoding,
	}), options)
	for _, level := range j.levels {
		level.session, level.keeper = j.session, j.keeper
	}
}

// readAll reads the start URLs side by side, and returns how many requests that took.
func (j *job) readAll(ctx context.Context, queue *batchQueue) ([]model.Read, int) {
	j.openSession()
	j.collisions = newCollisions(j.source, &j.start.Plan)
	j.refresh = j.newRefresh()
	j.Progress.Due.Add(int64(len(j.starts)))
	reads := make([]model.Read, len(j.starts))
	broken := func(i int) bool { return j.histories.Of(j.start.Targets[i]).Broken }
	eachHost(j.Config.Network.Concurrency, len(j.starts), func(i int) string { return j.filled(j.starts[i]).URL }, func(_ string, indexes []int) {
		// The gate leaves a host that keeps refusing, so those that failed last time must not go first.
		late := slices.DeleteFunc(slices.Clone(indexes), func(i int) bool { return !broken(i) })
		eachAtOnce(startsPerHost, append(slices.DeleteFunc(indexes, broken), late...), func(i int) {
			reads[i] = j.startURL(i, queue).readStart(ctx)
		})
	})
	j.refreshStored(ctx, queue, reads)
	for i := range reads {
		reads[i].Collision = j.collisions.of(j, i)
	}
	return reads, j.session.Requests()
}

// eachHost sorts count URLs by host, and calls fn for up to limit hosts at once with the indexes
// of theirs, in order. One host's queue then never stands in the way of another's.
func eachHost(limit, count int, urlAt func(int) string, fn func(host string, indexes []int)) {
	var hosts []string
	byHost := map[string][]int{}
	for i := range count {
		host := hostOf(urlAt(i))
		if byHost[host] = append(byHost[host], i); len(byHost[host]) == 1 {
			hosts = append(hosts, host)
		}
	}
	eachAtOnce(limit, hosts, func(host string) { fn(host, byHost[host]) })
}

// eachAtOnce calls fn with each value, in order, up to limit at once. A lone value is the usual case, and costs no goroutine.
func eachAtOnce[T any](limit int, values []T, fn func(T)) {
	if len(values) == 1 {
		fn(values[0])
		return
	}
	var group errgroup.Group
	group.SetLimit(max(limit, 1))
	for _, value := range values {
		group.Go(func() error {
			fn(value)
			return nil
		})
	}
	_ = group.Wait() // nothing returns an error
}

// hostOf returns "" for what is no URL.
func hostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.ToLower(u.Hostname())
}

// SideBySide returns how many of the sources are best run at once. Those of different hosts spend
// their delays together, while more on one host, or in the browser, would only use up their timeouts.
func SideBySide(sources []*config.Source) int {
	hosts := map[string]bool{}
	for _, source := range sources {
		if len(source.URLs) > 0 && source.Browser == nil {
			hosts[hostOf(source.URLs[0].URL)] = true
		}
	}
	return min(max(len(hosts), 64), 256)
}
