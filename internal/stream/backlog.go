package stream

import (
	"context"
	"slices"
	"strconv"

	"github.com/redis/go-redis/v9"
)

const (
	// backlogKey is a hash of the files that the archive has missed, by name. They wait here because a pod's disk goes with it.
	backlogKey = "crawl:archive"
	// sendingKey holds the lease of the process that sends them.
	sendingKey = "crawl:archiving"
	// maxBacklog, and a quarter of the server's maxmemory, leave room for the rows.
	maxBacklog = 64 << 20
)

var backlogSizeScript = redis.NewScript(`
local size = 0
for _, name in ipairs(redis.call('HKEYS', KEYS[1])) do size = size + redis.call('HSTRLEN', KEYS[1], name) end
return size`)

// BacklogRoom returns how many more bytes the archive's backlog takes.
func (c *Client) BacklogRoom(ctx context.Context) (int64, error) {
	if err := c.Join(ctx); err != nil {
		return 0, err
	}
	room := int64(maxBacklog)
	setting, _ := c.memorySetting(ctx, "maxmemory") // a server that is down fails the next call too
	if limit, _ := strconv.ParseInt(setting, 10, 64); limit > 0 {
		room = min(room, limit/4)
	}
	size, err := backlogSizeScript.Run(ctx, c.Redis, []string{backlogKey}).Int64()
	return room - size, err
}

// AddToBacklog keeps a file for any process to send.
func (c *Client) AddToBacklog(ctx context.Context, name string, data []byte) error {
	return c.Redis.HSet(ctx, backlogKey, name, data).Err()
}

// DrainBacklog offers the files in the order of their names, unless another process is doing so, and deletes
// those that send is done with. It stops at send's first error.
func (c *Client) DrainBacklog(ctx context.Context, send func(name string, data []byte) (done bool, err error)) error {
	if count, err := c.Redis.HLen(ctx, backlogKey).Result(); count == 0 {
		return err
	}
	if err := c.Join(ctx); err != nil {
		return err
	}
	lease := Lease{c, sendingKey, "all", ""}
	defer lease.Free(ctx)
	if taken, err := lease.Try(ctx, maxSilence); !taken {
		return err
	}
	names, err := c.Redis.HKeys(ctx, backlogKey).Result()
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(slices.Values(names)) {
		var done bool
		data, err := c.Redis.HGet(ctx, backlogKey, name).Bytes()
		if err == nil {
			done, err = send(name, data)
		}
		if done {
			err = c.Redis.HDel(context.WithoutCancel(ctx), backlogKey, name).Err()
		}
		if err != nil {
			return err
		}
	}
	return nil
}
