// Package loader is the storing half of a run on several machines: it gives ingest what has been published.
// Its state is the pending messages and the database alone. A message is acknowledged after the commit
// that makes it needless, and every step can be repeated.
package loader

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/ingest"
	"sujip/internal/model"
	"sujip/internal/store"
	"sujip/internal/stream"
)

const (
	pollEvery    = 100 * time.Millisecond
	longestPause = 5 * time.Second
	// lookAgain is how soon a source that is waiting for something is looked at again, if nothing new comes.
	lookAgain = time.Second
	trimEvery = time.Second
	// lastScan is the time for the last scan, within the 5 s that a stopped process has.
	lastScan = 3 * time.Second
	// sourcesAtOnce bounds a loader's memory and its transactions.
	sourcesAtOnce  = 4
	sourcesPerScan = 256
)

// Options is how a loader is set up.
type Options struct {
	Config *config.Config
	// Open opens the database. It is called until it succeeds.
	Open func(context.Context) (*store.Store, error)
	// Archive, if set, takes a copy of other programs' records. Crawlers archive their own.
	Archive func(context.Context, *model.Start) collect.Copy
	// Closed is called with each run that this loader closes, from several goroutines.
	Closed func(model.Run)
	// Idle is the silence that means that nothing more is coming. With Follow the loader stays all the same.
	Idle   time.Duration
	Follow bool
	// ClaimAfter is how long another consumer or loader may be silent before its work is taken over.
	ClaimAfter time.Duration
	// Accept names the external sources whose batches are taken as the new normal.
	Accept []string
}

type loader struct {
	Options
	client *stream.Client
	db     *store.Store
	ingest *ingest.Ingester
	dead   atomic.Int64
	slots  chan struct{} // one for each source at work

	// What follows belongs to the goroutine of Run.
	round              int
	known              map[string]map[stream.ID]*header // by stream
	sources            map[string]*sourceLoader
	working            int
	finished           chan *sourceLoader
	redisDown, dbDown  stream.Outage
	lastWork, lastTrim time.Time
	waiting            []string
}

// Report is what a loader left behind.
type Report struct {
	Dead       int      // messages that it moved to crawl:dlq
	Incomplete []string // sources with a run that is announced and not stored
	Err        error    // the outage that was going on at the end
}

// Run loads until ctx ends or, without Follow, until there has been nothing to do for Idle.
func Run(ctx context.Context, client *stream.Client, options Options) Report {
	l := &loader{Options: options, client: client, sources: map[string]*sourceLoader{},
		slots: make(chan struct{}, sourcesAtOnce), finished: make(chan *sourceLoader, sourcesPerScan),
		known:     map[string]map[stream.ID]*header{stream.Records: {}, stream.Completed: {}},
		redisDown: stream.Outage{Log: client.Log, Of: "Redis"}, dbDown: stream.Outage{Log: client.Log, Of: "the database"}}
	l.lastWork = time.Now()
	for ctx.Err() == nil {
		began := time.Now()
		if v := l.look(ctx); v != nil && v.open != nil {
			l.dispatch(ctx, v)
		}
		if time.Since(l.lastTrim) >= trimEvery {
			l.trim(ctx)
		}
		if l.over() {
			break
		}
		// The servers are asked less often when a long backlog makes a scan slow, and when nothing happens.
		l.wait(ctx, time.After(max(pollEvery, min(5*time.Since(began), longestPause), min(time.Since(l.lastWork)/20, lookAgain))))
	}
	for l.working > 0 {
		l.takeBack(ctx, <-l.finished)
	}

	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastScan)
	defer cancel()
	// What was under way when the time ran out may have been finished.
	if ctx.Err() != nil && l.redisDown.Err == nil && l.look(last) == nil && l.redisDown.Err == nil {
		l.redisDown.Err = errors.New("the servers did not answer in time")
	}
	l.trim(last)
	return Report{Dead: int(l.dead.Load()), Incomplete: l.waiting, Err: cmp.Or(l.dbDown.Err, l.redisDown.Err)}
}

// wait ends early when the last source has finished, since more may have come meanwhile.
func (l *loader) wait(ctx context.Context, pause <-chan time.Time) {
	for {
		select {
		case s := <-l.finished:
			if l.takeBack(ctx, s); l.working > 0 {
				continue
			}
		case <-pause:
		case <-ctx.Done():
		}
		return
	}
}

// over reports whether there is nothing more to wait for. Entries wait for the database for as long
// as it takes, but a Redis that stays away has none to show.
func (l *loader) over() bool {
	if l.Follow || l.working > 0 {
		return false
	}
	if l.redisDown.Err != nil {
		return time.Since(l.redisDown.Since) >= max(l.Idle, stream.MaxOutage)
	}
	return len(l.waiting) == 0 && time.Since(l.lastWork) >= l.Idle
}

// look scans the database and the streams. Without the database, the scan has no open runs.
func (l *loader) look(ctx context.Context) *scan {
	open, err := l.openRuns(ctx)
	if err != nil && (ctx.Err() == nil || l.dbDown.Err == nil && l.db == nil) {
		l.dbDown.Note(err)
	}
	v, redisErr := l.scanRedis(ctx, open)
	if ctx.Err() == nil {
		l.redisDown.Note(stream.Explain(redisErr))
	}
	if redisErr != nil {
		return nil
	}
	l.waiting = slices.Concat(slices.Collect(maps.Keys(v.headers)), slices.Collect(maps.Keys(v.withheld)), slices.Collect(maps.Keys(open)))
	slices.Sort(l.waiting)
	if l.waiting = slices.Compact(l.waiting); v.news || len(l.waiting) > 0 {
		l.lastWork = time.Now()
	}
	maps.DeleteFunc(l.sources, func(source string, s *sourceLoader) bool {
		_, needed := slices.BinarySearch(l.waiting, source)
		return !needed && !s.busy
	})
	// A database that can be read may still refuse to be written, which only a source's loader finds out.
	if err == nil && !slices.ContainsFunc(l.waiting, func(source string) bool { return l.sources[source] != nil && l.sources[source].stalled }) {
		l.dbDown.Note(nil)
	}
	return v
}

func (l *loader) openRuns(ctx context.Context) (map[string]string, error) {
	if l.db == nil {
		db, err := l.Open(ctx)
		if err != nil {
			return nil, err
		}
		l.db, l.ingest = db, ingest.New(db, l.Config, l.client.Log)
	}
	return l.db.StreamedRuns(ctx)
}

// dispatch sets to work on the sources that have some, those that were looked at longest ago first.
func (l *loader) dispatch(ctx context.Context, v *scan) {
	var due []*sourceLoader
	for _, source := range l.waiting {
		if l.sources[source] == nil {
			l.sources[source] = &sourceLoader{loader: l, source: source}
		}
		if s := l.sources[source]; s.due(v) {
			due = append(due, s)
		}
	}
	slices.SortStableFunc(due, func(a, b *sourceLoader) int { return a.lastTried.Compare(b.lastTried) })
	// More are started than can work at once, so that one scan serves many small runs.
	for _, s := range due[:min(len(due), cap(l.finished)-l.working)] {
		s.busy, s.scan = true, v
		l.working++
		go func() {
			l.slots <- struct{}{}
			s.err = s.work(ctx)
			<-l.slots
			l.finished <- s
		}()
	}
}

// takeBack notes the result of a source that has done what it could.
func (l *loader) takeBack(ctx context.Context, s *sourceLoader) {
	l.working--
	s.busy, s.lastTried = false, time.Now()
	_, s.stalled = errors.AsType[outageError](s.err)
	switch {
	case s.err == nil || ctx.Err() != nil:
	case s.stalled:
		l.dbDown.Note(s.err)
	default:
		l.client.Log.Debug("the source will be looked at again", "source", s.source, "error", s.err)
	}
}

func (l *loader) trim(ctx context.Context) {
	if l.lastTrim = time.Now(); l.redisDown.Err != nil {
		return
	}
	for _, name := range []string{stream.Records, stream.Completed} {
		if err := l.client.Trim(ctx, name); err != nil {
			l.client.Log.Debug("the stream was not trimmed", "stream", name, "error", err)
		}
	}
}
