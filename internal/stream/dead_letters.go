package stream

import (
	"context"
	"encoding/json"
	"errors"
	"time"
	"unicode/utf8"

	"github.com/redis/go-redis/v9"
)

const (
	// lostPrefix, and a run's uid, counts its rows that went to crawl:dlq, so that no loader waits for them.
	lostPrefix = "crawl:lost:"
	lostLife   = 7 * 24 * time.Hour
)

// deadLetterScript copies before it acknowledges, and only a message that is pending, so two loaders make one copy.
var deadLetterScript = redis.NewScript(LuaEvenIfFull + `
if #redis.call('XPENDING', KEYS[1], ARGV[1], ARGV[2], ARGV[2], 1) == 0 then return 0 end
redis.call('XADD', KEYS[2], '*', 'stream', KEYS[1], 'msg_id', ARGV[2], unpack(ARGV, 5))
if ARGV[3] ~= '0' then
	redis.call('INCRBY', KEYS[3], ARGV[3])
	redis.call('PEXPIRE', KEYS[3], ARGV[4])
end
redis.call('XACK', KEYS[1], ARGV[1], ARGV[2])
return 1`)

// maxRawFields bounds the fields of one message that are also kept byte for byte.
const maxRawFields = 1000

// DeadLetter moves a message to crawl:dlq, and reports whether it was still there to be moved.
// It notes that the run of that uid will never get so many rows.
func (c *Client) DeadLetter(ctx context.Context, m Message, reason, uid string, rows int) (bool, error) {
	text, err := json.Marshal(m.Fields)
	if err != nil {
		return false, err
	}
	args := []any{groups[m.Stream], m.ID.String(), rows, lostLife.Milliseconds(), "reason", reason, "fields", text}
	for name, value := range m.Fields {
		// JSON cannot hold such bytes.
		if !utf8.ValidString(value) && len(args) < 2*maxRawFields {
			args = append(args, "raw:"+name, value)
		}
	}
	moved, err := deadLetterScript.Run(ctx, c.Redis, []string{m.Stream, DeadLetters, lostPrefix + uid}, args...).Bool()
	if moved {
		c.Log.Warn("an entry went to "+DeadLetters, "stream", m.Stream, "msg_id", m.ID.String(), "reason", reason)
	}
	return moved, Explain(err)
}

// LostRows returns how many of a run's rows went to crawl:dlq.
func (c *Client) LostRows(ctx context.Context, uid string) (int, error) {
	rows, err := c.Redis.Get(ctx, lostPrefix+uid).Int()
	if errors.Is(err, redis.Nil) {
		return 0, nil
	}
	return rows, Explain(err)
}
