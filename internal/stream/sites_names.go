package stream

import (
	"context"
	"strings"
)

// Rename gives what a source's crawls remember to its new name. It can be repeated after a kill.
func (s Sites) Rename(ctx context.Context, from, to string) error {
	return s.eachKey(ctx, from, func(key string) error {
		return s.Redis.Rename(ctx, key, siteKey(to, strings.TrimPrefix(key, siteKey(from, "")))).Err()
	})
}

// Forget deletes what a source's crawls remember.
func (s Sites) Forget(ctx context.Context, source string) error {
	return s.eachKey(ctx, source, func(key string) error { return s.Redis.Unlink(ctx, key).Err() })
}

func (s Sites) eachKey(ctx context.Context, source string, fn func(key string) error) error {
	// A scan may give a key twice. A source's name has none of the characters that a pattern reads.
	keys := map[string]bool{}
	scan := s.Redis.Scan(ctx, 0, siteKey(source, "*"), 1000).Iterator()
	for key := range scan.Vals(ctx) {
		keys[key] = true
	}
	err := scan.Err()
	for key := range keys {
		if err == nil {
			err = fn(key)
		}
	}
	if err != nil {
		return Explain(err)
	}
	return nil
}
