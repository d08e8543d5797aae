// Package pace shares each host's pace, pauses and robots.txt between processes, for their gates.
package pace

import (
	"context"
	"crypto/rand"
	"math"
	"time"

	"github.com/redis/go-redis/v9"

	"sujip/internal/fetch/gate"
	"sujip/internal/stream"
)

// Pace is the gate's shared pace, kept in Redis.
type Pace struct{ Client *stream.Client }

// hostPrefix begins the name of a host's hash. Its fields are `next`, the earliest start of a page;
// "turn PROCESS ID", a request in flight, with its deadline; and "wait PROCESS ID", a place in the
// queue, with when it came and when it last asked. Without the queue, a process that has just had
// a slot would nearly always get the next.
const hostPrefix = "crawl:host:"

const (
	longestPoll = 250 * time.Millisecond
	// placeLife is how long a place in the queue is kept for one who has stopped asking.
	placeLife = 8 * longestPoll
	// hostLife is how long a host's hash outlasts its last use and its last delay.
	hostLife = 10 * time.Minute
)

// takeScript returns 0 for a slot taken, the milliseconds of delay that are left, or -1 for a host that is busy.
var takeScript = redis.NewScript(stream.LuaEvenIfFull + stream.LuaNow + `
local host, me, limit, prompt = KEYS[1], ARGV[1], tonumber(ARGV[2]), ARGV[3] == '1'
local lease, delay, placeLife, hostLife = ARGV[4], ARGV[5], ARGV[6], ARGV[7]
redis.call('ZADD', KEYS[2], now, string.match(me, '^%S*'))
if redis.call('HEXISTS', host, 'turn ' .. me) == 1 then return 0 end

local came = prompt and 0 or tonumber(string.match(redis.call('HGET', host, 'wait ' .. me) or '', '^%d+')) or now
local start, ahead = tonumber(redis.call('HGET', host, 'next')) or 0, 0
local fields = redis.call('HGETALL', host)
for i = 1, #fields, 2 do
	local kind, who, process = string.match(fields[i], '^(%a+) ((%S+) %S+)$')
	if kind == 'turn' then
		if redis.call('ZSCORE', KEYS[2], process) and tonumber(fields[i+1]) > now then
			ahead = ahead + 1
		else
			-- Nobody knows when that request ended, so its delay starts now.
			start = math.max(start, now + delay + 1)
			redis.call('HDEL', host, fields[i])
			redis.call('HSET', host, 'next', start)
		end
	elseif kind == 'wait' and who ~= me then
		local since, asked = string.match(fields[i+1], '^(%d+) (%d+)$')
		if asked + placeLife < now then
			redis.call('HDEL', host, fields[i])
		elseif tonumber(since) < came or tonumber(since) == came and who < me then
			ahead = ahead + 1
		end
	end
end

local wait = prompt and 0 or math.max(start - now, 0)
if wait == 0 and ahead < limit then
	redis.call('HDEL', host, 'wait ' .. me)
	redis.call('HSET', host, 'turn ' .. me, now + lease)
else
	redis.call('HSET', host, 'wait ' .. me, string.format('%d %d', came, now))
	if wait == 0 then wait = -1 end
end
redis.call('PEXPIRE', host, math.max(start - now, 0) + lease + hostLife)
return wait`)

// releaseScript adds a millisecond, since the clock is read rounded down.
var releaseScript = redis.NewScript(stream.LuaNow + `
local host, me, delay = KEYS[1], ARGV[1], tonumber(ARGV[2])
redis.call('HDEL', host, 'turn ' .. me, 'wait ' .. me)
if delay > 0 and now + delay >= (tonumber(redis.call('HGET', host, 'next')) or 0) then
	redis.call('HSET', host, 'next', now + delay + 1)
	redis.call('PEXPIRE', host, math.max(redis.call('PTTL', host), delay + ARGV[3]))
end
return 1`)

// Take waits for a slot at a host, among all processes. While Redis restarts nobody gets one.
func (p Pace) Take(ctx context.Context, request gate.SlotRequest) (release func(delay time.Duration), err error) {
	c := p.Client
	keys, me := []string{hostPrefix + request.Host, stream.ProcessesKey}, c.Token+" "+rand.Text()
	release = func(delay time.Duration) {
		c.GiveBack(ctx, func(ctx context.Context) error {
			return releaseScript.Run(ctx, c.Redis, keys[:1], me, delay.Milliseconds(), hostLife.Milliseconds()).Err()
		})
	}
	// Death frees a slot at once, so the deadline can leave room for the waits that follow Take.
	deadline := 4 * request.Lease
	for poll := time.Millisecond; ; {
		var wait int64
		// A crawler's run is stopped at MaxOutage, before its gate would fall back on its own pace.
		err = c.Acquire(ctx, stream.MaxOutage*3/2, func() (err error) {
			wait, err = takeScript.Run(ctx, c.Redis, keys, me, request.Limit, request.SkipDelay, deadline.Milliseconds(),
				request.Delay.Milliseconds(), placeLife.Milliseconds(), hostLife.Milliseconds()).Int64()
			return err
		})
		if err == nil && wait == 0 {
			return release, nil
		}
		pause := min(time.Duration(wait)*time.Millisecond, longestPoll)
		if wait < 0 {
			// The longer a request has taken, the less a late notice of its end matters.
			pause, poll = poll, min(poll*5/4, longestPoll/5)
		}
		if err == nil && !stream.Sleep(ctx, pause) {
			err = ctx.Err()
		}
		if err != nil {
			if c.Silence() < math.MaxInt64 {
				release(0)
			}
			return nil, err
		}
	}
}
