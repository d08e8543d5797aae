package store

import (
	"sync"
	"sync/atomic"
	"testing"

	"sujip/internal/model"
)

func TestOneOfManyClaimsAPassword(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		id, old := keyOf(1), model.LoginTries{}
		for _, next := range []model.LoginTries{{Count: 1, At: 1, Until: 2}, {Count: 1, Refused: true, At: 1}, {}} {
			var winners atomic.Int32
			var group sync.WaitGroup
			for range 4 {
				group.Go(func() {
					if swapped, err := f.SwapLoginTries(t.Context(), id, old, next); err != nil {
						t.Error(err)
					} else if swapped {
						winners.Add(1)
					}
				})
			}
			group.Wait()
			same(t, "winners", winners.Load(), 1)
			same(t, "stored", got(f.LoginTries(t.Context(), id)), next)
			old = next
		}
	})
}
