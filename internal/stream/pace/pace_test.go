package pace

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"sujip/internal/config"
	"sujip/internal/fetch"
	"sujip/internal/fetch/gate"
	"sujip/internal/stream"
	"sujip/internal/testkit"
)

// processes returns a server, and three clients that stand for processes.
func processes(t *testing.T) (server *testkit.Redis, a, b, c Pace) {
	t.Parallel()
	server = testkit.NewRedis(t, "")
	client := func() Pace {
		client := stream.New(&config.Config{Redis: config.Secret(server.URL)}, slog.New(slog.DiscardHandler))
		t.Cleanup(client.Close)
		return Pace{client}
	}
	return server, client(), client(), client()
}

func request() gate.SlotRequest {
	return gate.SlotRequest{Host: "shop.example", Limit: 1, Lease: time.Hour, Delay: 300 * time.Millisecond}
}

func take(t *testing.T, c Pace, slot gate.SlotRequest) func(time.Duration) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	release, err := c.Take(ctx, slot)
	if err != nil {
		t.Fatal(err)
	}
	return release
}

func mustWait(t *testing.T, c Pace, slot gate.SlotRequest) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := c.Take(ctx, slot); err == nil {
		t.Fatal("a slot was given")
	}
}

func TestSlotsKeepToTheLimitAndTheDelay(t *testing.T) {
	_, a, b, c := processes(t)
	slot := request()
	slot.Limit = 2
	first, second := take(t, a, slot), take(t, b, slot)
	mustWait(t, c, slot)
	first(time.Hour)
	second(0)
	mustWait(t, c, slot)
	slot.SkipDelay = true
	take(t, c, slot)
}

func TestSlotsAreGivenInOrderOfAsking(t *testing.T) {
	server, a, b, _ := processes(t)
	release, given := take(t, a, request()), make(chan error)
	go func() {
		_, err := b.Take(t.Context(), request())
		given <- err
	}()
	testkit.Until(t, "a place in the queue", func() bool { return server.HLen(t.Context(), hostPrefix+request().Host).Val() == 2 })
	time.Sleep(2 * time.Millisecond) // places are told apart by the millisecond
	release(0)
	mustWait(t, a, request())
	if err := <-given; err != nil {
		t.Fatal(err)
	}
}

func TestADeadProcesssSlotIsFollowedByTheDelay(t *testing.T) {
	_, a, b, _ := processes(t)
	take(t, a, request())
	a.Client.Close()
	died := time.Now()
	if take(t, b, request()); time.Since(died) < request().Delay {
		t.Errorf("the next slot came after %s", time.Since(died))
	}
}

func TestADeadProcesssShareOfADomainFreesItself(t *testing.T) {
	_, a, b, _ := processes(t)
	slot := gate.SlotRequest{Host: "*.shop.example", Limit: 8, Lease: time.Hour}
	for range slot.Limit {
		take(t, a, slot)
	}
	mustWait(t, b, slot)
	a.Client.Close()
	for range slot.Limit {
		take(t, b, slot)
	}
	mustWait(t, b, slot)
}

func TestASlotReleasedWhileRedisIsDownIsFreeAfterItsRestart(t *testing.T) {
	server, a, b, _ := processes(t)
	release := take(t, a, request())
	server.Kill()
	release(0)
	server.Start()
	take(t, b, request())
}

func TestAPauseIsNeverShortened(t *testing.T) {
	_, a, b, _ := processes(t)
	err := errors.Join(a.Hosts(nil).Pause(t.Context(), "shop.example", time.Now().Add(time.Hour)),
		b.Hosts(nil).Pause(t.Context(), "shop.example", time.Now().Add(time.Second)))
	until, readErr := b.Hosts(nil).PausedUntil(t.Context(), "shop.example")
	if err != nil || readErr != nil || time.Until(until) < 50*time.Minute {
		t.Errorf("paused until %s: %v, %v", until, err, readErr)
	}
}

func TestOneDomainsLimitHoldsAcrossProcesses(t *testing.T) {
	const limit, hostsEach = 8, 6
	server, a, b, _ := processes(t)
	var inFlight atomic.Int32
	answer := make(chan struct{})
	site := testkit.NewSite(t).Handle("/", func(http.ResponseWriter, *http.Request) {
		defer inFlight.Add(-1)
		if n := inFlight.Add(1); n > limit {
			t.Errorf("%d requests are in flight", n)
		}
		<-answer
	})
	var fetching sync.WaitGroup
	defer fetching.Wait()
	defer close(answer)
	for i, shared := range []Pace{a, b} {
		g, err := gate.New(gate.Options{Shared: shared,
			Network: config.Network{Allow: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}, ReadTimeout: time.Minute},
			Resolve: func(context.Context, string) ([]netip.Addr, error) {
				return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
			}})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(g.Close)
		for host := range hostsEach {
			fetching.Go(func() {
				address := strings.Replace(site.URL, "127.0.0.1", fmt.Sprintf("blog%d-%d.shop.example", i, host), 1)
				if _, err := fetch.Page(t.Context(), g.Session(gate.SessionOptions{IgnoreRobots: true}), fetch.Request{URL: address + "/"}); err != nil {
					t.Error(err)
				}
			})
		}
	}
	testkit.Until(t, "every request to be in flight or in the queue", func() bool {
		return inFlight.Load() >= limit && server.HLen(t.Context(), hostPrefix+"*.shop.example").Val() == 2*hostsEach
	})
}
