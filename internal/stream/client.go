// Package stream is the transport between processes: Redis Streams and their messages, leases, tasks, and
// the heartbeat that they all rest on. Its users are the packages crawler, loader and pace.
package stream

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"sujip/internal/config"
	"sujip/internal/service"
)

const (
	// MaxOutage is how long Redis may be out of reach before a run gives up. Its lease has lapsed by then.
	MaxOutage = maxSilence
	// retryPause is the wait between two tries at a Redis that is out of reach.
	retryPause = 100 * time.Millisecond
)

// Client is one process's link to Redis. It is safe for concurrent use.
type Client struct {
	Redis *redis.Client
	Log   *slog.Logger
	heartbeat
}

// New returns a Client. It connects when it is first used, which is also when the faults of its settings show.
func New(cfg *config.Config, log *slog.Logger) *Client {
	alive, stop := context.WithCancel(context.Background())
	return &Client{Redis: service.Redis(cfg.Redis, &cfg.Network), Log: log, heartbeat: heartbeat{Token: rand.Text(), alive: alive, stop: stop}}
}

// Ping tells a command at its start that Redis cannot be used. It waits only for one that is starting up.
func (c *Client) Ping(ctx context.Context) error {
	for {
		if err := c.Join(ctx); !redis.IsLoadingError(err) || !Sleep(ctx, retryPause) {
			return Explain(err)
		}
	}
}

// Explain adds the next step to an error from Redis.
func Explain(err error) error {
	if setting, ok := errors.AsType[service.SettingError](err); ok {
		return setting
	}
	switch {
	case err == nil || errors.Is(err, context.Canceled):
		return err
	case redis.IsAuthError(err) || redis.IsPermissionError(err):
		return fmt.Errorf("the Redis server refused us (%w): check the user and password in `redis`", err)
	case redis.IsOOMError(err):
		return fmt.Errorf("the Redis server is full (%w): run `sujip load` to drain it, or raise its maxmemory", err)
	}
	return fmt.Errorf("the Redis server cannot be used (%w): check `redis`, and that the server is running", err)
}

// temporary reports whether an error may go away by itself.
func temporary(err error) bool {
	if _, answered := errors.AsType[redis.Error](err); !answered {
		return !errors.Is(err, redis.ErrClosed) && !errors.As(err, new(service.SettingError))
	}
	return slices.ContainsFunc([]string{"LOADING", "BUSY ", "READONLY", "MASTERDOWN", "NOREPLICAS", "MISCONF", "OOM"},
		func(prefix string) bool { return redis.HasErrorPrefix(err, prefix) })
}

// Retry repeats an idempotent step while Redis is out of reach, which carries it over a restart.
func (c *Client) Retry(ctx context.Context, limit time.Duration, step func() error) error {
	for began := time.Now(); ; {
		err := step()
		if err == nil || !temporary(err) || max(time.Since(began), c.Silence()) > limit || !Sleep(ctx, retryPause) {
			return Explain(err)
		}
	}
}

// Acquire is Retry for a step that takes something, which only a process with a heartbeat may do.
func (c *Client) Acquire(ctx context.Context, limit time.Duration, step func() error) error {
	return c.Retry(ctx, limit, func() error {
		if err := c.Join(ctx); err != nil {
			return err
		}
		return step()
	})
}

// GiveBack gives something back that would otherwise stay taken for as long as this process lives.
// If Redis is out of reach it goes on trying in the background.
func (c *Client) GiveBack(ctx context.Context, step func(context.Context) error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if step(ctx) == nil || c.alive.Err() != nil {
		return
	}
	c.background.Go(func() {
		for Sleep(c.alive, 5*retryPause) {
			if step(c.alive) == nil {
				return
			}
		}
	})
}

// Sleep reports whether the time passed before ctx ended.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
