package e2e

import (
	"fmt"
	"net/http"
	"os"
	"sync/atomic"
	"syscall"
	"testing"

	"sujip/internal/testkit"
)

func TestATaskOutlivesItsWorker(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			var mended atomic.Bool
			c, site := newCluster(t), testkit.NewSite(t).Handle("/", func(w http.ResponseWriter, r *http.Request) {
				if mended.Load() {
					testkit.PagedShop(2, 1, 2, 3)(w, r)
				} else {
					stalled(w, r)
				}
			})
			c.config(`sources: [{name: shop, url: "SITE/?page={page}", pages: {start: 1}, mode: append, FIELDS}]`, "SITE", site.URL)
			contains(t, c.sujip(0, "crawl", "--enqueue", "--json").out, `"status":"queued"`)
			contains(t, c.sujip(0, "crawl", "--enqueue", "--json").out, `"reason":"already_running"`)
			first := c.start("worker")
			testkit.Until(t, "the second page to be asked for", func() bool { return len(site.Requests()) >= 2 })
			mended.Store(true)
			c.start("worker")
			_ = first.Process.Signal(signal)
			testkit.Until(t, "the task to be finished", func() bool { return len(c.entries("crawl:tasks")) == 0 })
			c.load(1)
			same(t, "runs", c.sql("SELECT status, new_rows FROM sujip_runs ORDER BY id"), "interrupted|0\nok|3")
			same(t, "rows", c.count("shop"), 3)
		})
	}
}

func TestATaskThatNoWorkerCanDoGoesToTheDeadLetters(t *testing.T) {
	c, _ := shopCluster(t, "upsert", 1)
	c.add("crawl:tasks", "source", "nobody")
	c.add("crawl:tasks", "source", "shop", "timeout", "soon")
	c.start("worker")
	testkit.Until(t, "both tasks to be dropped", func() bool { return len(c.entries("crawl:tasks")) == 0 })
	contains(t, fmt.Sprint(c.entries("crawl:dlq")), `no source "nobody"`, "`timeout` cannot be")
}

func TestServeHandsItsRunsToTheWorkers(t *testing.T) {
	t.Parallel()
	c, site := newCluster(t), testkit.NewSite(t).Page("/", testkit.Shop(1, 2))
	c.config(`sources: [{name: shop, url: SITE/, mode: append, schedule: "@every 24h", FIELDS}]`, "SITE", site.URL)
	address := fmt.Sprintf("127.0.0.1:%d", testkit.FreePort(t))
	runNow := func() int {
		reply, err := http.Post("http://"+address+"/api/sources/shop/runs", "application/json", nil)
		if err != nil {
			t.Fatal(err)
		}
		defer reply.Body.Close()
		return reply.StatusCode
	}
	c.start("serve", "--listen", address)
	testkit.Until(t, "the scheduled task", func() bool { return len(c.entries("crawl:tasks")) == 1 })
	same(t, "run now, while it is queued", runNow(), http.StatusConflict)
	same(t, "requests by serve itself", len(site.Requests()), 0)
	c.start("worker")
	c.start("load", "--follow")
	testkit.Until(t, "the scheduled run", func() bool { return c.count("shop") == 2 })
	testkit.Until(t, "run now to be taken", func() bool { return runNow() == http.StatusAccepted })
	testkit.Until(t, "the second run", func() bool { return c.count("shop") == 4 })
}

func TestARedisThatMayEvictIsRefusedByEveryCommand(t *testing.T) {
	c, site := shopCluster(t, "upsert", 1)
	c.do("CONFIG", "SET", "maxmemory-policy", "allkeys-lru")
	for _, command := range []string{"crawl", "load", "worker", "run"} {
		said := c.sujip(1, command)
		contains(t, said.out+said.err, "allkeys-lru", "noeviction")
	}
	same(t, "requests", len(site.Requests()), 0)
}
