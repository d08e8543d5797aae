package stream

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"sujip/internal/collect"
	"sujip/internal/model"
)

// queuedKey is a hash from a source's name to the id of its latest task. A finished task is deleted
// from its stream, so the source has one waiting or under way exactly while that entry exists.
const queuedKey = "crawl:queued"

const luaFinishTask = `local function finish(tasks, id)
	redis.call('XACK', tasks, '` + tasksGroup + `', id)
	redis.call('XDEL', tasks, id)
end
`

var finishScript = redis.NewScript(luaFinishTask + `finish(KEYS[1], ARGV[1]) return 1`)

var enqueueScript = redis.NewScript(`
local last = redis.call('HGET', KEYS[2], ARGV[1])
if last and #redis.call('XRANGE', KEYS[1], last, last) > 0 then return 0 end
redis.call('HSET', KEYS[2], ARGV[1], redis.call('XADD', KEYS[1], '*', 'source', unpack(ARGV)))
return 1`)

// Enqueue asks the workers to collect a source. While it has a task waiting or under way it gets no
// second, so nothing piles up when the workers are down: the fault's reason is then AlreadyRunning.
func (c *Client) Enqueue(ctx context.Context, source string, request collect.Request) error {
	args := []any{source}
	if request.Timeout > 0 {
		args = append(args, "timeout", request.Timeout.String())
	}
	if request.Retries != nil {
		args = append(args, "retries", *request.Retries)
	}
	if request.Backfill {
		args = append(args, "backfill", "true")
	}
	if request.Accept {
		args = append(args, "accept", "true")
	}
	var added bool
	err := c.persist(ctx, patience, func() (err error) {
		if err = c.join(ctx); err == nil {
			added, err = enqueueScript.Run(ctx, c.redis, []string{tasksStream, queuedKey}, args...).Bool()
		}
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
	if err := c.join(ctx); err != nil {
		return nil, explain(err)
	}
	queued, err := queuedScript.Run(ctx, c.redis, []string{tasksStream, queuedKey}).StringSlice()
	if err != nil {
		return nil, explain(err)
	}
	crawling, err := c.crawling(ctx)
	busy := map[string]bool{}
	for _, source := range slices.AppendSeq(queued, maps.Keys(crawling)) {
		busy[source] = true
	}
	return busy, explain(err)
}

// stuckScript returns nothing while some living worker has a task, and else the sources of the old ones.
var stuckScript = redis.NewScript(luaNow + `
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
	if err := c.join(ctx); err != nil {
		return nil, explain(err)
	}
	sources, err := stuckScript.Run(ctx, c.redis, []string{tasksStream, processesKey}, tasksGroup, wait.Milliseconds()).StringSlice()
	return sources, explain(err)
}

func decodeTask(task fields) (request collect.Request, err error) {
	for name, text := range task {
		switch name {
		case "timeout":
			if request.Timeout, err = time.ParseDuration(text); request.Timeout < 0 {
				err = strconv.ErrRange
			}
		case "retries":
			request.Retries = new(int)
			*request.Retries, err = strconv.Atoi(text)
		case "backfill":
			request.Backfill, err = strconv.ParseBool(text)
		case "accept":
			request.Accept, err = strconv.ParseBool(text)
		}
		if err != nil {
			return request, fmt.Errorf("`%s` cannot be %q: queue tasks with `sujip crawl --enqueue`", name, model.Excerpt(text))
		}
	}
	return request, nil
}
