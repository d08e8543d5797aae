package model

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

const day = 24 * time.Hour

var (
	epoch      = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	usualRange = Bounds{Min: 15 * time.Minute, Max: day}
)

// follow reads a feed that posts at the given times until the end, and returns when it was read and how late each post came.
// A post that is still unread at the end counts as never brought.
func follow(posts []time.Duration, bounds Bounds, end time.Duration) (reads, delays []time.Duration) {
	var cadence Cadence
	for now := time.Duration(0); now < end; now += bounds.Min {
		if !cadence.Read.IsZero() && !cadence.Due(epoch.Add(now), bounds) {
			continue
		}
		fresh := 0
		for ; len(posts) > 0 && posts[0] <= now; posts, fresh = posts[1:], fresh+1 {
			delays = append(delays, now-posts[0])
		}
		cadence, reads = cadence.AfterRead(epoch.Add(now), fresh, bounds), append(reads, now)
	}
	return reads, append(delays, slices.Repeat([]time.Duration{math.MaxInt64}, len(posts))...)
}

// The feeds' mean gaps are spread evenly, on a logarithmic scale, from an hour to a year. Nothing is known of them at the start.
func TestAutoAsksLessAndIsNoLater(t *testing.T) {
	const feeds, month = 1000, 30 * day
	for name, posting := range map[string]func(at time.Duration) float64{
		"at all hours": func(time.Duration) float64 { return 1 },
		"in office hours": func(at time.Duration) float64 {
			if at%(7*day) < 5*day && at%day >= 9*time.Hour && at%day < 18*time.Hour {
				return 7 * 24 / 45.0
			}
			return 0
		},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		posts := make([][]time.Duration, feeds)
		for i := range posts {
			const peak = 4
			gap := float64(time.Hour) * math.Pow(365*24, float64(i)/(feeds-1)) / peak
			for at := random.ExpFloat64() * gap; at < float64(month); at += random.ExpFloat64() * gap {
				if random.Float64()*peak < posting(time.Duration(at)) {
					posts[i] = append(posts[i], time.Duration(at))
				}
			}
		}
		measure := func(bounds Bounds) (requests int, median time.Duration) {
			var all []time.Duration
			for _, feed := range posts {
				reads, delays := follow(feed, bounds, month)
				requests, all = requests+len(reads), append(all, delays...)
			}
			slices.Sort(all)
			t.Logf("%s, %v: %d requests; of %d posts, the median is %s late and the 90th percentile %s", name, bounds, requests,
				len(all), all[len(all)/2].Round(time.Second), all[len(all)*9/10].Round(time.Second))
			return requests, all[len(all)/2]
		}
		requests, median := measure(usualRange)
		_, hourly := measure(Bounds{time.Hour, time.Hour})
		if often := feeds * int(month/usualRange.Min); 5*requests >= often || median > hourly {
			t.Errorf("%s: %d requests against %d, and a median of %s against %s", name, requests, often, median, hourly)
		}
	}
}

func TestWaitsKeepWithinTheirBounds(t *testing.T) {
	for _, bounds := range []Bounds{usualRange, {time.Hour, time.Hour}, {40 * time.Minute, 100 * time.Minute}, {day, 36500 * day}} {
		reads, _ := follow([]time.Duration{day, 2 * day, 50 * day}, bounds, 100*day)
		for i := 1; i < len(reads); i++ {
			if wait := reads[i] - reads[i-1]; wait < bounds.Min || wait > bounds.Max {
				t.Fatalf("%v: a wait of %s", bounds, wait)
			}
		}
	}
}

func TestAFeedThatWakesUpAfterYearsIsSoonFollowedClosely(t *testing.T) {
	const asleep = 1000 * day
	var posts []time.Duration
	for at := asleep; at < asleep+7*day; at += time.Hour {
		posts = append(posts, at+time.Minute)
	}
	_, delays := follow(posts, usualRange, asleep+8*day)
	if worst := slices.Max(delays[4*24:]); worst > time.Hour {
		t.Errorf("after four days, a post came %s late", worst)
	}
}

func TestAReadInTheFutureIsNotWaitedFor(t *testing.T) {
	if !(Cadence{Read: epoch.Add(day), Span: 100 * day}).Due(epoch, usualRange) {
		t.Error("it is not due")
	}
}
