package stream

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"sujip/internal/model"
)

// queuedKey is a hash from a source's name to the id of its latest task. A finished task is deleted
// from its stream, so the source has one waiting or under way exactly while that entry exists.
const queuedKey = "crawl:queued"

const tasksGroup = "crawl-workers"

// taskWait bounds one wait for a new task, and so how late a worker notices a dead one or a signal.
const taskWait = 500 * time.Millisecond

const luaFinishTask = `local function finish(tasks, id)
	redis.call('XACK', tasks, '` + tasksGroup + `', id)
	redis.call('XDEL', tasks, id)
end
`

var enqueueScript = redis.NewScript(`
local last = redis.call('HGET', KEYS[2], ARGV[1])
if last and #redis.call('XRANGE', KEYS[1], last, last) > 0 then return 0 end
redis.call('HSET', KEYS[2], ARGV[1], redis.call('XADD', KEYS[1], '*', 'source', unpack(ARGV)))
return 1`)

// Enqueue asks the workers to collect a source. While it has a task waiting or under way it gets no
// second, so nothing piles up when the workers are down: the fault's reason is then AlreadyRunning.
func (c *Client) Enqueue(ctx context.Context, source string, pairs ...any) error {
	var added bool
	err := c.Acquire(ctx, MaxOutage, func() (err error) {
		added, err = enqueueScript.Run(ctx, c.Redis, []string{Tasks, queuedKey}, append([]any{source}, pairs...)...).Bool()
		return err
	})
	if err == nil && !added {
		return model.Faultf(model.AlreadyRunning, "a task for this source is already waiting or under way")
	}
	return err
}

var queuedScript = redis.NewScript(`
local tasks, sources = redis.call('HGETALL', KEYS[2]), {}
for i = 1, #tasks, 2 do
	if #redis.call('XRANGE', KEYS[1], tasks[i+1], tasks[i+1]) > 0 then
		sources[#sources+1] = tasks[i]
	else
		redis.call('HDEL', KEYS[2], tasks[i])
	end
end
return sources`)

// Busy returns the sources that have a task, or are being collected.
func (c *Client) Busy(ctx context.Context) (map[string]bool, error) {
	if err := c.Join(ctx); err != nil {
		return nil, Explain(err)
	}
	queued, err := queuedScript.Run(ctx, c.Redis, []string{Tasks, queuedKey}).StringSlice()
	if err != nil {
		return nil, Explain(err)
	}
	crawling, err := c.Crawling(ctx)
	busy := map[string]bool{}
	for _, source := range slices.AppendSeq(queued, maps.Keys(crawling)) {
		busy[source] = true
	}
	return busy, Explain(err)
}

// stuckScript returns nothing while some living worker has a task, and else the sources of the old ones.
var stuckScript = redis.NewScript(LuaNow + `
for _, consumer in ipairs(redis.pcall('XINFO', 'CONSUMERS', KEYS[1], ARGV[1])) do
	if consumer[4] > 0 and redis.call('ZSCORE', KEYS[2], consumer[2]) then return {} end
end
local sources = {}
for _, task in ipairs(redis.call('XRANGE', KEYS[1], '-', string.format('%d', now - ARGV[2]), 'COUNT', 1000)) do
	for i = 1, #task[2], 2 do
		if task[2][i] == 'source' then sources[#sources+1] = task[2][i+1] end
	end
end
return sources`)

// StuckTasks returns the sources whose tasks are older than wait, if no worker is at work. Tasks that
// queue behind busy workers are not stuck.
func (c *Client) StuckTasks(ctx context.Context, wait time.Duration) ([]string, error) {
	if err := c.Join(ctx); err != nil {
		return nil, Explain(err)
	}
	sources, err := stuckScript.Run(ctx, c.Redis, []string{Tasks, ProcessesKey}, tasksGroup, wait.Milliseconds()).StringSlice()
	return sources, Explain(err)
}

// adoptScript hands one task of a dead worker to this one, and forgets dead workers that have none.
var adoptScript = redis.NewScript(`
local tasks, group, me = KEYS[1], ARGV[1], ARGV[2]
for _, consumer in ipairs(redis.call('XINFO', 'CONSUMERS', tasks, group)) do
	local name = consumer[2]
	if name ~= me and not redis.call('ZSCORE', KEYS[2], name) then
		local pending = redis.call('XPENDING', tasks, group, '-', '+', 1, name)
		if #pending > 0 then
			redis.call('XCLAIM', tasks, group, me, 0, pending[1][1], 'JUSTID')
			return 1
		end
		redis.call('XGROUP', 'DELCONSUMER', tasks, group, name)
	end
end
return 0`)

// NextTask returns a task that was left unfinished, here or by a dead worker, and how often it has been taken.
// Failing that it waits a moment for a new one. It passes over the active ones, of which there are at most limit.
func (c *Client) NextTask(ctx context.Context, limit int, active func(ID) bool) (task *Message, deliveries int64, err error) {
	if err = c.Join(ctx); err == nil {
		err = c.ensureGroup(ctx, Tasks)
	}
	if err == nil {
		err = adoptScript.Run(ctx, c.Redis, []string{Tasks, ProcessesKey}, tasksGroup, c.Token).Err()
	}
	if err != nil {
		return nil, 0, err
	}
	mine, err := c.Redis.XPendingExt(ctx, &redis.XPendingExtArgs{Stream: Tasks, Group: tasksGroup, Consumer: c.Token,
		Start: "-", End: "+", Count: int64(limit) + 1}).Result()
	if err != nil {
		return nil, 0, err
	}
	for _, pending := range slices.DeleteFunc(mine, func(p redis.XPendingExt) bool { return active(parseID(p.ID)) }) {
		// A task that has been finished meanwhile is not pending any more, and so is not claimed.
		claimed, err := c.Redis.XClaim(ctx, &redis.XClaimArgs{Stream: Tasks, Group: tasksGroup, Consumer: c.Token, Messages: []string{pending.ID}}).Result()
		if err != nil {
			return nil, 0, err
		} else if len(claimed) > 0 {
			return &messages(Tasks, claimed)[0], pending.RetryCount, nil
		}
	}
	tasks, err := c.read(ctx, Tasks, c.Token, 1, taskWait)
	if len(tasks) == 0 {
		return nil, 0, err
	}
	return &tasks[0], 0, nil
}

// FinishTask takes a task out of the queue.
func (c *Client) FinishTask(ctx context.Context, id ID) error {
	return Explain(c.Redis.Eval(ctx, luaFinishTask+`finish(KEYS[1], ARGV[1]) return 1`, []string{Tasks}, id.String()).Err())
}
