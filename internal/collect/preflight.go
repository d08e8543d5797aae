package collect

import (
	"context"
	"time"

	"sujip/internal/config"
	"sujip/internal/fetch/gate"
	"sujip/internal/model"
)

// Clearance says whether one start URL may be fetched, in the form that `check --json` prints.
type Clearance struct {
	Source       string        `json:"source"`
	URL          string        `json:"url"`
	Allowed      bool          `json:"allowed"`
	CrawlDelay   *float64      `json:"crawl_delay"` // seconds
	Terms        *config.Terms `json:"terms"`
	Fields       []string      `json:"fields"`
	IgnoreRobots string        `json:"ignore_robots,omitempty"`
	Reason       model.Reason  `json:"reason,omitempty"`
	Message      string        `json:"message,omitempty"`
}

// Preflight judges the start URLs of sources by their terms, the address rule and robots.txt. It fetches no page.
func (c *Collector) Preflight(ctx context.Context, sources []*config.Source) []Clearance {
	type question struct {
		line    int
		url     string
		session *gate.Session
	}
	var (
		lines     []Clearance
		questions []question
	)
	for _, source := range sources {
		line := Clearance{Source: source.Name, Allowed: true, Terms: source.Terms, IgnoreRobots: source.IgnoreRobots}
		starts, wider, err := c.StartURLs(ctx, source)
		if err != nil {
			c.refuse(&line, err)
			wider = source
		} else if source.Terms != nil && !source.Terms.Allowed {
			c.refuse(&line, model.Faultf(model.Terms, "`terms.allowed` is false, so the source is skipped"))
		} else if source.URLSQL != "" && len(starts) == 0 && source.Expect.MinItems > 0 {
			c.refuse(&line, model.Faultf(model.NoItems, "`url_sql` gave no start URLs: check the query, or set `expect: {min_items: 0}`"))
		}
		for _, column := range PlanOf(wider).Columns {
			line.Fields = append(line.Fields, column.Name)
		}
		if len(starts) == 0 {
			lines = append(lines, line)
		}
		j := &job{Collector: c, source: wider, start: &model.Start{Started: time.Now()}}
		j.openSession()
		for _, start := range starts {
			line := line
			if err := j.unsendable(start); err != nil && line.Allowed {
				c.refuse(&line, err)
			}
			if line.URL = c.Config.Hide(source.Label(start)); line.Allowed {
				first := (&startURL{job: j, from: j.filled(start)}).newWebFrontier(nil).request()
				questions = append(questions, question{len(lines), first.URL, j.session.Session})
			}
			lines = append(lines, line)
		}
	}
	eachHost(c.Config.Network.Concurrency, len(questions), func(i int) string { return questions[i].url }, func(_ string, indexes []int) {
		for _, i := range indexes {
			line, answer := &lines[questions[i].line], questions[i].session.Check(ctx, questions[i].url)
			if answer.CrawlDelay != nil {
				line.CrawlDelay = new(answer.CrawlDelay.Seconds())
			}
			if !answer.Allowed {
				c.refuse(line, answer.Why)
			}
		}
	})
	return lines
}

func (c *Collector) refuse(line *Clearance, why error) {
	problem := c.problem("", why, model.Database)
	line.Allowed, line.Reason, line.Message = false, problem.Reason, problem.Message
}
