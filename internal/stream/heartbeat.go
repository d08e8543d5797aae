package stream

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/redis/go-redis/v9"

	"sujip/internal/model"
)

// ProcessesKey is a sorted set of the living processes, by when each last showed it. Leases, tasks
// and requests name their process and hold only while it is in here, so one heartbeat renews them all.
const ProcessesKey = "crawl:processes"

const (
	BeatEvery  = time.Second
	maxSilence = 30 * time.Second
	// restartGrace is how long after its own start Redis takes nobody for dead: the silence was its own.
	restartGrace = 10 * time.Second
)

// LuaNow begins every script that needs the time. Redis has the only clock that all machines share.
const LuaNow = `local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
`

// LuaEvenIfFull begins the scripts without which a full Redis could never be drained. It refuses
// a script's first write only, and never one that deletes.
const LuaEvenIfFull = `redis.call('DEL', 'crawl:nothing')
`

var beatScript = redis.NewScript(LuaEvenIfFull + LuaNow + `
redis.call('ZADD', KEYS[1], now, ARGV[1])
return {redis.call('ZCOUNT', KEYS[1], 0, now - ARGV[2]), unpack(redis.call('ZRANGE', KEYS[1], 0, 4999))}`)

var expireScript = redis.NewScript(LuaNow + `return redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, now - ARGV[1])`)

// heartbeat shows that this process lives: to its own machine by a file lock, which the system
// frees at death, and to others by a time in Redis.
type heartbeat struct {
	Token    string // names this process
	lastBeat atomic.Pointer[time.Time]
	policy   atomic.Pointer[evictionPolicy] // the server's maxmemory-policy, as last seen

	joining sync.Mutex
	lock    *flock.Flock
	// alive ends at Close, which waits for background.
	alive      context.Context
	stop       context.CancelFunc
	background sync.WaitGroup
}

func lockPath(token string) string {
	return filepath.Join(os.TempDir(), fmt.Sprintf("sujip-processes-%d", os.Getuid()), model.Key(token)[:32])
}

// Join starts the heartbeat, unless it has been started. It refuses a server that may evict.
func (c *Client) Join(ctx context.Context) error {
	if c.lastBeat.Load() == nil {
		if err := c.startHeartbeat(ctx); err != nil {
			return err
		}
	}
	return c.mayEvict()
}

func (c *Client) startHeartbeat(ctx context.Context) error {
	c.joining.Lock()
	defer c.joining.Unlock()
	if c.lastBeat.Load() != nil {
		return nil
	}
	if c.lock == nil {
		c.lock = flock.New(lockPath(c.Token))
		err := os.MkdirAll(filepath.Dir(c.lock.Path()), 0o700)
		if err == nil {
			_, err = c.lock.TryLock()
		}
		if err != nil {
			c.Log.Debug("no file lock: if this process dies, its leases must expire first", "error", err)
		}
	}
	if err := c.beat(ctx); err != nil {
		return err
	}
	c.background.Go(func() {
		for Sleep(c.alive, BeatEvery) {
			if err := c.beat(c.alive); err != nil {
				c.Log.Debug("no heartbeat reached Redis", "error", err)
			}
		}
	})
	return nil
}

// beat renews this process's time, and removes the processes that have died.
func (c *Client) beat(ctx context.Context) error {
	reply, err := beatScript.Run(ctx, c.Redis, []string{ProcessesKey}, c.Token, maxSilence.Milliseconds()).Slice()
	if err != nil {
		return err
	}
	for _, member := range reply[1:] {
		token := fmt.Sprint(member)
		if token != c.Token && diedHere(token) && c.Redis.ZRem(ctx, ProcessesKey, token).Err() == nil {
			_ = os.Remove(lockPath(token))
		}
	}
	if silent, _ := reply[0].(int64); silent > 0 && !c.justRestarted(ctx) {
		_ = expireScript.Run(ctx, c.Redis, []string{ProcessesKey}, maxSilence.Milliseconds()) // the next beat tries again
	}
	if err := c.readPolicy(ctx); err != nil {
		return err
	}
	c.lastBeat.Store(new(time.Now()))
	return nil
}

// diedHere probes with a shared lock, so that two who probe at once do not take each other for the owner.
func diedHere(token string) bool {
	lock := flock.New(lockPath(token), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, _ := lock.TryRLock()
	return free
}

func (c *Client) justRestarted(ctx context.Context) bool {
	seconds, err := strconv.Atoi(c.Redis.InfoMap(ctx, "server").Item("Server", "uptime_in_seconds"))
	return err == nil && time.Duration(seconds)*time.Second < restartGrace
}

// Silence returns how long ago a heartbeat last reached Redis.
func (c *Client) Silence() time.Duration {
	if last := c.lastBeat.Load(); last != nil {
		return time.Since(*last)
	}
	return math.MaxInt64
}

// Close gives up all that this process holds, and closes the connections.
func (c *Client) Close() {
	defer c.Redis.Close()
	c.stop()
	c.background.Wait()
	c.joining.Lock()
	defer c.joining.Unlock()
	if c.lock == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	gone := c.lastBeat.Load() == nil || c.Redis.ZRem(ctx, ProcessesKey, c.Token).Err() == nil
	_ = c.lock.Close()
	// Otherwise the unlocked file tells the next process that this one has ended.
	if gone {
		_ = os.Remove(c.lock.Path())
	}
}
