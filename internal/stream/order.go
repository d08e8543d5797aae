package stream

import (
	"context"
	"slices"

	"github.com/redis/go-redis/v9"
)

// earlierTaskScript reports whether one of the sources has a task that was queued before the given one.
var earlierTaskScript = redis.NewScript(`
for i = 2, #ARGV do
	local id = redis.call('HGET', KEYS[2], ARGV[i])
	if id and id ~= ARGV[1] and #redis.call('XRANGE', KEYS[1], id, id) > 0 and #redis.call('XRANGE', KEYS[1], id, ARGV[1], 'COUNT', 1) > 0 then
		return 1
	end
end
return 0`)

// Ahead reports whether one of the sources is being collected, or has a task that was queued before this one.
func (c *Client) Ahead(ctx context.Context, sources []string, task ID) (bool, error) {
	args := []any{task.String()}
	for _, source := range sources {
		args = append(args, source)
	}
	if queued, err := earlierTaskScript.Run(ctx, c.Redis, []string{Tasks, queuedKey}, args...).Bool(); queued || err != nil {
		return queued, err
	}
	crawling, err := c.Crawling(ctx)
	return slices.ContainsFunc(sources, func(source string) bool { return crawling[source] != "" }), err
}

// unloadedScript returns the sources of the runs whose ends no loader has acknowledged, which it does once they are stored.
var unloadedScript = redis.NewScript(`
if redis.call('EXISTS', KEYS[1]) == 0 then return {} end
local from, ends = '-', {}
for _, group in ipairs(redis.call('XINFO', 'GROUPS', KEYS[1])) do
	if group[2] == ARGV[1] then
		from = '(' .. group[8]
		for _, pending in ipairs(redis.call('XPENDING', KEYS[1], ARGV[1], '-', '+', 10000)) do
			ends[#ends+1] = redis.call('XRANGE', KEYS[1], pending[1], pending[1])[1]
		end
	end
end
for _, entry in ipairs(redis.call('XRANGE', KEYS[1], from, '+', 'COUNT', 10000)) do ends[#ends+1] = entry end
local sources = {}
for _, entry in ipairs(ends) do
	for i = 1, #entry[2], 2 do
		if entry[2][i] == 'source' then sources[#sources+1] = entry[2][i+1] end
	end
end
return sources`)

// Unloaded reports whether one of the sources has a run that has ended and is not stored yet, and whether a loader is working on such a source.
func (c *Client) Unloaded(ctx context.Context, sources []string) (unloaded, loading bool, err error) {
	ended, err := unloadedScript.Run(ctx, c.Redis, []string{Completed}, groups[Completed]).StringSlice()
	ended = slices.DeleteFunc(ended, func(source string) bool { return !slices.Contains(sources, source) })
	if err != nil || len(ended) == 0 {
		return false, false, err
	}
	held, err := heldScript.Run(ctx, c.Redis, []string{loadingKey, ProcessesKey}).StringSlice()
	return true, slices.ContainsFunc(ended, func(source string) bool { return slices.Contains(held, source) }), err
}
