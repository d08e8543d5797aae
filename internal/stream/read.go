package stream

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
)

// loaderName is the consumer as which every loader reads. Redis would deal a run's messages out among
// loaders at random; instead they all see all that is pending, and a lease gives each source to one.
const loaderName = "sujip"

// idsAtOnce bounds the ids in one command or reply.
const idsAtOnce = 2000

var groupScript = redis.NewScript(LuaEvenIfFull + `return redis.pcall('XGROUP', 'CREATE', KEYS[1], ARGV[1], 0, 'MKSTREAM')`)

// ensureGroup creates a group at the start of its stream, so that it misses nothing published before it.
func (c *Client) ensureGroup(ctx context.Context, stream string) error {
	if err := groupScript.Run(ctx, c.Redis, []string{stream}, groups[stream]).Err(); !redis.HasErrorPrefix(err, "BUSYGROUP") {
		return err
	}
	return nil
}

// Read takes messages that no loader has been given.
func (c *Client) Read(ctx context.Context, stream string, count int) ([]Message, error) {
	return c.read(ctx, stream, loaderName, count, -1)
}

// read does not block if wait is negative.
func (c *Client) read(ctx context.Context, stream, consumer string, count int, wait time.Duration) ([]Message, error) {
	args := &redis.XReadGroupArgs{Group: groups[stream], Consumer: consumer, Streams: []string{stream, ">"}, Count: int64(count), Block: wait}
	got, err := c.Redis.XReadGroup(ctx, args).Result()
	if redis.HasErrorPrefix(err, "NOGROUP") {
		if err = c.ensureGroup(ctx, stream); err == nil {
			got, err = c.Redis.XReadGroup(ctx, args).Result()
		}
	}
	if errors.Is(err, redis.Nil) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return messages(stream, got[0].Messages), nil
}

func messages(stream string, raw []redis.XMessage) []Message {
	all := make([]Message, len(raw))
	for i, message := range raw {
		all[i] = Message{stream, parseID(message.ID), make(Fields, len(message.Values))}
		for name, value := range message.Values {
			all[i].Fields[name], _ = value.(string)
		}
	}
	return all
}

// Pending returns the ids that have been read and not acknowledged, and whether each is the loaders'.
// It claims for them what another consumer has left idle for claimAfter.
func (c *Client) Pending(ctx context.Context, stream string, claimAfter time.Duration) (ours map[ID]bool, err error) {
	ours = map[ID]bool{}
	for start := "-"; ; {
		page, err := c.Redis.XPendingExt(ctx, &redis.XPendingExtArgs{Stream: stream, Group: groups[stream], Start: start, End: "+", Count: idsAtOnce}).Result()
		var idle []string
		for _, pending := range page {
			if ours[parseID(pending.ID)] = pending.Consumer == loaderName; pending.Consumer != loaderName && pending.Idle >= claimAfter {
				idle = append(idle, pending.ID)
			}
		}
		if len(idle) > 0 {
			idle, err = c.Redis.XClaimJustID(ctx, &redis.XClaimArgs{Stream: stream, Group: groups[stream], Consumer: loaderName,
				MinIdle: claimAfter, Messages: idle}).Result()
		}
		for _, id := range idle {
			ours[parseID(id)] = true
		}
		if err != nil || len(page) < idsAtOnce {
			return ours, err
		}
		start = "(" + page[len(page)-1].ID
	}
}

// Fetch returns pending messages. One that has been trimmed or deleted is acknowledged and left out.
func (c *Client) Fetch(ctx context.Context, stream string, ids []ID) (found []Message, err error) {
	pipe, replies := c.Redis.Pipeline(), make([]*redis.XMessageSliceCmd, len(ids))
	for i, id := range ids {
		replies[i] = pipe.XRange(ctx, stream, id.String(), id.String())
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	var gone []string
	for i, reply := range replies {
		if found = append(found, messages(stream, reply.Val())...); len(reply.Val()) == 0 {
			gone = append(gone, ids[i].String())
		}
	}
	if len(gone) == 0 {
		return found, nil
	}
	count, err := c.Redis.XAck(ctx, stream, groups[stream], gone...).Result()
	if count > 0 {
		c.Log.Warn("entries were deleted before they were loaded: leave the trimming to `sujip load`", "stream", stream, "entries", count)
	}
	return found, err
}

// Ack acknowledges messages, even if the process is being stopped: what they held is committed.
func (c *Client) Ack(ctx context.Context, stream string, ids []string) error {
	for chunk := range slices.Chunk(ids, idsAtOnce) {
		if err := c.Redis.XAck(context.WithoutCancel(ctx), stream, groups[stream], chunk...).Err(); err != nil {
			return Explain(err)
		}
	}
	return nil
}

// Trim drops the messages that every group of a stream has acknowledged, the user's own all too.
// Each group's last delivery is read before its oldest pending message, so none slips between the two.
func (c *Client) Trim(ctx context.Context, stream string) error {
	all, err := c.Redis.XInfoGroups(ctx, stream).Result()
	if err != nil || len(all) == 0 {
		return err
	}
	var needed []ID
	for _, group := range all {
		undelivered := parseID(group.LastDeliveredID)
		undelivered.N++
		needed = append(needed, undelivered)
		pending, err := c.Redis.XPending(ctx, stream, group.Name).Result()
		if err != nil {
			return err
		}
		if pending.Count > 0 {
			needed = append(needed, parseID(pending.Lower))
		}
	}
	return c.Redis.XTrimMinID(ctx, stream, slices.MinFunc(needed, ID.Compare).String()).Err()
}
