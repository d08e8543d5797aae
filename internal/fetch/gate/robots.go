package gate

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"sujip/internal/fetch"
	"sujip/internal/fetch/robots"
	"sujip/internal/model"
)

// outageLife is how long a session takes robots.txt to be out of reach without asking again.
// Without it, each of a hundred detail pages would go through all the retries.
const outageLife = time.Minute

type outage struct {
	fault error
	until time.Time
}

// checkRobots asks robots.txt about c, and notes its Crawl-delay there.
func (s *Session) checkRobots(ctx context.Context, c *call) error {
	rules, err := s.rules(ctx, c.url)
	if err != nil {
		return err
	}
	if !rules.Allows(c.url.RequestURI()) {
		return s.gate.disallowed(c.url)
	}
	c.crawlDelay = 0
	if rules.CrawlDelay != nil {
		c.crawlDelay = *rules.CrawlDelay
	}
	if limit := s.gate.network.MaxWait; c.crawlDelay > limit {
		return model.Faultf(model.RateLimited, "robots.txt asks for %s between requests (Crawl-delay), which is longer than `network.max_wait` (%s): raise it to go at that pace", c.crawlDelay, limit)
	}
	return nil
}

func (g *Gate) disallowed(u target) *model.Fault {
	return model.Faultf(model.RobotsDenied, "%s/robots.txt disallows this URL for %s: look for a feed or an API, or ask the site; for a site of your own, set `ignore_robots`", u.origin, g.agent)
}

// rules returns what the origin's robots.txt says to this session.
func (s *Session) rules(ctx context.Context, u target) (robots.Rules, error) {
	if s.options.IgnoreRobots {
		return robots.Rules{}, nil
	}
	s.mu.Lock()
	known, down := s.outages[u.origin]
	s.mu.Unlock()
	if down && time.Now().Before(known.until) {
		return robots.Rules{}, known.fault
	}
	rules, err := s.gate.robots.get(ctx, u.origin, s.options.Urgent, func() (robots.Rules, time.Time, error) {
		file, err := s.robotsFile(ctx, u.origin)
		return robots.Parse(file.Body, s.gate.agent), file.Fetched, err
	})
	if err != nil && ctx.Err() == nil {
		s.mu.Lock()
		s.outages[u.origin] = outage{fault: err, until: time.Now().Add(outageLife)}
		s.mu.Unlock()
	}
	return rules, err
}

// robotsFile returns the file as stored, or else as fetched now.
func (s *Session) robotsFile(ctx context.Context, origin string) (model.Robots, error) {
	g := s.gate
	var file model.Robots
	var found bool
	g.useStore(ctx, "read robots.txt", func(ctx context.Context) (err error) {
		file, found, err = g.store.Robots(ctx, origin)
		return err
	})
	if found && isFresh(file.Fetched) {
		return file, nil
	}
	body, err := s.fetchRobots(ctx, origin)
	if err != nil {
		return model.Robots{}, err
	}
	file = model.Robots{Body: robots.Clip(body), Fetched: time.Now()}
	g.useStore(ctx, "save robots.txt", func(ctx context.Context) error { return g.store.SaveRobots(ctx, origin, file) })
	return file, nil
}

// fetchRobots reads an answer as RFC 9309, 2.3.1 says. No body means no rules.
func (s *Session) fetchRobots(ctx context.Context, origin string) ([]byte, error) {
	c, err := s.newCall(fetch.Request{URL: origin + "/robots.txt"})
	if err != nil {
		return nil, err
	}
	c.robots = true
	reply, err := s.follow(ctx, c)
	if err == nil {
		reply.Release() // the file is parsed at once, and only its rules are kept
		return reply.Body, nil
	}
	fault, ok := errors.AsType[*model.Fault](err)
	if !ok {
		return nil, err
	}
	status := fault.HTTPStatus
	out := &model.Fault{Reason: fault.Reason, Temporary: true, Cause: fault.Cause}
	switch {
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		out.Message = fmt.Sprintf("robots.txt answered %d, which allows nothing for now: %s", status, fault.Message)
	case status != 0 || fault.Reason == model.TooManyRedirects:
		return nil, nil
	case fault.Reason == model.AddressDenied && c.url.origin != origin:
		out.Message = "robots.txt cannot be read, which allows nothing for now: " + fault.Message
	case fault.Reason == model.AddressDenied || fault.Reason == model.RateLimited || errors.Is(fault, ErrUnknownHost):
		return nil, fault // it is about the host, and the page would meet the same
	default:
		out.Message = "robots.txt gave no answer, which allows nothing for now: " + fault.Message
	}
	return nil, out
}
