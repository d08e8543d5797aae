package stream

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	sitePrefix = "crawl:site:" // and a source, a colon and the name of a set. Each is a hash.
	siteLife   = 90 * 24 * time.Hour
)

// Sites is the memory of crawls for a process that writes to no database.
type Sites struct{ *Client }

func siteKey(source, set string) string { return sitePrefix + source + ":" + set }

// LoadEntries returns those of a set's entries that exist.
func (s Sites) LoadEntries(ctx context.Context, source, set string, ids []string) (map[string][]byte, error) {
	entries := map[string][]byte{}
	return entries, s.Retry(ctx, MaxOutage, func() error {
		found, err := s.Redis.HMGet(ctx, siteKey(source, set), ids...).Result()
		for i, entry := range found {
			if content, exists := entry.(string); exists {
				entries[ids[i]] = []byte(content)
			}
		}
		return err
	})
}

// SaveEntries adds or replaces entries, and deletes those that are nil.
func (s Sites) SaveEntries(ctx context.Context, source, set string, entries map[string][]byte) error {
	var pairs []any
	var dropped []string
	for id, content := range entries {
		if content == nil {
			dropped = append(dropped, id)
		} else {
			pairs = append(pairs, id, content)
		}
	}
	key := siteKey(source, set)
	return s.Retry(ctx, MaxOutage, func() error {
		_, err := s.Redis.Pipelined(ctx, func(pipe redis.Pipeliner) error {
			if len(dropped) > 0 {
				pipe.HDel(ctx, key, dropped...)
			}
			if len(pairs) > 0 {
				pipe.HSet(ctx, key, pairs...)
			}
			pipe.Expire(ctx, key, siteLife)
			return nil
		})
		return err
	})
}

// EachEntry calls fn with a set's ids.
func (s Sites) EachEntry(ctx context.Context, source, set string, fn func(ids []string) error) error {
	for cursor := uint64(0); ; {
		var pairs []string
		err := s.Retry(ctx, MaxOutage, func() error {
			found, next, err := s.Redis.HScan(ctx, siteKey(source, set), cursor, "", 200).Result()
			if err == nil {
				pairs, cursor = found, next
			}
			return err
		})
		var ids []string
		for i := 0; i < len(pairs); i += 2 {
			ids = append(ids, pairs[i])
		}
		if len(ids) > 0 {
			err = fn(ids)
		}
		if err != nil || cursor == 0 {
			return err
		}
	}
}

// ClearEntries deletes a set.
func (s Sites) ClearEntries(ctx context.Context, source, set string) error {
	return s.Retry(ctx, MaxOutage, func() error { return s.Redis.Unlink(ctx, siteKey(source, set)).Err() })
}
