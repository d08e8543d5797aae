// Package schedule starts jobs at their times. It goes by the wall clock, so it notices when the
// machine has slept or the clock has been set.
package schedule

import (
	"context"
	"sync"
	"time"

	"sujip/internal/config"
)

const (
	// longestWait bounds how late a jump of the clock is noticed: timers stand still while a machine sleeps.
	longestWait = 10 * time.Second
	// grace is how late a job may start without having missed its time.
	grace = time.Minute
	// correction is the step back past which the clock must have been wrong, so that what ran
	// under it no longer counts. After a smaller step, a daily job does not run a second time.
	correction = 3 * time.Hour
)

// Job is something to start again and again.
type Job struct {
	Name string
	// Spec and Zone are for config.ParseSchedule.
	Spec string
	Zone *time.Location
	// Last is when the job last ran, or zero. It is read only when the job or its schedule is new.
	Last time.Time
	// CatchUp runs the job once if it has never run, or has missed one time or many.
	CatchUp bool
	// Start must not block. It is given the time that was due, which is zero for a job that has never run.
	Start func(due time.Time)
}

// timedJob is a job with its next time.
type timedJob struct {
	Job
	when config.Schedule
	due  time.Time
}

// Scheduler holds jobs. It is safe for concurrent use.
type Scheduler struct {
	now     func() time.Time
	changed chan struct{}

	mu     sync.Mutex
	jobs   []*timedJob
	byName map[string]*timedJob
	seen   time.Time // the clock's last reading
}

// New returns a Scheduler with no jobs.
func New() *Scheduler {
	return &Scheduler{now: func() time.Time { return time.Now().Round(0) }, changed: make(chan struct{}, 1)}
}

// Set replaces the jobs. One that keeps its name and schedule keeps its next time.
func (s *Scheduler) Set(jobs []Job) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.now()
	timed, byName := make([]*timedJob, len(jobs)), make(map[string]*timedJob, len(jobs))
	for i, job := range jobs {
		when, err := config.ParseSchedule(job.Spec, job.Zone)
		if err != nil {
			return err
		}
		e := &timedJob{Job: job, when: when}
		if old := s.byName[job.Name]; old != nil && old.Spec == job.Spec && old.Zone.String() == job.Zone.String() {
			e.due = old.due
		} else {
			e.due = e.first(now)
		}
		timed[i], byName[job.Name] = e, e
	}
	s.jobs, s.byName = timed, byName
	select {
	case s.changed <- struct{}{}:
	default:
	}
	return nil
}

// first returns when a new job is due: in the past if it has to catch up.
func (e *timedJob) first(now time.Time) time.Time {
	var due time.Time
	if !e.Last.IsZero() {
		due = e.when.Next(e.Last)
	}
	if !due.After(now) && !e.CatchUp || e.Last.After(now) && e.startsOver(now, e.Last.Sub(now)) {
		return e.when.Next(now)
	}
	return due
}

// startsOver reports whether the job forgets its past when the clock has gone back by so much.
// One that runs hourly or more often does, since it would otherwise stand still meanwhile.
func (e *timedJob) startsOver(now time.Time, back time.Duration) bool {
	next := e.when.Next(now)
	return back > correction || back > grace && e.when.Next(next).Sub(next) <= time.Hour
}

// Next returns when a job is next due, or zero if there is no such job.
func (s *Scheduler) Next(name string) time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.byName[name]
	if e == nil {
		return time.Time{}
	}
	if now := s.now(); e.due.Before(now) {
		return now.In(e.Zone)
	}
	return e.due.In(e.Zone)
}

// Run starts jobs until ctx ends.
func (s *Scheduler) Run(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case <-time.After(s.StartDue()):
		case <-s.changed:
		case <-ctx.Done():
		}
	}
}

// StartDue starts the jobs whose time has come, in their order, and returns how long to wait before the next look.
func (s *Scheduler) StartDue() time.Duration {
	due, wait := s.advance()
	for _, e := range due {
		e.Start(e.due)
	}
	return wait
}

func (s *Scheduler) advance() (due []timedJob, wait time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now, wait := s.now(), longestWait
	back := s.seen.Sub(now)
	s.seen = now
	for _, e := range s.jobs {
		if back > grace && e.startsOver(now, back) {
			e.due = e.when.Next(now)
		}
		if !e.due.After(now) {
			if e.CatchUp || now.Sub(e.due) <= grace {
				due = append(due, *e)
			}
			e.due = e.following(now)
		}
		wait = min(wait, e.due.Sub(now))
	}
	return due, wait
}

// following counts from the time that was due, so that an interval does not drift, unless that was missed.
func (e *timedJob) following(now time.Time) time.Time {
	if now.Sub(e.due) <= grace {
		if next := e.when.Next(e.due); next.After(now) {
			return next
		}
	}
	return e.when.Next(now)
}
