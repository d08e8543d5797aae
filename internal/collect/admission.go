package collect

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// A run takes in no page while this many bytes of its records are not yet stored.
	runBacklog = 2 * sendBytes
	// Nor does any run while all together have totalBacklog. Only backlogShare of each counts,
	// so that one whose table is locked does not hold up the others.
	totalBacklog = 6 << 20
	backlogShare = 1 << 20
	// With this many pages waiting for each slot the cores are busy, and a start URL that
	// began now would only add to what is held in memory.
	waitingPerSlot = 8
	// Lists are quickly read, so hundreds could begin before their details showed that the cores are busy.
	// Once manyLists are under way, each slot therefore lets a first page in only after firstPagePause.
	manyLists, firstPagePause = 100, 20 * time.Millisecond
)

// admission is the one place where reading is held back. It lets a page in when there is a core to parse it and
// the sink is keeping up. Until then the page waits as it was sent, which is usually a tenth of its decoded size.
type admission struct {
	slots      chan struct{}
	waiting    atomic.Int64  // pages that wait for a slot
	lists      atomic.Int64  // that are past their first page, and have not ended
	firstPages chan struct{} // first pages join those only a few at a time

	mu       sync.Mutex
	backlogs map[*batchQueue]int
	total    int
	shrunk   chan struct{} // closed when a backlog shrinks
}

func newAdmission(slots int) *admission {
	return &admission{slots: make(chan struct{}, slots), firstPages: make(chan struct{}, slots),
		backlogs: map[*batchQueue]int{}, shrunk: make(chan struct{})}
}

// addBacklog changes a queue's backlog by so many bytes.
func (a *admission) addBacklog(queue *batchQueue, bytes int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	was := a.backlogs[queue]
	now := was + bytes
	a.total += min(now, backlogShare) - min(was, backlogShare)
	if a.backlogs[queue] = now; now == 0 {
		delete(a.backlogs, queue)
	}
	if bytes < 0 {
		close(a.shrunk)
		a.shrunk = make(chan struct{})
	}
}

// congestion returns nil if the slot's page may be taken in, or else what tells when to ask again.
// A first page waits at half the backlog: a slow database leaves the cores idle, which is no
// reason to begin more start URLs.
func (a *admission) congestion(s *slot) <-chan struct{} {
	a.mu.Lock()
	defer a.mu.Unlock()
	own, total := a.backlogs[s.queue], a.total
	if s.first {
		own, total = 2*own, 2*total
	}
	if s.queue == nil || own < runBacklog && total < totalBacklog {
		return nil
	}
	return a.shrunk
}

// slot is one page's right to be parsed. Its holder must not wait for another slot, or for a request.
type slot struct {
	admission *admission
	queue     *batchQueue // nil for a page that adds no records, and so waits for no sink
	first     bool        // the page is its start URL's first
	taken     bool
}

// Take gives up when ctx ends, so that a page in hand is still read.
func (s *slot) Take(ctx context.Context) {
	for s.wait(ctx) {
		shrunk := s.admission.congestion(s)
		if shrunk == nil {
			return
		}
		s.Leave()
		select {
		case <-shrunk:
		case <-ctx.Done():
			return
		}
	}
}

// wait takes a free slot, unless ctx ends. A first page goes to the back while many are waiting.
func (s *slot) wait(ctx context.Context) bool {
	a := s.admission
	if s.first {
		if !acquire(ctx, a.firstPages) {
			return false
		}
		defer func() { <-a.firstPages }()
		if a.lists.Load() >= manyLists {
			time.Sleep(firstPagePause)
		}
	}
	for {
		a.waiting.Add(1)
		s.taken = acquire(ctx, a.slots)
		if others := a.waiting.Add(-1); !s.taken || !s.first || others < int64(waitingPerSlot*cap(a.slots)) {
			return s.taken
		}
		s.Leave()
	}
}

func acquire(ctx context.Context, places chan<- struct{}) bool {
	select {
	case places <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (s *slot) Leave() {
	if s.taken {
		<-s.admission.slots
		s.taken = false
	}
}

// parsing runs fn in a slot, for a page that did not come with one.
func parsing[T any](c *Collector, fn func() (T, error)) (T, error) {
	s := slot{admission: c.admission}
	s.Take(context.Background())
	defer s.Leave()
	return fn()
}

// awaitSink holds back a browser or a command, whose pages the gate cannot hold back, until the sink has caught up.
func (s *startURL) awaitSink(ctx context.Context) {
	place := s.newSlot()
	place.Take(ctx)
	place.Leave()
}

func (s *startURL) newSlot() *slot { return &slot{admission: s.admission, queue: s.queue} }
