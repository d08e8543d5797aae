package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

// watched is a project whose alerts go to a webhook that only the environment names, and whose shop can grow.
type watched struct {
	*project
	hook        *webhook
	site, beats *testkit.Site
	goods       atomic.Int32
	cache       string
}

const hookSecret = "hush-hush-5678"

func watch(p *project) *watched {
	w := &watched{project: p, hook: new(webhook), beats: testkit.NewSite(p.t).Page("/", "ok"), cache: p.t.TempDir()}
	w.goods.Store(3)
	w.site = testkit.NewSite(p.t).Handle("*", func(reply http.ResponseWriter, r *http.Request) {
		testkit.Body(testkit.Shop(testkit.Span(1, int(w.goods.Load()))...))(reply, r)
	})
	p.env = append(p.env, "XDG_CACHE_HOME="+w.cache, "HOOK="+testkit.NewSite(p.t).Handle("*", w.hook.serve).URL+"/"+hookSecret)
	return w
}

func (w *watched) shop(head string, keys ...string) {
	w.config(fmt.Sprintf("alerts: {webhook: '${HOOK}', heartbeat: %s/}\n%s\nsources:\n", w.beats.URL, head) + shopAt("shop", w.site.URL+"/", keys...))
}

// said requires the alerts since the last call: one for each text, which it must hold.
func (w *watched) said(texts ...string) {
	w.t.Helper()
	w.compare(w.hook.take(0), texts)
}

// says waits for an alert, which must come alone and hold the text.
func (w *watched) says(text string) {
	w.t.Helper()
	var alerts []alert
	testkit.Until(w.t, "an alert: "+text, func() bool {
		alerts = w.hook.take(0)
		return len(alerts) > 0
	})
	w.compare(alerts, []string{text})
}

func (w *watched) compare(alerts []alert, texts []string) {
	w.t.Helper()
	if len(alerts) != len(texts) {
		w.t.Fatalf("want the alerts %q, got %+v", texts, alerts)
	}
	for i, text := range texts {
		contains(w.t, alerts[i].Text, text)
	}
}

// outlives has the database fail under a server while the shop grows. It requires one alert, one recovery, and every row.
func (w *watched) outlives(s *served, cause string, fail, mend func()) {
	w.t.Helper()
	same(w.t, "the first run", s.finished("shop").Status, model.OK)
	s.want(http.StatusOK, "GET /readyz", "")
	fail()
	w.goods.Store(5)
	w.says("the database cannot be written")
	contains(w.t, s.want(http.StatusServiceUnavailable, "GET /readyz", ""), cause)
	s.want(http.StatusOK, "GET /healthz", "")
	contains(w.t, s.want(http.StatusOK, "GET /metrics", ""), "\nsujip_database_ok 0\n")
	if page := s.call("GET /", "").body; !strings.Contains(page, "nothing is being stored") || strings.Contains(page, "Every source is healthy") {
		w.t.Errorf("the dashboard says:\n%s", page)
	}

	mend()
	w.says("recovered: the database")
	s.want(http.StatusOK, "GET /readyz", "")
	testkit.Until(w.t, "the rows that came meanwhile", func() bool {
		return strings.Count(s.want(http.StatusOK, "GET /api/tables/shop/rows", ""), `"_id"`) == 5
	})
	s.stop()
	w.said()
}

func TestServeOutlivesADeletedDatabase(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	w := watch(newProject(t))
	w.shop("", `schedule: "@every 2s"`)
	database := filepath.Join(w.dir, "sujip.db")
	w.outlives(w.serve(), "deleted", func() {
		w.sujip(0, "backup", "copy.db")
		for _, suffix := range []string{"", "-wal", "-shm"} {
			if err := os.Remove(database + suffix); err != nil {
				t.Fatal(err)
			}
		}
	}, func() {
		if err := os.Rename(filepath.Join(w.dir, "copy.db"), database); err != nil {
			t.Fatal(err)
		}
	})
	same(t, "rows that kept their first run", w.sql("SELECT count(*) FROM shop WHERE _first_run = 1"), "3")
}

func TestServeAndCronOutliveAStoppedPostgres(t *testing.T) {
	t.Parallel()
	w, server := watch(newProject(t)), testkit.OwnPostgres(t)
	w.shop("database: "+server.Fresh(t), `schedule: "@every 2s"`)
	w.outlives(w.serve(), "database", func() { server.Stop() }, func() { server.Start(t) })

	server.Stop()
	w.goods.Store(6)
	w.beats.Forget()
	w.run(model.Failed)
	w.run(model.Failed)
	w.sujip(1, "serve", "--listen", "127.0.0.1:0")
	w.said("the database cannot be written")
	server.Start(t)
	same(t, "new rows", w.run(model.OK).New, 1)
	w.run(model.OK)
	w.said("recovered: the database")
	same(t, "heartbeats", len(w.beats.Requests()), 2)
}

func TestServeAnnouncesAMissingWorker(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	w := watch(c.project)
	w.shop("redis: " + c.redis.URL)
	// An entry's id is its time, so this task has waited for long.
	if err := c.redis.XAdd(t.Context(), &redis.XAddArgs{Stream: "crawl:tasks", ID: "1-1", Values: []string{"source", "shop"}}).Err(); err != nil {
		t.Fatal(err)
	}
	s := w.serve()
	w.says("no worker takes the tasks")
	contains(t, s.want(http.StatusOK, "GET /", ""), "no worker takes them", "sujip itself needs attention")
	c.load(0)
	same(t, "heartbeats", len(w.beats.Requests()), 0)

	w.start("worker")
	w.says("recovered: the tasks")
	awaitRequests(t, w.beats, 1)
	testkit.Until(t, "the worker to finish", func() bool { return !s.source("shop").Running })
	same(t, "new rows", c.loadOne(model.OK).New, 3)
	w.said()
}

func TestLoadAnnouncesItsDatabaseAndRedis(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	w := watch(c.project)
	w.shop("redis: " + c.redis.URL + "\ndatabase: data/sujip.db")
	w.sujip(0, "crawl")
	w.write("data", "a file where the folder should be")
	for range 2 {
		w.sujip(1, "load", "--max-run", "300ms")
	}
	w.said("the database cannot be written")
	if err := os.Remove(filepath.Join(w.dir, "data")); err != nil {
		t.Fatal(err)
	}
	same(t, "new rows", c.loadOne(model.OK, "--claim-after", "0s").New, 3)
	w.said("recovered: the database")

	c.redis.Kill()
	w.sujip(1, "crawl")
	w.sujip(1, "load")
	c.redis.Start()
	c.load(0)
	w.said("Redis cannot be used", "recovered: Redis")
}

func TestCronAnnouncesARefusedConfigOnce(t *testing.T) {
	t.Parallel()
	w := watch(newProject(t))
	w.shop("itms: 1") // no config has been good yet
	w.sujip(2, "run")
	w.sujip(2, "run")
	w.said("itms")
	// These no longer say where alerts go.
	for _, text := range []string{"", "sources: [", "alerts: {webhook: 7}"} {
		w.shop("")
		w.run(model.OK)
		w.sujip(2, "run", "no-such-source")
		w.said("recovered: `sujip run` accepts the config")
		w.write("sujip.yaml", text)
		w.sujip(2, "check", "--offline", "shop")
		w.said()
		w.sujip(2, "run")
		w.sujip(2, "run")
		w.said("`sujip run` refuses the config")
	}
	files, _ := filepath.Glob(filepath.Join(w.cache, "sujip", "*.json"))
	if len(files) != 1 {
		t.Fatalf("the state files are %q", files)
	}
	if state, _ := os.ReadFile(files[0]); strings.Contains(string(state), hookSecret) {
		t.Errorf("the state file holds the webhook's secret: %s", state)
	}
}

func TestCronAnnouncesADeletedDatabaseOnceTheWebhookAnswers(t *testing.T) {
	t.Parallel()
	w := watch(newProject(t))
	w.shop("")
	w.run(model.OK)
	if err := os.Remove(filepath.Join(w.dir, "sujip.db")); err != nil {
		t.Fatal(err)
	}
	w.hook.take(http.StatusBadGateway)
	same(t, "new rows", w.run(model.OK).New, 3)
	w.said()
	w.run(model.OK)
	w.run(model.OK)
	w.said("was deleted", "recovered: the database")
}

func TestCronAnnouncesThreeInterruptions(t *testing.T) {
	t.Parallel()
	w := watch(newProject(t))
	var release func()
	w.site, release = heldShop(t)
	w.shop("")
	stop := func(nth int, signal syscall.Signal) {
		run := w.start("run")
		awaitRequests(t, w.site, nth)
		if err := run.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		run.wait()
	}
	stop(1, syscall.SIGTERM)
	stop(2, syscall.SIGTERM)
	w.said()
	stop(3, syscall.SIGTERM)
	w.said("shop keeps being interrupted")
	stop(4, syscall.SIGTERM)
	release()
	w.run(model.OK)
	w.said("recovered: shop")

	// A process that is killed cannot speak, so the next one does, before it is killed too.
	w.site, _ = heldShop(t)
	w.shop("")
	for nth := 1; nth <= 4; nth++ {
		stop(nth, syscall.SIGKILL)
	}
	w.said("the process died", "shop keeps being interrupted")
}

func TestAnOverdueSourceIsNotHealthy(t *testing.T) {
	t.Parallel()
	w := watch(newProject(t))
	w.shop("", `schedule: "@every 24h"`, "catch_up: false")
	w.run(model.OK)
	w.sql("UPDATE sujip_runs SET started_ms = started_ms - 30 * 86400000")
	s := w.serve()
	w.says("shop is overdue")
	contains(t, s.want(http.StatusOK, "GET /api/sources", ""), `"overdue":true`)
	contains(t, s.want(http.StatusOK, "GET /metrics", ""), `sujip_source_overdue{source="shop"} 1`)
	contains(t, s.want(http.StatusOK, "GET /", ""), "1 source needs attention", "Overdue")
	s.stop()
	w.run(model.OK)
	w.said("recovered: shop")
}
