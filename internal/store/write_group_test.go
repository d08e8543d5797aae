package store

import (
	"context"
	"errors"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
)

// inOneGroup has so many writes wait behind a first one, so that they share its transaction. Each adds a task and ends with then.
func inOneGroup(t *testing.T, writes int, then func(n int) error, check func(s *Store, commits int64, errs []error)) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		s, err := Open(t.Context(), filepath.Join(dir, "sujip.db"))
		must(t, err)
		defer s.Close()
		before, errs, allWait := s.commits.Load(), make([]error, writes), make(chan struct{})
		var writers sync.WaitGroup
		for n := range writes {
			writers.Go(func() {
				errs[n] = s.WriteTogether(t.Context(), func(tx *Tx) error {
					<-allWait
					return errors.Join(tx.do(t.Context(), "INSERT INTO sujip_tasks VALUES (?, 0)", strconv.Itoa(n)), then(n))
				})
			})
			synctest.Wait()
		}
		close(allWait)
		writers.Wait()
		check(s, s.commits.Load()-before, errs)
	})
}

func storedTasks(s *Store) []int64 {
	return got(s.integers(context.Background(), "SELECT task FROM sujip_tasks ORDER BY task"))
}

func TestWaitingWritesShareACommit(t *testing.T) {
	inOneGroup(t, 4, func(int) error { return nil }, func(s *Store, commits int64, errs []error) {
		must(t, errors.Join(errs...))
		same(t, "commits", commits, 1)
		same(t, "stored", storedTasks(s), []int64{0, 1, 2, 3})
	})
}

func TestAWriteThatFailsCostsItsGroupNothing(t *testing.T) {
	refusal := errors.New("refused")
	for failing, want := range [][]int64{{1, 2}, {0, 2}, {0, 1}} {
		inOneGroup(t, 3, func(n int) error { return map[int]error{failing: refusal}[n] }, func(s *Store, _ int64, errs []error) {
			for n, err := range errs {
				if errors.Is(err, refusal) != (n == failing) || err != nil && n != failing {
					t.Errorf("write %d, while %d fails: %v", n, failing, err)
				}
			}
			same(t, "stored", storedTasks(s), want)
		})
	}
}

func TestAWriteThatGivesUpWaitingIsNotMade(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		s, err := Open(t.Context(), filepath.Join(dir, "sujip.db"))
		must(t, err)
		defer s.Close()
		ctx, giveUp := context.WithCancel(t.Context())
		must(t, s.WriteTogether(t.Context(), func(*Tx) error {
			result := make(chan error)
			go func() {
				result <- s.WriteTogether(ctx, func(tx *Tx) error { return tx.do(t.Context(), "INSERT INTO sujip_tasks VALUES ('1', 0)") })
			}()
			synctest.Wait()
			if giveUp(); <-result == nil {
				t.Error("it passed for written")
			}
			return nil
		}))
		same(t, "stored", len(storedTasks(s)), 0)
	})
}
