package stream

import (
	"context"
	"strings"
	"time"

	"sujip/internal/service"
)

// policyLife is how long a server's policy is believed. Someone may change it while sujip runs.
const policyLife = 5 * time.Second

type evictionPolicy struct {
	name string // empty if the server does not tell
	read time.Time
}

// memorySetting asks by INFO first, because hosted servers forbid CONFIG. It is empty, with no error, if both are forbidden.
func (c *Client) memorySetting(ctx context.Context, name string) (string, error) {
	info := c.Redis.InfoMap(ctx, "memory")
	if value := info.Item("Memory", strings.ReplaceAll(name, "-", "_")); value != "" {
		return value, nil
	} else if info.Err() != nil && temporary(info.Err()) {
		return "", info.Err()
	}
	settings, err := c.Redis.ConfigGet(ctx, name).Result()
	if err != nil && temporary(err) {
		return "", err
	}
	return settings[name], nil
}

// readPolicy asks a server that does not tell only once, since each refusal is a line in its security log.
func (c *Client) readPolicy(ctx context.Context) error {
	if last := c.policy.Load(); last != nil && (last.name == "" || time.Since(last.read) < policyLife) {
		return nil
	}
	name, err := c.memorySetting(ctx, "maxmemory-policy")
	if err != nil {
		return err
	}
	if name == "" {
		c.Log.Warn("Redis allows neither INFO nor CONFIG, so it may be evicting unnoticed: see that its maxmemory-policy is noeviction, or allow INFO")
	}
	c.policy.Store(&evictionPolicy{name, time.Now()})
	return nil
}

// mayEvict refuses the volatile policies too: they spare the rows, but drop the pauses that sites have asked for.
func (c *Client) mayEvict() error {
	if policy := c.policy.Load().name; policy != "" && policy != "noeviction" {
		return service.SettingError("the Redis server may evict rows and hosts' pauses, since its maxmemory-policy is " + policy +
			": set that to noeviction, in redis.conf or in the provider's settings")
	}
	return nil
}
