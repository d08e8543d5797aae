package stream

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/fetch/gate"
	"sujip/internal/model"
	"sujip/internal/testkit"
)

// processes returns a server, and three clients that stand for processes.
func processes(t *testing.T) (server *testkit.Redis, a, b, c *Client) {
	t.Parallel()
	server = testkit.NewRedis(t, "")
	client := func() *Client {
		client := New(config.Secret(server.URL), slog.New(slog.DiscardHandler))
		t.Cleanup(client.Close)
		return client
	}
	return server, client(), client(), client()
}

func aTurn() gate.SharedTurn {
	return gate.SharedTurn{Host: "shop.example", Limit: 1, Lease: time.Hour, Delay: 300 * time.Millisecond}
}

func take(t *testing.T, c *Client, turn gate.SharedTurn) func(time.Duration) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	release, err := c.Take(ctx, turn)
	if err != nil {
		t.Fatal(err)
	}
	return release
}

func refusedTurn(t *testing.T, c *Client, turn gate.SharedTurn) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := c.Take(ctx, turn); err == nil {
		t.Fatal("a turn was given")
	}
}

// hang stops a process's heartbeat, and makes the last one look old.
func hang(t *testing.T, server *testkit.Redis, c *Client, age time.Duration) {
	c.stop()
	c.background.Wait()
	server.ZAdd(t.Context(), processesKey, redis.Z{Member: c.token, Score: float64(time.Now().Add(-age).UnixMilli())})
}

func TestTurnsKeepToTheLimitAndTheDelay(t *testing.T) {
	_, a, b, c := processes(t)
	turn := aTurn()
	turn.Limit = 2
	first, second := take(t, a, turn), take(t, b, turn)
	refusedTurn(t, c, turn)
	first(time.Hour)
	second(0)
	refusedTurn(t, c, turn)
	turn.Prompt = true
	take(t, c, turn)
}

func TestTurnsAreGivenInOrderOfAsking(t *testing.T) {
	server, a, b, _ := processes(t)
	release, given := take(t, a, aTurn()), make(chan error)
	go func() {
		_, err := b.Take(t.Context(), aTurn())
		given <- err
	}()
	testkit.Until(t, "a place in the queue", func() bool { return server.HLen(t.Context(), hostPrefix+aTurn().Host).Val() == 2 })
	time.Sleep(2 * time.Millisecond) // places are told apart by the millisecond
	release(0)
	refusedTurn(t, a, aTurn())
	if err := <-given; err != nil {
		t.Fatal(err)
	}
}

func TestADeadProcesssTurnIsFollowedByTheDelay(t *testing.T) {
	_, a, b, _ := processes(t)
	take(t, a, aTurn())
	a.Close()
	died := time.Now()
	if take(t, b, aTurn()); time.Since(died) < aTurn().Delay {
		t.Errorf("the next turn came after %s", time.Since(died))
	}
}

func TestATurnReleasedWhileRedisIsDownIsFreeAfterItsRestart(t *testing.T) {
	server, a, b, _ := processes(t)
	release := take(t, a, aTurn())
	server.Kill()
	release(0)
	server.Start()
	take(t, b, aTurn())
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

func TestASilentLoadersSourceIsTakenOver(t *testing.T) {
	server, a, b, _ := processes(t)
	taken := func(c *Client, silence time.Duration) bool {
		taken, err := lease{c, loadingKey, "shop", ""}.take(t.Context(), silence)
		if err != nil {
			t.Fatal(err)
		}
		return taken
	}
	taken(a, time.Minute)
	hang(t, server, a, 10*time.Minute)
	if taken(b, time.Hour) || !taken(b, time.Minute) {
		t.Error("the source must be taken after the silence, and no sooner")
	}
}

func TestACrawlerOnAnotherMachineLapsesAndCanPublishNoMore(t *testing.T) {
	server, a, b, _ := processes(t)
	source, cfg := &config.Source{Name: "shop"}, &config.Config{}
	run, err := a.Crawler(collect.Options{Config: cfg}).Announce(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	hang(t, server, a, presenceLife)
	next := b.Crawler(collect.Options{Config: cfg})
	_, err = next.Announce(t.Context(), source)
	if b.justRestarted(t.Context()) && (err == nil || model.AsFault(err, "").Reason != model.AlreadyRunning) {
		t.Fatalf("nobody lapses just after Redis has started, but got %v", err)
	}
	testkit.Until(t, "the lease to lapse", func() bool {
		if err != nil {
			_, err = next.Announce(t.Context(), source)
		}
		return err == nil
	})
	if err := publishRecords(t.Context(), run, kindStart, 0, nil, &model.Start{}); !errors.Is(err, errDisplaced) {
		t.Errorf("the displaced crawler's message: %v", err)
	}
}
