package store

import (
	"context"
	"database/sql"
	"time"

	"sujip/internal/model"
)

// Head is a source's state and the number of its newest run. While it stays the same, so do the source's runs.
type Head struct {
	SourceState
	NewestRun int64
}

// Heads returns the heads of the named sources, and of any others that have run, at one index look-up each.
func (c conn) Heads(ctx context.Context, sources []string) (map[string]Head, error) {
	heads := make(map[string]Head, len(sources))
	err := c.each(ctx, func(rows *sql.Rows) error {
		var head Head
		var newest sql.NullInt64
		err := rows.Scan(append(head.targets(), &newest)...)
		head.NewestRun = newest.Int64
		heads[head.Source] = head
		return err
	}, "SELECT "+sourceColumns+", (SELECT MAX(r.id) FROM sujip_runs r WHERE r.source = s.source) FROM sujip_sources s")
	if err != nil {
		return nil, err
	}
	// A source whose runs all ended before they could take its lease has runs, and no state.
	var stateless []string
	for _, source := range sources {
		if _, ok := heads[source]; !ok {
			stateless = append(stateless, source)
		}
	}
	return heads, inLists(stateless, nil, func(list string, args []any) error {
		return c.each(ctx, func(rows *sql.Rows) error {
			var head Head
			err := rows.Scan(&head.Source, &head.NewestRun)
			heads[head.Source] = head
			return err
		}, "SELECT source, MAX(id) FROM sujip_runs WHERE source IN "+list+" GROUP BY source", args...)
	})
}

// RunMark is a run in brief.
type RunMark struct {
	ID         int64
	Status     model.Status
	Reason     model.Reason
	Items      int
	Started    time.Time
	DurationMS int64
	Undoes     int64 // as in model.Run
	Replay     bool  // as in model.Run
	Warned     bool  // it is `ok`, with a warning
}

// ReadSite is as in model.Run.
func (m RunMark) ReadSite() bool { return m.Undoes == 0 && !m.Replay }

// Ended reports whether the run has its verdict.
func (m RunMark) Ended() bool { return m.Status != model.Running }

// RecentRuns returns a source's last runs, newest first. A run that only found the source busy
// says nothing of its health, and is left out.
func (c conn) RecentRuns(ctx context.Context, source string, limit int) ([]RunMark, error) {
	// Quotes in a problem's text are escaped, so this pattern matches only its reason.
	listing := func(reason model.Reason) string { return `%"reason":"` + string(reason) + `"%` }
	var marks []RunMark
	err := c.each(ctx, func(rows *sql.Rows) error {
		var m RunMark
		err := rows.Scan(&m.ID, &m.Status, &m.Reason, &m.Items, instant{&m.Started}, &m.DurationMS, &m.Undoes, replayUID{&m.Replay}, &m.Warned)
		marks = append(marks, m)
		return err
	}, `SELECT id, status, reason, items, started_ms, duration_ms, undoes, uid,
		CASE WHEN status = ? AND (problems LIKE ? OR problems LIKE ?) THEN 1 ELSE 0 END
		FROM sujip_runs WHERE source = ? AND reason <> ? ORDER BY id DESC`+c.d.limit(limit),
		string(model.OK), listing(model.Stale), listing(model.Gap), source, string(model.AlreadyRunning))
	return marks, err
}

// Run returns the run of that number, or ErrNoRun.
func (c conn) Run(ctx context.Context, id int64) (model.Run, error) {
	return c.runWhere(ctx, "id = ?", id)
}

const (
	// runPageBytes ends a page of runs early, since one run may list thousands of start URLs.
	runPageBytes = 4 << 20
	// runsPerQuery keeps a server from sending many runs that the page has no room for.
	runsPerQuery = 16
)

// Runs returns a page of runs, newest first, and the cursor of the next page or 0.
// An empty source means all, and a cursor of 0 the first page.
func (c conn) Runs(ctx context.Context, source string, cursor int64, limit int) (runs []model.Run, next int64, err error) {
	runs = []model.Run{}
	for size, seen := 0, runsPerQuery; seen == runsPerQuery && next == 0 && err == nil; {
		var where filter
		if source != "" {
			where.add("source = ?", source)
		}
		if cursor != 0 {
			where.add("id < ?", cursor)
		}
		seen = 0
		err = c.each(ctx, func(rows *sql.Rows) error {
			if seen++; len(runs) == limit || size >= runPageBytes {
				next = cursor
				return nil
			}
			var run model.Run
			err := rows.Scan(runTargets(&run)...)
			runs, cursor, size = append(runs, run), run.ID, size+jsonSize(&run)
			return err
		}, "SELECT "+runColumns+" FROM sujip_runs"+where.sql+" ORDER BY id DESC"+c.d.limit(runsPerQuery), where.args...)
	}
	return runs, next, err
}

// jsonSize estimates the bytes of a run's lists. A problem's facts repeat its message.
func jsonSize(run *model.Run) (size int) {
	const names = 50
	for _, start := range run.URLs {
		size += names + len(start.URL)
	}
	for _, problem := range run.Problems {
		size += names + len(problem.URL) + 2*len(problem.Message)
	}
	return size
}
