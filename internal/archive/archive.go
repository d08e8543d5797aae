// Package archive writes each run's items as CSV and TSV files, to S3 or a folder.
//
// A run writes only to a local spool, so that an archive which is slow or down holds up no collecting.
// One goroutine sends what the spool holds, and tries again until it succeeds.
package archive

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"sujip/internal/blob"
	"sujip/internal/config"
	"sujip/internal/model"
)

const (
	// shortWait is how long a run's end waits for an archive that is known to be slow or down.
	shortWait = 2 * time.Second
	// overdue is the wait in the spool past which an archive that is only slow counts as failing.
	overdue = time.Hour
	// stopTime is for each step of Close, within the 5 s that a stopped process has.
	stopTime = time.Second
)

// Shared keeps what the archive has missed where it outlives this machine, for any process to send.
type Shared interface {
	BacklogRoom(ctx context.Context) (int64, error)
	AddToBacklog(ctx context.Context, name string, data []byte) error
	DrainBacklog(ctx context.Context, send func(name string, data []byte) (done bool, err error)) error
}

// Archive is where runs are written. It is safe for concurrent use.
type Archive struct {
	config *config.Config
	shared Shared // may be nil
	log    *slog.Logger
	// wait is how long a run's end waits for its files. It outlasts a silent server, so that the run can report that.
	wait time.Duration

	start   sync.Once
	spool   *spool
	store   blob.Store // the sender's; nil until it has been opened
	wake    chan struct{}
	stop    context.CancelFunc
	stopped chan struct{}

	mu      sync.Mutex
	current *round // the last that has begun
	next    *round // the one after it
	outage  error  // why the last round stopped, unless a file has gone through since
	slow    bool   // a run has given up waiting for the round that is under way
}

// New returns an Archive. It touches nothing until a run begins.
func New(cfg *config.Config, shared Shared, log *slog.Logger) *Archive {
	return &Archive{config: cfg, shared: shared, log: log, wait: blob.MaxSilence(&cfg.Network) + shortWait,
		wake: make(chan struct{}, 1), stopped: make(chan struct{})}
}

// Begin returns a run's files, which end with Commit or Discard. The first also sets off the sending of what
// earlier processes have left. Commit waits no longer once ctx ends.
func (a *Archive) Begin(ctx context.Context, start *model.Start) *Run {
	a.start.Do(func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		var sending context.Context
		sending, a.stop = context.WithCancel(context.Background())
		a.spool, a.current, a.next = openSpool(a.config.Path, a.log), newRound(), newRound()
		go a.keepSending(sending, a.current)
	})
	return &Run{archive: a, ctx: ctx, head: spoolHead{start.Plan.Source, start.Started, start.Plan.Columns}}
}

// await has the spool sent, and returns why a source's files are not in the archive.
// An upload that is long but sound goes on in the background, and is no error.
func (a *Archive) await(ctx context.Context, source string, oldest time.Time) error {
	round, wait := a.request(), a.wait
	a.mu.Lock()
	if a.outage != nil || a.slow {
		wait = min(wait, shortWait)
	}
	a.mu.Unlock()
	select {
	case <-round.done:
		return cmp.Or(round.refusals[source], round.outage)
	case <-ctx.Done():
	case <-time.After(wait):
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.slow = true; a.outage == nil && time.Since(oldest) > overdue {
		return fmt.Errorf("runs have waited for it since %s: check its speed", oldest.UTC().Format(time.RFC3339))
	}
	return a.outage
}

// request returns a round that begins after this call.
func (a *Archive) request() *round {
	a.mu.Lock()
	defer a.mu.Unlock()
	select {
	case a.wake <- struct{}{}:
	default:
	}
	return a.next
}

// Flush waits for the uploads that are under way, unless the archive is down. A command calls it before it ends.
func (a *Archive) Flush(ctx context.Context) {
	a.mu.Lock()
	round := a.current
	if a.outage != nil {
		round = nil
	}
	a.mu.Unlock()
	// A run that gave up waiting may be due for the round after this one.
	if round != nil && round.wait(ctx) && round.outage == nil && len(round.refusals) == 0 {
		a.request().wait(ctx)
	}
}

// Close stops the sending. What has not been sent stays for a later process.
func (a *Archive) Close() {
	if a.start.Do(func() {}); a.spool == nil {
		return
	}
	a.stop()
	select {
	case <-a.stopped:
	case <-time.After(stopTime): // a folder on a hung disk heeds no context
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), stopTime)
	defer cancel()
	if locked, _ := a.spool.lock.TryLock(); locked {
		files, _ := a.spool.list()
		a.share(ctx, files)
	}
	a.spool.close()
}
