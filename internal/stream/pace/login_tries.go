package pace

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"

	"sujip/internal/model"
)

const (
	triesPrefix = "crawl:login:" // and the id of a password
	triesFormat = "%d %t %d %d"  // a stored format
)

var swapScript = redis.NewScript(`
local stored = redis.call('GET', KEYS[1]) or ''
if stored ~= ARGV[1] then return 0 end
if ARGV[2] == '' then redis.call('DEL', KEYS[1]) else redis.call('SET', KEYS[1], ARGV[2]) end
return 1`)

// LoginTries returns what all processes remember of a password for a site.
func (p Pace) LoginTries(ctx context.Context, id string) (tries model.LoginTries, err error) {
	text, err := p.Client.Redis.Get(ctx, triesPrefix+id).Result()
	if errors.Is(err, redis.Nil) {
		return tries, nil
	}
	if err == nil {
		_, err = fmt.Sscanf(text, triesFormat, &tries.Count, &tries.Refused, &tries.At, &tries.Until)
	}
	return tries, err
}

// SwapLoginTries stores next if old is what is stored, and reports whether it was. The zero value has no key.
func (p Pace) SwapLoginTries(ctx context.Context, id string, old, next model.LoginTries) (bool, error) {
	return swapScript.Run(ctx, p.Client.Redis, []string{triesPrefix + id}, triesText(old), triesText(next)).Bool()
}

func triesText(tries model.LoginTries) string {
	if tries == (model.LoginTries{}) {
		return ""
	}
	return fmt.Sprintf(triesFormat, tries.Count, tries.Refused, tries.At, tries.Until)
}
