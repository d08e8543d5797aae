package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"sujip/internal/config"
	"sujip/internal/fetch"
	"sujip/internal/model"
)

func numbered(format string, n int) (urls []string) {
	for i := range n {
		urls = append(urls, fmt.Sprintf(format, i))
	}
	return urls
}

func TestOneBudgetPerHostNameInOrderOfArrival(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.delay(2 * time.Second)
		w.on("/p/", slow(time.Second))
		g := w.gate()
		var wg sync.WaitGroup
		for _, url := range []string{"http://a.example/p/0", "http://A.example:81/p/1", "http://a.example./p/2", "http://a.example/p/3"} {
			wg.Go(func() { get(t, g.Session(SessionOptions{IgnoreRobots: true}), url) })
			synctest.Wait()
		}
		wg.Wait()
		for i := range 4 {
			w.wantTimes(fmt.Sprint("/p/", i), float64(3*i))
		}
	})
}

func TestDelayIsRandomInItsRange(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.options.Network = config.DefaultNetwork()
		w.on("/p/", ok(""))
		getAll(t, w.session(), numbered("http://a.example/p/%d", 60)...)
		var gaps []time.Duration
		for i, hits := 1, w.seen("/p/"); i < len(hits); i++ {
			gaps = append(gaps, hits[i].at-hits[i-1].at)
		}
		if low, high := slices.Min(gaps), slices.Max(gaps); low < 2*time.Second || high > 4*time.Second || high-low < time.Second {
			t.Errorf("gaps run from %v to %v", low, high)
		}
		same(t, "connections", len(w.dialed), 1)
	})
}

func TestWaitingHoldsUpNoOtherHost(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.options.Network.Concurrency = 1
		w.options.Network.Hosts = map[string]config.Host{"slow.example": {Delay: config.Delay{Min: time.Minute, Max: time.Minute}}}
		w.on("/p/", ok(""))
		getAll(t, w.session(), append(numbered("http://slow.example/p/%d", 3), "http://quick.example/p/0")...)
		w.wantTimes("slow.example/p/", 0, 60, 120) // longer than page_timeout, which does not count the wait
		w.wantTimes("quick.example/p/", 0)
	})
}

func TestRequestsInFlight(t *testing.T) {
	for _, c := range []struct {
		name, urls                 string
		perHost, concurrency, want int
	}{
		{"per host", "http://a.example/p/%d", 3, 256, 3},
		{"per domain", "http://blog%d.site.co.kr/p/", 1, 256, 8},
		{"domains under one suffix", "http://site%d.co.kr/p/", 1, 256, 20},
		{"addresses", "http://11.%d.0.1/p/", 1, 256, 20},
		{"in all", "http://site%d.example/p/", 1, 5, 5},
	} {
		onWeb(t, func(t *testing.T, w *web) {
			w.options.Network.PerHost, w.options.Network.Concurrency = c.perHost, c.concurrency
			w.on("/p/", slow(time.Second))
			getAll(t, w.gate().Session(SessionOptions{IgnoreRobots: true}), numbered(c.urls, 20)...)
			same(t, c.name, len(slices.DeleteFunc(w.seen("/p/"), func(h hit) bool { return h.at > 0 })), c.want)
		})
	}
}

func TestRobotsAndOwnRedirectsAddNoDelay(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.delay(5 * time.Second)
		w.on("/old", moved("http://a.example:81/new"))
		w.on("/new", ok(""))
		w.on("short.example/x", moved("http://a.example/new"))
		s := w.session()
		get(t, s, "http://a.example/old")
		get(t, s, "http://short.example/x")
		w.wantTimes("/robots.txt", 0, 0, 0)
		w.wantTimes("/new", 0, 5) // a redirect from elsewhere is a new page to this host
	})
}

func TestCrawlDelay(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.delay(time.Second)
		w.options.Network.PerHost = 4
		w.on("a.example/robots.txt", ok("User-agent: *\nCrawl-delay: 10"))
		w.on("b.example/robots.txt", ok("User-agent: *\nCrawl-delay: 301"))
		w.on("/old", moved("/p/"))
		w.on("/p/", ok(""))
		s := w.session()
		get(t, s, "http://a.example/old")
		getAll(t, s, numbered("http://a.example/p/%d", 2)...)
		w.wantTimes("a.example", 0, 10, 20, 30, 40)
		same(t, "Check", *s.Check(t.Context(), "http://a.example/").CrawlDelay, 10*time.Second)
		refused(t, s, "http://b.example/p/", model.RateLimited, "`network.max_wait`")
	})
}

func TestUrgentGoesFirstAndWaitsOnce(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.delay(3 * time.Second)
		w.on("/", ok(""))
		g := w.gate()
		var wg sync.WaitGroup
		wg.Go(func() { getAll(t, g.Session(SessionOptions{}), numbered("http://a.example/p/%d", 3)...) })
		time.Sleep(time.Second)
		urgent := g.Session(SessionOptions{Urgent: true})
		get(t, urgent, "http://a.example/job")
		get(t, urgent, "http://a.example/job/frame")
		wg.Wait()
		w.wantTimes("/job", 3, 3)
		w.wantTimes("/p/", 0, 6, 9)
	})
}

func TestCancelledWaiterLeavesTheQueue(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.delay(10 * time.Second)
		w.on("/p/", ok(""))
		s := w.session()
		get(t, s, "http://a.example/p/")
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		go func() {
			_, err := fetch.Page(ctx, s, fetch.Request{URL: "http://a.example/p/"})
			same(t, "error", err, context.DeadlineExceeded)
		}()
		synctest.Wait()
		get(t, s, "http://a.example/p/")
		w.wantTimes("/p/", 0, 10)
	})
}

func TestLapsedStateIsDropped(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.on("/p/", ok(""))
		w.on("/busy", reply(429, "", "Retry-After", "200000"))
		g := w.gate()
		getAll(t, g.Session(SessionOptions{}), numbered("http://site%d.example/p/", 50)...)
		refused(t, g.Session(SessionOptions{}), "http://paused.example/busy", model.RateLimited, "")
		time.Sleep(25 * time.Hour)
		get(t, g.Session(SessionOptions{}), "http://new.example/p/")
		same(t, "hosts", len(g.hosts.byName), 2)
		same(t, "domains", len(g.hosts.domains), 2)
		same(t, "robots.txt files", len(g.robots.entries), 1)
		refused(t, g.Session(SessionOptions{}), "http://paused.example/p/", model.RateLimited, "left alone until")
	})
}

// sharedHost is a SharedPace for one host.
type sharedHost struct {
	free chan time.Time // holds the time of the next page while no slot is taken
	err  error
}

func (l sharedHost) Take(_ context.Context, slot SlotRequest) (func(time.Duration), error) {
	if l.err != nil {
		return nil, l.err
	}
	if slot.Host == "*.a.example" && slot.Limit == perDomain {
		return func(time.Duration) {}, nil
	}
	next := <-l.free
	if !slot.SkipDelay {
		time.Sleep(time.Until(next))
	}
	return func(delay time.Duration) { l.free <- later(next, time.Now().Add(delay)) }, nil
}

func TestSharedPaceAndPause(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		shared := sharedHost{free: make(chan time.Time, 1)}
		shared.free <- time.Time{}
		w.options.Shared, w.options.Store = shared, &fakeStore{}
		w.delay(2 * time.Second)
		w.on("/p/", ok(""))
		w.on("/busy", reply(429, "", "Retry-After", "3600"))
		one, other := w.session(), w.session()
		var wg sync.WaitGroup
		for _, s := range []*Session{one, other} {
			wg.Go(func() { get(t, s, "http://a.example/p/") })
			synctest.Wait()
			time.Sleep(time.Second)
		}
		wg.Wait()
		refused(t, one, "http://a.example/busy", model.RateLimited, "Retry-After")
		refused(t, other, "http://a.example/p/", model.RateLimited, "left alone until")
		w.wantTimes("/p/", 0, 2)
		same(t, "free slots", len(shared.free), 1)
	})
}

func TestLocalPaceHoldsWhenSharingFails(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		down := errors.New("down")
		w.options.Shared, w.options.Store = sharedHost{err: down}, &fakeStore{err: down}
		w.delay(2 * time.Second)
		w.on("/p/", ok(""))
		getAll(t, w.session(), numbered("http://a.example/p/%d", 3)...)
		w.wantTimes("/p/", 0, 2, 4)
	})
}
