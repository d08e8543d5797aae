package collect

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"sujip/internal/config"
	"sujip/internal/extract"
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
	source *config.Source
	start  *model.Start
	starts []config.StartURL // one for each of start.Targets
	reader *extract.Reader
	rules  *rules
	copy   Copy // nil without an archive

	session   *gate.Session // a new one for each attempt
	histories map[string]model.History
	forgetful atomic.Bool  // Memory has failed, and is not asked again
	evidence  atomic.Int32 // pages kept so far
	mended    atomic.Bool
}

// PlanOf returns how a source's items become rows.
func PlanOf(source *config.Source) model.Plan {
	plan := model.Plan{Source: source.Name, Table: source.Table, Definition: source.Definition,
		Mode: source.Mode, Key: source.Key, MinItems: source.Expect.MinItems}
	for _, output := range source.Outputs {
		if output.Stored {
			plan.Columns = append(plan.Columns, output.Column)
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
	starts, columns, err := c.Memory.StartURLs(ctx, source.URLSQL)
	if err != nil {
		return nil, nil, err
	}
	seen := model.KeySet{}
	starts = slices.DeleteFunc(starts, func(start config.StartURL) bool { return !seen.Add(c.target(start).ID) })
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
	reader, err := extract.New(source)
	if err != nil {
		return nil, err
	}
	start.Plan, start.Targets = PlanOf(source), c.targets(starts)
	return &job{Collector: c, Request: request, source: source, start: start, starts: starts, reader: reader,
		rules: newRules(source, start.Started, request.Backfill)}, nil
}

func (c *Collector) targets(starts []config.StartURL) []model.Target {
	targets := make([]model.Target, len(starts))
	for i, start := range starts {
		targets[i] = c.target(start)
	}
	return targets
}

// target names a start URL without its secrets, so that a new token keeps its history.
func (c *Collector) target(start config.StartURL) model.Target {
	parts := []string{c.Config.Hide(start.URL)}
	for _, name := range slices.Sorted(maps.Keys(start.Set)) {
		parts = append(parts, name, start.Set[name])
	}
	return model.Target{ID: model.Key(parts...), URL: parts[0]}
}

func (j *job) recallHistories(ctx context.Context) {
	var err error
	if j.histories, err = j.Memory.Histories(ctx, j.source.Name); err != nil {
		j.forget(ctx, err)
	}
}

// known returns what is remembered of each record, which is nothing once Memory has failed.
func (j *job) known(ctx context.Context, records []model.Record) []model.Known {
	if len(records) > 0 && !j.forgetful.Load() {
		known, err := j.Memory.Known(ctx, &j.start.Plan, records)
		if err == nil {
			return known
		}
		j.forget(ctx, err)
	}
	return make([]model.Known, len(records))
}

func (j *job) forget(ctx context.Context, err error) {
	if ctx.Err() == nil && !j.forgetful.Swap(true) {
		j.Log.Warn("the database cannot say what is already known, so everything is read", "source", j.source.Name, "error", err)
	}
}

func (j *job) openSession() {
	j.session = j.Gate.Session(gate.Visit{Source: j.source.Name, IgnoreRobots: j.source.IgnoreRobots != "", Credentials: j.Config.Credentials(j.source)})
}

// readAll reads the start URLs side by side, and returns how many requests that took.
func (j *job) readAll(ctx context.Context, out *outbox) ([]model.Read, int) {
	j.openSession()
	j.Progress.Due.Add(int64(len(j.starts)))
	reads := make([]model.Read, len(j.starts))
	eachHost(j.Config.Network.Concurrency, len(j.starts), func(i int) string { return j.starts[i].URL }, func(_ string, indexes []int) {
		var lane errgroup.Group
		lane.SetLimit(startsPerHost)
		for _, i := range indexes {
			lane.Go(func() error {
				reads[i] = j.newWalk(i, out).run(ctx)
				return nil
			})
		}
		_ = lane.Wait() // a walk reports through its Read
	})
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
	var lanes sync.WaitGroup
	free := make(chan struct{}, max(limit, 1))
	for _, host := range hosts {
		free <- struct{}{}
		lanes.Go(func() {
			defer func() { <-free }()
			fn(host, byHost[host])
		})
	}
	lanes.Wait()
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
