package stream

import (
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/testkit"
)

// processes returns a server, and two clients that stand for processes.
func processes(t *testing.T) (server *testkit.Redis, a, b *Client) {
	t.Parallel()
	server = testkit.NewRedis(t, "")
	client := func() *Client {
		client := New(&config.Config{Redis: config.Secret(server.URL)}, slog.New(slog.DiscardHandler))
		t.Cleanup(client.Close)
		return client
	}
	return server, client(), client()
}

// hang stops a process's heartbeat, and makes the last one look old.
func hang(t *testing.T, server *testkit.Redis, c *Client, age time.Duration) {
	c.stop()
	c.background.Wait()
	server.ZAdd(t.Context(), ProcessesKey, redis.Z{Member: c.Token, Score: float64(time.Now().Add(-age).UnixMilli())})
}

func TestASilentLoadersSourceIsTakenOver(t *testing.T) {
	server, a, b := processes(t)
	taken := func(c *Client, silence time.Duration) bool {
		taken, err := c.LoadLease("shop").Try(t.Context(), silence)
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
	server, a, b := processes(t)
	first, next := a.CrawlLease("shop", "1"), b.CrawlLease("shop", "2")
	if err := first.Take(t.Context()); err != nil {
		t.Fatal(err)
	}
	hang(t, server, a, maxSilence)
	err := next.Take(t.Context())
	if b.justRestarted(t.Context()) && !errors.Is(err, ErrAlreadyRunning) {
		t.Fatalf("nobody lapses just after Redis has started, but got %v", err)
	}
	testkit.Until(t, "the lease to lapse", func() bool { return next.Take(t.Context()) == nil })
	if err := first.PublishStart(t.Context(), KindStart, &model.Start{}); !errors.Is(err, errDisplaced) || !first.Lost(t.Context()) {
		t.Errorf("the displaced crawler's message: %v", err)
	}
}
