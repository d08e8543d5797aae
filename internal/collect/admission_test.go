package collect

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sujip/internal/model"
)

// stuckQueue has so many megabytes for a sink that answers only when told to.
func stuckQueue(l *admission, megabytes int, answer <-chan error) *batchQueue {
	out := newBatchQueue(l, 0, func([]model.Batch) error { return <-answer })
	records := make([]model.Record, megabytes)
	for i := range records {
		records[i].Item = model.Item{"text": model.Of(strings.Repeat("x", 1<<20))}
	}
	out.add(model.Batch{Records: records})
	synctest.Wait()
	return out
}

// asks returns whether a page that asks for a slot now has had its answer.
func asks(ctx context.Context, s *slot) func() bool {
	done := make(chan struct{}, 1)
	go func() {
		s.Take(ctx)
		s.Leave()
		signal(done)
	}()
	return func() bool {
		synctest.Wait()
		return len(done) > 0
	}
}

func TestStuckRunHoldsUpOnlyItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, answer := newAdmission(1), make(chan error)
		out := stuckQueue(l, 20, answer)
		own := asks(t.Context(), &slot{admission: l, queue: out})
		if own() {
			t.Error("a page came in while 20 MB were not stored")
		}
		if !asks(t.Context(), &slot{admission: l, queue: new(batchQueue)})() {
			t.Error("another run's page was held up")
		}
		ctx, stop := context.WithCancel(t.Context())
		stopped := asks(ctx, &slot{admission: l, queue: out})
		if stop(); !stopped() {
			t.Error("a stopped run still waits")
		}
		answer <- errors.New("disk full")
		if !own() || len(l.backlogs) > 0 || l.total != 0 {
			t.Errorf("after the sink failed, the page came in: %v, and the backlog is %d", own(), l.total)
		}
	})
}

func TestManyRunsShareOneBacklog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, answer := newAdmission(1), make(chan error)
		var outs []*batchQueue
		for range totalBacklog >> 20 {
			outs = append(outs, stuckQueue(l, 1, answer))
		}
		other := asks(t.Context(), &slot{admission: l, queue: new(batchQueue)})
		if other() {
			t.Error("a page came in while the sink was behind")
		}
		close(answer)
		for _, out := range outs {
			if _, err := out.close(); err != nil {
				t.Error(err)
			}
		}
		if !other() || l.total != 0 {
			t.Errorf("after all was stored, the page came in: %v, and the backlog is %d", other(), l.total)
		}
	})
}

func TestFirstPageWaitsForASlowSinkSooner(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, answer := newAdmission(1), make(chan error)
		out := stuckQueue(l, runBacklog>>21, answer)
		first := asks(t.Context(), &slot{admission: l, queue: out, first: true})
		if later := asks(t.Context(), &slot{admission: l, queue: out}); first() || !later() {
			t.Errorf("at half the backlog, a first page came in: %v, and a later one: %v", first(), later())
		}
		close(answer)
		if _, err := out.close(); err != nil || !first() {
			t.Errorf("after all was stored (%v), the first page came in: %v", err, first())
		}
	})
}

func TestFirstPageWaitsWhileManyOthersDo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newAdmission(1)
		holder := &slot{admission: l}
		holder.Take(t.Context())
		const later = 10
		var order []bool
		for i := range waitingPerSlot + later + 1 {
			go func() {
				s := &slot{admission: l, first: i == 0}
				s.Take(t.Context())
				order = append(order, s.first)
				s.Leave()
			}()
			synctest.Wait()
		}
		holder.Leave()
		synctest.Wait()
		if at := slices.Index(order, true); at < later {
			t.Errorf("the first page came in at place %d of %d", at, len(order))
		}
	})
}

func TestFirstPagesComeSlowlyOnlyWhileManyListsAreUnderWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newAdmission(1)
		l.lists.Store(manyLists - 1)
		if !asks(t.Context(), &slot{admission: l, first: true})() {
			t.Error("a first page waited among few lists")
		}
		l.lists.Add(1)
		first := asks(t.Context(), &slot{admission: l, first: true})
		if later := asks(t.Context(), &slot{admission: l}); first() || !later() {
			t.Errorf("among many lists, a first page came in at once: %v, and a later one: %v", first(), later())
		}
		if time.Sleep(firstPagePause); !first() {
			t.Error("the first page still waits after its pause")
		}
	})
}
