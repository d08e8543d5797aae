package e2e

import (
	"net/http"
	"testing"
	"time"

	"sujip/internal/testkit"
)

// fedSources lists the follower first. Its query fails unless the other has been stored.
const fedSources = `defaults: {FIELDS, schedule: "0 4 * * *"}
sources:
  - {name: second, url_sql: SELECT url FROM first, after: [first]}
  - {name: first, url: SITE/}
`

func fedSite(t *testing.T) *testkit.Site {
	return testkit.NewSite(t).Page("/good/1", testkit.Shop(7, 8)).Handle("/", func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(200 * time.Millisecond) // a follower that did not wait would get ahead
		testkit.Body(testkit.Shop(1))(w, r)
	})
}

func TestASourceWaitsForThoseThatItFollows(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{{"run"}, {"run", "--concurrency", "1"}, {"serve"}} {
		p := newProject(t)
		p.config(fedSources, "SITE", fedSite(t).URL, "FIELDS", testkit.ShopFields)
		if args[0] == "serve" {
			p.serve().finished("second")
		} else {
			p.sujip(0, args...)
		}
		same(t, args[0], p.count("second"), 2)
	}
}

func TestASourceWaitsForThoseThatItFollowsThroughRedis(t *testing.T) {
	t.Parallel()
	for _, workers := range []int{0, 2} {
		c := newCluster(t)
		c.config(fedSources, "SITE", fedSite(t).URL)
		loader := c.start("load", "--follow", "--json")
		for range workers {
			c.start("worker", "--concurrency", "1")
		}
		if workers > 0 {
			c.sujip(0, "crawl", "--enqueue")
		} else {
			c.sujip(0, "crawl")
		}
		testkit.Until(t, "both runs", func() bool { return len(jsonLines[struct{}](t, loader.out.String())) == 2 })
		same(t, "rows", c.count("second"), 2)
	}
}
