package stream

import (
	"context"

	"github.com/redis/go-redis/v9"

	"sujip/internal/model"
)

// WaitingPlans returns the plans of the runs that have been published, and that no loader has stored yet.
func (c *Client) WaitingPlans(ctx context.Context) (plans []model.Plan, err error) {
	from, err := c.firstUnloaded(ctx)
	// A message may hold 200 records, so only a few are read at once.
	for err == nil {
		var raw []redis.XMessage
		if raw, err = c.Redis.XRangeN(ctx, Records, from, "+", 50).Result(); len(raw) == 0 {
			break
		}
		for _, message := range messages(Records, raw) {
			var start model.Start
			if kind := Kind(message.Fields[FieldKind]); (kind == KindAnnounce || kind == KindStart) && DecodeData(message.Fields, &start) == nil {
				plans = append(plans, start.Plan)
			}
			from = "(" + message.ID.String()
		}
	}
	if err != nil {
		return nil, Explain(err)
	}
	return plans, nil
}

// firstUnloaded returns where the messages begin that the loaders have not acknowledged, as XRANGE takes it.
func (c *Client) firstUnloaded(ctx context.Context) (string, error) {
	if err := c.ensureGroup(ctx, Records); err != nil {
		return "", err
	}
	all, err := c.Redis.XInfoGroups(ctx, Records).Result()
	if err != nil {
		return "", err
	}
	pending, err := c.Redis.XPending(ctx, Records, groups[Records]).Result()
	if err != nil {
		return "", err
	}
	if pending.Count > 0 {
		return pending.Lower, nil
	}
	for _, group := range all {
		if group.Name == groups[Records] {
			return "(" + group.LastDeliveredID, nil
		}
	}
	return "-", nil
}
