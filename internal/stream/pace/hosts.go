package pace

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"sujip/internal/fetch/gate"
	"sujip/internal/model"
)

const (
	pausePrefix  = "crawl:pause:"  // and a host name. The key lives as long as the pause, so no two clocks are compared.
	robotsPrefix = "crawl:robots:" // and an origin
	robotsLife   = 24 * time.Hour
)

var pauseScript = redis.NewScript(`
if redis.call('PTTL', KEYS[1]) < tonumber(ARGV[1]) then redis.call('SET', KEYS[1], 1, 'PX', ARGV[1]) end
return 1`)

// Hosts returns a gate's memory of robots.txt and pauses, shared by all processes. If lasting is not
// nil it is kept up as well, so that a Redis which loses its data makes nobody forget a pause.
func (p Pace) Hosts(lasting gate.Store) gate.Store {
	if lasting == nil {
		return hosts{p.Client.Redis}
	}
	return layered{hosts{p.Client.Redis}, lasting}
}

type hosts struct{ redis *redis.Client }

// savedRobots is a stored format.
type savedRobots struct {
	Body    []byte    `json:"body"`
	Fetched time.Time `json:"fetched"`
}

func (h hosts) Robots(ctx context.Context, origin string) (model.Robots, bool, error) {
	var saved savedRobots
	text, err := h.redis.Get(ctx, robotsPrefix+origin).Bytes()
	if errors.Is(err, redis.Nil) {
		return model.Robots{}, false, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &saved)
	}
	return model.Robots{Body: saved.Body, Fetched: saved.Fetched}, err == nil, err
}

func (h hosts) SaveRobots(ctx context.Context, origin string, robots model.Robots) error {
	text, err := json.Marshal(savedRobots{Body: robots.Body, Fetched: robots.Fetched})
	if err != nil {
		return err
	}
	return h.redis.Set(ctx, robotsPrefix+origin, text, robotsLife).Err()
}

func (h hosts) PausedUntil(ctx context.Context, host string) (time.Time, error) {
	left, err := h.redis.PTTL(ctx, pausePrefix+host).Result()
	if err != nil || left <= 0 {
		return time.Time{}, err
	}
	return time.Now().Add(left), nil
}

func (h hosts) Pause(ctx context.Context, host string, until time.Time) error {
	return pauseScript.Run(ctx, h.redis, []string{pausePrefix + host}, max(time.Until(until).Milliseconds(), 0)+1).Err()
}

// layered writes to two memories, and believes either.
type layered struct{ shared, lasting gate.Store }

func (l layered) Robots(ctx context.Context, origin string) (model.Robots, bool, error) {
	if robots, found, _ := l.shared.Robots(ctx, origin); found {
		return robots, true, nil
	}
	return l.lasting.Robots(ctx, origin)
}

func (l layered) SaveRobots(ctx context.Context, origin string, robots model.Robots) error {
	return errors.Join(l.shared.SaveRobots(ctx, origin, robots), l.lasting.SaveRobots(ctx, origin, robots))
}

func (l layered) PausedUntil(ctx context.Context, host string) (time.Time, error) {
	shared, sharedErr := l.shared.PausedUntil(ctx, host)
	lasting, err := l.lasting.PausedUntil(ctx, host)
	if sharedErr == nil && !lasting.After(shared) {
		return shared, nil
	}
	return lasting, err
}

func (l layered) Pause(ctx context.Context, host string, until time.Time) error {
	return errors.Join(l.shared.Pause(ctx, host, until), l.lasting.Pause(ctx, host, until))
}
