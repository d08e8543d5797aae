package stream

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"sujip/internal/config"
	"sujip/internal/testkit"
)

func TestAServerThatMayEvictIsRefused(t *testing.T) {
	t.Parallel()
	server := testkit.NewRedis(t, "")
	ping := func(rules ...any) (*Client, error) {
		server.Do(t.Context(), append([]any{"ACL", "SETUSER", "me", "on", ">pw", "~*", "+@all"}, rules...)...)
		c := New(&config.Config{Redis: config.Secret("redis://me:pw@" + server.Options().Addr)}, slog.New(slog.DiscardHandler))
		t.Cleanup(c.Close)
		return c, c.Ping(t.Context())
	}
	early, err := ping("-config")
	if err != nil {
		t.Fatal(err)
	}
	for _, policy := range []string{"volatile-lru", "allkeys-lru"} {
		server.ConfigSet(t.Context(), "maxmemory-policy", policy)
		for _, forbidden := range []string{"-config", "-info"} {
			if _, err := ping(forbidden); err == nil || !strings.Contains(err.Error(), "is "+policy+": set that to noeviction") {
				t.Errorf("%s, with %s: %v", policy, forbidden, err)
			}
		}
	}
	if _, err := ping("-config", "-info"); err != nil {
		t.Errorf("a server that does not tell: %v", err)
	}

	server.Do(t.Context(), "ACL", "SETUSER", "me", "+@all")
	early.policy.Store(&evictionPolicy{name: "noeviction"}) // as if it had been read long ago
	testkit.Until(t, "the change to be noticed", func() bool { return early.Join(t.Context()) != nil })
	if err := early.CrawlLease("shop", "1").Take(t.Context()); err == nil || !strings.Contains(err.Error(), "may evict") {
		t.Errorf("a run began: %v", err)
	}
}

func TestTasksAreStuckOnlyWhileNoWorkerIsAtWork(t *testing.T) {
	_, a, worker := processes(t)
	stuck := func(wait time.Duration, want string) {
		t.Helper()
		if got, err := a.StuckTasks(t.Context(), wait); err != nil || strings.Join(got, " ") != want {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	}
	stuck(0, "")
	if err := errors.Join(a.Enqueue(t.Context(), "shop"), a.Enqueue(t.Context(), "news", "accept", "true")); err != nil {
		t.Fatal(err)
	}
	stuck(time.Hour, "")
	stuck(0, "shop news")
	if task, _, err := worker.NextTask(t.Context(), 1, nil); task == nil {
		t.Fatal(err)
	}
	stuck(0, "")
	worker.Close()
	stuck(0, "shop news")
}
