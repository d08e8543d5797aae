package store

import (
	"sync/atomic"
	"testing"
	"time"
)

func TestOneProcessAtATimeClaimsAHost(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		ctx, stores := t.Context(), []*fixture{f, openFixture(t, f.database)}
		until := time.Now().Add(time.Hour)
		claims := func() int32 {
			var count atomic.Int32
			together(t, 6, func(n int) error {
				claimed, _, err := stores[n%2].ClaimHost(ctx, "a.example", until)
				if claimed {
					count.Add(1)
				}
				return err
			})
			return count.Load()
		}
		same(t, "claims of a new host", claims(), 1)
		same(t, "a claim is no pause", got(f.PausedUntil(ctx, "a.example")).IsZero(), true)
		must(t, f.ReleaseHost(ctx, "a.example", until.Add(time.Second), time.Time{}))
		same(t, "claims after a stranger's release", claims(), 0)
		must(t, f.ReleaseHost(ctx, "a.example", until, time.Now().Add(-time.Second)))
		same(t, "claims once it is free", claims(), 1)
		must(t, f.ReleaseHost(ctx, "a.example", until, time.Now().AddDate(1, 0, 0)))
		same(t, "claims after a wrong clock's", claims(), 1)
	})
}

func TestAPauseByAWrongClockEndsWithinAWeek(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		must(t, f.Pause(t.Context(), "a.example", time.Now().AddDate(10, 0, 0)))
		first := got(f.PausedUntil(t.Context(), "a.example"))
		same(t, "a week", time.Until(first).Round(time.Hour), longestPause)
		time.Sleep(2 * time.Millisecond)
		same(t, "its end stays", got(f.PausedUntil(t.Context(), "a.example")).UnixMilli(), first.UnixMilli())
	})
}
