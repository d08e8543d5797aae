package stream

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"sujip/internal/model"
)

// Both are hashes from a source's name to "PROCESS ID".
const (
	crawlingKey = "crawl:leases"  // who collects it; the id is the run's batch_id
	loadingKey  = "crawl:loading" // which loader works on it
)

// takeScript lets a process take over from itself: that is a lease which it could not give back.
var takeScript = redis.NewScript(LuaEvenIfFull + LuaNow + `
local me = string.match(ARGV[2], '^%S*')
redis.call('ZADD', KEYS[2], now, me)
local holder = string.match(redis.call('HGET', KEYS[1], ARGV[1]) or me, '^%S*')
if holder ~= me then
	local seen = redis.call('ZSCORE', KEYS[2], holder)
	if seen and now - seen < tonumber(ARGV[3]) then return 0 end
end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
return 1`)

var freeScript = redis.NewScript(`
if redis.call('HGET', KEYS[1], ARGV[1]) == ARGV[2] then redis.call('HDEL', KEYS[1], ARGV[1]) end
return 1`)

// heldScript deletes the leases of the dead, so that one who was only taken for dead can publish no more.
var heldScript = redis.NewScript(`
local leases, held = redis.call('HGETALL', KEYS[1]), {}
for i = 1, #leases, 2 do
	if redis.call('ZSCORE', KEYS[2], string.match(leases[i+1], '^%S*')) then
		held[#held+1] = leases[i]
		held[#held+1] = leases[i+1]
	else
		redis.call('HDEL', KEYS[1], leases[i])
	end
end
return held`)

// publishScript adds a message only for the holder of the lease. With a task's id it also finishes
// that task, so that no death can come between the two and have the source collected twice.
var publishScript = redis.NewScript(luaFinishTask + `
if redis.call('HGET', KEYS[1], ARGV[1]) ~= ARGV[2] then return 0 end
redis.call('XADD', KEYS[2], '*', unpack(ARGV, 4))
if ARGV[3] ~= '' then finish(KEYS[3], ARGV[3]) end
return 1`)

// The errors of a run that does not hold its source.
var (
	ErrAlreadyRunning = model.Faultf(model.AlreadyRunning, "another run of this source is under way")
	errDisplaced      = errors.New("the run lost its lease in Redis, which lost its data or took this process for dead: run it again")
)

// Lease is a claim on a source. It holds nothing until it is taken.
type Lease struct {
	*Client
	key, source, id string
}

// CrawlLease returns the lease under which a source is collected as one batch_id.
func (c *Client) CrawlLease(source, batch string) Lease { return Lease{c, crawlingKey, source, batch} }

// LoadLease returns the lease under which a source is loaded.
func (c *Client) LoadLease(source string) Lease { return Lease{c, loadingKey, source, ""} }

func (l Lease) holder() string { return l.Token + " " + l.id }

// Try takes the lease if it is free, or if its holder is dead or has been silent for so long.
func (l Lease) Try(ctx context.Context, silence time.Duration) (bool, error) {
	return takeScript.Run(ctx, l.Redis, []string{l.key, ProcessesKey}, l.source, l.holder(), silence.Milliseconds()).Bool()
}

// Take waits out a restart of Redis, and returns ErrAlreadyRunning if a living process holds the lease.
func (l Lease) Take(ctx context.Context) error {
	var taken bool
	err := l.Acquire(ctx, MaxOutage, func() (err error) {
		taken, err = l.Try(ctx, math.MaxInt64)
		return err
	})
	if err != nil {
		l.Free(ctx) // the reply may be all that was lost
	} else if !taken {
		return ErrAlreadyRunning
	}
	return err
}

// Free gives the lease back, if this process holds it.
func (l Lease) Free(ctx context.Context) {
	l.GiveBack(ctx, func(ctx context.Context) error {
		return freeScript.Run(ctx, l.Redis, []string{l.key}, l.source, l.holder()).Err()
	})
}

// Lost reports whether the lease has gone to another, or has lapsed.
func (l Lease) Lost(ctx context.Context) bool {
	holder, err := l.Redis.HGet(ctx, l.key, l.source).Result()
	return (err == nil || errors.Is(err, redis.Nil)) && holder != l.holder() || l.Silence() > MaxOutage
}

// PublishStart sends a run's announcement or its start.
func (l Lease) PublishStart(ctx context.Context, kind Kind, start *model.Start) error {
	return l.publish(ctx, Records, "", kind, start, FieldSchema, SchemaVersion, FieldCount, 0, FieldRecords, "[]")
}

// PublishBatch sends a batch.
func (l Lease) PublishBatch(ctx context.Context, columns []model.Column, batch model.Batch) error {
	records, rest := encodeBatch(columns, batch)
	return l.publish(ctx, Records, "", KindBatch, &rest, FieldSchema, SchemaVersion, FieldCount, len(batch.Records), FieldRecords, records)
}

// PublishEnd sends a run's outcome, and finishes the task of that id unless it is empty.
func (l Lease) PublishEnd(ctx context.Context, outcome *model.Outcome, rows int, task string) error {
	return l.publish(ctx, Completed, task, KindEnd, outcome, FieldRowCount, rows)
}

// publish may add a message twice, if a reply is lost. Loaders pass over the second.
func (l Lease) publish(ctx context.Context, stream, task string, kind Kind, data any, pairs ...any) error {
	text, err := json.Marshal(data)
	if err != nil {
		return err
	}
	args := slices.Concat([]any{l.source, l.holder(), task, FieldSource, l.source, FieldBatch, l.id}, pairs, []any{FieldKind, string(kind), fieldData, text})
	var held bool
	err = l.Retry(ctx, MaxOutage, func() (err error) {
		held, err = publishScript.Run(ctx, l.Redis, []string{l.key, stream, Tasks}, args...).Bool()
		return err
	})
	if err == nil && !held {
		return errDisplaced
	}
	return err
}

// Crawling returns the batch_id under which each source is being collected.
func (c *Client) Crawling(ctx context.Context) (map[string]string, error) {
	pairs, err := heldScript.Run(ctx, c.Redis, []string{crawlingKey, ProcessesKey}).StringSlice()
	batches := make(map[string]string, len(pairs)/2)
	for i := 0; i+1 < len(pairs); i += 2 {
		_, batches[pairs[i]], _ = strings.Cut(pairs[i+1], " ")
	}
	return batches, err
}
